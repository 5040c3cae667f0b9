//! Matches that are already known.

use std::borrow::Cow;

use trommel_segment_format::{BLOCK, Bits, Block, DocSet, Lanes, each_lane, first_lanes};

use super::matcher::{Matcher, Scope, Scores};
use super::term::Scorer;
use crate::Result;

pub struct Set<'s> {
    docs: Cow<'s, DocSet>,
    count: u32,
    /// Scores each document by its frequency, which is listed in order. Without it, all score 0.
    scorer: Option<(Scorer<'s>, Vec<(u32, f32)>)>,
    /// Where leading goes on.
    next: u32,
}

impl<'s> Set<'s> {
    pub fn borrowed(docs: &'s DocSet, count: u32) -> Self {
        Self::with(Cow::Borrowed(docs), count)
    }

    pub fn new(docs: DocSet) -> Self {
        let count = docs.count();
        Self::with(Cow::Owned(docs), count)
    }

    /// `freqs` has each document with its frequency, ascending.
    pub fn scored(freqs: Vec<(u32, f32)>, scorer: Option<Scorer<'s>>, scope: Scope) -> Self {
        let mut docs = DocSet::empty(scope.doc_count);
        freqs.iter().for_each(|&(doc, _)| docs.insert(doc));
        Self { scorer: scorer.map(|scorer| (scorer, freqs)), ..Self::new(docs) }
    }

    fn with(docs: Cow<'s, DocSet>, count: u32) -> Self {
        Self { docs, count, scorer: None, next: 0 }
    }
}

impl Matcher for Set<'_> {
    fn cost(&self) -> u64 {
        self.count.into()
    }

    fn max_score(&self) -> f32 {
        self.scorer.as_ref().map_or(0.0, |(scorer, _)| scorer.weight())
    }

    fn lead(&mut self, _: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        let count = self.docs.bits().read(self.next, docs);
        self.next = if count == BLOCK { docs[BLOCK - 1] + 1 } else { u32::MAX };
        Ok((count > 0).then(|| first_lanes(count)))
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        Ok(self.docs.bits().probe(docs, lanes))
    }

    fn score(&mut self, docs: &Block, lanes: Lanes, _: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [0.0; BLOCK];
        if let Some((scorer, _)) = &self.scorer {
            each_lane(lanes).for_each(|lane| scores[lane] = scorer.score_one(docs[lane], self.frequency(docs[lane])));
        }
        Ok(lanes)
    }

    fn frequency(&self, doc: u32) -> f32 {
        let freqs = self.scorer.as_ref().map_or(&[][..], |(_, freqs)| freqs);
        freqs.binary_search_by_key(&doc, |&(doc, _)| doc).map_or(1.0, |at| freqs[at].1)
    }

    fn bits(&self) -> Option<Bits<'_>> {
        Some(self.docs.bits())
    }

    fn is_bulk(&self) -> bool {
        true
    }

    fn count(&mut self, _: Scope) -> Result<u32> {
        Ok(self.count)
    }

    fn add_to(&mut self, set: &mut DocSet, _: Scope) -> Result<()> {
        set.add(self.docs.bits());
        Ok(())
    }
}

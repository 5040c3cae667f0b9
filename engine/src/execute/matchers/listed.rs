//! Matches that are already known, as a list.

use trommel_segment_format::{BLOCK, Block, Lanes, each_lane, first_lanes};

use super::matcher::{Matcher, Scores};
use super::term::Scorer;
use crate::Result;

pub struct Listed<'s> {
    /// Ascending. A document's frequency is the number of times that it is here.
    occurrences: &'s [u32],
    /// Without one, every match scores 0.
    scorer: Option<Scorer<'s>>,
    /// Where leading goes on.
    next: usize,
}

impl<'s> Listed<'s> {
    pub fn new(occurrences: &'s [u32], scorer: Option<Scorer<'s>>) -> Self {
        Self { occurrences, scorer, next: 0 }
    }

    /// The frequency in each of `lanes`.
    fn frequencies(&self, docs: &Block, lanes: Lanes) -> Block {
        let (mut freqs, mut rest) = ([0; BLOCK], self.occurrences);
        for lane in each_lane(lanes) {
            let doc = docs[lane];
            // Steps double, so that the next lane of a batch costs little if it is near.
            let mut reach = 1;
            while rest.get(reach).is_some_and(|&other| other < doc) {
                reach *= 2;
            }
            rest = &rest[rest[..rest.len().min(reach)].partition_point(|&other| other < doc)..];
            freqs[lane] = rest.iter().take_while(|&&other| other == doc).count() as u32;
        }
        freqs
    }
}

impl Matcher for Listed<'_> {
    fn cost(&self) -> u64 {
        self.occurrences.len() as u64
    }

    fn max_score(&self) -> f32 {
        self.scorer.as_ref().map_or(0.0, Scorer::weight)
    }

    fn lead(&mut self, _: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        let mut count = 0;
        for run in self.occurrences[self.next..].chunk_by(u32::eq).take(BLOCK) {
            (docs[count], count, self.next) = (run[0], count + 1, self.next + run.len());
        }
        Ok((count > 0).then(|| first_lanes(count)))
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        let freqs = self.frequencies(docs, lanes);
        Ok(each_lane(lanes).fold(0, |found, lane| found | Lanes::from(freqs[lane] > 0) << lane))
    }

    fn score(&mut self, docs: &Block, lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes> {
        let Some(scorer) = &self.scorer else {
            *scores = [0.0; BLOCK];
            return Ok(lanes);
        };
        let freqs = self.frequencies(docs, lanes);
        Ok(scorer.score(docs, lanes, |lane| freqs[lane] as f32, floor, scores))
    }

    fn frequency(&self, doc: u32) -> f32 {
        self.frequencies(&[doc; BLOCK], 1)[0] as f32
    }
}

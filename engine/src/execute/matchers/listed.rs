//! Matches that are already known, as a list.

use trommel_segment_format::{BLOCK, Block, Lanes, each_lane, first_lanes};

use super::matcher::{Matcher, Scores};
use super::term::Scorer;
use crate::Result;

pub struct Listed<'s> {
    /// Ascending. A document's frequency is the number of times that it is here.
    occurrences: Vec<u32>,
    /// Without one, every match scores 0.
    scorer: Option<Scorer<'s>>,
    /// Where leading goes on.
    next: usize,
}

impl<'s> Listed<'s> {
    pub fn new(occurrences: Vec<u32>, scorer: Option<Scorer<'s>>) -> Self {
        Self { occurrences, scorer, next: 0 }
    }

    fn count_of(&self, doc: u32) -> usize {
        let onwards = &self.occurrences[self.occurrences.partition_point(|&other| other < doc)..];
        onwards.iter().take_while(|&&other| other == doc).count()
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
        Ok(each_lane(lanes).fold(0, |found, lane| found | Lanes::from(self.count_of(docs[lane]) > 0) << lane))
    }

    fn score(&mut self, docs: &Block, lanes: Lanes, _: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [0.0; BLOCK];
        if let Some(scorer) = &self.scorer {
            each_lane(lanes).for_each(|lane| scores[lane] = scorer.score_one(docs[lane], self.frequency(docs[lane])));
        }
        Ok(lanes)
    }

    fn frequency(&self, doc: u32) -> f32 {
        self.count_of(doc) as f32
    }
}

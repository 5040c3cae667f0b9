//! Matchers that give every match the same score.

use trommel_segment_format::{BLOCK, Bits, Block, DocSet, Lanes, first_lanes};

use super::matcher::{Boxed, Matcher, NO_FLOOR, Scope, Scores};
use crate::Result;

/// Another matcher's matches, with one score.
pub struct Constant<'s> {
    pub matcher: Boxed<'s>,
    pub score: f32,
}

impl Matcher for Constant<'_> {
    fn cost(&self) -> u64 {
        self.matcher.cost()
    }

    fn max_score(&self) -> f32 {
        self.score
    }

    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        if f64::from(self.score) < floor { Ok(None) } else { self.matcher.lead(NO_FLOOR, docs) }
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        self.matcher.probe(docs, lanes)
    }

    fn score(&mut self, _: &Block, lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [self.score; BLOCK];
        Ok(if f64::from(self.score) < floor { 0 } else { lanes })
    }

    fn bits(&self) -> Option<Bits<'_>> {
        self.matcher.bits()
    }

    fn is_bulk(&self) -> bool {
        self.matcher.is_bulk()
    }

    fn count(&mut self, scope: Scope) -> Result<u32> {
        self.matcher.count(scope)
    }

    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        self.matcher.add_to(set, scope)
    }
}

/// Every document of the segment, with a score of 0.
pub struct Everything {
    left: std::ops::Range<u32>,
}

impl Everything {
    pub fn new(scope: Scope) -> Self {
        Self { left: 0..scope.doc_count }
    }
}

impl Matcher for Everything {
    fn cost(&self) -> u64 {
        self.left.end.into()
    }

    fn max_score(&self) -> f32 {
        0.0
    }

    fn lead(&mut self, _: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        let count = self.left.len().min(BLOCK);
        *docs = std::array::from_fn(|lane| self.left.start + lane as u32);
        self.left.start += count as u32;
        Ok((count > 0).then(|| first_lanes(count)))
    }

    fn probe(&mut self, _: &Block, lanes: Lanes) -> Result<Lanes> {
        Ok(lanes)
    }

    fn score(&mut self, _: &Block, lanes: Lanes, _: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [0.0; BLOCK];
        Ok(lanes)
    }

    fn is_bulk(&self) -> bool {
        true
    }

    fn count(&mut self, scope: Scope) -> Result<u32> {
        Ok(scope.doc_count)
    }

    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        *set = DocSet::full(scope.doc_count);
        Ok(())
    }
}

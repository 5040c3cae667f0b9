//! Matches that are already known, as a bitmap.

use std::borrow::Cow;

use trommel_segment_format::{BLOCK, Bits, Block, DocSet, Lanes, first_lanes};

use super::matcher::{Matcher, Scope, Scores};
use crate::Result;

/// Every match scores 0.
pub struct Set<'s> {
    docs: Cow<'s, DocSet>,
    count: u32,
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

    fn with(docs: Cow<'s, DocSet>, count: u32) -> Self {
        Self { docs, count, next: 0 }
    }
}

/// Makes the batch of `bits` that starts at `next`, and moves that on.
#[inline]
pub(super) fn lead_from(next: &mut u32, bits: Bits, docs: &mut Block) -> Option<Lanes> {
    let count = bits.read(*next, docs);
    *next = if count == BLOCK { docs[BLOCK - 1] + 1 } else { u32::MAX };
    (count > 0).then(|| first_lanes(count))
}

impl Matcher for Set<'_> {
    fn cost(&self) -> u64 {
        self.count.into()
    }

    fn max_score(&self) -> f32 {
        0.0
    }

    fn lead(&mut self, _: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        Ok(lead_from(&mut self.next, self.docs.bits(), docs))
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        Ok(self.docs.bits().probe(docs, lanes))
    }

    fn score(&mut self, _: &Block, lanes: Lanes, _: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [0.0; BLOCK];
        Ok(lanes)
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

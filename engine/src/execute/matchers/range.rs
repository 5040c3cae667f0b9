//! Documents with a value in some ranges. A probe reads their values; leading scans the column.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use trommel_segment_format::{BLOCK, Bits, Block, Column, DocSet, Lanes, each_lane};

use super::constant::Everything;
use super::matcher::{Matcher, Scope, Scores};
use super::set::lead_from;
use crate::Result;

/// Documents that are read to estimate the share that matches.
const SAMPLES: u64 = 32;
/// A scan reads about this many values in the time of one probe.
const SCAN_SPEED: u64 = 16;
/// With more ranges than this, one pass that looks up each value beats a scan for each.
const MOST_SCANS: usize = 32;
const STRETCHES_PER_RANGE: usize = 64;
/// Leading probes one document in this many before it scans, since the first matches are often all that is wanted.
const PROBED_FIRST: u32 = 16 * SCAN_SPEED as u32;

/// Every match scores 0.
pub struct Range<'s> {
    column: Column<'s>,
    /// Sorted and disjoint.
    ranges: &'s [RangeInclusive<u64>],
    scanned: &'s OnceCell<DocSet>,
    scope: Scope,
    cost: u64,
    /// Leading goes through these, and then on from `next`.
    first_docs: Everything,
    next: u32,
}

impl<'s> Range<'s> {
    pub fn new(
        column: Column<'s>,
        ranges: &'s [RangeInclusive<u64>],
        scanned: &'s OnceCell<DocSet>,
        scope: Scope,
    ) -> Self {
        let next = if scanned.get().is_some() { 0 } else { scope.doc_count / PROBED_FIRST };
        let first_docs = Everything::new(Scope { doc_count: next, ..scope });
        let mut range = Self { column, ranges, scanned, scope, cost: 0, first_docs, next };
        let doc_count = u64::from(scope.doc_count);
        let found = (0..SAMPLES).filter(|sample| range.contains((sample * doc_count / SAMPLES) as u32)).count() as u64;
        range.cost = (found * doc_count / SAMPLES).max(doc_count / SCAN_SPEED);
        range
    }

    #[inline(always)]
    fn contains(&self, doc: u32) -> bool {
        let is_wanted = |value| match self.ranges {
            [only] => (*only.start() <= value) & (value <= *only.end()),
            ranges => ranges
                .get(ranges.partition_point(|range| *range.end() < value))
                .is_some_and(|range| range.contains(&value)),
        };
        self.column.values(doc).fold(false, |any, value| any | is_wanted(value))
    }

    /// Most values are turned away by a table that says which stretches of values hold some range.
    fn look_up_each(&self, docs: &mut DocSet) {
        let (least, most) = (*self.ranges[0].start(), *self.ranges[self.ranges.len() - 1].end());
        let stretches = (self.ranges.len() * STRETCHES_PER_RANGE).min(self.scope.doc_count as usize).max(1);
        let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(stretches.ilog2() + 1);
        let stretch = |value: u64| (value.wrapping_sub(least) >> shift) as usize;
        let mut holds_range = vec![false; stretch(most) + 1];
        self.ranges.iter().for_each(|range| holds_range[stretch(*range.start())..=stretch(*range.end())].fill(true));
        for doc in 0..self.scope.doc_count {
            if self.column.values(doc).any(|value| holds_range.get(stretch(value)) == Some(&true)) && self.contains(doc)
            {
                docs.insert(doc);
            }
        }
    }

    fn scan_into(&self, docs: &mut DocSet) {
        if self.ranges.len() > MOST_SCANS {
            self.look_up_each(docs);
        } else {
            self.ranges.iter().for_each(|range| self.column.select(range, docs));
        }
    }

    fn scan(&self) -> Result<&'s DocSet> {
        let docs = self.scanned.get_or_init(|| {
            let mut docs = DocSet::empty(self.scope.doc_count);
            self.scan_into(&mut docs);
            docs
        });
        self.scope.deadline.check().map(|()| docs)
    }
}

impl Matcher for Range<'_> {
    fn cost(&self) -> u64 {
        self.cost
    }

    fn max_score(&self) -> f32 {
        0.0
    }

    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        match self.first_docs.lead(floor, docs)? {
            Some(lanes) => self.probe(docs, lanes).map(Some),
            None => self.scan().map(|scanned| lead_from(&mut self.next, scanned.bits(), docs)),
        }
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        if let Some(bits) = self.bits() {
            return Ok(bits.probe(docs, lanes));
        }
        let mut found = [0u64; 2];
        each_lane(lanes).for_each(|lane| found[lane / 64] |= u64::from(self.contains(docs[lane])) << (lane % 64));
        Ok(Lanes::from(found[0]) | Lanes::from(found[1]) << 64)
    }

    fn score(&mut self, _: &Block, lanes: Lanes, _: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [0.0; BLOCK];
        Ok(lanes)
    }

    fn bits(&self) -> Option<Bits<'_>> {
        self.scanned.get().map(DocSet::bits)
    }

    fn is_bulk(&self) -> bool {
        true
    }

    fn count(&mut self, _: Scope) -> Result<u32> {
        Ok(self.scan()?.count())
    }

    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        if scope.keeps_scans {
            set.add(self.scan()?.bits());
        } else {
            self.scan_into(set);
        }
        scope.deadline.check()
    }
}

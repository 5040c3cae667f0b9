//! Documents with a value in some ranges. A probe reads their values; leading scans the column.

use std::ops::RangeInclusive;

use trommel_segment_format::{BLOCK, Block, Column, DocSet, Lanes, each_lane};

use super::matcher::{Matcher, Scope, Scores, collect_set};
use super::set::Set;
use crate::Result;

/// Documents that are read to estimate the share that matches.
const SAMPLES: u64 = 32;
/// A scan reads about this many values in the time of one probe.
const SCAN_SPEED: u64 = 16;
/// With more ranges than this, one pass that looks up each value beats a scan for each.
const MOST_SCANS: usize = 32;

/// Every match scores 0.
pub struct Range<'s> {
    column: Column<'s>,
    /// Sorted and disjoint.
    ranges: Vec<RangeInclusive<u64>>,
    scope: Scope,
    cost: u64,
    scanned: Option<Set<'static>>,
}

impl<'s> Range<'s> {
    pub fn new(column: Column<'s>, ranges: Vec<RangeInclusive<u64>>, scope: Scope) -> Self {
        let mut range = Self { column, ranges, scope, cost: 0, scanned: None };
        let doc_count = u64::from(scope.doc_count);
        let found = (0..SAMPLES).filter(|sample| range.contains((sample * doc_count / SAMPLES) as u32)).count() as u64;
        range.cost = (found * doc_count / SAMPLES).max(doc_count / SCAN_SPEED);
        range
    }

    #[inline(always)]
    fn contains(&self, doc: u32) -> bool {
        let is_wanted = |value| match &self.ranges[..] {
            [only] => (*only.start() <= value) & (value <= *only.end()),
            ranges => ranges
                .get(ranges.partition_point(|range| *range.end() < value))
                .is_some_and(|range| range.contains(&value)),
        };
        self.column.values(doc).fold(false, |any, value| any | is_wanted(value))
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
        if self.scanned.is_none() {
            self.scanned = Some(Set::new(collect_set(self, self.scope)?));
        }
        self.scanned.as_mut().map_or(Ok(None), |scanned| scanned.lead(floor, docs))
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        let mut found = [0u64; 2];
        each_lane(lanes).for_each(|lane| found[lane / 64] |= u64::from(self.contains(docs[lane])) << (lane % 64));
        Ok(Lanes::from(found[0]) | Lanes::from(found[1]) << 64)
    }

    fn score(&mut self, _: &Block, lanes: Lanes, _: f64, scores: &mut Scores) -> Result<Lanes> {
        *scores = [0.0; BLOCK];
        Ok(lanes)
    }

    fn is_bulk(&self) -> bool {
        true
    }

    fn count(&mut self, scope: Scope) -> Result<u32> {
        Ok(collect_set(self, scope)?.count())
    }

    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        if self.ranges.len() > MOST_SCANS {
            (0..scope.doc_count).filter(|&doc| self.contains(doc)).for_each(|doc| set.insert(doc));
        } else {
            self.ranges.iter().for_each(|range| self.column.select(range, set));
        }
        scope.deadline.check()
    }
}

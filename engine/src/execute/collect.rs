//! Shows every match of a query to a collector.

use trommel_segment_format::{BLOCK, Block, Lanes, each_lane, lanes_end};

use super::build::{Builder, Passes};
use super::matchers::{Matcher, NO_FLOOR, each_batch};
use crate::Result;
use crate::query::Query;
use crate::snapshot::{SegmentView, Snapshot};

/// A collector is called once this many matches are waiting.
const COLLECTED_AT_ONCE: usize = 4 * BLOCK;

/// Is shown every match of a query, for whatever the built-in searches do not compute.
pub trait Collector {
    /// Whether to compute scores. Matching alone is faster.
    fn needs_scores(&self) -> bool;

    /// Takes the next matches of `segment`, by their numbers there. They ascend from call to call, as the segments do.
    /// `scores` has one for each, or is empty if they are not needed. An error ends the search.
    fn collect(&mut self, segment: &SegmentView, docs: &[u32], scores: &[f32]) -> Result<()>;
}

impl Snapshot {
    /// Shows `collector` every match, in the order of adding.
    pub fn collect(&self, query: &Query, collector: &mut dyn Collector) -> Result<()> {
        let (query, is_scored) = (self.resolve(query)?, collector.needs_scores());
        let (mut feed, mut scores) = (Feed::new(collector), [0.0; BLOCK]);
        self.in_each_segment(self.plan(&query, is_scored.then_some(1.0))?, Passes::One, |builder, mut matcher| {
            feed.run(builder, &mut *matcher, |matcher, docs, lanes, found_scores| {
                if is_scored {
                    matcher.score(docs, lanes, NO_FLOOR, &mut scores)?;
                    append_lanes(&scores, lanes, found_scores);
                }
                Ok(())
            })
        })
    }
}

/// Joins batches into the longer lists that a collector takes.
pub(super) struct Feed<'c> {
    collector: &'c mut dyn Collector,
    docs: Vec<u32>,
    scores: Vec<f32>,
}

impl<'c> Feed<'c> {
    pub fn new(collector: &'c mut dyn Collector) -> Self {
        Self { collector, docs: Vec::with_capacity(COLLECTED_AT_ONCE + BLOCK), scores: Vec::new() }
    }

    /// Leads through one segment's matches. `visit` sees each batch, and appends the scores if there are to be any.
    pub fn run(
        &mut self,
        builder: &Builder,
        matcher: &mut dyn Matcher,
        mut visit: impl FnMut(&mut dyn Matcher, &Block, Lanes, &mut Vec<f32>) -> Result<()>,
    ) -> Result<()> {
        each_batch(matcher, builder.scope, |matcher, docs, lanes| {
            append_lanes(docs, lanes, &mut self.docs);
            visit(matcher, docs, lanes, &mut self.scores)?;
            if self.docs.len() < COLLECTED_AT_ONCE { Ok(()) } else { self.flush(builder.segment) }
        })?;
        if self.docs.is_empty() { Ok(()) } else { self.flush(builder.segment) }
    }

    fn flush(&mut self, segment: &SegmentView) -> Result<()> {
        self.collector.collect(segment, self.docs.drain(..).as_slice(), self.scores.drain(..).as_slice())
    }
}

fn append_lanes<T: Copy>(values: &[T; BLOCK], lanes: Lanes, out: &mut Vec<T>) {
    if lanes.trailing_ones() as usize == lanes_end(lanes) {
        out.extend_from_slice(&values[..lanes_end(lanes)]);
    } else {
        each_lane(lanes).for_each(|lane| out.push(values[lane]));
    }
}

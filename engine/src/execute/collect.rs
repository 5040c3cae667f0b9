//! Shows every match of a query to a collector.

use trommel_segment_format::{BLOCK, each_lane, lanes_end};

use super::matchers::{NO_FLOOR, each_batch};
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
        let (mut found, mut found_scores, mut scores) =
            (Vec::with_capacity(COLLECTED_AT_ONCE + BLOCK), Vec::new(), [0.0; BLOCK]);
        self.in_each_segment(&self.plan(&query, is_scored.then_some(1.0))?, |builder, mut matcher| {
            let mut flush = |docs: &mut Vec<u32>, scores: &mut Vec<f32>| {
                collector.collect(builder.segment, docs.drain(..).as_slice(), scores.drain(..).as_slice())
            };
            each_batch(&mut *matcher, builder.scope, |matcher, docs, lanes| {
                append_lanes(docs, lanes, &mut found);
                if is_scored {
                    matcher.score(docs, lanes, NO_FLOOR, &mut scores)?;
                    append_lanes(&scores, lanes, &mut found_scores);
                }
                if found.len() < COLLECTED_AT_ONCE { Ok(()) } else { flush(&mut found, &mut found_scores) }
            })?;
            if found.is_empty() { Ok(()) } else { flush(&mut found, &mut found_scores) }
        })
    }
}

fn append_lanes<T: Copy>(values: &[T; BLOCK], lanes: u128, out: &mut Vec<T>) {
    if lanes.trailing_ones() as usize == lanes_end(lanes) {
        out.extend_from_slice(&values[..lanes_end(lanes)]);
    } else {
        each_lane(lanes).for_each(|lane| out.push(values[lane]));
    }
}

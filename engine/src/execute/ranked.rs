//! Finds the best matches of a query: alone, beside their count, or beside a collector that is shown all.

use trommel_segment_format::{BLOCK, Block, Lanes};

use super::build::{Builder, Passes};
use super::collect::{Collector, Feed};
use super::matchers::{Matcher, ScoredDoc, Set, TopK, collect_set, each_batch};
use crate::Result;
use crate::query::Query;
use crate::snapshot::Snapshot;

/// With a match in this many documents, a bitmap is the quicker way to list them.
const BITMAP_SHARE: u64 = 256;

/// Which hits are wanted: the `k` best of those that rank after a hit, or of all.
#[derive(Clone, Copy)]
pub(crate) struct Page {
    pub k: usize,
    pub after: Option<ScoredDoc>,
}

impl Snapshot {
    pub(crate) fn rank(&self, query: &Query, page: Page) -> Result<Vec<ScoredDoc>> {
        let query = self.resolve(query)?;
        let Some(mut top) = self.top_k(page) else { return Ok(Vec::new()) };
        self.in_each_segment(self.plan(&query, Some(1.0))?, Passes::One, |builder, mut matcher| {
            top.enter(builder.segment.base());
            matcher.rank(&mut top, builder.scope)
        })?;
        Ok(top.finish())
    }

    pub(crate) fn rank_and_count(&self, query: &Query, page: Page) -> Result<(Vec<ScoredDoc>, u64)> {
        let Some(mut top) = self.top_k(page) else { return Ok((Vec::new(), self.count(query)?)) };
        let query = self.resolve(query)?;
        let (plan, mut count, mut scores) = (self.plan(&query, Some(1.0))?, 0, [0.0; BLOCK]);
        self.in_each_segment(plan, Passes::Several, |builder, mut matcher| {
            top.enter(builder.segment.base());
            if matcher.is_bulk() {
                count += u64::from(matcher.count(builder.scope)?);
                return rank_afresh(builder, &mut top);
            }
            each_batch(&mut *matcher, builder.scope, |matcher, docs, lanes| {
                count += u64::from(lanes.count_ones());
                offer(matcher, docs, lanes, &mut top, &mut scores)
            })
        })?;
        Ok((top.finish(), count))
    }

    /// `collector` is given no scores.
    pub(crate) fn rank_and_collect(
        &self,
        query: &Query,
        page: Page,
        collector: &mut dyn Collector,
    ) -> Result<Vec<ScoredDoc>> {
        let Some(mut top) = self.top_k(page) else { return self.collect(query, collector).map(|()| Vec::new()) };
        let query = self.resolve(query)?;
        let (plan, mut feed, mut scores) = (self.plan(&query, Some(1.0))?, Feed::new(collector), [0.0; BLOCK]);
        self.in_each_segment(plan, Passes::Several, |builder, mut matcher| {
            top.enter(builder.segment.base());
            if matcher.is_bulk() && matcher.cost() * BITMAP_SHARE >= builder.scope.doc_count.into() {
                let mut matches = Set::new(collect_set(&mut *matcher, builder.scope)?);
                feed.run(builder, &mut matches, |_, _, _, _| Ok(()))?;
                return rank_afresh(builder, &mut top);
            }
            feed.run(builder, &mut *matcher, |matcher, docs, lanes, _| {
                offer(matcher, docs, lanes, &mut top, &mut scores)
            })
        })?;
        Ok(top.finish())
    }

    fn top_k(&self, Page { k, after }: Page) -> Option<TopK> {
        Some(k.min(self.max_doc() as usize)).filter(|&k| k > 0).map(|k| TopK::new(k, after))
    }
}

/// Where the rest of the work needed no pass with scores, a new matcher is free to skip most of the matches.
fn rank_afresh(builder: &Builder, top: &mut TopK) -> Result<()> {
    builder.visible()?.map_or(Ok(()), |mut matcher| matcher.rank(top, builder.scope))
}

#[inline]
fn offer(
    matcher: &mut dyn Matcher,
    docs: &Block,
    lanes: Lanes,
    top: &mut TopK,
    scores: &mut [f32; BLOCK],
) -> Result<()> {
    let floor = top.floor_from(docs[lanes.trailing_zeros() as usize]);
    top.offer(docs, matcher.score(docs, lanes, floor, scores)?, scores);
    Ok(())
}

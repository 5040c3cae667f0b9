//! The ways to run a query: for its best hits, its count, or all its matches.

use trommel_segment_format::{BLOCK, DocSet, each_lane, lanes_end};

use super::build::Builder;
use super::matchers::{Boxed, Constant, Matcher, NO_FLOOR, ScoredDoc, Set, TopK, collect_set, each_batch};
use super::plan::Plan;
use crate::Result;
use crate::query::{Logical, MoreLikeThis, Query};
use crate::snapshot::{DocId, SegmentView, Snapshot};

/// A collector is called once this many matches are waiting.
const COLLECTED_AT_ONCE: usize = 4 * BLOCK;

/// One of the best matches of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The document's id, or the empty string if it has none.
    pub id: String,
    /// The document's number in the snapshot.
    pub doc: DocId,
    /// Its score.
    pub score: f32,
}

/// Is shown every match of a query, for whatever the built-in searches do not compute.
pub trait Collector {
    /// Whether to compute scores. Matching alone is faster.
    fn needs_scores(&self) -> bool;

    /// Takes the next matches of `segment`, by their numbers there. They ascend from call to call, as the segments do.
    /// `scores` has one for each, or is empty if they are not needed. An error ends the search.
    fn collect(&mut self, segment: &SegmentView, docs: &[u32], scores: &[f32]) -> Result<()>;
}

impl Snapshot {
    /// The `k` best matches with their ids, best first. A string is taken as text that a person typed.
    pub fn search(&self, query: impl Into<Query>, k: usize) -> Result<Vec<Hit>> {
        let top = self.top_docs(&query.into(), k)?;
        let ids = self.ids(top.iter().map(|hit| hit.doc))?;
        let with_id =
            |(ScoredDoc { doc, score }, id): (_, Option<String>)| Hit { id: id.unwrap_or_default(), doc, score };
        Ok(top.into_iter().zip(ids).map(with_id).collect())
    }

    /// The `k` best matches, best first. Equal scores rank in the order of adding.
    pub fn top_docs(&self, query: &Query, k: usize) -> Result<Vec<ScoredDoc>> {
        let query = query.resolve(self.schema())?;
        let Some(mut top) = self.top_k(k) else { return Ok(Vec::new()) };
        self.in_each_segment(&self.plan(&query, Some(1.0))?, |builder, mut matcher| {
            top.enter(builder.segment.base());
            matcher.rank(&mut top, builder.scope)
        })?;
        Ok(top.finish())
    }

    /// The exact number of matches.
    pub fn count(&self, query: &Query) -> Result<u64> {
        let mut count = 0;
        self.in_each_segment(&self.plan(&query.resolve(self.schema())?, None)?, |builder, mut matcher| {
            count += u64::from(matcher.count(builder.scope)?);
            Ok(())
        })?;
        Ok(count)
    }

    /// Both [`top_docs`](Self::top_docs) and [`count`](Self::count), in less time.
    pub fn top_docs_and_count(&self, query: &Query, k: usize) -> Result<(Vec<ScoredDoc>, u64)> {
        let Some(mut top) = self.top_k(k) else { return Ok((Vec::new(), self.count(query)?)) };
        let query = query.resolve(self.schema())?;
        let (plan, mut count, mut scores) = (self.plan(&query, Some(1.0))?, 0, [0.0; BLOCK]);
        self.in_each_segment(&plan, |builder, mut matcher| {
            top.enter(builder.segment.base());
            // The matches of a pattern or a range are costly to find, and any first few are the best.
            if let Plan::Constant(_, score) = plan {
                let matches = Box::new(Set::new(collect_set(&mut *matcher, builder.scope)?));
                let mut matcher = Constant { matcher: matches, score };
                count += u64::from(matcher.count(builder.scope)?);
                return matcher.rank(&mut top, builder.scope);
            }
            // Where a count needs no pass over the matches, the search is free to skip most of them.
            if matcher.is_bulk() {
                count += u64::from(matcher.count(builder.scope)?);
                return builder.visible(&plan)?.map_or(Ok(()), |mut matcher| matcher.rank(&mut top, builder.scope));
            }
            each_batch(&mut *matcher, builder.scope, |matcher, docs, lanes| {
                count += u64::from(lanes.count_ones());
                let floor = top.floor_from(docs[lanes.trailing_zeros() as usize]);
                top.offer(docs, matcher.score(docs, lanes, floor, &mut scores)?, &scores);
                Ok(())
            })
        })?;
        Ok((top.finish(), count))
    }

    /// Shows `collector` every match, in the order of adding.
    pub fn collect(&self, query: &Query, collector: &mut (impl Collector + ?Sized)) -> Result<()> {
        let is_scored = collector.needs_scores();
        self.collect_batches(query, is_scored, &mut |segment, docs, scores| collector.collect(segment, docs, scores))
    }

    fn collect_batches(&self, query: &Query, is_scored: bool, visit: VisitBatch) -> Result<()> {
        let query = query.resolve(self.schema())?;
        let (mut found, mut found_scores, mut scores) =
            (Vec::with_capacity(COLLECTED_AT_ONCE + BLOCK), Vec::new(), [0.0; BLOCK]);
        self.in_each_segment(&self.plan(&query, is_scored.then_some(1.0))?, |builder, mut matcher| {
            let mut flush = |docs: &mut Vec<u32>, scores: &mut Vec<f32>| {
                if docs.is_empty() {
                    Ok(())
                } else {
                    visit(builder.segment, docs.drain(..).as_slice(), scores.drain(..).as_slice())
                }
            };
            each_batch(&mut *matcher, builder.scope, |matcher, docs, lanes| {
                append_lanes(docs, lanes, &mut found);
                if is_scored {
                    matcher.score(docs, lanes, NO_FLOOR, &mut scores)?;
                    append_lanes(&scores, lanes, &mut found_scores);
                }
                if found.len() < COLLECTED_AT_ONCE { Ok(()) } else { flush(&mut found, &mut found_scores) }
            })?;
            flush(&mut found, &mut found_scores)
        })
    }

    /// The view of the documents that match `filter`. Its scores are those of an index that holds nothing else.
    pub fn within(&self, filter: &Query) -> Result<Self> {
        Ok(self.narrow(self.matching(filter)?))
    }

    /// The matches in each segment.
    pub(crate) fn matching(&self, query: &Query) -> Result<Vec<DocSet>> {
        let query = query.resolve(self.schema())?;
        let plan = self.plan(&query, None)?;
        let in_segment = |builder: Builder| match builder.visible(&plan)? {
            Some(mut matcher) => collect_set(&mut *matcher, builder.scope),
            None => Ok(DocSet::empty(builder.scope.doc_count)),
        };
        (0..self.segments().len()).map(|place| Builder::new(self, place)).map(in_segment).collect()
    }

    /// The terms that a more-like-this query searches for, each with its boost.
    pub fn like_this_terms(&self, like_this: &MoreLikeThis) -> Result<Vec<(String, f32)>> {
        let Logical::LikeThis { field, counts, settings } = Query::from(like_this.clone()).resolve(self.schema())?
        else {
            return Ok(Vec::new());
        };
        let words = self.telling_words(field, &counts, &settings)?;
        Ok(words.into_iter().map(|((word, _), boost)| (word.text.into_owned(), boost)).collect())
    }

    fn top_k(&self, k: usize) -> Option<TopK> {
        Some(k.min(self.max_doc() as usize)).filter(|&k| k > 0).map(TopK::new)
    }

    fn in_each_segment<'s>(
        &'s self,
        plan: &Plan<'s>,
        mut run: impl FnMut(&Builder<'s>, Boxed<'s>) -> Result<()>,
    ) -> Result<()> {
        for builder in (0..self.segments().len()).map(|place| Builder::new(self, place)) {
            if let Some(matcher) = builder.visible(plan)? {
                run(&builder, matcher)?;
            }
        }
        Ok(())
    }
}

type VisitBatch<'v> = &'v mut dyn FnMut(&SegmentView, &[u32], &[f32]) -> Result<()>;

fn append_lanes<T: Copy>(values: &[T; BLOCK], lanes: u128, out: &mut Vec<T>) {
    if lanes.trailing_ones() as usize == lanes_end(lanes) {
        out.extend_from_slice(&values[..lanes_end(lanes)]);
    } else {
        each_lane(lanes).for_each(|lane| out.push(values[lane]));
    }
}

//! The ways to run a query: for its best hits, its count, or the set of its matches.

use trommel_segment_format::{BLOCK, DocSet};

use super::build::Builder;
use super::matchers::{ScoredDoc, TopK, collect_set, each_batch};
use crate::Result;
use crate::query::{Logical, MoreLikeThis, Query};
use crate::snapshot::{DocId, Snapshot};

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
        let query = self.resolve(query)?;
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
        self.in_each_segment(&self.plan(&self.resolve(query)?, None)?, |builder, mut matcher| {
            count += u64::from(matcher.count(builder.scope)?);
            Ok(())
        })?;
        Ok(count)
    }

    /// Both [`top_docs`](Self::top_docs) and [`count`](Self::count), in less time.
    pub fn top_docs_and_count(&self, query: &Query, k: usize) -> Result<(Vec<ScoredDoc>, u64)> {
        let Some(mut top) = self.top_k(k) else { return Ok((Vec::new(), self.count(query)?)) };
        let query = self.resolve(query)?;
        let (plan, mut count, mut scores) = (self.plan(&query, Some(1.0))?, 0, [0.0; BLOCK]);
        self.in_each_segment(&plan, |builder, mut matcher| {
            top.enter(builder.segment.base());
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

    /// The view of the documents that match `filter`. Its scores are those of an index that holds nothing else.
    pub fn within(&self, filter: &Query) -> Result<Self> {
        Ok(self.narrow(self.matching(filter)?))
    }

    /// The matches in each segment.
    pub(crate) fn matching(&self, query: &Query) -> Result<Vec<DocSet>> {
        let query = self.resolve(query)?;
        let plan = self.plan(&query, None)?;
        let in_segment = |builder: Builder| match builder.visible(&plan)? {
            Some(mut matcher) => collect_set(&mut *matcher, builder.scope),
            None => Ok(DocSet::empty(builder.scope.doc_count)),
        };
        (0..self.segments().len()).map(|place| Builder::new(self, place)).map(in_segment).collect()
    }

    /// The terms that a more-like-this query searches for, each with its boost.
    pub fn like_this_terms(&self, like_this: &MoreLikeThis) -> Result<Vec<(String, f32)>> {
        let Logical::LikeThis { field, counts, settings } = self.resolve(&like_this.clone().into())? else {
            return Ok(Vec::new());
        };
        let words = self.telling_words(field, &counts, &settings)?;
        Ok(words.into_iter().map(|((word, _), boost)| (word.text.into_owned(), boost)).collect())
    }

    fn top_k(&self, k: usize) -> Option<TopK> {
        Some(k.min(self.max_doc() as usize)).filter(|&k| k > 0).map(TopK::new)
    }
}

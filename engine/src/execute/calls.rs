//! The ways to run a query: for its best hits, its count, or the set of its matches.

use trommel_segment_format::DocSet;

use super::build::Passes;
use super::matchers::ScoredDoc;
use super::ranked::Page;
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
        self.rank(query, Page { k, after: None })
    }

    /// The exact number of matches.
    pub fn count(&self, query: &Query) -> Result<u64> {
        let mut count = 0;
        self.in_each_segment(self.plan(&self.resolve(query)?, None)?, Passes::One, |builder, mut matcher| {
            count += u64::from(matcher.count(builder.scope)?);
            Ok(())
        })?;
        Ok(count)
    }

    /// Both [`top_docs`](Self::top_docs) and [`count`](Self::count), in less time.
    pub fn top_docs_and_count(&self, query: &Query, k: usize) -> Result<(Vec<ScoredDoc>, u64)> {
        self.rank_and_count(query, Page { k, after: None })
    }

    /// The view of the documents that match `filter`. Its scores are those of an index that holds nothing else.
    pub fn within(&self, filter: &Query) -> Result<Self> {
        Ok(self.narrow(self.matching(filter)?))
    }

    /// The matches in each segment.
    pub(crate) fn matching(&self, query: &Query) -> Result<Vec<DocSet>> {
        let mut sets: Vec<_> = self.segments().iter().map(|segment| DocSet::empty(segment.max_doc())).collect();
        self.in_each_segment(self.plan(&self.resolve(query)?, None)?, Passes::One, |builder, mut matcher| {
            matcher.add_to(&mut sets[builder.place], builder.scope)
        })?;
        Ok(sets)
    }

    /// The terms that a more-like-this query searches for, each with its boost.
    pub fn like_this_terms(&self, like_this: &MoreLikeThis) -> Result<Vec<(String, f32)>> {
        let Logical::LikeThis { field, counts, settings } = self.resolve(&like_this.clone().into())? else {
            return Ok(Vec::new());
        };
        let words = self.telling_words(field, &counts, &settings)?;
        Ok(words.into_iter().map(|((word, _), boost)| (word.text.into_owned(), boost)).collect())
    }
}

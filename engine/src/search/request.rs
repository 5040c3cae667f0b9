//! What to ask of a search.

use std::time::Duration;

use super::facets::Facet;
use super::numbers::Interval;
use super::snippet::Highlight;
use super::sort::{Cursor, Sort};
use crate::Bm25;
use crate::query::Query;

/// Everything that one search should give. Run it with [`Snapshot::find`](crate::Snapshot::find).
///
/// ```
/// use trommel_engine::{Document, Field, Index, Search, Sort};
///
/// let index = Index::in_memory()?;
/// let writer = index.writer()?;
/// writer.declare(Field::keyword("status"))?;
/// writer.add("T-1", Document::new().with("body", "The printer jams").with("status", "open").with("priority", 2))?;
/// writer.commit()?;
///
/// let search = Search::new("printer").sort(Sort::descending("priority")).snippet("body").facet("status");
/// let results = index.snapshot().find(&search)?;
/// assert_eq!(results.total, Some(1));
/// assert_eq!(results.hits[0].snippets[0].to_html(), "The <mark>printer</mark> jams");
/// assert_eq!(results.facets["status"][0].count, 1);
/// # Ok::<(), trommel_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search {
    pub(super) query: Query,
    pub(super) limit: usize,
    pub(super) sorts: Vec<Sort>,
    pub(super) after: Option<Cursor>,
    pub(super) total: bool,
    pub(super) documents: bool,
    pub(super) ids: bool,
    pub(super) explain: bool,
    pub(super) snippets: Vec<Highlight>,
    pub(super) facets: Vec<Facet>,
    pub(super) statistics: Vec<String>,
    pub(super) histograms: Vec<(String, Interval)>,
    pub(super) scoring: Option<Bm25>,
    pub(super) time_limit: Option<Duration>,
}

impl Search {
    /// Asks for the 10 best hits with their stored fields, and the exact total. A string is typed text.
    pub fn new(query: impl Into<Query>) -> Self {
        Self {
            query: query.into(),
            limit: 10,
            sorts: Vec::new(),
            after: None,
            total: true,
            documents: true,
            ids: true,
            explain: false,
            snippets: Vec::new(),
            facets: Vec::new(),
            statistics: Vec::new(),
            histograms: Vec::new(),
            scoring: None,
            time_limit: None,
        }
    }

    /// Gives up to this many hits. Any number will do: 0 gives none, and `usize::MAX` gives all.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Keeps only what this filter matches too. It adds no score and no highlight.
    ///
    /// Scores still rest on the statistics of the whole snapshot. To leave the other documents out of those too,
    /// search a view: [`Snapshot::within`](crate::Snapshot::within).
    pub fn filter(self, filter: impl Into<Query>) -> Self {
        Self { query: self.query.filter(filter), ..self }
    }

    /// Adds a key to sort by; each breaks the ties of those before. The default is the score. Hits that tie on
    /// every key come in the order of adding.
    pub fn sort(mut self, sort: Sort) -> Self {
        self.sorts.push(sort);
        self
    }

    /// Starts after the page that gave this cursor. `None` is the first page.
    pub fn after(self, cursor: impl Into<Option<Cursor>>) -> Self {
        Self { after: cursor.into(), ..self }
    }

    /// Adds a highlighted excerpt of a field to each hit.
    pub fn snippet(mut self, highlight: impl Into<Highlight>) -> Self {
        self.snippets.push(highlight.into());
        self
    }

    /// Counts the matches by the values of a field that is not text.
    pub fn facet(mut self, facet: impl Into<Facet>) -> Self {
        self.facets.push(facet.into());
        self
    }

    /// Sums up the matches' values in an integer, float, bool or date field.
    pub fn statistics(mut self, field: impl Into<String>) -> Self {
        self.statistics.push(field.into());
        self
    }

    /// Counts the matches by intervals of an integer, float or date field.
    pub fn histogram(mut self, field: impl Into<String>, interval: impl Into<Interval>) -> Self {
        self.histograms.push((field.into(), interval.into()));
        self
    }

    /// Scores with these BM25 parameters.
    pub fn scoring(self, scoring: Bm25) -> Self {
        Self { scoring: Some(scoring), ..self }
    }

    /// Gives [`Error::TimedOut`](crate::Error::TimedOut), and no partial results, if the search takes longer.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit: Some(time_limit), ..self }
    }

    /// Adds to each hit how its score came about.
    pub fn explain(self) -> Self {
        Self { explain: true, ..self }
    }

    /// Leaves the total out, so that a search by score can skip the matches that cannot make the page.
    pub fn without_total(self) -> Self {
        Self { total: false, ..self }
    }

    /// Leaves each hit's document empty. Unless there are snippets, stored fields are then not read.
    pub fn without_documents(self) -> Self {
        Self { documents: false, ..self }
    }

    /// Leaves each hit's id empty as well as its document, for when its number in the snapshot is enough.
    pub fn without_ids(self) -> Self {
        Self { documents: false, ids: false, ..self }
    }
}

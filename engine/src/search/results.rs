//! What a search gives.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::facets::Count;
use super::numbers::Statistics;
use super::snippet::Snippet;
use super::sort::Cursor;
use crate::error::Result;
use crate::model::Document;
use crate::{DocId, Explanation};

/// The answer to a [`Search`](super::Search). The total and the summaries cover every match, whatever the page.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Results {
    /// The page of hits.
    pub hits: Vec<Found>,
    /// The exact number of matches, unless the search was [`without_total`](super::Search::without_total).
    pub total: Option<u64>,
    /// Leads to the next page. There is none after the last hit, or with a limit of 0.
    pub next: Option<Cursor>,
    /// For each facet's field: its values, the most frequent first, and the lowest first among equals.
    pub facets: BTreeMap<String, Vec<Count>>,
    /// For each field that statistics were asked of.
    pub statistics: BTreeMap<String, Statistics>,
    /// For each histogram's field: the intervals that hold a match, in order, each named by its start.
    pub histograms: BTreeMap<String, Vec<Count>>,
}

/// One hit of a [`Search`](super::Search), with what was asked about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The document's id, or the empty string if it has none.
    pub id: String,
    /// The document's number in the snapshot.
    pub doc: DocId,
    /// The score. It is not computed if the search sorts by fields alone.
    pub score: Option<f32>,
    /// The id and the stored fields.
    pub document: Document,
    /// One for each that was asked for, in that order.
    pub snippets: Vec<Snippet>,
    /// How the score came about, if that was asked.
    pub explanation: Option<Explanation>,
}

impl Found {
    /// The id and the stored fields as your own type.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T> {
        self.document.to_serde()
    }

    /// The snippet of this field, if one was asked for.
    pub fn snippet(&self, field: &str) -> Option<&Snippet> {
        self.snippets.iter().find(|snippet| snippet.field == field)
    }
}

//! Results as JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use serde::Serialize;
use trommel::{Count, Cursor, Document, Explanation, Found, Results, Snippet, Statistics};

use crate::output::{self, Out};

#[derive(Serialize)]
struct Answer<'r> {
    total: Option<u64>,
    hits: Vec<Hit<'r>>,
    next: Option<&'r Cursor>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    facets: &'r BTreeMap<String, Vec<Count>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    statistics: &'r BTreeMap<String, Statistics>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    histograms: &'r BTreeMap<String, Vec<Count>>,
}

#[derive(Serialize)]
struct Hit<'r> {
    id: Option<&'r str>,
    score: Option<f32>,
    fields: Cow<'r, Document>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    snippets: BTreeMap<&'r str, Excerpt<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'r Explanation>,
}

#[derive(Serialize)]
struct Excerpt<'r> {
    text: String,
    html: String,
    fragments: Vec<Fragment<'r>>,
}

#[derive(Serialize)]
struct Fragment<'r> {
    text: &'r str,
    highlights: &'r [Range<usize>],
}

/// Each hit has the fields `only`, or else all that are stored.
pub fn write(out: &mut Out, results: &Results, only: Option<&[&str]>) -> Result<()> {
    let Results { total, next, facets, statistics, histograms, .. } = results;
    let hits = results.hits.iter().map(|found| hit(found, only)).collect();
    Ok(output::json_line(out, &Answer { total: *total, hits, next: next.as_ref(), facets, statistics, histograms })?)
}

fn hit<'r>(found: &'r Found, only: Option<&[&str]>) -> Hit<'r> {
    let chosen = |only: &[&str]| Cow::Owned(found.document.iter().filter(|(name, _)| only.contains(name)).collect());
    Hit {
        id: found.document.id(),
        score: found.score,
        fields: only.map_or(Cow::Borrowed(&found.document), chosen),
        snippets: found.snippets.iter().map(|snippet| (snippet.field.as_str(), excerpt(snippet))).collect(),
        explanation: found.explanation.as_ref(),
    }
}

fn excerpt(snippet: &Snippet) -> Excerpt<'_> {
    let fragments = snippet.fragments.iter().map(|part| Fragment { text: &part.text, highlights: &part.highlights });
    Excerpt { text: snippet.to_string(), html: snippet.to_html(), fragments: fragments.collect() }
}

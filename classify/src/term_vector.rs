//! A document's terms, with their frequencies.

use std::collections::BTreeMap;

use trommel_engine::Snapshot;

use crate::error::Result;
use crate::fields::{Input, TextFields};
use crate::training::require_stored;

/// The terms that a document holds in a stored text field, in ascending order, each with its frequency.
pub fn term_vector(snapshot: &Snapshot, doc: u32, field: &str) -> Result<Vec<(String, u32)>> {
    Ok(frequencies(snapshot, doc, field)?.into_iter().collect())
}

/// Like [`term_vector`], with an entry for every term that a live document of the snapshot holds in the field. Vectors
/// from one snapshot therefore line up.
pub fn full_term_vector(snapshot: &Snapshot, doc: u32, field: &str) -> Result<Vec<(String, u32)>> {
    let frequencies = frequencies(snapshot, doc, field)?;
    let mut vector = Vec::new();
    for entry in snapshot.terms(field)? {
        let entry = entry?;
        if entry.live_doc_freq > 0 {
            let frequency = frequencies.get(&entry.term).copied().unwrap_or(0);
            vector.push((entry.term, frequency));
        }
    }
    Ok(vector)
}

fn frequencies(snapshot: &Snapshot, doc: u32, field: &str) -> Result<BTreeMap<String, u32>> {
    let fields = TextFields::parse(snapshot.schema(), [field])?;
    require_stored(snapshot, &fields)?;
    let mut frequencies = BTreeMap::new();
    fields.for_each_passage(Input::Document(&snapshot.document(doc)?), |passage| {
        passage.tokens.iter().for_each(|token| *frequencies.entry(token.text.to_owned()).or_insert(0) += 1);
    });
    Ok(frequencies)
}

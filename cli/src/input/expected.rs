//! What a reader is told beforehand.

use anyhow::Result;
use trommel::{Kind, Snapshot};

/// What is known of the documents before they are read.
#[derive(Default)]
pub struct Expected {
    /// Fields, with the kind of each where that is known. A name in another letter case stands for one of these.
    pub fields: Vec<(String, Option<Kind>)>,
    /// The field that holds labels.
    pub label: String,
    /// The labels so far.
    pub labels: Vec<String>,
    /// Whether a file that does not look like a table is a text on each line.
    pub plain_lines: bool,
}

impl Expected {
    /// What an index says about the documents that are to join it, or to be compared with it.
    pub fn of_index(snapshot: &Snapshot, label: &str) -> Result<Self> {
        let schema = snapshot.schema();
        let mut labels = Vec::new();
        if schema.get(label).is_some_and(|field| field.kind() == Kind::Keyword && field.is_indexed()) {
            for entry in snapshot.terms(label)? {
                labels.extend(Some(entry?).filter(|entry| entry.live_doc_freq > 0).map(|entry| entry.term));
            }
        }
        let fields = schema.fields().map(|field| (field.name().to_owned(), Some(field.kind()))).collect();
        Ok(Self { fields, label: label.to_owned(), labels, plain_lines: false })
    }
}

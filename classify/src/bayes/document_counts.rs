//! Lucene's naive Bayes formula, which counts the documents of a label that hold a word.

use trommel_engine::SegmentView;

use super::from_postings::{Formula, Presence};
use crate::error::Result;
use crate::fields::Passage;
use crate::training::Searchable;

pub(super) struct DocumentCounts {
    /// Documents per label.
    sizes: Vec<f64>,
    docs: f64,
    /// For each field.
    mean_distinct_terms: Vec<f64>,
}

impl DocumentCounts {
    pub(super) fn of(training: &Searchable) -> Result<Self> {
        let mut mean_distinct_terms = Vec::new();
        for field in training.fields.iter() {
            let segments = training.snapshot.segments().iter();
            let postings = segments.map(|segment| visible_postings(segment, &field.name)).sum::<Result<u64, _>>()?;
            let docs = training.snapshot.field_statistics(&field.name)?.doc_count;
            mean_distinct_terms.push(postings as f64 / docs.max(1) as f64);
        }
        let sizes = training.labels().counts.iter().map(|&count| count as f64).collect();
        Ok(Self { sizes, docs: training.doc_count() as f64, mean_distinct_terms })
    }
}

/// The sum over the visible documents of their distinct terms.
fn visible_postings(segment: &SegmentView, field: &str) -> trommel_engine::Result<u64> {
    let count = || -> trommel_engine::Result<u64> {
        let (mut terms, mut count) = (segment.terms(field)?, 0);
        while terms.advance()? {
            let mut postings = terms.postings()?;
            if segment.doc_count() == segment.max_doc() {
                count += u64::from(postings.doc_freq());
            } else {
                postings.for_each(|doc, _| count += u64::from(segment.is_visible(doc)))?;
            }
        }
        Ok(count)
    };
    Ok(*segment.derived(&format!("classify/postings/{field}"), count)?)
}

impl Formula for DocumentCounts {
    fn log_prior(&self, label: usize) -> f64 {
        libm::log(self.sizes[label] / self.docs)
    }

    fn log_floor(&self, label: usize, fields: &[usize]) -> f64 {
        let terms: f64 = fields.iter().map(|&field| self.mean_distinct_terms[field]).sum();
        -libm::log(terms * self.sizes[label] + self.docs)
    }

    fn log_gain(&self, presence: Presence) -> f64 {
        libm::log1p(presence.doc_count.into())
    }

    fn word_weight(&self, passage: &Passage) -> f64 {
        if passage.is_value { f64::from(passage.boost) / passage.tokens.len() as f64 } else { 1.0 }
    }
}

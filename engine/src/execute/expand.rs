//! Chooses the terms that a fuzzy or more-like-this query stands for, from the whole snapshot's vocabulary.

use std::collections::BTreeMap;

use crate::Result;
use crate::model::FieldId;
use crate::query::{FuzzyAutomaton, MoreLikeThis};
use crate::snapshot::Snapshot;

/// A term that is a few edits from a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimilarTerm {
    /// The term.
    pub term: String,
    /// How many characters were inserted, deleted, replaced or swapped with a neighbour.
    pub edits: u8,
    /// As [`Snapshot::doc_freq`].
    pub doc_freq: u64,
}

impl Snapshot {
    /// The terms of a field that are within `edits` of an analysed `word` and share its first `fixed_prefix`
    /// characters, ascending.
    pub fn similar_terms(&self, field: &str, word: &str, edits: u8, fixed_prefix: usize) -> Result<Vec<SimilarTerm>> {
        self.accepted_terms(self.schema().lookup(field)?.0, &FuzzyAutomaton::new(word, edits, fixed_prefix)?)
    }

    fn accepted_terms(&self, field: FieldId, automaton: &FuzzyAutomaton) -> Result<Vec<SimilarTerm>> {
        let mut found = BTreeMap::new();
        for segment in self.segments() {
            let mut terms = segment.segment().field(field).terms();
            while let Some(state) = terms.advance_matching(automaton)? {
                self.check_deadline()?;
                let doc_freq = self.doc_freq_in(segment, field, &terms.info()?)?;
                if doc_freq > 0 {
                    found.entry(terms.text()?.to_owned()).or_insert((automaton.edits(state), 0)).1 +=
                        u64::from(doc_freq);
                }
            }
        }
        Ok(found.into_iter().map(|(term, (edits, doc_freq))| SimilarTerm { term, edits, doc_freq }).collect())
    }

    /// The closest terms to a word of `chars` characters, each with its boost, and their highest document frequency.
    pub(super) fn closest_terms(
        &self,
        field: FieldId,
        automaton: &FuzzyAutomaton,
        chars: usize,
        most: usize,
    ) -> Result<(Vec<(String, f32)>, u64)> {
        let closeness = |similar: &SimilarTerm| match similar.edits {
            0 => 1.0,
            edits => 1.0 - f32::from(edits) / chars.min(similar.term.chars().count()) as f32,
        };
        let similar = self.accepted_terms(field, automaton)?;
        let mut rated: Vec<_> = similar.into_iter().map(|similar| (closeness(&similar), similar)).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        rated.truncate(most);
        let doc_freq = rated.iter().map(|(_, similar)| similar.doc_freq).max().unwrap_or(0);
        Ok((rated.into_iter().map(|(closeness, similar)| (similar.term, closeness.max(0.0))).collect(), doc_freq))
    }
}

/// Keeps the most telling of some candidates, which are in term order, and gives each its boost.
///
/// A candidate comes with its count in the text and its document frequency, out of `doc_count`.
pub(super) fn most_telling<T>(
    candidates: Vec<(T, u32, u64)>,
    doc_count: u64,
    settings: &MoreLikeThis,
) -> Vec<(T, f32)> {
    let rate = |(candidate, count, doc_freq): (T, u32, u64)| {
        let count = if settings.log_counts { 1.0 + (count as f32).log2() } else { count as f32 };
        (candidate, count * (1.0 + ((doc_count.max(doc_freq) + 1) as f64 / (doc_freq + 1) as f64).ln()) as f32)
    };
    let common_enough = |&(_, _, doc_freq): &(T, u32, u64)| doc_freq >= settings.min_doc_freq.max(1).into();
    let mut rated: Vec<_> = candidates.into_iter().filter(common_enough).map(rate).collect();
    if let Some(most) = settings.max_terms.filter(|&most| most < rated.len()) {
        rated.sort_by(|a, b| b.1.total_cmp(&a.1));
        rated.truncate(most);
    }
    let lowest = rated.iter().map(|&(_, rating)| rating).fold(f32::INFINITY, f32::min);
    rated.iter_mut().for_each(|(_, rating)| *rating = settings.boost * *rating / lowest);
    rated
}

//! BM25, with Lucene's order of operations, so that scores agree to the last bit.

use std::sync::Arc;

use trommel_segment_format::{FieldStatistics, length_code, length_of_code};

use crate::{Error, Result};

/// The settings of the scoring formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bm25 {
    /// How slowly repeats of a term stop adding to its score. 0 or more.
    pub k1: f32,
    /// How much a long field is held against a document, from 0 to 1.
    pub b: f32,
    /// Whether to use each field's exact length. Lucene rounds it down to fit one byte, which is faster.
    pub exact_lengths: bool,
}

impl Default for Bm25 {
    /// Lucene's: k1 = 1.2, b = 0.75, and lengths of one byte.
    fn default() -> Self {
        Self { k1: 1.2, b: 0.75, exact_lengths: false }
    }
}

impl Bm25 {
    pub(super) fn check(&self) -> Result<()> {
        if !(0.0..=f32::MAX).contains(&self.k1) {
            Err(Error::Invalid(format!("k1 has to be finite and not negative, and {} is not", self.k1)))
        } else if !(0.0..=1.0).contains(&self.b) {
            Err(Error::Invalid(format!("b has to be from 0 to 1, and {} is not", self.b)))
        } else {
            Ok(())
        }
    }
}

/// The part of the formula that all terms of one field share.
#[derive(Debug)]
pub(crate) struct FieldScoring {
    pub settings: Bm25,
    pub statistics: FieldStatistics,
    pub mean_length: f32,
    /// [`inverse_norm`](Self::inverse_norm) by length code.
    pub inverse_norms: [f32; 256],
}

impl FieldScoring {
    pub(super) fn new(settings: Bm25, statistics: FieldStatistics) -> Self {
        let mean_length = (statistics.token_count.max(1) as f64 / statistics.doc_count.max(1) as f64) as f32;
        let settings = Bm25 { k1: settings.k1.abs(), ..settings };
        let mut scoring = Self { settings, statistics, mean_length, inverse_norms: [0.0; 256] };
        scoring.inverse_norms = std::array::from_fn(|code| scoring.inverse_norm(length_of_code(code as u8)));
        scoring
    }

    /// What a frequency is multiplied by in a field of this length.
    #[inline(always)]
    pub fn inverse_norm(&self, length: u32) -> f32 {
        let Bm25 { k1, b, .. } = self.settings;
        1.0 / (k1 * ((1.0 - b) + b * length as f32 / self.mean_length))
    }

    /// The length that the formula sees.
    pub fn scored_length(&self, exact: u32) -> u32 {
        if self.settings.exact_lengths { exact } else { length_of_code(length_code(exact)) }
    }

    pub fn idf(&self, doc_freq: u64) -> f32 {
        let without = self.statistics.doc_count.saturating_sub(doc_freq);
        (1.0 + (without as f64 + 0.5) / (doc_freq as f64 + 0.5)).ln() as f32
    }
}

/// The score of a term whose frequency times the inverse norm is `density`. It never falls as that rises.
#[inline(always)]
pub(crate) fn saturate(weight: f32, density: f32) -> f32 {
    weight - weight / (1.0 + density)
}

/// Scores one term, as a search for it would.
#[derive(Clone, Debug)]
pub struct TermScore {
    pub(super) field: Arc<FieldScoring>,
    pub(super) idf: f32,
}

impl TermScore {
    /// The score in a document that has the term `freq` times in a field of `length` words. Both are 1 for a keyword.
    #[inline]
    pub fn score(&self, freq: u32, length: u32) -> f32 {
        saturate(self.idf, freq as f32 * self.field.inverse_norm(self.field.scored_length(length)))
    }
}

//! A run as it waits in memory.

use crate::pages::Pages;
use crate::simd::prefetch;
use crate::stored::FinishedBlocks;
use crate::term_key::TermKey;

/// Zeros after a field's last occurrence, so that any can be copied in chunks of this many.
pub(super) const OCCURRENCE_PADDING: usize = 16;

/// A finished batch of documents, numbered from 0.
pub struct Run {
    pub(crate) doc_count: u32,
    pub(crate) stored: FinishedBlocks,
    /// By field number.
    pub(crate) fields: Vec<RunField>,
    memory: usize,
}

impl Run {
    /// How many documents it holds.
    pub fn doc_count(&self) -> u32 {
        self.doc_count
    }

    /// The bytes that it takes.
    pub fn memory(&self) -> usize {
        self.memory
    }

    pub(super) fn new(doc_count: u32, stored: FinishedBlocks, fields: Vec<RunField>) -> Self {
        let field = |field: &RunField| {
            let occurrences = match &field.occurrences {
                Occurrences::Narrow(all) => all.byte_len(),
                Occurrences::Wide(all) => all.byte_len(),
            };
            let terms = field.term_bytes.len() + field.terms.byte_len();
            size_of::<RunField>() + occurrences + terms + field.values.byte_len()
        };
        let memory = stored.memory() + fields.iter().map(field).sum::<usize>();
        Self { doc_count, stored, fields, memory }
    }
}

#[derive(Default)]
pub(crate) struct RunField {
    /// A document and one of its numbers, or for text its length unless that is 0.
    pub values: Pages<[u64; 2]>,
    /// Padded for [`TermKey::new`].
    pub(super) term_bytes: Pages<u8>,
    /// Where each term starts in `term_bytes` and in `occurrences`, in term order, and where the last ends.
    pub(super) terms: Pages<[u32; 2]>,
    /// `document << position_bits | position`, grouped by term.
    pub(super) occurrences: Occurrences,
    pub(super) position_bits: u32,
}

pub(super) enum Occurrences {
    Narrow(Pages<u32>),
    Wide(Pages<u64>),
}

impl Default for Occurrences {
    fn default() -> Self {
        Self::Narrow(Pages::default())
    }
}

impl RunField {
    pub fn term_count(&self) -> usize {
        self.terms.len().saturating_sub(1)
    }

    #[inline]
    pub fn term(&self, index: usize) -> &[u8] {
        &self.term_bytes[self.terms[index][0] as usize..self.terms[index + 1][0] as usize]
    }

    /// The key of the term at `index`. It also asks for what the next few terms will need.
    #[inline]
    pub fn key(&self, index: usize) -> TermKey {
        let (start, end) = (self.terms[index][0] as usize, self.terms[index + 1][0] as usize);
        prefetch(&self.terms, index + 10);
        prefetch(&self.term_bytes, start + 96);
        TermKey::new(&self.term_bytes[start..], end - start)
    }

    /// How many occurrences the terms before `index` have.
    pub fn occurrences_before(&self, index: usize) -> usize {
        self.terms[index][1] as usize
    }

    /// The index of the first term at or after `target`.
    pub fn seek(&self, target: &[u8]) -> usize {
        let (mut low, mut high) = (0, self.term_count());
        while low < high {
            let middle = low.midpoint(high);
            if self.term(middle) < target { low = middle + 1 } else { high = middle }
        }
        low
    }
}

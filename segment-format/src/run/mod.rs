//! A run: a batch of documents, inverted in memory, that waits to be written to a segment.
//!
//! Each token becomes a dense term number in a flat buffer, and one counting sort inverts the batch while it is still
//! in the cache. Runs are independent, so threads make them side by side.

mod builder;
mod term_table;

pub use builder::{FieldBuilder, RunBuilder};

use crate::postings::PostingsEncoder;
use crate::stored::StoredBlocks;

/// A finished batch of documents, numbered from 0.
pub struct Run {
    pub(crate) doc_count: u32,
    pub(crate) stored: StoredBlocks,
    /// By field number.
    pub(crate) fields: Vec<RunField>,
}

impl Run {
    /// How many documents it holds.
    pub fn doc_count(&self) -> u32 {
        self.doc_count
    }

    /// The bytes that it takes.
    pub fn memory(&self) -> usize {
        let field = |field: &RunField| {
            let occurrences = match &field.occurrences {
                Occurrences::Narrow(all) => size_of_val(&all[..]),
                Occurrences::Wide(all) => size_of_val(&all[..]),
            };
            let terms = field.term_bytes.len() + size_of_val(&field.terms[..]);
            size_of::<RunField>() + occurrences + terms + size_of_val(&field.values[..])
        };
        self.stored.memory() + self.fields.iter().map(field).sum::<usize>()
    }
}

#[derive(Default)]
pub(crate) struct RunField {
    /// Each document's numbers, or for text its length unless that is 0.
    pub values: Vec<(u32, u64)>,
    term_bytes: Vec<u8>,
    /// Where each term starts in `term_bytes` and in `occurrences`, in term order, and where the last ends.
    terms: Vec<(u32, u32)>,
    /// `document << position_bits | position`, grouped by term.
    occurrences: Occurrences,
    position_bits: u32,
}

enum Occurrences {
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

impl Default for Occurrences {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl RunField {
    pub fn term_count(&self) -> usize {
        self.terms.len().saturating_sub(1)
    }

    #[inline]
    pub fn term(&self, index: usize) -> &[u8] {
        &self.term_bytes[self.terms[index].0 as usize..self.terms[index + 1].0 as usize]
    }

    /// How many occurrences the terms before `index` have.
    pub fn occurrences_before(&self, index: usize) -> usize {
        self.terms[index].1 as usize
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

    /// Appends the postings of the term at `index`, numbering the run's documents from `base`.
    #[inline]
    pub fn append_postings(&self, index: usize, base: u32, encoder: &mut PostingsEncoder) {
        let range = self.occurrences_before(index)..self.occurrences_before(index + 1);
        match &self.occurrences {
            Occurrences::Narrow(all) => append(&all[range], self.position_bits, base, encoder),
            Occurrences::Wide(all) => append(&all[range], self.position_bits, base, encoder),
        }
        encoder.encode_full_blocks();
    }
}

#[inline]
fn append<T: Copy + Into<u64>>(occurrences: &[T], position_bits: u32, base: u32, encoder: &mut PostingsEncoder) {
    if encoder.has_positions {
        let mask = (1 << position_bits) - 1;
        encoder.positions.extend(occurrences.iter().map(|&occurrence| (occurrence.into() & mask) as u32));
    }
    let (docs_start, freqs_start) = (encoder.docs.len(), encoder.freqs.len());
    encoder.docs.resize(docs_start + occurrences.len(), 0);
    encoder.freqs.resize(freqs_start + occurrences.len(), 0);
    let (docs, freqs) = (&mut encoder.docs[docs_start..], &mut encoder.freqs[freqs_start..]);
    // No branch on whether a document is new, which is hard to predict: its entry is written at each occurrence.
    let (mut last, mut previous, mut freq) = (usize::MAX, u32::MAX, 0);
    for &occurrence in occurrences {
        let doc = base + (occurrence.into() >> position_bits) as u32;
        let is_new = doc != previous;
        last = last.wrapping_add(is_new.into());
        freq = std::hint::select_unpredictable(is_new, 1, freq + 1);
        (docs[last], freqs[last], previous) = (doc, freq, doc);
    }
    encoder.docs.truncate(docs_start + last + 1);
    encoder.freqs.truncate(freqs_start + last + 1);
}

/// The first eight bytes of a term as a number, which orders terms as their bytes do, though with ties.
#[inline]
pub(crate) fn sort_key(term: &[u8]) -> u64 {
    match term.first_chunk() {
        Some(&first) => u64::from_be_bytes(first),
        None => term.iter().zip((0..8).rev()).fold(0, |key, (&byte, place)| key | u64::from(byte) << (8 * place)),
    }
}

//! Gathers one term's occurrences from run after run, and hands them to the encoder as postings.

use super::finished::{OCCURRENCE_PADDING as CHUNK, Occurrences, RunField};
use crate::postings::PostingsEncoder;
use crate::simd::prefetch;

/// Occurrences are turned into postings once there are this many, while they are in the nearest cache.
const SETTLE_AT: usize = 1024;

/// Most terms occur only a few times in a run, so a loop over each run's occurrences would mostly be mispredicted
/// ends. Whole chunks are copied instead, and the documents of all runs are counted in one loop.
#[derive(Default)]
pub(crate) struct Gatherer {
    /// The document of each occurrence. Their positions are in the encoder already.
    docs: Vec<u32>,
}

impl Gatherer {
    /// Takes the term at `index`, numbering the run's documents from `base`.
    #[inline]
    pub fn gather(&mut self, field: &RunField, index: usize, base: u32, encoder: &mut PostingsEncoder) {
        let (start, end) = (field.occurrences_before(index), field.occurrences_before(index + 1));
        match &field.occurrences {
            Occurrences::Narrow(all) => self.copy(&all[start..], end - start, field.position_bits, base, encoder),
            Occurrences::Wide(all) => self.copy(&all[start..], end - start, field.position_bits, base, encoder),
        }
        if self.docs.len() >= SETTLE_AT {
            self.settle(encoder);
        }
    }

    #[inline(always)]
    fn copy<T: Occurrence>(&mut self, from: &[T], count: usize, bits: u32, base: u32, encoder: &mut PostingsEncoder) {
        // There are more runs than the processor follows by itself.
        prefetch(from, count + 2 * CHUNK);
        let (docs_end, positions_end) = (self.docs.len() + count, encoder.positions.len() + count);
        for chunk in &from.as_chunks::<CHUNK>().0[..count.div_ceil(CHUNK)] {
            self.docs.extend_from_slice(&chunk.map(|occurrence| base + occurrence.doc(bits)));
            if encoder.has_positions {
                encoder.positions.extend_from_slice(&chunk.map(|occurrence| occurrence.low() & ((1 << bits) - 1)));
            }
        }
        self.docs.truncate(docs_end);
        encoder.positions.truncate(positions_end);
    }

    /// Gives the encoder the documents and frequencies so far. It must come before anything else uses the encoder.
    #[inline]
    pub fn settle(&mut self, encoder: &mut PostingsEncoder) {
        if self.docs.is_empty() {
            return;
        }
        let (docs_start, freqs_start) = (encoder.docs.len(), encoder.freqs.len());
        encoder.docs.resize(docs_start + self.docs.len(), 0);
        encoder.freqs.resize(freqs_start + self.docs.len(), 0);
        let (docs, freqs) = (&mut encoder.docs[docs_start..], &mut encoder.freqs[freqs_start..]);
        // No branch on whether a document is new, which is hard to predict: its entry is written at each occurrence.
        let (mut last, mut previous, mut freq) = (usize::MAX, u32::MAX, 0);
        for &doc in &self.docs {
            let is_new = doc != previous;
            last = last.wrapping_add(is_new.into());
            freq = std::hint::select_unpredictable(is_new, 1, freq + 1);
            (docs[last], freqs[last], previous) = (doc, freq, doc);
        }
        encoder.docs.truncate(docs_start + last + 1);
        encoder.freqs.truncate(freqs_start + last + 1);
        self.docs.clear();
        encoder.encode_full_blocks();
    }
}

/// Splits an occurrence at its own width, so that narrow ones fill a vector.
trait Occurrence: Copy {
    fn doc(self, position_bits: u32) -> u32;
    fn low(self) -> u32;
}

impl Occurrence for u32 {
    fn doc(self, position_bits: u32) -> u32 {
        self >> position_bits
    }

    fn low(self) -> u32 {
        self
    }
}

impl Occurrence for u64 {
    fn doc(self, position_bits: u32) -> u32 {
        (self >> position_bits) as u32
    }

    fn low(self) -> u32 {
        self as u32
    }
}

//! Binary interpolative coding (Moffat and Stuiver).
//!
//! ```text
//! documents: sequence, bounded by the span
//! values:    nothing, if every number is 0; else their sum: varint, sequence of the other running totals
//! sequence:  its middle number, as a centred minimal binary code; the sequence before it; the one after it
//! ```

use std::ops::Range;

use trommel_engine::format::{BlockCodec, Malformed, read_varint, write_varint};

use super::bits::{BitWriter, word_at};
use super::gaps::{docs_from_skipped, skipped, slack, totals, values_from_totals};

/// No block of values adds up to this.
const SUM_LIMIT: u64 = 1 << 38;

/// `interpolative`: the middle number within the bounds that its neighbours leave it, and then each half in the same
/// way. A run of adjacent documents takes no bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpolative;

impl BlockCodec for Interpolative {
    fn name(&self) -> &str {
        "interpolative"
    }

    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) {
        let mut bits = BitWriter::new(out);
        encode(&skipped(docs, span.start)[..docs.len()], 0, slack(&span, docs.len()).unwrap_or(0), &mut bits);
        bits.finish();
    }

    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        decode_all(bytes, slack(&span, docs.len())?, docs).map(|()| docs_from_skipped(docs, span.start))
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        if let Some((&sum @ 1.., others)) = totals(values)[..values.len()].split_last() {
            write_varint(out, sum);
            let mut bits = BitWriter::new(out);
            encode(others, 0, sum, &mut bits);
            bits.finish();
        }
    }

    fn decode_values(&self, mut bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        let sum = if bytes.is_empty() { Some(0) } else { read_varint(&mut bytes) };
        let sum = sum.filter(|&sum| sum < SUM_LIMIT).ok_or(Malformed)?;
        let (last, others) = values.split_last_mut().ok_or(Malformed)?;
        *last = sum as u32;
        decode_all(bytes, sum, others).map(|()| values_from_totals(values))
    }
}

/// A code for the numbers `0..choices`, in which those in the middle, being likelier, take a bit less.
struct CentredCode {
    choices: u64,
    /// The length of a short code word.
    width: u32,
    /// How many numbers have a short code word, and the first of them.
    short: u64,
    first_short: u64,
}

impl CentredCode {
    #[inline(always)]
    fn new(choices: u64) -> Self {
        let width = (choices | 1).ilog2();
        Self { choices, width, short: (2 << width) - choices, first_short: choices - (1 << width) }
    }

    #[inline(always)]
    fn write(&self, number: u64, bits: &mut BitWriter) {
        let rank = number.checked_sub(self.first_short).unwrap_or(number + (1 << self.width));
        let is_long = rank >= self.short;
        let long = (rank + self.short) >> 1 | ((rank + self.short) & 1) << self.width;
        bits.write(if is_long { long } else { rank }, self.width + u32::from(is_long));
    }

    /// The number at the bottom of `word`, and the length of its code word.
    #[inline(always)]
    fn read(&self, word: u64) -> (u64, usize) {
        let head = word & ((1 << self.width) - 1);
        let is_long = head >= self.short;
        let long = (head << 1 | (word >> self.width) & 1).wrapping_sub(self.short);
        let number = std::hint::select_unpredictable(is_long, long, head) + self.first_short;
        (number.min(number.wrapping_sub(self.choices)), self.width as usize + usize::from(is_long))
    }
}

/// `sequence` never descends, and lies in `low..=high`.
fn encode(mut sequence: &[u64], mut low: u64, high: u64, bits: &mut BitWriter) {
    while !sequence.is_empty() && low < high {
        let (before, rest) = sequence.split_at(sequence.len() / 2);
        CentredCode::new(high - low + 1).write(rest[0] - low, bits);
        if !before.is_empty() {
            encode(before, low, rest[0], bits);
        }
        (sequence, low) = (&rest[1..], rest[0]);
    }
}

fn decode_all(bytes: &[u8], high: u64, sequence: &mut [u32]) -> Result<(), Malformed> {
    if decode(bytes, 0, 0, high, sequence).div_ceil(8) == bytes.len() { Ok(()) } else { Err(Malformed) }
}

/// Reads the low 32 bits of each number, starting at `bit`, and gives the bit after the last.
fn decode(bytes: &[u8], mut bit: usize, mut low: u64, high: u64, mut sequence: &mut [u32]) -> usize {
    while !sequence.is_empty() {
        if low == high {
            sequence.fill(low as u32);
            break;
        }
        let (before, rest) = sequence.split_at_mut(sequence.len() / 2);
        let mut read = |choices| {
            let (offset, length) = CentredCode::new(choices).read(word_at(bytes, bit / 8) >> (bit % 8));
            bit += length;
            low + offset
        };
        let middle = read(high - low + 1);
        match before {
            [] => {}
            [only] => *only = read(middle - low + 1) as u32,
            _ => bit = decode(bytes, bit, low, middle, before),
        }
        rest[0] = middle as u32;
        (sequence, low) = (&mut rest[1..], middle);
    }
    bit
}

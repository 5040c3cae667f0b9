//! Elias-Fano coding.
//!
//! ```text
//! documents: sequence, whose width follows from the span
//! values:    nothing, if every number is 0; else width: u8, sequence of their running totals
//! sequence:  the low bits (packed), then a bitmap in which number i sets bit (its high bits + i)
//! ```

use std::ops::Range;

use trommel_engine::format::{BLOCK, BlockCodec, Malformed, pack_bits, unpack_bits};

use super::bits::word_at;
use super::gaps::{docs_from_skipped, skipped, slack, totals, values_from_totals};

/// `elias-fano`: an ascending sequence as its packed low bits and its high bits in unary. It takes at most
/// 2 + log2(mean gap) bits a number, however they are spread.
#[derive(Clone, Copy, Debug, Default)]
pub struct EliasFano;

impl BlockCodec for EliasFano {
    fn name(&self) -> &str {
        "elias-fano"
    }

    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) {
        let width = low_width(slack(&span, docs.len()).unwrap_or(0), docs.len());
        encode(&skipped(docs, span.start)[..docs.len()], width, out);
    }

    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        let width = low_width(slack(&span, docs.len())?, docs.len());
        decode(bytes, width, docs).map(|()| docs_from_skipped(docs, span.start))
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        let totals = &totals(values)[..values.len()];
        if let Some(&sum @ 1..) = totals.last() {
            let width = low_width(sum, values.len());
            out.push(width as u8);
            encode(totals, width, out);
        }
    }

    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        let Some((&width, bytes)) = bytes.split_first() else {
            values.fill(0);
            return Ok(());
        };
        decode(bytes, width.into(), values).map(|()| values_from_totals(values))
    }
}

fn low_width(most: u64, count: usize) -> usize {
    (most / count as u64).checked_ilog2().unwrap_or(0) as usize
}

/// `sequence` never descends.
fn encode(sequence: &[u64], width: usize, out: &mut Vec<u8>) {
    let mut lows = [0; BLOCK];
    lows.iter_mut().zip(sequence).for_each(|(low, number)| *low = (number & ((1 << width) - 1)) as u32);
    pack_bits(&lows[..sequence.len()], width, out);
    let (start, bit_of) = (out.len(), |index: usize| (sequence[index] >> width) as usize + index);
    out.resize(start + bit_of(sequence.len() - 1) / 8 + 1, 0);
    (0..sequence.len()).map(bit_of).for_each(|bit| out[start + bit / 8] |= 1 << (bit % 8));
}

/// Gives the low 32 bits of each number.
fn decode(bytes: &[u8], width: usize, sequence: &mut [u32]) -> Result<(), Malformed> {
    let bitmap = unpack_bits(bytes, width, sequence)?;
    let (mut bits, mut found) = ([0; BLOCK + 64], 0);
    for at in (0..bitmap.len()).step_by(8) {
        let mut word = word_at(bitmap, at);
        let count = word.count_ones() as usize;
        // Whole groups, whose surplus the next word overwrites, leave fewer branches to predict.
        for group in bits.get_mut(found..found + count.next_multiple_of(8)).ok_or(Malformed)?.as_chunks_mut::<8>().0 {
            for bit in group {
                *bit = (at as u32).wrapping_mul(8).wrapping_add(word.trailing_zeros());
                word &= word.wrapping_sub(1);
            }
        }
        found += count;
    }
    for (index, (number, bit)) in sequence.iter_mut().zip(&bits).enumerate() {
        *number |= bit.wrapping_sub(index as u32) << width;
    }
    if found == sequence.len() { Ok(()) } else { Err(Malformed) }
}

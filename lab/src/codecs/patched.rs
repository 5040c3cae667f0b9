//! Patched bit packing.
//!
//! ```text
//! block: nothing, if every number is 0; else patched << 7 | width: u8, the low bits (packed), patch (if patched)
//! patch: count: u8, width: u8, the high bits (packed), a u8 place each
//! ```

use std::ops::Range;

use trommel_engine::format::{BLOCK, BlockCodec, Malformed, pack_bits, unpack_bits};

use super::gaps::{docs_from_gaps, gaps};

const PATCHED: u8 = 0x80;

/// `pfor`: all numbers at the width that makes the block smallest, and apart from them the high bits of those that
/// do not fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatchedPacking;

impl BlockCodec for PatchedPacking {
    fn name(&self) -> &str {
        "pfor"
    }

    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) {
        self.encode_values(&gaps(docs, span.start)[..docs.len()], out);
    }

    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        self.decode_values(bytes, docs).map(|()| docs_from_gaps(docs, span.start))
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        let widest = width_of(values.iter().fold(0, |all, value| all | value));
        if widest == 0 {
            return;
        }
        let width = best_width(values, widest);
        if width == widest {
            out.push(width as u8);
            return pack_bits(values, width, out);
        }
        let (mut lows, mut highs, mut places, mut count) = ([0; BLOCK], [0; BLOCK], [0; BLOCK], 0);
        for (place, &value) in values.iter().enumerate() {
            (lows[place], highs[count], places[count]) = (value & ((1 << width) - 1), value >> width, place as u8);
            count += usize::from(value >> width != 0);
        }
        out.push(PATCHED | width as u8);
        pack_bits(&lows[..values.len()], width, out);
        out.extend([count as u8, (widest - width) as u8]);
        pack_bits(&highs[..count], widest - width, out);
        out.extend_from_slice(&places[..count]);
    }

    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        let Some((&first, bytes)) = bytes.split_first() else {
            values.fill(0);
            return Ok(());
        };
        let width = usize::from(first & !PATCHED);
        let patch = unpack_bits(bytes, width, values)?;
        if first & PATCHED != 0 {
            let (&[count, high_width], patch) = patch.split_first_chunk().ok_or(Malformed)?;
            let mut highs = [0; BLOCK];
            let highs = highs.get_mut(..count.into()).ok_or(Malformed)?;
            for (&place, high) in unpack_bits(patch, high_width.into(), highs)?.iter().zip(highs) {
                *values.get_mut(usize::from(place)).ok_or(Malformed)? |= *high << width;
            }
        }
        Ok(())
    }
}

fn width_of(value: u32) -> usize {
    (u32::BITS - value.leading_zeros()) as usize
}

/// The width that takes fewest bytes, and of those the widest, which has fewest patches.
fn best_width(values: &[u32], widest: usize) -> usize {
    let mut of_width = [0u8; 33];
    values.iter().for_each(|&value| of_width[width_of(value)] += 1);
    let (mut best, mut least, mut wider) = (widest, (values.len() * widest).div_ceil(8), 0);
    for width in (0..widest).rev() {
        wider += usize::from(of_width[width + 1]);
        let size = (values.len() * width).div_ceil(8) + 2 + (wider * (widest - width)).div_ceil(8) + wider;
        if size < least {
            (best, least) = (width, size);
        }
    }
    best
}

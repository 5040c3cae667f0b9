//! Bit packing for codecs that plug in. Unpacking runs on the vector kernel of the default codec.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::unpack::unpack;
use crate::codec::Malformed;
use crate::encoding::pack;
use crate::lanes::BLOCK;
use crate::simd::simd_level;

/// The kernel may load this many bytes from where its numbers start.
const WINDOW: usize = 72;

/// Appends `values` at `width` bits each, lowest bits first, padded to a whole byte. `width` is under 32, and every
/// value must fit in it.
pub fn pack_bits(values: &[u32], width: usize, out: &mut Vec<u8>) {
    debug_assert!(width < 32 && values.iter().all(|value| value >> width == 0));
    pack(values, width, out);
}

/// Fills `values`, which are at most one block, from what [`pack_bits`] wrote at the start of `bytes`, and gives the
/// bytes that follow.
pub fn unpack_bits<'b>(bytes: &'b [u8], width: usize, values: &mut [u32]) -> Result<&'b [u8], Malformed> {
    if width >= 32 || values.len() > BLOCK {
        return Err(Malformed);
    }
    let rest = bytes.get((values.len() * width).div_ceil(8)..).ok_or(Malformed)?;
    dispatch!(simd_level(), simd => unpack_block(simd, bytes, width, values));
    Ok(rest)
}

#[inline(always)]
fn unpack_block<S: Simd>(simd: S, bytes: &[u8], width: usize, mut values: &mut [u32]) {
    let mut bit = 0;
    while bit / 8 + WINDOW <= bytes.len()
        && let Some(chunk) = values.split_off_mut(..S::u32s::LEN)
    {
        unpack(simd, bytes, bit, width).store_slice(chunk);
        bit += S::u32s::LEN * width;
    }
    if values.is_empty() {
        return;
    }
    // A codec's bytes have no slack after them, so the last of them are read from a copy that has.
    let (mut padded, tail) = ([0; 2 * WINDOW], &bytes[bit / 8..bytes.len().min(bit / 8 + WINDOW)]);
    padded[..tail.len()].copy_from_slice(tail);
    bit %= 8;
    while let Some(chunk) = values.split_off_mut(..S::u32s::LEN) {
        unpack(simd, &padded, bit, width).store_slice(chunk);
        bit += S::u32s::LEN * width;
    }
    if !values.is_empty() {
        values.copy_from_slice(&unpack(simd, &padded, bit, width).as_slice()[..values.len()]);
    }
}

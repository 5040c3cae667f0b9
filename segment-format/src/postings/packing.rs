//! Integer encodings for codecs that plug in. Unpacking runs on the vector kernel of the default codec.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::unpack::unpack;
use crate::codec::Malformed;
use crate::encoding::{Reader, pack};
use crate::lanes::BLOCK;
use crate::simd::simd_level;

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
    let (packed, rest) = bytes.split_at_checked((values.len() * width).div_ceil(8)).ok_or(Malformed)?;
    dispatch!(simd_level(), simd => unpack_block(simd, packed, width, values));
    Ok(rest)
}

#[inline(always)]
fn unpack_block<S: Simd>(simd: S, packed: &[u8], width: usize, values: &mut [u32]) {
    // The kernel loads whole vectors, and a codec's bytes have no slack after them.
    let mut padded = [0; 4 * BLOCK + 64];
    padded[..packed.len()].copy_from_slice(packed);
    let (mut chunks, mut bit) = (values.chunks_exact_mut(S::u32s::LEN), 0);
    for chunk in &mut chunks {
        unpack(simd, &padded, bit, width).store_slice(chunk);
        bit += S::u32s::LEN * width;
    }
    let rest = chunks.into_remainder();
    if !rest.is_empty() {
        rest.copy_from_slice(&unpack(simd, &padded, bit, width).as_slice()[..rest.len()]);
    }
}

/// Takes a number that [`write_varint`](crate::write_varint) wrote off the front of `bytes`.
#[inline]
pub fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut reader = Reader(bytes);
    let value = reader.varint()?;
    *bytes = reader.0;
    Some(value)
}

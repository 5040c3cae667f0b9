//! The kernel that unpacks a vector of equally wide numbers: one byte shuffle, one shift and one mask.

use fearless_simd::prelude::*;

use crate::encoding::{read_bits, window};

/// A wider number can span five bytes, and so does not fit a 32-bit lane before it is shifted.
const WIDEST: usize = 25;

#[repr(align(64))]
struct Pattern {
    shuffle: [u8; 64],
    shifts: [u32; 16],
}

/// By the bit of its byte at which the first number starts, then by width.
static PATTERNS: [[Pattern; WIDEST + 1]; 8] = {
    let mut patterns = [const { [const { Pattern { shuffle: [0; 64], shifts: [0; 16] } }; WIDEST + 1] }; 8];
    let mut entry = 0;
    while entry < 8 * (WIDEST + 1) * 64 {
        let (first_bit, width, byte) = (entry / 64 / (WIDEST + 1), entry / 64 % (WIDEST + 1), entry % 64);
        let bit = first_bit + byte / 4 * width;
        patterns[first_bit][width].shuffle[byte] = (bit / 8 + byte % 4) as u8;
        patterns[first_bit][width].shifts[byte / 4] = (bit % 8) as u32;
        entry += 1;
    }
    patterns
};

/// Whether the instruction set has byte shuffles and shifts by lane. Without them plain code is faster.
#[inline(always)]
pub fn has_shuffles<S: Simd>() -> bool {
    S::u32s::LEN >= 8 || cfg!(target_arch = "aarch64")
}

/// A vector of the numbers of `width` bits (under 32) that start at `bit`.
#[inline(always)]
pub fn unpack<S: Simd>(simd: S, bytes: &[u8], bit: usize, width: usize) -> S::u32s {
    if width > WIDEST || !has_shuffles::<S>() {
        return S::u32s::from_fn(simd, |lane| read_bits(bytes, bit + lane * width, width) as u32);
    }
    let pattern = &PATTERNS[bit % 8][width];
    let packed = S::u8s::from_slice(simd, &window::<64>(bytes, bit / 8)[..S::u8s::LEN]);
    let spread: S::u32s = packed.swizzle_dyn(S::u8s::from_slice(simd, &pattern.shuffle[..S::u8s::LEN])).bitcast();
    (spread >> S::u32s::from_slice(simd, &pattern.shifts[..S::u32s::LEN])) & ((1 << width) - 1)
}

/// Appends the `count` numbers of `width` bits that start at `bit`.
#[inline(always)]
pub fn unpack_onto<S: Simd>(simd: S, bytes: &[u8], bit: usize, width: usize, count: usize, out: &mut Vec<u32>) {
    let start = out.len();
    out.resize(start + count.next_multiple_of(S::u32s::LEN), 0);
    for (index, chunk) in out[start..].chunks_exact_mut(S::u32s::LEN).enumerate() {
        unpack(simd, bytes, bit + index * S::u32s::LEN * width, width).store_slice(chunk);
    }
    out.truncate(start + count);
}

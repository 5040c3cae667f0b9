//! A block's frequencies as bit planes: plane `p` has bit `p` of each frequency less one.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u64x8};

use crate::encoding::{width_of, window};
use crate::lanes::{BLOCK, Block, first_lanes};

/// Appends the planes of `count` frequencies less one, which zeros follow, and gives their number.
#[inline(always)]
pub fn encode<S: Simd>(simd: S, extras: &Block, count: usize, out: &mut Vec<u8>) -> u8 {
    let used = &extras[..count.next_multiple_of(S::u32s::LEN)];
    let planes = width_of(used);
    for plane in 0..planes {
        let mut bits = 0u128;
        for (index, chunk) in used.chunks_exact(S::u32s::LEN).enumerate() {
            let set = (S::u32s::from_slice(simd, chunk) & (1 << plane)).simd_ne(0);
            bits |= u128::from(set.to_bitmask()) << (index * S::u32s::LEN);
        }
        let end = out.len() + count.div_ceil(8);
        out.extend(bits.to_le_bytes());
        out.truncate(end);
    }
    planes as u8
}

/// The planes of one block.
#[derive(Clone, Copy)]
pub struct Planes<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    pub count: usize,
    /// The bytes of one plane.
    pub stride: usize,
}

/// For each index in a block, the bits before it, so that no 128-bit shift is needed.
static BEFORE: [[u64; 2]; BLOCK] = {
    let mut masks = [[0; 2]; BLOCK];
    let mut index = 0;
    while index < BLOCK {
        let before = (1u128 << index) - 1;
        masks[index] = [before as u64, (before >> 64) as u64];
        index += 1;
    }
    masks
};

impl Planes<'_> {
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.at + self.count * self.stride
    }

    #[inline(always)]
    fn plane(&self, plane: usize) -> &[u8; 16] {
        window(self.bytes, self.at + plane * self.stride)
    }

    /// All frequencies. Lanes past the block's last hold anything over 0.
    #[inline(always)]
    pub fn decode<S: Simd>(&self, simd: S, freqs: &mut Block) {
        let mut sums = [fearless_simd::u32x16::splat(simd, 1); BLOCK / 16];
        for plane in 0..self.count {
            for (sum, &bits) in sums.iter_mut().zip(self.plane(plane).as_chunks().0) {
                let set = fearless_simd::mask32x16::from_bitmask(simd, u16::from_le_bytes(bits).into());
                *sum = set.select(*sum + (1 << plane), *sum);
            }
        }
        for (sum, chunk) in sums.iter().zip(freqs.chunks_exact_mut(16)) {
            sum.store_slice(chunk);
        }
    }

    /// The frequency at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        // Four planes at a time, with no branch on their number: a multiplication gathers a bit from each byte.
        let four_from = |plane: usize| {
            let planes = window::<64>(self.bytes, self.at + plane * self.stride);
            let bytes = u32::from_le_bytes(std::array::from_fn(|plane| planes[(plane * self.stride + index / 8) % 64]));
            ((bytes >> (index % 8) & 0x0101_0101).wrapping_mul(0x1020_4080) >> 28) << plane
        };
        let (mut extra, mut plane) = (four_from(0), 4);
        while plane < self.count {
            (extra, plane) = (extra | four_from(plane), plane + 4);
        }
        (extra & ((1 << self.count) - 1)) + 1
    }

    /// The sum of the frequencies before `index`, and the frequency at it.
    #[inline(always)]
    pub fn sum_and_get<S: Simd>(&self, simd: S, index: usize) -> (usize, u32) {
        let before = &BEFORE[index % BLOCK];
        let extras = if S::u32s::LEN == 16 && self.stride == 16 {
            self.weigh(simd, before)
        } else {
            self.extras_among(u128::from(before[0]) | u128::from(before[1]) << 64)
        };
        (index + extras, self.get(index))
    }

    /// The sum of the first `count` frequencies.
    #[inline(always)]
    pub fn total(&self, count: usize) -> usize {
        count + self.extras_among(first_lanes(count))
    }

    #[inline(always)]
    fn extras_among(&self, lanes: u128) -> usize {
        let among = |plane| ((u128::from_le_bytes(*self.plane(plane)) & lanes).count_ones() as usize) << plane;
        (0..self.count).map(among).sum()
    }

    /// As `extras_among`, for whole planes. With AVX-512 four are counted at once, with no branch on their number.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, lanes: &[u64; 2]) -> usize {
        let lanes = u64x8::block_splat(fearless_simd::u64x2::from_slice(simd, lanes));
        let (mut total, mut planes) = (u64x8::splat(simd, 0), u64x8::from_fn(simd, |lane| lane as u64 / 2));
        let mut first = 0;
        loop {
            let bits: u64x8<S> = u8x64::from_slice(simd, window::<64>(self.bytes, self.at + first * 16)).bitcast();
            total = planes.simd_lt(self.count as u64).select(total + ((bits & lanes).count_ones() << planes), total);
            (first, planes) = (first + 4, planes + 4);
            if first >= self.count {
                return total.reduce_sum() as usize;
            }
        }
    }
}

//! A block's frequencies as bit planes: plane `p` has bit `p` of each frequency less one.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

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

/// For each index in a block, the bits before it and its own bit, so that no 128-bit shift is needed.
static BEFORE_AND_OWN: [[[u64; 2]; 2]; BLOCK] = {
    let mut masks = [[[0; 2]; 2]; BLOCK];
    let mut index = 0;
    while index < BLOCK {
        let own = 1u128 << index;
        masks[index] = [[(own - 1) as u64, ((own - 1) >> 64) as u64], [own as u64, (own >> 64) as u64]];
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
    pub fn get<S: Simd>(&self, simd: S, index: usize) -> u32 {
        if self.fits_two_vectors::<S>() {
            return self.weigh(simd, &BEFORE_AND_OWN[index % BLOCK][1]) as u32 + 1;
        }
        let bit = |plane: usize| u32::from(self.plane(plane)[index / 8 % 16] >> (index % 8) & 1) << plane;
        (0..self.count).map(bit).sum::<u32>() + 1
    }

    /// The sum of the frequencies before `index`, and the frequency at it.
    #[inline(always)]
    pub fn sum_and_get<S: Simd>(&self, simd: S, index: usize) -> (usize, u32) {
        let [before, own] = &BEFORE_AND_OWN[index % BLOCK];
        if self.fits_two_vectors::<S>() {
            let both = (self.weigh_lanes(simd, before) + (self.weigh_lanes(simd, own) << 32)).reduce_sum();
            return (index + (both as u32) as usize, (both >> 32) as u32 + 1);
        }
        (index + self.extras_among(first_lanes(index)), self.get(simd, index))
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

    /// With AVX-512 up to eight whole planes are counted at once, with no branch on their number.
    #[inline(always)]
    fn fits_two_vectors<S: Simd>(&self) -> bool {
        S::u32s::LEN == 16 && self.stride == 16 && self.count <= 8
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, mask: &[u64; 2]) -> u64 {
        self.weigh_lanes(simd, mask).reduce_sum()
    }

    /// Lanes that add up to the sum of the frequencies less one that `mask` chooses.
    #[inline(always)]
    fn weigh_lanes<S: Simd>(&self, simd: S, mask: &[u64; 2]) -> u64x8<S> {
        let mask = u64x8::block_splat(fearless_simd::u64x2::from_slice(simd, mask));
        let mut total = u64x8::splat(simd, 0);
        for half in 0..2 {
            let planes = u64x8::from_fn(simd, |lane| (half * 4 + lane / 2) as u64);
            let bits: u64x8<S> =
                fearless_simd::u8x64::from_slice(simd, window::<64>(self.bytes, self.at + half * 64)).bitcast();
            total +=
                planes.simd_lt(self.count as u64).select((bits & mask).count_ones() << planes, u64x8::splat(simd, 0));
        }
        total
    }
}

//! Batches of 128 numbers, and masks that choose among them.

use fearless_simd::prelude::*;

/// How many postings a block has, and so how many documents are worked on at once.
pub const BLOCK: usize = 128;

/// A number for each lane.
pub type Block = [u32; BLOCK];

/// A choice of lanes: lane `i` is bit `i`.
pub type Lanes = u128;

/// The lanes below `count`.
#[inline(always)]
pub fn first_lanes(count: usize) -> Lanes {
    if count >= BLOCK { Lanes::MAX } else { (1 << count) - 1 }
}

/// One more than the highest of `lanes`.
#[inline(always)]
pub fn lanes_end(lanes: Lanes) -> usize {
    BLOCK - lanes.leading_zeros() as usize
}

/// Each of `lanes`, ascending.
#[inline(always)]
pub fn each_lane(lanes: Lanes) -> impl Iterator<Item = usize> {
    EachLane { word: lanes as u64, high: (lanes >> 64) as u64, base: 0 }
}

struct EachLane {
    word: u64,
    high: u64,
    base: usize,
}

impl Iterator for EachLane {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.word == 0 {
            if self.high == 0 {
                return None;
            }
            (self.word, self.high, self.base) = (self.high, 0, 64);
        }
        let lane = self.base + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(lane % BLOCK)
    }
}

/// The lanes whose flag is odd.
#[inline(always)]
pub fn flagged_lanes<S: Simd>(simd: S, flags: &[u8; BLOCK]) -> Lanes {
    let mut lanes = 0;
    for (index, chunk) in flags.chunks_exact(S::u8s::LEN).enumerate() {
        let odd = (S::u8s::from_slice(simd, chunk) & 1).simd_eq(1);
        lanes |= Lanes::from(odd.to_bitmask()) << (index * S::u8s::LEN);
    }
    lanes
}

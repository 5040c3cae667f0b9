//! A block's documents as packed gaps, and the search of a decoded block.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::unpack::{has_shuffles, unpack};
use crate::encoding::{pack, read_bits, width_of, window};
use crate::lanes::{BLOCK, Block};

/// Documents whose gaps share a width.
pub const GROUP: usize = 16;
const GROUPS: usize = BLOCK / GROUP;

/// Appends `docs`, none of which is under `first`.
#[inline(always)]
pub fn encode(docs: &[u32], first: u32, out: &mut Vec<u8>) {
    let mut gaps = [0; BLOCK];
    gaps[0] = docs[0] - first;
    for (gap, (doc, before)) in gaps[1..].iter_mut().zip(docs[1..].iter().zip(docs)) {
        *gap = doc - before - 1;
    }
    let widths = out.len();
    out.extend(gaps.as_chunks::<GROUP>().0[..docs.len().div_ceil(GROUP)].iter().map(|group| width_of(group) as u8));
    for (index, group) in gaps[..docs.len()].chunks(GROUP).enumerate() {
        pack(group, out[widths + index].into(), out);
    }
}

/// The size of `count` encoded documents.
#[inline]
pub fn byte_len(bytes: &[u8], count: usize) -> usize {
    let widths = window::<GROUPS>(bytes, 0)[..count.div_ceil(GROUP)].iter().enumerate();
    widths.map(|(group, &width)| 1 + ((count - group * GROUP).min(GROUP) * usize::from(width % 32)).div_ceil(8)).sum()
}

/// Decodes `count` documents from `at`. Whatever the bytes hold, none is over `last`. The other lanes get `u32::MAX`.
#[inline(always)]
pub fn decode<S: Simd>(simd: S, bytes: &[u8], at: usize, count: usize, first: u32, last: u32, docs: &mut Block) {
    let groups = count.div_ceil(GROUP).min(GROUPS);
    let widths = window::<GROUPS>(bytes, at);
    let (mut at, mut before) = (at + groups, first.wrapping_sub(1));
    for (group, width) in docs.as_chunks_mut::<GROUP>().0.iter_mut().zip(widths).take(groups) {
        let width = usize::from(width % 32);
        if has_shuffles::<S>() {
            for (index, chunk) in group.chunks_exact_mut(S::u32s::LEN).enumerate() {
                let mut sums = unpack(simd, bytes, at * 8 + index * S::u32s::LEN * width, width) + 1;
                sums += sums.shift_elements_right::<1>(0);
                sums += sums.shift_elements_right::<2>(0);
                if S::u32s::LEN > 4 {
                    sums += sums.shift_elements_right::<4>(0);
                }
                if S::u32s::LEN > 8 {
                    sums += sums.shift_elements_right::<8>(0);
                }
                (sums + before).min(last).store_slice(chunk);
                before = before.wrapping_add(sums.as_slice()[S::u32s::LEN - 1]);
            }
        } else {
            let packed = window::<{ 2 * 32 + 8 }>(bytes, at);
            for (index, doc) in group.iter_mut().enumerate() {
                before = before.wrapping_add(read_bits(packed, index * width, width) as u32 + 1);
                *doc = before.min(last);
            }
        }
        at += 2 * width;
    }
    if count < BLOCK {
        docs[count..].fill(u32::MAX);
    }
}

/// The last document of each group of a decoded block.
#[inline(always)]
pub fn pivots<S: Simd>(simd: S, docs: &Block) -> u32x8<S> {
    u32x8::from_fn(simd, |group| if group == GROUPS - 1 { u32::MAX } else { docs[group * GROUP + GROUP - 1] })
}

/// Searches a decoded block by two vector compares. Gives the start of the group for `doc`, and a bit for its place
/// there if it has one.
#[inline(always)]
pub fn find<S: Simd>(simd: S, docs: &Block, pivots: u32x8<S>, doc: u32) -> (usize, u16) {
    let group = pivots.simd_ge(doc).to_bitmask().trailing_zeros() as usize % GROUPS * GROUP;
    (group, u32x16::from_slice(simd, &docs[group..][..GROUP]).simd_eq(doc).to_bitmask() as u16)
}

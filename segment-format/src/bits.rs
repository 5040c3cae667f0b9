//! Documents as a borrowed bitmap, whether a term's in a file or a set's in memory.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::lanes::{BLOCK, Block, Lanes, each_lane, flagged_lanes, lanes_end};
use crate::simd::{prefetch, simd_level};

/// A bit for each document of a segment: document `d` is bit `d % 8` of byte `d / 8`.
#[derive(Clone, Copy)]
pub struct Bits<'a>(pub(crate) &'a [u8]);

impl Bits<'_> {
    #[inline(always)]
    pub(crate) fn words(self) -> impl Iterator<Item = u64> {
        self.0.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
    }

    /// How many documents are in both.
    pub fn count_common(self, other: Self) -> u32 {
        let common = self.words().zip(other.words()).map(|(word, other)| word & other);
        dispatch!(simd_level(), _ => common.map(|word| u64::from(word.count_ones())).sum::<u64>()) as u32
    }

    /// Those of `lanes` whose document is in the bitmap.
    pub fn probe(self, docs: &Block, lanes: Lanes) -> Lanes {
        dispatch!(simd_level(), simd => self.probe_with(simd, docs, lanes))
    }

    #[inline(always)]
    pub(crate) fn probe_with<S: Simd>(self, simd: S, docs: &Block, lanes: Lanes) -> Lanes {
        let mut flags = [0; BLOCK];
        let flag = |doc: u32| (u32::from(self.0.get(doc as usize / 8).copied().unwrap_or(0)) >> (doc % 8)) as u8;
        if lanes.count_ones() as usize * 4 >= lanes_end(lanes) * 3 {
            let chunks = flags.as_chunks_mut::<8>().0.iter_mut().zip(docs.as_chunks::<8>().0);
            for (flags, docs) in chunks.take(lanes_end(lanes).div_ceil(8)) {
                for lane in 0..8 {
                    flags[lane] = flag(docs[lane]);
                }
            }
        } else {
            for lane in each_lane(lanes) {
                flags[lane] = flag(docs[lane]);
            }
        }
        lanes & flagged_lanes(simd, &flags)
    }

    /// Puts the documents from `first` on in the first lanes of `docs`, and gives their number.
    pub fn read(self, first: u32, docs: &mut Block) -> usize {
        dispatch!(simd_level(), simd => self.read_with::<_, true>(simd, first, u32::MAX, docs))
    }

    /// As [`read`](Self::read), with none over `last`. Skipping empty words pays if the bitmap may be sparse.
    #[inline(always)]
    pub(crate) fn read_with<S: Simd, const SKIP_EMPTY: bool>(
        self,
        simd: S,
        first: u32,
        last: u32,
        docs: &mut Block,
    ) -> usize {
        let mut found = [0; BLOCK + EXPANDED];
        let (mut len, mut mask) = (0, u64::MAX << (first % 64));
        prefetch(self.0, last as usize / 8 + 128);
        for (index, &word) in (first / 64..).zip(self.0.as_chunks().0.get(first as usize / 64..).unwrap_or_default()) {
            let Some(out) = found[len..].first_chunk_mut().filter(|_| len < BLOCK) else { break };
            let word = u64::from_le_bytes(word) & std::mem::replace(&mut mask, u64::MAX);
            if !SKIP_EMPTY || word != 0 {
                len += expand_word(simd, word, index * 64, out);
            }
        }
        for (doc, found) in docs.iter_mut().zip(found) {
            *doc = found.min(last);
        }
        len.min(BLOCK)
    }
}

/// The room that [`expand_word`] needs.
const EXPANDED: usize = 72;

/// The places of the set bits of each byte.
static BIT_PLACES: [[u8; 8]; 256] = {
    let mut places = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            places[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
        }
        entry += 1;
    }
    places
};

/// Writes `base` plus the place of each set bit of `word`, and gives their number. The rest of `out` holds anything.
#[inline(always)]
fn expand_word<S: Simd>(simd: S, word: u64, base: u32, out: &mut [u32; EXPANDED]) -> usize {
    let count = word.count_ones() as usize;
    if S::u8s::LEN == 64 {
        let places = fearless_simd::u8x64::from_fn(simd, |bit| bit as u8);
        let places = places.compress(fearless_simd::mask8x64::from_bitmask(simd, word)).to_array();
        for (chunk, places) in
            out.as_chunks_mut::<16>().0.iter_mut().zip(places.as_chunks::<16>().0).take(if count > 16 { 4 } else { 1 })
        {
            *chunk = places.map(|place| base + u32::from(place));
        }
    } else if count <= 8 {
        let mut rest = word;
        for doc in &mut out[..8] {
            *doc = base + rest.trailing_zeros();
            rest &= rest.wrapping_sub(1);
        }
    } else {
        let mut written = 0;
        for (index, byte) in word.to_le_bytes().into_iter().enumerate() {
            let places = BIT_PLACES[usize::from(byte)].map(|place| base + index as u32 * 8 + u32::from(place));
            out[written.min(64)..][..8].copy_from_slice(&places);
            written += byte.count_ones() as usize;
        }
    }
    count
}

//! The documents of a frequent term as a bitmap over the segment, with ranks that give each one's place in the list.

use fearless_simd::prelude::*;

use crate::encoding::Reader;
use crate::lanes::{BLOCK, Block, Lanes, each_lane, flagged_lanes, lanes_end};
use crate::simd::prefetch;

const DOCS_PER_RANK: usize = 128;
const DOCS_PER_BASE: usize = 1 << 16;

/// Whether a long list is worth a bitmap. Below a sixteenth it grows the index and is barely faster.
pub fn is_dense(doc_freq: usize, doc_count: u32) -> bool {
    doc_freq > BLOCK && doc_freq * 16 >= doc_count as usize
}

pub fn byte_len(doc_count: u32) -> usize {
    (doc_count as usize).div_ceil(DOCS_PER_RANK) * 18 + (doc_count as usize).div_ceil(DOCS_PER_BASE) * 4
}

#[inline(always)]
pub fn encode(docs: &[u32], doc_count: u32, out: &mut Vec<u8>) {
    let mut words = vec![0u64; (doc_count as usize).div_ceil(DOCS_PER_RANK) * 2];
    // Building each word in a register keeps the loop from waiting on its own stores.
    let (mut word, mut previous) = (0, 0);
    for &doc in docs {
        word = if doc / 64 == previous { word } else { 0 } | 1 << (doc % 64);
        previous = doc / 64;
        words[previous as usize] = word;
    }
    out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    let (mut bases, mut base) = (Vec::new(), 0u32);
    for stretch in words.chunks(DOCS_PER_BASE / 64) {
        bases.extend(base.to_le_bytes());
        let mut rank = 0;
        for pair in stretch.as_chunks::<2>().0 {
            out.extend((rank as u16).to_le_bytes());
            rank += pair[0].count_ones() + pair[1].count_ones();
        }
        base += rank;
    }
    out.extend(bases);
}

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
pub fn expand_word<S: Simd>(simd: S, word: u64, base: u32, out: &mut [u32; 72]) -> usize {
    let count = word.count_ones() as usize;
    if S::u8s::LEN == 64 {
        let places = fearless_simd::u8x64::from_fn(simd, |bit| bit as u8);
        let places = places.compress(fearless_simd::mask8x64::from_bitmask(simd, word)).to_array();
        for (chunk, places) in out.as_chunks_mut::<16>().0.iter_mut().zip(places.as_chunks::<16>().0).take(if count > 16 { 4 } else { 1 }) {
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

#[derive(Clone, Copy)]
pub struct Bitmap<'a> {
    pub bits: &'a [u8],
    ranks: &'a [[u8; 2]],
    bases: &'a [[u8; 4]],
}

impl<'a> Bitmap<'a> {
    pub fn parse(reader: &mut Reader<'a>, doc_count: u32) -> Option<Self> {
        let ranks = (doc_count as usize).div_ceil(DOCS_PER_RANK);
        Some(Self {
            bits: reader.take(ranks * 16)?,
            ranks: reader.take(ranks * 2)?.as_chunks().0,
            bases: reader.take((doc_count as usize).div_ceil(DOCS_PER_BASE) * 4)?.as_chunks().0,
        })
    }

    /// Those of `lanes` whose document is in the bitmap.
    #[inline(always)]
    pub fn probe<S: Simd>(&self, simd: S, docs: &Block, lanes: Lanes) -> Lanes {
        let mut flags = [0; BLOCK];
        let flag = |doc: u32| (u32::from(self.bits.get(doc as usize / 8).copied().unwrap_or(0)) >> (doc % 8)) as u8;
        if lanes.count_ones() as usize * 4 >= lanes_end(lanes) * 3 {
            for (flags, docs) in flags.as_chunks_mut::<8>().0.iter_mut().zip(docs.as_chunks::<8>().0).take(lanes_end(lanes).div_ceil(8)) {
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

    /// How many documents of the bitmap come before `doc`.
    #[inline(always)]
    pub fn rank(&self, doc: u32) -> u32 {
        let doc = doc as usize;
        let base = self.bases.get(doc / DOCS_PER_BASE).map_or(0, |&base| u32::from_le_bytes(base));
        let rank = self.ranks.get(doc / DOCS_PER_RANK).map_or(0, |&rank| u16::from_le_bytes(rank));
        let bits = self.bits.as_chunks().0.get(doc / DOCS_PER_RANK).map_or(0, |&bits| u128::from_le_bytes(bits));
        base.wrapping_add(u32::from(rank) + (bits << 1 << (127 - doc % DOCS_PER_RANK)).count_ones())
    }

    /// The first `count` documents from `first` on. Whatever the bytes hold, none is over `last`.
    #[inline(always)]
    pub fn decode<S: Simd>(&self, simd: S, count: usize, first: u32, last: u32, docs: &mut Block) {
        let mut found = [0; BLOCK + 72];
        let (mut len, mut mask) = (0, u64::MAX << (first % 64));
        prefetch(self.bits, last as usize / 8 + 128);
        for (index, &word) in (first / 64..).zip(self.bits.as_chunks().0.get(first as usize / 64..).unwrap_or_default()) {
            let Some(out) = found[len..].first_chunk_mut().filter(|_| len < count) else { break };
            len += expand_word(simd, u64::from_le_bytes(word) & mask, index * 64, out);
            mask = u64::MAX;
        }
        for (doc, found) in docs.iter_mut().zip(found) {
            *doc = found.min(last);
        }
        if count < BLOCK {
            docs[count..].fill(u32::MAX);
        }
    }
}

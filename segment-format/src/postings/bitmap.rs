//! The documents of a frequent term as a bitmap over the segment, with ranks that give each one's place in the list.

use fearless_simd::prelude::*;

use crate::bits::Bits;
use crate::encoding::Reader;
use crate::lanes::{BLOCK, Block};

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

#[derive(Clone, Copy)]
pub struct Bitmap<'a> {
    pub bits: Bits<'a>,
    ranks: &'a [[u8; 2]],
    bases: &'a [[u8; 4]],
}

impl<'a> Bitmap<'a> {
    pub fn parse(reader: &mut Reader<'a>, doc_count: u32) -> Option<Self> {
        let ranks = (doc_count as usize).div_ceil(DOCS_PER_RANK);
        Some(Self {
            bits: Bits(reader.take(ranks * 16)?),
            ranks: reader.take(ranks * 2)?.as_chunks().0,
            bases: reader.take((doc_count as usize).div_ceil(DOCS_PER_BASE) * 4)?.as_chunks().0,
        })
    }

    /// How many documents of the bitmap come before `doc`.
    #[inline(always)]
    pub fn rank(&self, doc: u32) -> u32 {
        let doc = doc as usize;
        let base = self.bases.get(doc / DOCS_PER_BASE).map_or(0, |&base| u32::from_le_bytes(base));
        let rank = self.ranks.get(doc / DOCS_PER_RANK).map_or(0, |&rank| u16::from_le_bytes(rank));
        let bits = self.bits.0.as_chunks().0.get(doc / DOCS_PER_RANK).map_or(0, |&bits| u128::from_le_bytes(bits));
        base.wrapping_add(u32::from(rank) + (bits << 1 << (127 - doc % DOCS_PER_RANK)).count_ones())
    }

    /// The first `count` documents from `first` on. Whatever the bytes hold, none is over `last`.
    #[inline(always)]
    pub fn decode<S: Simd>(&self, simd: S, count: usize, first: u32, last: u32, docs: &mut Block) {
        self.bits.read_with::<_, false>(simd, first, last, docs);
        if count < BLOCK {
            docs[count..].fill(u32::MAX);
        }
    }
}

//! A set of a segment's documents, one bit each.

use fearless_simd::dispatch;

use crate::bits::Bits;
use crate::simd::simd_level;

/// Documents of one segment as a plain bitmap, for constant-time tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocSet {
    words: Vec<u64>,
    doc_count: u32,
}

impl DocSet {
    /// None of `doc_count` documents.
    pub fn empty(doc_count: u32) -> Self {
        Self { words: vec![0; doc_count.div_ceil(64) as usize], doc_count }
    }

    /// All of `doc_count` documents.
    pub fn full(doc_count: u32) -> Self {
        let mut set = Self { words: vec![u64::MAX; doc_count.div_ceil(64) as usize], doc_count };
        set.clear_past_end();
        set
    }

    /// The documents whose byte is not 0, given a byte for each.
    #[doc(hidden)]
    pub fn where_nonzero(bytes: &[u8]) -> Self {
        let word =
            |bytes: &[u8]| bytes.iter().enumerate().fold(0, |word, (bit, &byte)| word | u64::from(byte != 0) << bit);
        Self {
            words: dispatch!(simd_level(), _ => bytes.chunks(64).map(word).collect()),
            doc_count: bytes.len() as u32,
        }
    }

    fn clear_past_end(&mut self) {
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> (self.doc_count.wrapping_neg() % 64);
        }
    }

    /// Whether `doc` is in the set.
    #[inline(always)]
    pub fn contains(&self, doc: u32) -> bool {
        self.words.get(doc as usize / 64).is_some_and(|word| word >> (doc % 64) & 1 == 1)
    }

    /// Adds `doc`, which must be one of the segment's.
    #[inline(always)]
    pub fn insert(&mut self, doc: u32) {
        self.words[doc as usize / 64] |= 1 << (doc % 64);
    }

    /// Takes out `doc`, which must be one of the segment's.
    #[inline(always)]
    pub fn remove(&mut self, doc: u32) {
        self.words[doc as usize / 64] &= !(1 << (doc % 64));
    }

    /// Keeps the documents that are also in `other`.
    pub fn retain(&mut self, other: Bits) {
        self.combine(other, |word, other| word & other);
    }

    /// Takes out the documents of `other`.
    pub fn subtract(&mut self, other: Bits) {
        self.combine(other, |word, other| word & !other);
    }

    /// Adds the documents of `other`.
    pub fn add(&mut self, other: Bits) {
        self.combine(other, |word, other| word | other);
        self.clear_past_end();
    }

    #[inline(always)]
    fn combine(&mut self, other: Bits, operator: impl Fn(u64, u64) -> u64) {
        let pairs = self.words.iter_mut().zip(other.words());
        dispatch!(simd_level(), _ => pairs.for_each(|(word, other)| *word = operator(*word, other)));
    }

    /// The set as a bitmap.
    #[inline(always)]
    pub fn bits(&self) -> Bits<'_> {
        Bits(bytemuck::cast_slice(&self.words))
    }

    /// How many documents are in the set.
    pub fn count(&self) -> u32 {
        dispatch!(simd_level(), _ => self.words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as u32)
    }

    /// The documents, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.words.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| (index * 64 + bit) as u32))
    }

    /// The bitmap: document `d` is bit `d % 64` of word `d / 64`.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}

/// The places of the set bits of `word`, ascending.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let bit = word.trailing_zeros() as usize % 64;
            word &= word - 1;
            bit
        })
    })
}

//! A Bloom filter of a segment's ids. Most ids that are added are new, and it says so far sooner than the dictionary.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use trommel_segment_format::FieldReader;

use crate::Result;

/// With four bits set for each, about one absent id in 200 passes.
const IDS_PER_WORD: usize = 4;

pub(super) struct Sieve {
    words: Vec<u64>,
    hasher: RandomState,
}

impl Sieve {
    pub fn of(ids: FieldReader) -> Result<Self> {
        let words = vec![0; Self::bytes_for(ids.term_count()) / size_of::<u64>()];
        let (mut sieve, mut ids) = (Self { words, hasher: RandomState::default() }, ids.terms());
        while ids.advance()? {
            let (word, bits) = sieve.place(ids.term());
            sieve.words[word] |= bits;
        }
        Ok(sieve)
    }

    pub fn bytes_for(ids: usize) -> usize {
        (ids / IDS_PER_WORD + 1) * size_of::<u64>()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub fn may_hold(&self, id: &[u8]) -> bool {
        let (word, bits) = self.place(id);
        self.words[word] & bits == bits
    }

    fn place(&self, id: &[u8]) -> (usize, u64) {
        let hash = self.hasher.hash_one(id);
        let word = ((u128::from(hash) * self.words.len() as u128) >> 64) as usize;
        (word, (0..4).fold(0, |bits, part| bits | 1 << (hash >> (6 * part) & 63)))
    }
}

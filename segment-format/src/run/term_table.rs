//! Numbers the distinct terms of a batch in order of first appearance.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::simd::prefetch;
use crate::term_key::TermKey;

/// How many tokens have their slots fetched before the first of them is looked up.
const LOOK_AHEAD: usize = 128;

pub struct TermTable {
    /// The keys of the short terms, tagged with their numbers. Open addressing, at most a third full, and a power of
    /// two long.
    slots: Vec<TermKey>,
    long_terms: HashTable<u32>,
    hasher: DefaultHashBuilder,
    seeds: [u64; 2],
    /// The tagged key of each term.
    keys: Vec<TermKey>,
    bytes: Vec<u8>,
    /// Where each term starts in `bytes`, and where the last ends.
    starts: Vec<u32>,
    lookups: Vec<Lookup>,
}

struct Lookup {
    key: TermKey,
    hash: usize,
    start: u32,
    end: u32,
}

impl Default for TermTable {
    fn default() -> Self {
        let hasher = DefaultHashBuilder::default();
        Self {
            slots: vec![TermKey::NONE; 16],
            long_terms: HashTable::new(),
            seeds: [hasher.hash_one(0), hasher.hash_one(1)],
            hasher,
            keys: Vec::new(),
            bytes: Vec::new(),
            starts: vec![0],
            lookups: Vec::new(),
        }
    }
}

fn term_in<'a>(bytes: &'a [u8], starts: &[u32], number: u32) -> &'a [u8] {
    &bytes[starts[number as usize] as usize..starts[number as usize + 1] as usize]
}

impl TermTable {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    fn term(&self, number: u32) -> &[u8] {
        term_in(&self.bytes, &self.starts, number)
    }

    pub fn byte_len(&self) -> usize {
        self.bytes.len()
    }

    /// Appends the number of each term, which is a range of `text`. The table is larger than the nearest caches, so
    /// one pass asks for the slots and a second reads them.
    #[inline]
    pub fn number_all(
        &mut self,
        text: &[u8],
        mut terms: impl ExactSizeIterator<Item = Range<usize>>,
        numbers: &mut Vec<u32>,
    ) {
        let mut lookups = std::mem::take(&mut self.lookups);
        while terms.len() > 0 {
            let (slots, seeds) = (&self.slots[..], self.seeds);
            lookups.clear();
            lookups.extend((0..terms.len().min(LOOK_AHEAD)).map(|_| {
                let range = terms.next().unwrap_or_default();
                let key = TermKey::new(&text[range.start..], range.end - range.start);
                let hash = key.hash(seeds);
                prefetch(slots, hash & (slots.len() - 1));
                Lookup { key, hash, start: range.start as u32, end: range.end as u32 }
            }));
            numbers.extend(lookups.iter().map(|lookup| {
                let slot = self.slots[lookup.hash & (self.slots.len() - 1)];
                if slot.ties_with(lookup.key) {
                    slot.tag()
                } else {
                    self.find_or_add(&text[lookup.start as usize..lookup.end as usize], lookup.key, lookup.hash)
                }
            }));
        }
        self.lookups = lookups;
    }

    pub fn number(&mut self, term: &[u8]) -> u32 {
        let key = TermKey::new(term, term.len());
        self.find_or_add(term, key, key.hash(self.seeds))
    }

    #[inline(never)]
    fn find_or_add(&mut self, term: &[u8], key: TermKey, hash: usize) -> u32 {
        if key.is_long() {
            return self.find_or_add_long(term, key);
        }
        let at = self.slot_for(key, hash);
        if self.slots[at] != TermKey::NONE {
            return self.slots[at].tag();
        }
        let number = self.push(term, key);
        self.slots[at] = key.with_tag(number);
        if self.len() * 3 > self.slots.len() {
            self.grow();
        }
        number
    }

    /// The slot that has `key`, or else the free one where it belongs.
    #[inline(always)]
    fn slot_for(&self, key: TermKey, mut at: usize) -> usize {
        loop {
            at &= self.slots.len() - 1;
            if self.slots[at].ties_with(key) | (self.slots[at] == TermKey::NONE) {
                return at;
            }
            at += 1;
        }
    }

    /// Early terms are the frequent ones, so they get the first choice of slots.
    #[cold]
    fn grow(&mut self) {
        self.slots = vec![TermKey::NONE; (self.len() * 6).next_power_of_two()];
        for &key in self.keys.iter().filter(|key| !key.is_long()) {
            let at = self.slot_for(key, key.hash(self.seeds));
            self.slots[at] = key;
        }
    }

    fn find_or_add_long(&mut self, term: &[u8], key: TermKey) -> u32 {
        let hash = self.hasher.hash_one(term);
        if let Some(&number) = self.long_terms.find(hash, |&number| self.term(number) == term) {
            return number;
        }
        let number = self.push(term, key);
        let (bytes, starts, hasher) = (&self.bytes, &self.starts, &self.hasher);
        self.long_terms.insert_unique(hash, number, |&number| hasher.hash_one(term_in(bytes, starts, number)));
        number
    }

    fn push(&mut self, term: &[u8], key: TermKey) -> u32 {
        let number = self.len() as u32;
        self.keys.push(key.with_tag(number));
        self.bytes.extend_from_slice(term);
        self.starts.push(self.bytes.len() as u32);
        number
    }

    /// Gives `visit` each term with its number, in term order. Then forgets them, and keeps the room that they took.
    pub fn drain_sorted(&mut self, mut visit: impl FnMut(&[u8], u32)) {
        let term = |key: TermKey| term_in(&self.bytes, &self.starts, key.tag());
        self.keys.sort_unstable();
        for ties in self.keys.chunk_by_mut(|a, b| a.ties_with(*b)).filter(|ties| ties.len() > 1) {
            ties.sort_unstable_by_key(|&key| term(key));
        }
        self.keys.drain(..).for_each(|key| visit(term(key), key.tag()));
        self.slots.fill(TermKey::NONE);
        self.long_terms.clear();
        self.bytes.clear();
        self.starts.truncate(1);
    }
}

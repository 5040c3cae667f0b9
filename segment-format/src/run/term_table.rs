//! Numbers the distinct terms of a batch in order of first appearance.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Nearly all words are this short, and are compared inside their slot.
const INLINE_BYTES: usize = 11;
const KEY_BITS: u32 = 96;

static BYTE_MASKS: [u128; INLINE_BYTES + 1] = {
    let mut masks = [0; INLINE_BYTES + 1];
    let mut len = 0;
    while len <= INLINE_BYTES {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// A term's bytes, then its length plus one, in 12 bytes; and its number. All zeros is an empty slot.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Slot {
    low: u64,
    high: u32,
    number: u32,
}

pub struct TermTable {
    /// Open addressing, at most a third full, and a power of two long.
    slots: Vec<Slot>,
    long_terms: HashTable<u32>,
    hasher: DefaultHashBuilder,
    seeds: [u64; 2],
    bytes: Vec<u8>,
    /// Where each term starts in `bytes`, and where the last ends.
    starts: Vec<u32>,
}

impl Default for TermTable {
    fn default() -> Self {
        let hasher = DefaultHashBuilder::default();
        let seeds = [hasher.hash_one(0), hasher.hash_one(1)];
        let slots = vec![Slot::default(); 16];
        Self { slots, long_terms: HashTable::new(), hasher, seeds, bytes: Vec::new(), starts: vec![0] }
    }
}

fn term_in<'a>(bytes: &'a [u8], starts: &[u32], number: u32) -> &'a [u8] {
    &bytes[starts[number as usize] as usize..starts[number as usize + 1] as usize]
}

impl TermTable {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn term(&self, number: u32) -> &[u8] {
        term_in(&self.bytes, &self.starts, number)
    }

    pub fn byte_len(&self) -> usize {
        self.bytes.len()
    }

    /// The number of the term `text[range]`. It is quickest when 16 bytes follow the term's start.
    #[inline(always)]
    pub fn number(&mut self, text: &[u8], range: Range<usize>) -> u32 {
        match text.get(range.start..range.start + 16).and_then(<[u8]>::first_chunk) {
            Some(&padded) if range.len() <= INLINE_BYTES => self.number_of_short(padded, range.len()),
            _ => self.number_of_other(&text[range]),
        }
    }

    #[inline(always)]
    fn first_slot(&self, low: u64, high: u32) -> usize {
        let product = u128::from(low ^ self.seeds[0]) * u128::from(u64::from(high) ^ self.seeds[1]);
        ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
    }

    #[inline(always)]
    fn number_of_short(&mut self, padded: [u8; 16], len: usize) -> u32 {
        let key = u128::from_le_bytes(padded) & BYTE_MASKS[len] | (len as u128 + 1) << (KEY_BITS - 8);
        let (low, high) = (key as u64, (key >> 64) as u32);
        let mut at = self.first_slot(low, high);
        loop {
            at &= self.slots.len() - 1;
            let slot = self.slots[at];
            if (slot.low ^ low) | u64::from(slot.high ^ high) == 0 {
                return slot.number;
            }
            if slot.high == 0 {
                return self.insert_short(at, low, high, len);
            }
            at += 1;
        }
    }

    #[inline(never)]
    fn insert_short(&mut self, at: usize, low: u64, high: u32, len: usize) -> u32 {
        let number = self.push(&(u128::from(high) << 64 | u128::from(low)).to_le_bytes()[..len]);
        self.slots[at] = Slot { low, high, number };
        if self.len() * 3 > self.slots.len() {
            let mut kept: Vec<Slot> = self.slots.iter().filter(|slot| slot.high != 0).copied().collect();
            // Early terms are the frequent ones, so they get the first choice of slots.
            kept.sort_unstable_by_key(|slot| slot.number);
            self.slots = vec![Slot::default(); (self.len() * 6).next_power_of_two()];
            for slot in kept {
                let (first, mask) = (self.first_slot(slot.low, slot.high), self.slots.len() - 1);
                let free = (first..).map(|at| at & mask).find(|&at| self.slots[at].high == 0).unwrap_or(0);
                self.slots[free] = slot;
            }
        }
        number
    }

    #[inline(never)]
    fn number_of_other(&mut self, term: &[u8]) -> u32 {
        if term.len() <= INLINE_BYTES {
            let mut padded = [0; 16];
            padded[..term.len()].copy_from_slice(term);
            return self.number_of_short(padded, term.len());
        }
        let hash = self.hasher.hash_one(term);
        if let Some(&number) = self.long_terms.find(hash, |&number| self.term(number) == term) {
            return number;
        }
        let number = self.push(term);
        let (bytes, starts, hasher) = (&self.bytes, &self.starts, &self.hasher);
        self.long_terms.insert_unique(hash, number, |&number| hasher.hash_one(term_in(bytes, starts, number)));
        number
    }

    fn push(&mut self, term: &[u8]) -> u32 {
        self.bytes.extend_from_slice(term);
        self.starts.push(self.bytes.len() as u32);
        self.len() as u32 - 1
    }

    /// Forgets all terms, and keeps the room that they took.
    pub fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.long_terms.clear();
        self.bytes.clear();
        self.starts.truncate(1);
    }
}

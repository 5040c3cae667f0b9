//! A compact table of short words and their stems.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;

use super::terms::PADDING;

const WORD_BYTES: usize = 14;
const KEY_BITS: u32 = 8 * WORD_BYTES as u32 + 4;
/// The table starts afresh rather than grow past this, which is 8 MiB.
const MOST_SLOTS: usize = 1 << 19;

/// A short word. From the lowest bit: 14 bytes of word, and 4 bits of its length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u128);

impl Key {
    /// Stands for any longer word. No edit has this key.
    pub const NONE: Self = Self(u128::MAX);

    /// The key of a word that is not empty, in padded bytes.
    #[inline]
    pub fn of(bytes: &[u8], word: Range<usize>) -> Self {
        let length = word.end - word.start;
        match bytes[word.start..].first_chunk::<PADDING>() {
            Some(&head) if length <= WORD_BYTES => {
                Self(u128::from_le_bytes(head) & ((1 << (8 * length)) - 1) | (length as u128) << (8 * WORD_BYTES))
            }
            _ => Self::NONE,
        }
    }
}

/// A word with a term that is its prefix, apart perhaps from the last byte. Nearly all English stems are.
///
/// From the lowest bit: the [`Key`], 4 bits of the term's length, and the term's last byte.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edit(u128);

impl Edit {
    /// Fills an empty slot. No word has its key.
    pub const NONE: Self = Self(0);

    pub fn new(key: Key, word: &[u8], term: &[u8]) -> Option<Self> {
        let (&last, stem) = term.split_last().unwrap_or((word.first()?, &[]));
        let replaced = *word.get(stem.len())?;
        // Only ASCII may replace ASCII, so that the buffer stays UTF-8.
        let fits = key != Key::NONE && word.starts_with(stem) && (last == replaced || (last | replaced).is_ascii());
        fits.then_some(Self(key.0 | (term.len() as u128 | u128::from(last) << 4) << KEY_BITS))
    }

    #[inline]
    pub fn key(self) -> Key {
        Key(self.0 & ((1 << KEY_BITS) - 1))
    }

    /// Turns the word at `start` into its term, and says where that lies.
    #[inline]
    pub fn apply(self, bytes: &mut [u8], start: usize) -> Range<usize> {
        let (length, last) = ((self.0 >> KEY_BITS) as usize & 0xf, (self.0 >> (KEY_BITS + 4)) as u8);
        bytes[start + length.saturating_sub(1)] = last;
        start..start + length
    }
}

/// Edits by key, with linear probing. Common words come early, and so mostly lie in the first slot that is tried.
#[derive(Clone)]
pub(super) struct Edits {
    /// A power of two, and never full.
    slots: Vec<Edit>,
    len: usize,
    hasher: RandomState,
}

impl Edits {
    pub fn with_room(words: usize) -> Self {
        Self { slots: vec![Edit::NONE; (2 * words + 4).next_power_of_two()], len: 0, hasher: RandomState::default() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.slots.as_slice())
    }

    /// What lies in the key's first slot, which may be any edit.
    #[inline]
    pub fn guess(&self, key: Key) -> Edit {
        self.slots[self.first_slot(key)]
    }

    pub fn get(&self, key: Key) -> Option<Edit> {
        Some(self.slots[self.slot(key)]).filter(|&edit| edit != Edit::NONE)
    }

    /// Adds an edit whose key is not there.
    pub fn insert(&mut self, edit: Edit) {
        if self.slots.len() < MOST_SLOTS && self.len >= self.slots.len() / 4 {
            let larger = vec![Edit::NONE; 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|&edit| edit != Edit::NONE).for_each(|edit| self.place(edit));
        } else if self.len >= self.slots.len() / 4 * 3 {
            self.slots.fill(Edit::NONE);
            self.len = 0;
        }
        self.place(edit);
        self.len += 1;
    }

    fn place(&mut self, edit: Edit) {
        let slot = self.slot(edit.key());
        self.slots[slot] = edit;
    }

    #[inline]
    fn first_slot(&self, key: Key) -> usize {
        self.hasher.hash_one(key) as usize & (self.slots.len() - 1)
    }

    /// The slot that holds the key, or else the empty one where it belongs.
    fn slot(&self, key: Key) -> usize {
        let mut slot = self.first_slot(key);
        while self.slots[slot] != Edit::NONE && self.slots[slot].key() != key {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}

//! Finds the document that has an id, so that it can be replaced or deleted.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trommel_segment_format::{BLOCK, Segment};

use super::commit::SegmentEntry;
use super::sieve::Sieve;
use crate::Result;

/// A segment gets a sieve once it has been searched in vain for one id in this many that it holds.
const IDS_PER_MISS: usize = 16;

/// Searches segments for ids, and learns to pass over those that lack them.
pub(super) struct SavedIds {
    /// By the identity of their segments.
    searches: HashMap<u64, Searches>,
    sieve_bytes: usize,
    most_sieve_bytes: usize,
}

#[derive(Default)]
struct Searches {
    misses: usize,
    sieve: Option<Sieve>,
}

impl SavedIds {
    pub fn new(most_bytes: usize) -> Self {
        Self { searches: HashMap::default(), sieve_bytes: 0, most_sieve_bytes: most_bytes }
    }

    pub fn memory(&self) -> usize {
        self.sieve_bytes
    }

    /// Forgets all other segments.
    pub fn retain(&mut self, segments: &[SegmentEntry]) {
        self.searches.retain(|&identity, _| segments.iter().any(|entry| entry.identity == identity));
        self.sieve_bytes = self.searches.values().flat_map(|searches| &searches.sieve).map(Sieve::bytes).sum();
    }

    /// The last document of a segment that has this id.
    pub fn find(&mut self, entry: &SegmentEntry, id: &[u8]) -> Result<Option<u32>> {
        let searches = self.searches.entry(entry.identity).or_default();
        if searches.sieve.as_ref().is_some_and(|sieve| !sieve.may_hold(id)) {
            return Ok(None);
        }
        let ids = entry.segment.field(0);
        if let Some(term) = ids.term(id)? {
            let (mut postings, mut docs) = (ids.postings(&term)?, [0; BLOCK]);
            let count = postings.read_block(postings.block_count() - 1, &mut docs)?;
            return Ok(Some(docs[count - 1]));
        }
        searches.misses += 1;
        let bytes = self.sieve_bytes + Sieve::bytes_for(ids.term_count());
        if searches.sieve.is_none()
            && searches.misses > ids.term_count() / IDS_PER_MISS
            && bytes <= self.most_sieve_bytes
        {
            (searches.sieve, self.sieve_bytes) = (Some(Sieve::of(ids)?), bytes);
        }
        Ok(None)
    }

    /// Deletes the document with this id, and says whether there was a live one.
    ///
    /// Adding an id deletes its earlier documents, so only the last that has it can be live.
    pub fn delete(&mut self, segments: &mut [SegmentEntry], id: &[u8]) -> Result<bool> {
        for entry in segments.iter_mut().rev() {
            if let Some(doc) = self.find(entry, id)? {
                return Ok(entry.delete(doc));
            }
        }
        Ok(false)
    }
}

/// The documents of a segment whose id a later one of it has too.
pub(super) fn superseded(segment: &Segment) -> Result<Vec<u32>> {
    let (mut ids, mut docs) = (segment.field(0).terms(), Vec::new());
    while ids.advance()? {
        if ids.info()?.doc_freq > 1 {
            ids.postings()?.for_each(|doc, _| docs.push(doc))?;
            docs.pop();
        }
    }
    Ok(docs)
}

/// The live documents of the buffer, by id.
#[derive(Default)]
pub(super) struct BufferedIds {
    bytes: Vec<u8>,
    table: HashTable<Slot>,
    hasher: RandomState,
}

struct Slot {
    start: usize,
    len: u32,
    doc: u32,
}

impl Slot {
    fn id<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start..][..self.len as usize]
    }
}

impl BufferedIds {
    /// Gives the document that had the id until now.
    pub fn insert(&mut self, id: &[u8], doc: u32) -> Option<u32> {
        let Self { bytes, table, hasher } = self;
        let hash = hasher.hash_one(id);
        if let Some(slot) = table.find_mut(hash, |slot| slot.id(bytes) == id) {
            return Some(std::mem::replace(&mut slot.doc, doc));
        }
        let slot = Slot { start: bytes.len(), len: id.len() as u32, doc };
        bytes.extend_from_slice(id);
        table.insert_unique(hash, slot, |slot| hasher.hash_one(slot.id(bytes)));
        None
    }

    pub fn remove(&mut self, id: &[u8]) -> Option<u32> {
        let entry = self.table.find_entry(self.hasher.hash_one(id), |slot| slot.id(&self.bytes) == id).ok()?;
        Some(entry.remove().0.doc)
    }

    /// With room for the table to grow, during which it is held twice.
    pub fn memory(&self) -> usize {
        self.bytes.len() + 2 * self.table.allocation_size()
    }
}

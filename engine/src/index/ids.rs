//! Finds the document that has an id, so that it can be replaced or deleted.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trommel_segment_format::{BLOCK, Segment};

use super::commit::SegmentEntry;
use crate::Result;

/// Deletes the document with this id, and says whether there was a live one.
///
/// Adding an id deletes its earlier documents, so only the last that has it can be live.
pub(super) fn delete_id(segments: &mut [SegmentEntry], id: &[u8]) -> Result<bool> {
    for entry in segments.iter_mut().rev() {
        let field = entry.segment.field(0);
        let Some(term) = field.term(id)? else { continue };
        let postings = field.postings(&term)?;
        let (mut docs, mut freqs) = ([0; BLOCK], [0; BLOCK]);
        let count = postings.read_whole_block(postings.block_count() - 1, &mut docs, &mut freqs, None)?;
        return Ok(entry.delete(docs[count - 1]));
    }
    Ok(false)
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

//! Postings that were inverted elsewhere, kept in a scratch file until they are written to a segment.
//!
//! They cannot be encoded as they come, since a block's bounds need the lengths of its documents, which may come later.
//!
//! ```text
//! term: for each document, gap << 1 | repeats: varint, (frequency: varint, if repeats)
//! ```

use std::ops::Range;

use crate::Result;
use crate::container::{Container, ContainerWriter};
use crate::encoding::{Reader, write_varint};
use crate::postings::PostingsEncoder;
use crate::storage::Storage;

const SECTION: &str = "spooled postings";

#[derive(Default)]
struct TermList {
    bytes: Vec<u8>,
    /// Each term's range in `bytes`, and that of its postings in the file.
    entries: Vec<(Range<usize>, Range<usize>)>,
}

/// Takes one term after another, in any order. Only the terms themselves stay in memory.
pub struct SpoolWriter<'a> {
    storage: &'a dyn Storage,
    name: String,
    identity: u64,
    out: ContainerWriter<'a>,
    terms: TermList,
    buffer: Vec<u8>,
}

impl<'a> SpoolWriter<'a> {
    /// Makes the scratch file `name`, which the caller removes in the end.
    pub fn create(storage: &'a dyn Storage, name: &str, identity: u64) -> Result<Self> {
        let out = ContainerWriter::create(storage, name, identity)?;
        Ok(Self { storage, name: name.to_owned(), identity, out, terms: TermList::default(), buffer: Vec::new() })
    }

    /// Adds a term whose `docs` ascend strictly, each with a frequency from 1 to 2<sup>31</sup> - 1.
    pub fn add(&mut self, term: &[u8], docs: &[u32], freqs: &[u32]) -> Result<()> {
        self.buffer.clear();
        let mut before = 0;
        for (&doc, &freq) in docs.iter().zip(freqs) {
            let gap = doc - std::mem::replace(&mut before, doc);
            write_varint(&mut self.buffer, u64::from(gap) << 1 | u64::from(freq > 1));
            if freq > 1 {
                write_varint(&mut self.buffer, freq.into());
            }
        }
        let TermList { bytes, entries } = &mut self.terms;
        entries.push((bytes.len()..bytes.len() + term.len(), self.out.write(&self.buffer)?));
        bytes.extend_from_slice(term);
        Ok(())
    }

    /// Ends the file, and sorts the terms.
    pub fn finish(mut self) -> Result<Spool> {
        self.out.finish(&[])?;
        let TermList { bytes, entries } = &mut self.terms;
        entries.sort_unstable_by_key(|(term, _)| &bytes[term.clone()]);
        Ok(Spool { file: Container::open(self.storage, &self.name, self.identity)?, terms: self.terms })
    }
}

/// The postings of one field, for [`SegmentWriter::add_spool`](crate::SegmentWriter::add_spool).
pub struct Spool {
    pub(crate) file: Container,
    terms: TermList,
}

impl Spool {
    /// A term that was added twice. No segment can be written if there is one.
    pub fn repeated_term(&self) -> Option<&[u8]> {
        (1..self.term_count()).find(|&index| self.term(index - 1) == self.term(index)).map(|index| self.term(index))
    }

    pub(crate) fn term_count(&self) -> usize {
        self.terms.entries.len()
    }

    pub(crate) fn term(&self, index: usize) -> &[u8] {
        &self.terms.bytes[self.terms.entries[index].0.clone()]
    }

    pub(crate) fn byte_len(&self, index: usize) -> usize {
        self.terms.entries[index].1.len()
    }

    /// The index of the first term at or after `target`.
    pub(crate) fn seek(&self, target: &[u8]) -> usize {
        self.terms.entries.partition_point(|(term, _)| &self.terms.bytes[term.clone()] < target)
    }

    /// Appends the postings of the term at `index`, numbering its documents from `base`.
    pub(crate) fn append_postings(&self, index: usize, base: u32, encoder: &mut PostingsEncoder) -> Result<()> {
        let range = &self.terms.entries[index].1;
        let (mut reader, mut doc) = (Reader(self.file.read(SECTION, range.clone())?), base);
        while let Some(first) = reader.varint() {
            let freq = if first & 1 == 1 { reader.varint() } else { Some(1) };
            doc += (first >> 1) as u32;
            encoder.docs.push(doc);
            encoder.freqs.push(freq.ok_or_else(|| self.file.corrupt(SECTION, range.start))? as u32);
        }
        encoder.encode_full_blocks();
        Ok(())
    }
}

//! Postings that were inverted elsewhere, kept in a scratch file until they are written to a segment.
//!
//! They cannot be encoded as they come, since a block's bounds need the lengths of its documents, which may come later.
//!
//! ```text
//! term:  doc_freq: varint, blocks of up to 128
//! block: width: u8, gaps (packed), width: u8, frequencies (packed)
//! ```

use std::ops::Range;

use crate::Result;
use crate::container::{Container, ContainerWriter};
use crate::encoding::{Reader, pack, width_of, write_varint};
use crate::lanes::BLOCK;
use crate::postings::{PostingsEncoder, unpack_bits};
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
    gaps: [u32; BLOCK],
}

impl<'a> SpoolWriter<'a> {
    /// Makes the scratch file `name`, which the caller removes in the end.
    pub fn create(storage: &'a dyn Storage, name: &str, identity: u64) -> Result<Self> {
        let out = ContainerWriter::create(storage, name, identity)?;
        Ok(Self {
            storage,
            name: name.to_owned(),
            identity,
            out,
            terms: TermList::default(),
            buffer: Vec::new(),
            gaps: [0; BLOCK],
        })
    }

    /// Adds a term whose `docs` ascend strictly, each with a frequency from 1 to 2<sup>31</sup> - 1.
    pub fn add(&mut self, term: &[u8], docs: &[u32], freqs: &[u32]) -> Result<()> {
        self.buffer.clear();
        write_varint(&mut self.buffer, docs.len() as u64);
        let mut before = 0;
        for (docs, freqs) in docs.chunks(BLOCK).zip(freqs.chunks(BLOCK)) {
            self.gaps[0] = docs[0] - std::mem::replace(&mut before, docs[docs.len() - 1]);
            self.gaps[1..].iter_mut().zip(&docs[1..]).zip(docs).for_each(|((gap, doc), before)| *gap = doc - before);
            for values in [&self.gaps[..docs.len()], freqs] {
                let width = width_of(values);
                self.buffer.push(width as u8);
                pack(values, width, &mut self.buffer);
            }
        }
        let TermList { bytes, entries } = &mut self.terms;
        entries.push((bytes.len()..bytes.len() + term.len(), self.out.write(&self.buffer)?));
        bytes.extend_from_slice(term);
        Ok(())
    }

    /// Ends the file, and sorts the terms.
    pub fn finish(mut self) -> Result<Spool> {
        self.out.finish_unsynced()?;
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
        let corrupt = || self.file.corrupt(SECTION, range.start);
        let (mut reader, mut doc) = (Reader(self.file.read(SECTION, range.clone())?), base);
        let doc_freq = reader.size().ok_or_else(corrupt)?;
        for start in (0..doc_freq).step_by(BLOCK) {
            let (count, first) = (BLOCK.min(doc_freq - start), encoder.docs.len());
            read_onto(&mut reader, count, &mut encoder.docs).ok_or_else(corrupt)?;
            read_onto(&mut reader, count, &mut encoder.freqs).ok_or_else(corrupt)?;
            for gap in &mut encoder.docs[first..] {
                doc += *gap;
                *gap = doc;
            }
            encoder.encode_full_blocks();
        }
        Ok(())
    }
}

fn read_onto(reader: &mut Reader, count: usize, out: &mut Vec<u32>) -> Option<()> {
    let (width, start) = (reader.byte()?, out.len());
    out.resize(start + count, 0);
    reader.0 = unpack_bits(reader.0, width.into(), &mut out[start..]).ok()?;
    Some(())
}

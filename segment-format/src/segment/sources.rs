//! What a segment is written from: runs in memory, spooled postings, and other segments.

use super::reader::{Segment, TermCursor};
use crate::Result;
use crate::column::Visit;
use crate::doc_set::DocSet;
use crate::lanes::BLOCK;
use crate::postings::PostingsEncoder;
use crate::run::{Gatherer, Run, RunField};
use crate::spool::Spool;
use crate::stored::StoredWriter;
use crate::term_key::TermKey;

/// The pages of source segments are released each time that about this much of them has been read.
pub(super) const RELEASE_BYTES: usize = 32 << 20;

/// Turns a stored document of another index into one of this, or gives `None` if it is malformed.
pub type RewriteStored<'a> = &'a (dyn Fn(&[u8], &mut Vec<u8>) -> Option<()> + Sync);

/// A segment to copy documents from.
#[derive(Clone, Copy)]
pub struct SegmentSource<'a> {
    /// The segment.
    pub segment: &'a Segment,
    /// The documents to copy, if not all.
    pub keep: Option<&'a DocSet>,
    /// For a segment of another index: the new number of each of its fields, and what renumbers its stored documents.
    pub renumbering: Option<(&'a [u32], RewriteStored<'a>)>,
}

/// The new numbers of the documents that are copied from a segment.
pub struct DocMap<'a> {
    base: u32,
    /// The kept documents, and how many come before each word of them.
    keep: Option<(&'a DocSet, Vec<u32>)>,
    count: u32,
}

impl<'a> DocMap<'a> {
    /// Numbers the documents of `keep`, or else all `doc_count`, from `base` on.
    pub fn new(base: u32, doc_count: u32, keep: Option<&'a DocSet>) -> Self {
        let Some(keep) = keep else { return Self { base, keep: None, count: doc_count } };
        let mut count = 0;
        let mut rank = |word: &u64| {
            count += word.count_ones();
            count - word.count_ones()
        };
        let ranks = keep.words().iter().map(&mut rank).collect();
        Self { base, keep: Some((keep, ranks)), count }
    }

    /// How many documents are kept.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The new number of `doc`, if it is kept.
    #[inline(always)]
    pub fn get(&self, doc: u32) -> Option<u32> {
        let Some((keep, ranks)) = &self.keep else { return Some(self.base + doc) };
        let from_doc_down = keep.words()[doc as usize / 64] << (63 - doc % 64);
        (from_doc_down >> 63 == 1).then(|| self.base + ranks[doc as usize / 64] + from_doc_down.count_ones() - 1)
    }
}

pub(super) enum Source<'a> {
    Run { run: &'a Run, base: u32 },
    Spool { spool: &'a Spool, field: u32, base: u32 },
    Segment { source: SegmentSource<'a>, map: DocMap<'a> },
}

impl SegmentSource<'_> {
    /// The segment's own number for a field of the new one.
    fn own_number(&self, field: u32) -> u32 {
        let Some((new_numbers, _)) = self.renumbering else { return field };
        new_numbers.iter().position(|&number| number == field).map_or(u32::MAX, |own| own as u32)
    }
}

impl Source<'_> {
    /// Visits the kept numbers of `field`, or its lengths that are not 0.
    pub fn visit_values(&self, field: u32, is_text: bool, visit: Visit) -> Result<()> {
        match self {
            Self::Run { run, base } => {
                let values = run.fields.get(field as usize).map_or(&[][..], |field| &field.values[..]);
                values.iter().try_for_each(|&[doc, value]| visit(base + doc as u32, value))
            }
            Self::Spool { .. } => Ok(()),
            Self::Segment { source, map } => {
                let field = source.segment.field(source.own_number(field));
                let kept = |doc, value| match map.get(doc) {
                    Some(doc) if value > 0 || !is_text => visit(doc, value),
                    _ => Ok(()),
                };
                if is_text { field.lengths()?.try_for_each(kept) } else { field.column()?.try_for_each(kept) }
            }
        }
    }

    pub fn write_stored(&self, out: &mut StoredWriter) -> Result<()> {
        let (source, map) = match self {
            Self::Run { run, .. } => return out.copy(&run.stored),
            Self::Spool { .. } => return Ok(()),
            Self::Segment { source, map } => (source, map),
        };
        let Segment { file, directory } = source.segment;
        let (mut buffer, mut ranges, mut rewritten) = (Vec::new(), Vec::new(), Vec::new());
        let (mut next, mut unreleased) = (0, 0);
        // A block with nothing to keep is not read, so what is intact can be copied from around a damaged one.
        while let Some(first_kept) = (next..directory.doc_count).find(|&doc| map.get(doc).is_some()) {
            let block = directory.stored.block_of(file, first_kept)?;
            if block.docs.start < next || block.docs.end > directory.doc_count {
                return Err(block.corrupt());
            }
            next = block.docs.end;
            let kept = block.docs.clone().filter(|&doc| map.get(doc).is_some()).count();
            if kept == block.docs.len() && block.is_full() && source.renumbering.is_none() {
                out.copy_block(block.bytes, kept as u32)?;
            } else {
                block.decompress(&mut buffer, &mut ranges)?;
                for (_, range) in block.docs.clone().zip(&ranges).filter(|&(doc, _)| map.get(doc).is_some()) {
                    let mut document = &buffer[range.clone()];
                    if let Some((_, rewrite)) = source.renumbering {
                        rewritten.clear();
                        rewrite(document, &mut rewritten).ok_or_else(|| block.corrupt())?;
                        document = &rewritten;
                    }
                    out.push(document)?;
                }
            }
            unreleased += block.bytes.len();
            if unreleased >= RELEASE_BYTES {
                file.release();
                unreleased = 0;
            }
        }
        Ok(())
    }

    /// Adds some terms of `field`, each with about the bytes that the terms since the one before take.
    pub fn sample_terms<'s>(&'s self, field: u32, spacing: usize, samples: &mut Vec<(&'s [u8], usize)>) -> Result<()> {
        let mut sampled = None;
        let mut offer = |term, offset: usize| {
            let since = offset.saturating_sub(*sampled.get_or_insert(offset));
            if since >= spacing {
                samples.push((term, since));
                sampled = Some(offset);
            }
        };
        match self {
            Self::Run { run, .. } => {
                let Some(field) = run.fields.get(field as usize) else { return Ok(()) };
                for index in (0..field.term_count()).step_by(32) {
                    offer(field.term(index), 2 * field.occurrences_before(index) + 8 * index);
                }
            }
            Self::Spool { spool, field: own, .. } if *own == field => {
                let mut offset = 0;
                for index in 0..spool.term_count() {
                    offer(spool.term(index), offset);
                    offset += spool.byte_len(index) + 8;
                }
            }
            Self::Spool { .. } => {}
            Self::Segment { source, .. } => {
                let dictionary = &source.segment.field(source.own_number(field)).entry.dictionary;
                for block in 0..dictionary.block_count() {
                    let (term, offset) = dictionary.block_start(&source.segment.file, block)?;
                    offer(term, offset);
                }
            }
        }
        Ok(())
    }

    /// The terms of `field` from `first` on, unless there are none.
    pub fn terms_from(&self, field: u32, first: &[u8]) -> Result<Option<Terms<'_>>> {
        Ok(match self {
            Self::Run { run, base } => run.fields.get(field as usize).and_then(|field| {
                let index = field.seek(first);
                (index < field.term_count()).then_some(Terms::Run { field, index, base: *base })
            }),
            &Self::Spool { spool, field: own, base } => {
                let index = spool.seek(first);
                (own == field && index < spool.term_count()).then_some(Terms::Spool { spool, index, base })
            }
            Self::Segment { source, map } => {
                let mut cursor = Box::new(source.segment.field(source.own_number(field)).terms());
                cursor.seek(first)?.then_some(Terms::Segment { segment: source.segment, cursor, map })
            }
        })
    }

    /// A rough measure of the work of writing it.
    pub fn byte_len(&self) -> usize {
        match self {
            Self::Run { run, .. } => run.memory() / 2,
            Self::Spool { spool, .. } => spool.file.len(),
            Self::Segment { source, .. } => source.segment.file.len(),
        }
    }

    pub fn release(&self) {
        match self {
            Self::Run { .. } => {}
            Self::Spool { spool, .. } => spool.file.release(),
            Self::Segment { source, .. } => source.segment.file.release(),
        }
    }
}

/// A place among the terms of one source. It is always on a term.
pub(super) enum Terms<'a> {
    Run { field: &'a RunField, index: usize, base: u32 },
    Spool { spool: &'a Spool, index: usize, base: u32 },
    Segment { segment: &'a Segment, cursor: Box<TermCursor<'a>>, map: &'a DocMap<'a> },
}

impl Terms<'_> {
    #[inline]
    pub fn term(&self) -> &[u8] {
        match self {
            Self::Run { field, index, .. } => field.term(*index),
            Self::Spool { spool, index, .. } => spool.term(*index),
            Self::Segment { cursor, .. } => cursor.term(),
        }
    }

    #[inline]
    pub fn key(&self) -> TermKey {
        match self {
            Self::Run { field, index, .. } => field.key(*index),
            _ => TermKey::new(self.term(), self.term().len()),
        }
    }

    /// Appends the kept postings of the term, which is `current`. Then moves on, and says whether a term is left.
    #[inline]
    pub fn append_and_advance(
        &mut self,
        current: &[u8],
        gatherer: &mut Gatherer,
        encoder: &mut PostingsEncoder,
    ) -> Result<bool> {
        match self {
            Self::Run { field, index, base } => {
                gatherer.gather(field, *index, *base, encoder);
                *index += 1;
                Ok(*index < field.term_count())
            }
            Self::Spool { spool, index, base } => {
                gatherer.settle(encoder);
                spool.append_postings(*index, *base, encoder)?;
                *index += 1;
                Ok(*index < spool.term_count())
            }
            Self::Segment { segment, cursor, map } => {
                gatherer.settle(encoder);
                copy_postings(segment, cursor, map, encoder)?;
                let more = cursor.advance()?;
                if more && cursor.term() <= current { Err(segment.corrupt("term dictionary")) } else { Ok(more) }
            }
        }
    }
}

fn copy_postings(segment: &Segment, term: &TermCursor, map: &DocMap, encoder: &mut PostingsEncoder) -> Result<()> {
    let postings = term.postings()?;
    let (mut docs, mut freqs, mut least) = ([0; BLOCK], [0; BLOCK], 0);
    for block in 0..postings.block_count() {
        let first_position = encoder.positions.len();
        let positions = encoder.has_positions.then_some(&mut encoder.positions);
        let count = postings.read_all(block, &mut docs, &mut freqs, positions)?;
        let (docs, freqs) = (&docs[..count], &freqs[..count]);
        let ascending =
            docs.iter().zip(&docs[1..]).fold(docs[0] >= least, |sound, (before, doc)| sound & (before < doc));
        if !ascending || (encoder.has_positions && !postings.has_positions()) {
            return Err(segment.corrupt("postings"));
        }
        least = docs[count - 1] + 1;
        if map.keep.is_none() {
            encoder.docs.extend(docs.iter().map(|doc| map.base + doc));
            encoder.freqs.extend_from_slice(freqs);
        } else {
            fearless_simd::dispatch!(crate::simd_level(), _ => append_kept(docs, freqs, first_position, map, encoder));
        }
        encoder.encode_full_blocks();
    }
    Ok(())
}

/// Appends the documents that `map` keeps, and closes up the positions from `first_position` on over the others.
#[inline(always)]
fn append_kept(docs: &[u32], freqs: &[u32], first_position: usize, map: &DocMap, encoder: &mut PostingsEncoder) {
    let (mut kept_docs, mut kept_freqs, mut kept) = ([0; BLOCK], [0; BLOCK], 0);
    // The positions in `unmoved` are kept, and belong at `write`.
    let (mut write, mut unmoved) = (first_position, first_position..first_position);
    for (&doc, &freq) in docs.iter().zip(freqs) {
        if let Some(doc) = map.get(doc) {
            (kept_docs[kept % BLOCK], kept_freqs[kept % BLOCK]) = (doc, freq);
            kept += 1;
            unmoved.end += freq as usize;
        } else if encoder.has_positions {
            encoder.positions.copy_within(unmoved.clone(), write);
            write += unmoved.len();
            unmoved = unmoved.end + freq as usize..unmoved.end + freq as usize;
        }
    }
    if encoder.has_positions {
        encoder.positions.drain(write..unmoved.start);
    }
    encoder.docs.extend_from_slice(&kept_docs[..kept]);
    encoder.freqs.extend_from_slice(&kept_freqs[..kept]);
}

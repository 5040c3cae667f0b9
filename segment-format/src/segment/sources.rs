//! What a segment is written from: runs in memory, spooled postings, and other segments.

use super::reader::Segment;
use crate::Result;
use crate::column::Visit;
use crate::doc_map::DocMap;
use crate::doc_set::DocSet;
use crate::run::Run;
use crate::spool::Spool;
use crate::stored::StoredWriter;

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

pub(super) enum Source<'a> {
    Run { run: &'a Run, base: u32 },
    Spool { spool: &'a Spool, field: u32, base: u32 },
    Segment { source: SegmentSource<'a>, map: DocMap<'a> },
}

impl SegmentSource<'_> {
    /// The segment's own number for a field of the new one.
    pub(super) fn own_number(&self, field: u32) -> u32 {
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

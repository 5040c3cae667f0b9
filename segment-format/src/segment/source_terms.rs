//! Walks the terms of one source, and hands their postings to the encoder.

use fearless_simd::dispatch;

use super::reader::{Segment, TermCursor};
use super::sources::Source;
use crate::Result;
use crate::doc_map::DocMap;
use crate::lanes::BLOCK;
use crate::postings::PostingsEncoder;
use crate::run::{Gatherer, RunField};
use crate::simd::simd_level;
use crate::spool::Spool;
use crate::term_key::TermKey;

/// A place among the terms of one source. It is always on a term.
pub(super) enum Terms<'a> {
    Run { field: &'a RunField, index: usize, base: u32 },
    Spool { spool: &'a Spool, index: usize, base: u32 },
    Segment { segment: &'a Segment, cursor: Box<TermCursor<'a>>, map: &'a DocMap<'a> },
}

impl<'a> Terms<'a> {
    /// The terms of `field` from `first` on, unless there are none.
    pub fn starting_at(source: &'a Source, field: u32, first: &[u8]) -> Result<Option<Self>> {
        Ok(match source {
            Source::Run { run, base } => run.fields.get(field as usize).and_then(|field| {
                let index = field.seek(first);
                (index < field.term_count()).then_some(Self::Run { field, index, base: *base })
            }),
            &Source::Spool { spool, field: own, base } => {
                let index = spool.seek(first);
                (own == field && index < spool.term_count()).then_some(Self::Spool { spool, index, base })
            }
            Source::Segment { source, map } => {
                let mut cursor = Box::new(source.segment.field(source.own_number(field)).terms());
                cursor.seek(first)?.then_some(Self::Segment { segment: source.segment, cursor, map })
            }
        })
    }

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
        let count = postings.read_whole_block(block, &mut docs, &mut freqs, positions)?;
        let (docs, freqs) = (&docs[..count], &freqs[..count]);
        let ascending =
            docs.iter().zip(&docs[1..]).fold(docs[0] >= least, |sound, (before, doc)| sound & (before < doc));
        if !ascending || (encoder.has_positions && !postings.has_positions()) {
            return Err(segment.corrupt("postings"));
        }
        least = docs[count - 1] + 1;
        if let Some(shift) = map.shift() {
            encoder.docs.extend(docs.iter().map(|doc| shift + doc));
            encoder.freqs.extend_from_slice(freqs);
        } else {
            dispatch!(simd_level(), _ => append_kept(docs, freqs, first_position, map, encoder));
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

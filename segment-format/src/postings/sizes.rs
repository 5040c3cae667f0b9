//! Where a term's bytes go.

use std::ops::{AddAssign, Range};

use super::cursor::Postings;
use super::{bitmap, custom, gaps};
use crate::codec::Codec;

/// Bytes of postings, by what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PostingsSizes {
    /// Document numbers: gaps, or a bitmap with its ranks.
    pub docs: u64,
    /// Frequencies.
    pub freqs: u64,
    /// Positions.
    pub positions: u64,
    /// Headers, skip tables, bounds and the sizes of a custom codec's blocks.
    pub tables: u64,
}

impl AddAssign for PostingsSizes {
    fn add_assign(&mut self, other: Self) {
        self.docs += other.docs;
        self.freqs += other.freqs;
        self.positions += other.positions;
        self.tables += other.tables;
    }
}

/// One block of a term's postings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlockSummary {
    /// How many documents it has.
    pub doc_count: usize,
    /// The documents that it answers for.
    pub span: Range<u32>,
    /// Its own bytes, which leave out the tables and any bitmap.
    pub sizes: PostingsSizes,
}

impl Postings<'_> {
    /// Describes each block.
    pub fn blocks(&self) -> impl Iterator<Item = BlockSummary> {
        let list = &self.list;
        (0..self.block_count()).map(move |block| {
            let (doc_count, planes) = (list.block_len(block), list.planes(block));
            let (docs, freqs) = match list.field.codec {
                Codec::Packed if list.bitmap.is_some() => (0, planes.end() - planes.at),
                Codec::Packed => (
                    gaps::byte_len(list.blocks.get(planes.end()..).unwrap_or_default(), doc_count),
                    planes.end() - planes.at,
                ),
                Codec::Custom(_) => {
                    custom::parts(list.block_bytes(block)).map_or((0, 0), |(docs, freqs, _)| (docs.len(), freqs.len()))
                }
            };
            let positions = list.positions_range(block).len() as u64;
            BlockSummary {
                doc_count,
                span: self.block_span(block),
                sizes: PostingsSizes { docs: docs as u64, freqs: freqs as u64, positions, tables: 0 },
            }
        })
    }

    /// All bytes of the term's postings.
    pub fn sizes(&self) -> PostingsSizes {
        let mut sizes = PostingsSizes::default();
        self.blocks().for_each(|block| sizes += block.sizes);
        if self.list.bitmap.is_some() {
            sizes.docs += bitmap::byte_len(self.list.field.doc_count) as u64;
        }
        sizes.tables = (self.list.range.len() as u64).saturating_sub(sizes.docs + sizes.freqs + sizes.positions);
        sizes
    }
}

//! One term's postings, laid out so that a document, a frequency or a position is found without unpacking the rest.
//!
//! ```text
//! term:   doc_freq << 2 | dense << 1 | repeats: varint, (total_freq - doc_freq: varint, if repeats), short or long
//! short:  (planes: u8, if repeats), (position width: u8, if the field has positions), block, positions
//! long:   size of the blocks: varint, the term's bounds, then for each block in turn: its last document: u32;
//!         its record; its bounds; then (bitmap, if dense), blocks, positions
//! record: offset in the blocks: u32, offset in the positions: u32, planes: u8, position width: u8
//! block:  bit planes of frequency - 1; then, unless dense, a width for each 16 documents and their packed gaps - 1
//! bitmap: a bit a document, padded to 128; a u16 rank each 128 documents, which adds to a u32 rank each 65,536
//! ```
//!
//! A list of up to 128 postings is short. A block's positions are absolute and of one width, so the sum of the
//! frequencies before a document, which is a population count on each plane, addresses its positions.
//!
//! With a custom codec no term is dense, a block is its documents and then its frequencies, and its positions are
//! gaps in runs of 128. Each of these parts follows its size in bytes.

mod bitmap;
mod bounds;
mod cursor;
mod custom;
mod frequencies;
mod gaps;
mod packing;
mod positions;
mod sizes;
mod unpack;
mod writer;

pub use bounds::Bounds;
pub use cursor::Postings;
pub use packing::{pack_bits, read_varint, unpack_bits};
pub use positions::{PositionList, PositionLists};
pub use sizes::{BlockSummary, PostingsSizes};
pub(crate) use writer::PostingsEncoder;

use crate::codec::Codec;
use crate::container::Container;
use crate::encoding::Reader;

const SECTION: &str = "postings";
const POSITIONS_SECTION: &str = "positions";
/// Documents whose gaps share a width.
const GROUP: usize = 16;
const RECORD_BYTES: usize = 10;

/// What is needed to read any term of one field in one segment.
#[derive(Clone, Copy)]
pub(crate) struct FieldPostings<'a> {
    pub file: &'a Container,
    pub codec: &'a Codec,
    pub doc_count: u32,
    pub has_positions: bool,
}

/// The numbers that start a term's postings.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub doc_freq: u32,
    pub total_freq: u64,
    dense: bool,
}

impl Header {
    /// No header, with what follows it before the tables, is longer.
    pub const MOST_BYTES: usize = 32;

    #[inline]
    pub fn parse(reader: &mut Reader, doc_count: u32) -> Option<Self> {
        let first = reader.size()?;
        let doc_freq = u32::try_from(first >> 2).ok().filter(|freq| (1..=doc_count).contains(freq))?;
        let repeats = if first & 1 == 1 { reader.size()? } else { 0 };
        Some(Self { doc_freq, total_freq: u64::from(doc_freq) + repeats as u64, dense: first & 2 == 2 })
    }
}

#[derive(Clone, Copy, Default)]
struct Record {
    block_offset: u32,
    positions_offset: u32,
    planes: u8,
    position_width: u8,
}

impl Record {
    #[inline(always)]
    fn from_bytes(&[a, b, c, d, e, f, g, h, planes, position_width]: &[u8; RECORD_BYTES]) -> Self {
        let (block_offset, positions_offset) = (u32::from_le_bytes([a, b, c, d]), u32::from_le_bytes([e, f, g, h]));
        Self { block_offset, positions_offset, planes: planes % 32, position_width: position_width % 32 }
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.block_offset.to_le_bytes());
        out.extend(self.positions_offset.to_le_bytes());
        out.extend([self.planes, self.position_width]);
    }
}

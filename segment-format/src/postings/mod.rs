//! One term's postings, laid out so that a document, a frequency or a position is found without unpacking the rest.
//!
//! docs/format.md has the layout. `writer` makes it, `list` parses it, and `cursor` and `positions` read it by batches.

mod bitmap;
mod bounds;
mod cursor;
mod custom;
mod frequencies;
mod gaps;
mod list;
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

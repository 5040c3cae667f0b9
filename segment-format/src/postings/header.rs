//! The fixed parts that come before a term's blocks.

use crate::encoding::Reader;

pub(super) const RECORD_BYTES: usize = 10;

/// The numbers that start a term's postings.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub doc_freq: u32,
    pub total_freq: u64,
    pub(super) dense: bool,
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

/// A block's entry in the skip table.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub block_offset: u32,
    pub positions_offset: u32,
    pub planes: u8,
    pub position_width: u8,
}

impl Record {
    #[inline(always)]
    pub fn from_bytes(&[a, b, c, d, e, f, g, h, planes, position_width]: &[u8; RECORD_BYTES]) -> Self {
        let (block_offset, positions_offset) = (u32::from_le_bytes([a, b, c, d]), u32::from_le_bytes([e, f, g, h]));
        Self { block_offset, positions_offset, planes: planes % 32, position_width: position_width % 32 }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.block_offset.to_le_bytes());
        out.extend(self.positions_offset.to_le_bytes());
        out.extend([self.planes, self.position_width]);
    }
}

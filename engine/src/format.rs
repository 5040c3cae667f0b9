//! The parts of the segment format that you can plug into or read.
//!
//! - A codec implements [`BlockCodec`], and may use [`pack_bits`], [`unpack_bits`], [`write_varint`] and
//!   [`read_varint`].
//! - A storage implements [`Storage`], as [`FolderStorage`] and [`MemoryStorage`] do.
//! - A search algorithm starts from a [`SegmentView`](crate::SegmentView), which gives each field's [`TermCursor`],
//!   [`Postings`], [`Lengths`] and [`Column`].

pub use trommel_segment_format::{
    Automaton, BLOCK, Bits, Block, BlockCodec, BlockSummary, Bounds, Codec, Column, Content, DocSet, Error,
    FORMAT_VERSION, FieldLayout, FieldReader, FieldSizes, FieldStatistics, FileBytes, FolderStorage, Lanes, Lengths,
    Malformed, MemoryStorage, PositionList, PositionLists, Postings, PostingsSizes, Result, Segment, Storage,
    StorageFile, TermCursor, TermInfo, each_lane, first_lanes, length_code, length_of_code, pack_bits, read_varint,
    unpack_bits, write_varint,
};

//! Trommel's bytes: storage, checksummed segments, the term dictionary, postings, columns, stored documents,
//! deletions and merging. This crate knows terms and counts, and no scoring formula.
//!
//! Do not depend on this crate: use `trommel::format`, which re-exports what codecs, storages and search algorithms
//! need. The rest is internal to Trommel, as are the methods that these pages hide, and may change in any release.
//!
//! No byte is used before its checksum has passed. Bytes that pass but make no sense give an error or a wrong answer,
//! and never a read out of bounds.

#[cfg(any(target_endian = "big", not(target_pointer_width = "64")))]
compile_error!("Trommel needs a 64-bit, little-endian target");

mod bits;
mod codec;
mod column;
mod container;
mod deletions;
mod dictionary;
mod doc_map;
mod doc_set;
mod encoding;
mod error;
mod ints;
mod lanes;
mod lengths;
mod pages;
mod parallel;
mod postings;
mod run;
mod sealed;
mod segment;
mod simd;
mod spool;
mod storage;
mod stored;
mod term_key;

pub use bits::Bits;
pub use codec::{BlockCodec, Codec, Malformed};
pub use column::{Column, Gathered};
pub use deletions::Deletions;
pub use dictionary::Automaton;
pub use doc_map::DocMap;
pub use doc_set::{DocSet, ones};
pub use encoding::{read_varint, write_delimited, write_varint};
pub use error::{Error, Result};
pub use lanes::{BLOCK, Block, Lanes, each_lane, first_lanes, flagged_lanes, lanes_end};
pub use lengths::{Lengths, length_code, length_of_code};
pub use parallel::{in_batches, map_all, map_in_order, threads_or_cores};
pub use postings::{
    BlockSummary, Bounds, PositionList, PositionLists, Postings, PostingsSizes, pack_bits, unpack_bits,
};
pub use run::{FieldBuilder, Run, RunBuilder};
pub use sealed::{FORMAT_VERSION, new_identity, seal, unseal};
pub use segment::{
    Content, FieldLayout, FieldReader, FieldSizes, FieldStatistics, RewriteStored, Segment, SegmentSource,
    SegmentWriter, TermCursor, TermInfo,
};
pub use simd::{prefetch, simd_level, simd_levels};
pub use spool::{Spool, SpoolWriter};
pub use storage::{FileBytes, FolderStorage, MemoryStorage, Storage, StorageFile};
pub use stored::StoredReader;

//! One term's postings, laid out so that a document, a frequency or a position is found without unpacking the rest.
//!
//! docs/format.md has the layout. `writer` makes it, `list` parses it, and `cursor` and `positions` read it by batches.

mod bitmap;
mod bounds;
mod cursor;
mod custom;
mod frequencies;
mod gaps;
mod header;
mod list;
mod packing;
mod positions;
mod sizes;
mod unpack;
mod writer;

pub use bounds::Bounds;
pub use cursor::Postings;
pub(crate) use header::Header;
pub(crate) use list::FieldPostings;
pub use packing::{pack_bits, unpack_bits};
pub use positions::{PositionList, PositionLists};
pub use sizes::{BlockSummary, PostingsSizes};
pub(crate) use writer::PostingsEncoder;

//! Looks inside an index: where its bytes go, and what it holds of a term.

mod sizes;
mod term;

pub use sizes::{FieldBytes, FieldReport, SegmentReport, inspect};
pub use term::{Posting, TermBlock, blocks, lingering_terms, postings};

//! A run: a batch of documents, inverted in memory, that waits to be written to a segment.
//!
//! Each token becomes a dense term number in a flat buffer, and one counting sort inverts the batch while it is still
//! in the cache. Runs are independent, so threads make them side by side.

mod builder;
mod finished;
mod gather;
mod term_table;

pub use builder::{FieldBuilder, RunBuilder};
pub use finished::Run;
pub(crate) use finished::RunField;
pub(crate) use gather::Gatherer;

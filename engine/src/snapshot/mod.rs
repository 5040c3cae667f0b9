//! Immutable states of an index, and views of them: documents, terms and statistics.

mod documents;
mod scoring;
mod segment;
mod state;
mod visible;
mod vocabulary;

pub use scoring::{Bm25, TermScore};
pub(crate) use scoring::{FieldScoring, saturate};
pub(crate) use segment::OpenSegment;
pub use segment::SegmentView;
pub use state::{DocId, Snapshot};
pub use vocabulary::TermEntry;

//! A segment: one write-once file that holds some documents and all that is indexed of them.

mod check;
mod directory;
mod reader;
mod source_terms;
mod sources;
mod term_merge;
mod writer;

pub use directory::{Content, FieldLayout, FieldStatistics};
pub use reader::{FieldReader, FieldSizes, Segment, TermCursor, TermInfo};
pub use sources::{RewriteStored, SegmentSource};
pub use writer::SegmentWriter;

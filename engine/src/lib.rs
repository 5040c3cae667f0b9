//! Trommel's search engine.

mod analysis;
mod error;
mod execute;
mod index;
pub mod limits;
mod model;
mod query;
mod search;
mod snapshot;

pub use analysis::*;
pub use error::{Error, Result};
pub use execute::{Collector, Explanation, Hit, ScoredDoc, SimilarTerm};
pub use index::{CheckReport, Index, IndexOptions, InvertedDocuments, Loss, SalvageReport, Writer, WriterOptions};
pub use model::*;
pub use query::*;
pub use search::*;
pub use snapshot::{Bm25, DocId, SegmentView, Snapshot, TermEntry, TermScore};
/// The segment format: storage, codecs, postings and columns.
pub use trommel_segment_format as format;

//! Trommel's search engine: schema, analysis, the writer, snapshots and queries. Applications use it through the
//! `trommel` crate.

mod analysis;
mod deadline;
mod error;
mod execute;
pub mod format;
mod index;
pub mod limits;
mod model;
mod query;
mod search;
mod snapshot;

pub use analysis::{Analyzer, Stemmer, Token, Tokens};
pub use error::{Error, Result};
pub use execute::{Collector, Explanation, Hit, ScoredDoc, SimilarTerm};
pub use index::{CheckReport, Index, IndexOptions, InvertedDocuments, Loss, SalvageReport, Writer, WriterOptions};
pub use model::{Date, Document, Field, Kind, Schema, Value};
pub use query::{Boolean, Fuzzy, MoreLikeThis, Occur, Query, Typed};
pub use search::{
    Count, Cursor, Facet, Found, Fragment, Highlight, Interval, Results, Search, Snippet, Sort, Statistics,
};
pub use snapshot::{Bm25, DocId, SegmentView, Snapshot, TermEntry, TermScore};

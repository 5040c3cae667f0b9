//! Tools for experiments with storage formats and for retrieval benchmarks.
//!
//! - Formats: four [`codecs()`], [`check_codec`] for your own, [`compare_codecs`], and [`inspect()`] with [`postings`].
//! - Benchmarks: [`read_topics`], [`Run`], [`Judgments`] and [`Evaluation`].
//! - Other engines' indexes: [`export_ciff`] and [`CiffReader`].

mod ciff;
mod codecs;
mod compare;
mod conformance;
mod error;
mod inspect;
mod trec;

pub use ciff::{CiffHeader, CiffReader, export_ciff};
pub use codecs::{EliasFano, Interpolative, PatchedPacking, VariableByte, codecs};
pub use compare::{CodecReport, CompareOptions, compare_codecs, comparison_svg};
pub use conformance::check_codec;
pub use error::{Error, Result};
pub use inspect::{
    FieldBytes, FieldReport, Posting, SegmentReport, TermBlock, blocks, inspect, lingering_terms, postings,
};
pub use trec::{Evaluation, Judgments, Measure, Ranking, Run, RunOptions, Topic, read_query_texts, read_topics};

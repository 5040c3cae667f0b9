//! Tools for experiments with storage formats and for retrieval benchmarks.

mod codecs;
mod conformance;
mod error;

pub use codecs::{EliasFano, Interpolative, PatchedPacking, VariableByte, codecs};
pub use conformance::check_codec;
pub use error::{Error, Result};

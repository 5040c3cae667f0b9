//! Measures codecs against each other on one index.

mod chart;
mod comparison;
mod decoding;
mod report;
mod timing;

pub use chart::comparison_svg;
pub use comparison::{CompareOptions, compare_codecs};
pub use report::CodecReport;

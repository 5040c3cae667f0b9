//! What the fuzz targets share: an index to work on, and ways to forge and use it.

mod sample;
mod use_all;

pub use sample::{Sample, options};
pub use use_all::{assert_searches_agree, use_all};

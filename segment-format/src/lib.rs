//! Trommel's bytes.

mod error;
mod simd;

pub use error::{Error, Result};
pub use simd::simd_level;

//! Four classic encodings of postings. They plug in through [`BlockCodec`], as a codec from any other crate does.

mod bits;
mod elias_fano;
mod gaps;
mod interpolative;
mod patched;
#[cfg(test)]
mod tests;
mod variable_byte;

use std::sync::Arc;

pub use elias_fano::EliasFano;
pub use interpolative::Interpolative;
pub use patched::PatchedPacking;
use trommel_engine::format::BlockCodec;
pub use variable_byte::VariableByte;

/// The codecs of this crate: `vbyte`, `pfor`, `elias-fano` and `interpolative`.
pub fn codecs() -> Vec<Arc<dyn BlockCodec>> {
    vec![Arc::new(VariableByte), Arc::new(PatchedPacking), Arc::new(EliasFano), Arc::new(Interpolative)]
}

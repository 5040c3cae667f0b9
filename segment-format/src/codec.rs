//! The seam at which another encoding of postings blocks plugs in.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// The bytes are not what this codec writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the block is malformed")]
pub struct Malformed;

/// An encoding of one block of postings: 1 to 128 numbers.
///
/// The segment records each block's length in bytes and in numbers, so a codec need not. A decoder gets exactly the
/// bytes that the encoder appended, and on any other bytes it may give wrong numbers but must not panic.
pub trait BlockCodec: Send + Sync {
    /// Recorded in each segment. New bytes need a new name.
    fn name(&self) -> &str;
    /// Appends `docs`, which ascend strictly and lie within `span`.
    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>);
    /// Fills `docs`, which has the encoded length.
    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed>;
    /// Appends `values`, each under 2<sup>31</sup>: frequencies less one, or gaps between positions.
    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>);
    /// Fills `values`, which has the encoded length.
    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed>;
}

/// The encoding of one field's postings.
#[derive(Clone, Default)]
pub enum Codec {
    /// Trommel's own, which is probed without unpacking.
    #[default]
    Packed,
    /// One that was plugged in.
    Custom(Arc<dyn BlockCodec>),
}

impl Codec {
    /// The name of [`Codec::Packed`].
    pub const DEFAULT_NAME: &str = "packed";

    /// The name that segments record.
    pub fn name(&self) -> &str {
        match self {
            Self::Packed => Self::DEFAULT_NAME,
            Self::Custom(codec) => codec.name(),
        }
    }

    /// The codec called `name`: the default or one of `custom`. `file` says in the error who asked for it.
    #[doc(hidden)]
    pub fn find(name: &str, custom: &[Arc<dyn BlockCodec>], file: &std::path::Path) -> crate::Result<Self> {
        let known = || std::iter::once(Self::Packed).chain(custom.iter().cloned().map(Self::Custom));
        known().find(|codec| codec.name() == name).ok_or_else(|| crate::Error::UnknownCodec {
            file: file.to_owned(),
            wanted: name.to_owned(),
            known: known().map(|codec| codec.name().to_owned()).collect(),
        })
    }
}

impl fmt::Debug for Codec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

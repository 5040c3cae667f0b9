//! What can go wrong with files and their bytes.

use std::io;
use std::path::PathBuf;

/// The result of reading or writing the format.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file could not be read or written, or does not hold what it should.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A storage call failed.
    #[error("cannot {action} {}: {cause}", file.display())]
    Io {
        /// What was tried, such as "write".
        action: &'static str,
        /// The file or folder.
        file: PathBuf,
        /// What the storage said.
        cause: io::Error,
    },
    /// A checksum failed, or the bytes make no sense.
    #[error("{} is damaged: section {section}, near byte {offset}", file.display())]
    Corrupt {
        /// The damaged file.
        file: PathBuf,
        /// The part of the file.
        section: &'static str,
        /// Where the damaged page or record starts.
        offset: u64,
    },
    /// A later release wrote the file.
    #[error("{} has format version {found}, and this release reads up to version {supported}", file.display())]
    NewerVersion {
        /// The file.
        file: PathBuf,
        /// Its format version.
        found: u32,
        /// The highest version that this release reads.
        supported: u32,
    },
    /// A segment names a codec that was not passed in the open options.
    #[error("{} needs the codec \"{wanted}\"; the known codecs are: {}", file.display(), known.join(", "))]
    UnknownCodec {
        /// The segment file.
        file: PathBuf,
        /// The codec that it names.
        wanted: String,
        /// The codecs at hand.
        known: Vec<String>,
    },
    /// A codec failed to decode a block that it had just encoded, so the segment was not written.
    #[error("the codec \"{0}\" gives back other postings than it was given")]
    FaultyCodec(String),
    /// The writing of a segment was called off.
    #[error("the writing of a segment was called off")]
    Cancelled,
    /// The data do not fit in one segment.
    #[error("too large for one segment: {0}")]
    TooLarge(&'static str),
}

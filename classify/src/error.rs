//! What can go wrong in classification.

use std::path::PathBuf;

/// The result of a classification call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The engine refused a field or a query, or could not read the index.
    #[error(transparent)]
    Engine(#[from] trommel_engine::Error),
    /// A model file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The bytes are not a model that this release can load.
    #[error("{} {reason}", path.display())]
    BadModel {
        /// The file, or "the model" if the bytes came from memory.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// An argument makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn field(field: &str, reason: &str) -> Self {
        Self::Engine(trommel_engine::Error::Field { field: field.to_owned(), reason: reason.to_owned() })
    }
}

/// Refuses an argument with `message` unless `condition` holds.
pub(crate) fn require(condition: bool, message: impl std::fmt::Display) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Invalid(message.to_string())) }
}

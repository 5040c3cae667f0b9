//! What can go wrong in the engine.

use std::path::PathBuf;
use std::sync::Arc;

/// The result of an engine call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, is damaged, or needs a newer release or another codec.
    #[error(transparent)]
    Format(#[from] trommel_segment_format::Error),
    /// The folder holds no index.
    #[error("there is no index in {}", .0.display())]
    NoIndex(PathBuf),
    /// Another writer holds the index.
    #[error("another writer has {} open", .0.display())]
    Locked(PathBuf),
    /// An earlier failure stopped this writer. The last commit is whole; a new writer carries on from it.
    #[error("the writer has stopped, and what it had not committed is lost: {0}")]
    WriterStopped(Arc<Error>),
    /// The last step of a commit failed, so after a power cut the index may open as either commit.
    #[error("the commit may or may not survive a power cut: {0}")]
    CommitUncertain(Box<Error>),
    /// The schema has no such field.
    #[error("unknown field \"{field}\"{}", suggestion.as_ref().map(|name| format!("; did you mean \"{name}\"?")).unwrap_or_default())]
    UnknownField {
        /// The name as given.
        field: String,
        /// A field with a similar name.
        suggestion: Option<String>,
    },
    /// A value does not fit its field, or the field cannot do what was asked of it.
    #[error("field \"{field}\": {reason}")]
    Field {
        /// The field's name.
        field: String,
        /// The cause, and the remedy if there is one.
        reason: String,
    },
    /// A query string is not in Lucene's syntax.
    #[error("query syntax, at character {}: {reason}", position + 1)]
    Syntax {
        /// How many characters come before the place.
        position: usize,
        /// What is wrong there.
        reason: String,
    },
    /// Input is past one of the stated limits.
    #[error("{what} is over the limit of {limit}")]
    Limit {
        /// What is too large.
        what: String,
        /// The most that is allowed.
        limit: u64,
    },
    /// The index names a custom analyser that was not passed in the open options.
    #[error("the index needs the analyser \"{0}\": pass it in the open options")]
    UnknownAnalyzer(String),
    /// A search ran past its time limit.
    #[error("the search ran past its time limit")]
    TimedOut,
    /// An argument makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn field(field: &str, reason: impl Into<String>) -> Self {
        Self::Field { field: field.to_owned(), reason: reason.into() }
    }

    /// Refuses an `amount` of `what` that is over `limit`.
    pub(crate) fn check_limit(what: &str, amount: usize, limit: usize) -> Result<()> {
        if amount > limit { Err(Self::Limit { what: what.to_owned(), limit: limit as u64 }) } else { Ok(()) }
    }
}

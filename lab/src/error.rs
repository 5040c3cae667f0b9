//! What can go wrong in the lab.

/// The result of a lab call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or failed. An error about a file gives the place in it, and the caller knows its name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The engine failed or refused.
    #[error(transparent)]
    Engine(#[from] trommel_engine::Error),
    /// Reading or writing failed.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// A file of queries or judgments is malformed.
    #[error("line {line}: {reason}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        reason: String,
    },
    /// A CIFF file is malformed.
    #[error("{message} at byte {offset}: {reason}")]
    Ciff {
        /// Which message of the file.
        message: String,
        /// Where that message starts.
        offset: u64,
        /// What is wrong with it.
        reason: String,
    },
    /// The engine failed on one query of a run.
    #[error("query {id}: {cause}")]
    Query {
        /// The query's id.
        id: String,
        /// What the engine said.
        cause: trommel_engine::Error,
    },
    /// A codec breaks its contract.
    #[error("the codec \"{codec}\" is faulty: {reason}")]
    Codec {
        /// Its name.
        codec: String,
        /// What it did, and on what input.
        reason: String,
    },
    /// An argument makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl From<trommel_engine::format::Error> for Error {
    fn from(error: trommel_engine::format::Error) -> Self {
        Self::Engine(error.into())
    }
}

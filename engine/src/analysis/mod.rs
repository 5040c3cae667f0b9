//! Turns text into terms.

mod analyzer;
mod fold;
mod language;
mod tokens;
mod words;

pub use analyzer::Analyzer;
pub use language::Stemmer;
pub(crate) use tokens::Span;
pub use tokens::{Token, Tokens};

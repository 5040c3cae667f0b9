//! Turns text into terms.
//!
//! `scan` finds the words of ASCII text, and hands each stretch around other characters to `words`. `fold` unifies
//! spellings, `reduce` drops stop words and stems, and `ngrams` cuts words up.

mod analyzer;
mod edits;
mod fold;
mod language;
mod ngrams;
mod reduce;
mod scan;
mod terms;
#[cfg(test)]
mod tests;
mod tokens;
mod words;

pub use analyzer::Analyzer;
pub use language::Stemmer;
pub use tokens::{Token, Tokens};

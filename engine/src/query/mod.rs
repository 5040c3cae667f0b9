//! Queries as data, and the ways to write them.
//!
//! A [`Query`] knows no schema. Resolving it against one gives a [`Logical`] query, which is what the planner reads.

mod builders;
mod completions;
mod fuzzy;
mod keys;
mod logical;
mod parse;
mod pattern;
mod print;
mod resolve;
mod resolve_leaf;
mod scanner;
mod scratch;
#[cfg(test)]
mod tests;
mod tree;
mod typed;

pub use builders::{Boolean, Fuzzy};
pub(crate) use fuzzy::FuzzyAutomaton;
pub(crate) use logical::{Logical, TermSelector, VALUE_GAP};
pub(crate) use scratch::with_tokens;
pub use tree::{MoreLikeThis, Occur, Query, Typed};

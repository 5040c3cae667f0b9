//! The one search call: hits in any order, pages, snippets, facets and statistics.

mod facets;
mod find;
mod fragments;
mod gather;
mod marks;
mod numbers;
mod ranking;
mod request;
mod results;
mod snippet;
mod sort;
#[cfg(test)]
mod tests;
mod values;

pub use facets::{Count, Facet};
pub use numbers::{Interval, Statistics};
pub use request::Search;
pub use results::{Found, Results};
pub use snippet::{Fragment, Highlight, Snippet};
pub use sort::{Cursor, Sort};

//! Runs queries on a snapshot.
//!
//! `plan` weighs a query with the snapshot's statistics, `build` picks the `matchers` for each segment, and `calls`
//! drives them.

mod build;
mod calls;
mod expand;
mod explain;
mod matchers;
mod plan;

pub use calls::{Collector, Hit};
pub use expand::SimilarTerm;
pub use explain::Explanation;
pub use matchers::ScoredDoc;

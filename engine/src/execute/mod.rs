//! Runs queries on a snapshot.
//!
//! `plan` weighs a query with the snapshot's statistics, `build` picks the `matchers` for each segment, and `calls`,
//! `ranked` and `collect` drive them.

mod build;
mod calls;
mod collect;
mod expand;
mod explain;
mod matchers;
mod memo;
mod plan;
mod ranked;
mod selection;

pub use calls::Hit;
pub use collect::Collector;
pub use expand::SimilarTerm;
pub use explain::Explanation;
pub use matchers::ScoredDoc;
pub(crate) use ranked::Page;

//! The documents that a classifier learns from.

mod labels;
mod searchable;
mod set;
mod split;

pub(crate) use labels::SegmentLabels;
pub(crate) use searchable::Searchable;
pub use searchable::Statistics;
pub(crate) use set::{Members, require_stored};
pub use set::{TrainingSet, TrainingSource};
pub use split::{Fold, Split};

//! Stems, pairs of stems and word forms, as the linear and the default Bayes classifier read them.

mod bag;
mod vocabulary;
mod weights;

pub(crate) use bag::{Bag, Recipe};
pub(crate) use vocabulary::{Feature, SavedVocabulary, UNKNOWN, Vocabulary};
pub(crate) use weights::Weights;

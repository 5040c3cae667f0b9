//! Stems and pairs of stems, as the linear and the default Bayes classifier read them.

mod bag;
mod table;
mod vocabulary;
mod weights;
mod word_map;

pub(crate) use bag::{Bag, Recipe};
pub(crate) use table::{Feature, UNKNOWN};
pub(crate) use vocabulary::{SavedVocabulary, Vocabulary};
pub(crate) use weights::Weights;
pub(crate) use word_map::{Word, WordMap};

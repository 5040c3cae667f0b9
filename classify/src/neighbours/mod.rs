//! Classifiers that let the most similar training documents vote.

mod fuzzy;
mod knn;
mod vote;

pub use fuzzy::{FuzzyKnn, FuzzyKnnOptions, Variant};
pub use knn::{Knn, KnnOptions};

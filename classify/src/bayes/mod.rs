//! Naive Bayes classifiers.

mod bm25;
mod counts;
mod document_counts;
mod from_postings;
mod gains;
mod multinomial;
mod naive;

pub use bm25::{Bm25Bayes, Bm25BayesOptions};
pub use naive::{Bayes, BayesOptions};

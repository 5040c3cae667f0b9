//! Text classifiers whose answers depend on their training documents alone.
//!
//! A [`TrainingSet`] names the documents to learn from. Every [`Classifier`] is built on one, directly or through
//! [`Method::train`], and is measured by an [`Evaluation`].
//!
//! ```
//! use trommel_classify::{Classifier, Linear, TrainingSource};
//! use trommel_engine::{Field, Index};
//!
//! let index = Index::in_memory()?;
//! let writer = index.writer()?;
//! writer.declare(Field::keyword("team"))?;
//! writer.add("1", [("team", "billing"), ("body", "My card was charged twice")])?;
//! writer.add("2", [("team", "support"), ("body", "The app crashes on start")])?;
//! writer.commit()?;
//!
//! let router = Linear::new(&index.snapshot().training_set("team", ["body"])?)?;
//! let answer = router.classify("Why this charge?")?;
//! assert_eq!(answer.best().map(|best| best.label), Some("billing"));
//! # Ok::<(), trommel_classify::Error>(())
//! ```

mod bayes;
mod classifier;
mod error;
mod evaluation;
mod explanation;
mod features;
mod fields;
mod limited;
mod linear;
mod method;
mod neighbours;
mod perceptron;
mod prediction;
mod shuffle;
mod softmax;
mod sparse;
mod sums;
mod term_vector;
mod training;
mod word_cache;

pub use bayes::{Bayes, BayesOptions, Bm25Bayes, Bm25BayesOptions};
pub use classifier::Classifier;
pub use error::{Error, Result};
pub use evaluation::{Confusion, Coverage, Evaluation, Examples, LabelFigures, Mistake, cross_validate, html_report};
pub use explanation::{Evidence, Explanation, Neighbour, WordWeight};
pub use fields::Input;
pub use linear::{Linear, LinearOptions};
pub use method::{Method, Settings};
pub use neighbours::{FuzzyKnn, FuzzyKnnOptions, Knn, KnnOptions, Variant};
pub use perceptron::{Perceptron, PerceptronOptions};
pub use prediction::{LabelScore, Prediction};
pub use term_vector::{full_term_vector, term_vector};
pub use training::{Fold, Split, Statistics, TrainingSet, TrainingSource};

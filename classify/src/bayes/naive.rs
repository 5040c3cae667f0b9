//! The naive Bayes classifier.

use trommel_engine::Stemmer;

use super::document_counts::DocumentCounts;
use super::from_postings::FromPostings;
use super::multinomial::Multinomial;
use crate::classifier::Classifier;
use crate::error::Result;
use crate::explanation::Explanation;
use crate::fields::Input;
use crate::prediction::Prediction;
use crate::training::{Searchable, Statistics, TrainingSet};

/// How a [`Bayes`] is built.
#[derive(Clone, Debug)]
pub struct BayesOptions {
    /// Applied to the terms that the fields' analysers give. English by default.
    pub stemmer: Option<Stemmer>,
    /// Threads to count segments on. Zero means one per core.
    pub threads: usize,
}

impl Default for BayesOptions {
    fn default() -> Self {
        Self { stemmer: Some(Stemmer::english()), threads: 0 }
    }
}

/// Naive Bayes. Its counts are kept with each segment, so building it again after a commit reads only the changed
/// segments' text.
pub struct Bayes(Box<dyn Classifier>);

impl Bayes {
    /// Multinomial naive Bayes over the presence of stems and pairs of stems. The fields must be stored.
    pub fn new(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &BayesOptions::default())
    }

    /// Like [`new`](Self::new), with these options.
    pub fn with(training: &TrainingSet, options: &BayesOptions) -> Result<Self> {
        Ok(Self(Box::new(Multinomial::new(training, options.stemmer, options.threads)?)))
    }

    /// Lucene's formulas, from the postings alone: for a text, that of its simple and caching classifiers, and for a
    /// document, that of its document classifier.
    pub fn lucene(training: &TrainingSet) -> Result<Self> {
        let training = Searchable::new(training, Statistics::Training)?;
        let formula = DocumentCounts::of(&training)?;
        Ok(Self(Box::new(FromPostings::new(training, formula))))
    }
}

impl Classifier for Bayes {
    fn labels(&self) -> &[String] {
        self.0.labels()
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        self.0.predict(input)
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        self.0.explain(input)
    }
}

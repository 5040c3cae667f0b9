//! The naive Bayes classifier, and Lucene's formula for it.

use trommel_engine::{SegmentView, Stemmer};

use super::from_postings::{Formula, FromPostings, Presence};
use super::multinomial::Multinomial;
use crate::classifier::Classifier;
use crate::error::Result;
use crate::explanation::Explanation;
use crate::fields::{Input, Passage};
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

/// Naive Bayes. Its counts are kept with each segment, so building it again after a small commit costs little.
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
        let mut mean_distinct_terms = Vec::new();
        for field in training.fields.iter() {
            let segments = training.snapshot.segments().iter();
            let postings = segments.map(|segment| visible_postings(segment, &field.name)).sum::<Result<u64>>()?;
            let docs = training.snapshot.field_statistics(&field.name)?.doc_count;
            mean_distinct_terms.push(postings as f64 / docs.max(1) as f64);
        }
        let sizes = training.labels().counts.iter().map(|&count| count as f64).collect();
        let formula = DocumentCounts { sizes, docs: training.doc_count() as f64, mean_distinct_terms };
        Ok(Self(Box::new(FromPostings::new(training, formula))))
    }
}

/// The sum over the visible documents of their distinct terms.
fn visible_postings(segment: &SegmentView, field: &str) -> Result<u64> {
    let count = || -> Result<u64> {
        let (mut terms, mut count) = (segment.terms(field)?, 0);
        while terms.advance()? {
            let mut postings = terms.postings()?;
            if segment.doc_count() == segment.max_doc() {
                count += u64::from(postings.doc_freq());
            } else {
                postings.for_each(|doc, _| count += u64::from(segment.is_visible(doc)))?;
            }
        }
        Ok(count)
    };
    Ok(*segment.derived(&format!("classify/postings/{field}"), count)?)
}

struct DocumentCounts {
    /// Documents per label.
    sizes: Vec<f64>,
    docs: f64,
    /// For each field.
    mean_distinct_terms: Vec<f64>,
}

impl Formula for DocumentCounts {
    fn log_prior(&self, label: usize) -> f64 {
        libm::log(self.sizes[label] / self.docs)
    }

    fn log_floor(&self, label: usize, fields: &[usize]) -> f64 {
        let terms: f64 = fields.iter().map(|&field| self.mean_distinct_terms[field]).sum();
        -libm::log(terms * self.sizes[label] + self.docs)
    }

    fn log_gain(&self, presence: Presence) -> f64 {
        libm::log1p(presence.doc_count.into())
    }

    fn word_weight(&self, passage: &Passage) -> f64 {
        if passage.is_value { f64::from(passage.boost) / passage.tokens.len() as f64 } else { 1.0 }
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

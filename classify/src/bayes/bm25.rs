//! Naive Bayes with BM25 scores in place of probabilities.

use trommel_engine::format::FieldStatistics;

use super::from_postings::{Formula, FromPostings, Presence};
use crate::classifier::Classifier;
use crate::error::Result;
use crate::explanation::Explanation;
use crate::fields::{Input, Passage};
use crate::prediction::Prediction;
use crate::training::{Searchable, Statistics, TrainingSet};

/// How a [`Bm25Bayes`] scores.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bm25BayesOptions {
    /// Where BM25's statistics come from.
    pub statistics: Statistics,
    /// Score each label by its own rarity, and not as a label of mean size. This favours rare labels.
    pub label_rarity: bool,
}

impl Bm25BayesOptions {
    /// Lucene's formula, with its bias towards rare labels.
    pub fn lucene() -> Self {
        Self { label_rarity: true, ..Self::default() }
    }
}

/// Judges each word by the best BM25 score that it gets in any document of a label. It needs no training.
pub struct Bm25Bayes(FromPostings<LabelScores>);

/// Each label's BM25 score as a term of the label field.
struct LabelScores(Vec<f64>);

impl Bm25Bayes {
    /// With the default options.
    pub fn new(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &Bm25BayesOptions::default())
    }

    /// With [`Bm25BayesOptions::lucene`].
    pub fn lucene(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &Bm25BayesOptions::lucene())
    }

    /// With these options.
    pub fn with(training: &TrainingSet, options: &Bm25BayesOptions) -> Result<Self> {
        let searchable = Searchable::new(training, options.statistics)?;
        let (snapshot, labels, field) = (&searchable.snapshot, searchable.labels(), training.label_field());
        let (sizes, FieldStatistics { doc_count, token_count }) = match options.statistics {
            Statistics::Training => {
                let token_count = labels.counts.iter().sum();
                (labels.counts.clone(), FieldStatistics { doc_count: searchable.doc_count(), token_count })
            }
            Statistics::Snapshot => {
                let sizes = labels.names.iter().map(|label| snapshot.doc_freq(field, label));
                (sizes.collect::<Result<_, _>>()?, snapshot.field_statistics(field)?)
            }
        };
        let mean_size = sizes.iter().sum::<u64>() as f64 / sizes.len() as f64;
        let (docs, bm25) = (doc_count as f64, snapshot.scoring());
        let (k1, b) = (f64::from(bm25.k1), f64::from(bm25.b));
        let saturation = 1.0 + k1 * (1.0 - b + b * docs / token_count as f64);
        let score = |size: f64| libm::log1p((docs - size + 0.5) / (size + 0.5)) / saturation;
        let scores = sizes.iter().map(|&size| score(if options.label_rarity { size as f64 } else { mean_size }));
        let scores = LabelScores(scores.collect());
        Ok(Self(FromPostings::new(searchable, scores)))
    }
}

impl Formula for LabelScores {
    fn log_prior(&self, label: usize) -> f64 {
        libm::log(self.0[label])
    }

    fn log_floor(&self, label: usize, _: &[usize]) -> f64 {
        self.log_prior(label)
    }

    fn log_gain(&self, presence: Presence) -> f64 {
        libm::log1p(f64::from(presence.best_score) / self.0[presence.label])
    }

    fn word_weight(&self, _: &Passage) -> f64 {
        1.0
    }
}

impl Classifier for Bm25Bayes {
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

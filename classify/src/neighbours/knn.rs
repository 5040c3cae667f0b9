//! Nearest neighbours by a more-like-this search.

use trommel_engine::{MoreLikeThis, Query};

use super::vote::{DEFAULT_K, Voters};
use crate::classifier::Classifier;
use crate::error::{Result, require};
use crate::explanation::Explanation;
use crate::fields::Input;
use crate::prediction::Prediction;
use crate::training::{Statistics, TrainingSet};

/// How a [`Knn`] searches.
#[derive(Clone, Debug, PartialEq)]
pub struct KnnOptions {
    /// How many neighbours vote.
    pub k: usize,
    /// Where BM25's statistics come from.
    pub statistics: Statistics,
    /// Terms in fewer documents are ignored.
    pub min_doc_freq: u32,
    /// Terms that occur less often in the input are ignored.
    pub min_term_freq: u32,
    /// The most terms to search for, per field and value.
    pub max_terms: Option<usize>,
    /// The most tokens to read, per field and value.
    pub max_tokens: Option<usize>,
    /// Take a term's count in the input as 1 + log2(count).
    pub log_counts: bool,
}

impl Default for KnnOptions {
    /// Ten neighbours, found by every term of the input.
    fn default() -> Self {
        Self { max_terms: None, max_tokens: None, log_counts: true, ..Self::lucene() }
    }
}

impl KnnOptions {
    /// Lucene's choice of terms: the 25 best among the first 5,000 tokens, by their plain counts.
    pub fn lucene() -> Self {
        Self {
            k: DEFAULT_K,
            statistics: Statistics::Training,
            min_doc_freq: 1,
            min_term_freq: 1,
            max_terms: Some(25),
            max_tokens: Some(5000),
            log_counts: false,
        }
    }
}

/// Lets the training documents that are most like the input vote. It needs no training, and can show its neighbours.
pub struct Knn {
    voters: Voters,
    options: KnnOptions,
}

impl Knn {
    /// With the default options.
    pub fn new(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &KnnOptions::default())
    }

    /// With [`KnnOptions::lucene`].
    pub fn lucene(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &KnnOptions::lucene())
    }

    /// With these options.
    pub fn with(training: &TrainingSet, options: &KnnOptions) -> Result<Self> {
        let reads_something = options.max_terms != Some(0) && options.max_tokens != Some(0);
        require(reads_something, "max_terms and max_tokens must be at least 1")?;
        Ok(Self { voters: Voters::new(training, options.k, options.statistics)?, options: options.clone() })
    }

    fn similar_to(&self, input: Input) -> Query {
        let options = &self.options;
        Query::any_of(self.voters.training.fields.iter().flat_map(|field| {
            field.texts(input).map(|text| {
                let like = MoreLikeThis::new(&field.name, text).boost(field.boost).log_counts(options.log_counts);
                let like = like.min_doc_freq(options.min_doc_freq).min_term_freq(options.min_term_freq);
                Query::from(like.max_terms(options.max_terms).max_tokens(options.max_tokens))
            })
        }))
    }
}

impl Classifier for Knn {
    fn labels(&self) -> &[String] {
        &self.voters.training.labels().names
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        self.voters.predict(&self.similar_to(input))
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        self.voters.explain(&self.similar_to(input))
    }
}

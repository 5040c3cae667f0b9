//! Builds any classifier from its name and settings.

use std::fmt;
use std::str::FromStr;

use crate::bayes::{Bayes, BayesOptions, Bm25Bayes, Bm25BayesOptions};
use crate::classifier::Classifier;
use crate::error::{Error, Result, require};
use crate::limited::Limited;
use crate::linear::{Linear, LinearOptions};
use crate::neighbours::{FuzzyKnn, FuzzyKnnOptions, Knn, KnnOptions};
use crate::perceptron::{Perceptron, PerceptronOptions};
use crate::training::{Statistics, TrainingSet};

/// A kind of classifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// [`Linear`]
    #[default]
    Linear,
    /// [`Knn`]
    Knn,
    /// [`FuzzyKnn`]
    FuzzyKnn,
    /// [`Bayes`]
    Bayes,
    /// [`Bm25Bayes`]
    Bm25Bayes,
    /// [`Perceptron`]
    Perceptron,
}

/// The common settings of all classifiers. Each one's own options hold the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// Use Lucene's formula where the default is a different one.
    pub lucene: bool,
    /// How many neighbours vote; 10 if unset.
    pub k: Option<usize>,
    /// Where BM25's statistics come from.
    pub statistics: Statistics,
    /// The perceptron's true label.
    pub positive: Option<String>,
    /// Labels that score less are dropped, so that an unsure classifier abstains.
    pub threshold: Option<f64>,
    /// The most labels in an answer.
    pub max_labels: Option<usize>,
    /// Threads to train on. Zero means one per core. The model does not depend on it.
    pub threads: usize,
}

impl Method {
    /// Every kind, the default first.
    pub const ALL: [Self; 6] =
        [Self::Linear, Self::Knn, Self::FuzzyKnn, Self::Bayes, Self::Bm25Bayes, Self::Perceptron];

    /// Its name, such as "fuzzy-knn".
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Knn => "knn",
            Self::FuzzyKnn => "fuzzy-knn",
            Self::Bayes => "bayes",
            Self::Bm25Bayes => "bm25-bayes",
            Self::Perceptron => "perceptron",
        }
    }

    /// Whether it takes [`Settings::lucene`].
    pub fn has_lucene_preset(self) -> bool {
        self != Self::Linear
    }

    /// Whether it takes [`Settings::k`].
    pub fn takes_k(self) -> bool {
        matches!(self, Self::Knn | Self::FuzzyKnn)
    }

    /// Whether it takes [`Statistics::Snapshot`].
    pub fn takes_statistics(self) -> bool {
        matches!(self, Self::Knn | Self::FuzzyKnn | Self::Bm25Bayes)
    }

    /// Whether it takes [`Settings::positive`].
    pub fn takes_positive(self) -> bool {
        self == Self::Perceptron
    }

    /// Builds a classifier of this kind. A setting that it does not take is an error.
    pub fn train(self, training: &TrainingSet, settings: &Settings) -> Result<Box<dyn Classifier>> {
        let taken = settings.for_method(self);
        require(taken.lucene == settings.lucene, format_args!("{self} has no Lucene preset"))?;
        require(taken.k == settings.k, format_args!("{self} has no neighbours to count"))?;
        require(taken.statistics == settings.statistics, format_args!("{self} takes no snapshot statistics"))?;
        require(taken.positive == settings.positive, format_args!("{self} takes no positive label"))?;
        settings.check_limits()?;
        let Settings { lucene, k, statistics, positive, threads, .. } = taken;
        match self {
            Self::Linear => settings.limit(Linear::with(training, &LinearOptions { threads, ..Default::default() })?),
            Self::Knn => {
                let preset = if lucene { KnnOptions::lucene() } else { KnnOptions::default() };
                settings.limit(Knn::with(training, &KnnOptions { k: k.unwrap_or(preset.k), statistics, ..preset })?)
            }
            Self::FuzzyKnn => {
                let k = k.unwrap_or(FuzzyKnnOptions::default().k);
                settings.limit(FuzzyKnn::with(training, &FuzzyKnnOptions { k, statistics })?)
            }
            Self::Bayes if lucene => settings.limit(Bayes::lucene(training)?),
            Self::Bayes => settings.limit(Bayes::with(training, &BayesOptions { threads, ..Default::default() })?),
            Self::Bm25Bayes => {
                let preset = if lucene { Bm25BayesOptions::lucene() } else { Bm25BayesOptions::default() };
                settings.limit(Bm25Bayes::with(training, &Bm25BayesOptions { statistics, ..preset })?)
            }
            Self::Perceptron => {
                let preset = if lucene { PerceptronOptions::lucene() } else { PerceptronOptions::default() };
                settings.limit(Perceptron::with(training, &PerceptronOptions { positive, ..preset })?)
            }
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|method| method.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::Invalid(format!("unknown classifier \"{name}\"; choose from {known}"))
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Settings {
    /// These settings without those that `method` does not take.
    #[must_use]
    pub fn for_method(&self, method: Method) -> Self {
        Self {
            lucene: self.lucene && method.has_lucene_preset(),
            k: self.k.filter(|_| method.takes_k()),
            statistics: if method.takes_statistics() { self.statistics } else { Statistics::Training },
            positive: self.positive.clone().filter(|_| method.takes_positive()),
            ..*self
        }
    }

    /// Applies [`threshold`](Self::threshold) and [`max_labels`](Self::max_labels) to every answer of `classifier`.
    pub fn limit(&self, classifier: impl Classifier + 'static) -> Result<Box<dyn Classifier>> {
        self.check_limits()?;
        Ok(match (self.threshold, self.max_labels) {
            (None, None) => Box::new(classifier),
            (threshold, max_labels) => Box::new(Limited { classifier: Box::new(classifier), threshold, max_labels }),
        })
    }

    fn check_limits(&self) -> Result<()> {
        require(self.threshold.is_none_or(|threshold| threshold >= 0.0), "the threshold must be 0 or more")?;
        require(self.max_labels != Some(0), "an answer must be allowed at least 1 label")
    }
}

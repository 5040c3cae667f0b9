//! Why a classifier answered as it did.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::prediction::Prediction;

const MOST_WORDS: usize = 10;

/// An answer with its grounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The same answer that classifying gives.
    pub prediction: Prediction,
    /// What it rests on.
    pub evidence: Evidence,
}

/// The grounds of an answer, weightiest first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The training documents that voted.
    Neighbours(Vec<Neighbour>),
    /// Up to ten words or pairs of words of the input.
    Words(Vec<WordWeight>),
}

/// A training document that resembles the input.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    /// Its number in the snapshot that the training set was taken from.
    pub doc: u32,
    /// Its id, if it has one.
    pub id: Option<String>,
    /// The labels that it voted for.
    pub labels: Vec<String>,
    /// Its search score.
    pub similarity: f32,
}

/// What a word, or a pair of words, did to an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WordWeight {
    /// The words, as analysed.
    pub text: String,
    /// How far they moved the best label ahead of the runner-up, or behind it if negative. The unit is the natural
    /// logarithm of the odds, except for the perceptron, where it is its own.
    pub weight: f64,
}

/// The two labels whose order an explanation accounts for.
#[derive(Clone, Copy)]
pub(crate) struct Contest {
    best: usize,
    runner_up: Option<usize>,
}

impl Contest {
    /// Between the two highest of `log_scores`, which can tell labels apart after their probabilities reach zero.
    pub(crate) fn of(log_scores: &[f64]) -> Self {
        let highest = |except: Option<usize>| {
            let others = (0..log_scores.len()).filter(|&label| Some(label) != except);
            others.min_by(|&a, &b| log_scores[b].total_cmp(&log_scores[a]))
        };
        let best = highest(None);
        Self { best: best.unwrap_or(0), runner_up: highest(best) }
    }

    /// The best label, and the runner-up if there is one.
    pub(crate) fn labels(self) -> (usize, Option<usize>) {
        (self.best, self.runner_up)
    }

    /// How much more the best label gets than the runner-up.
    pub(crate) fn lead(self, weight_for: impl Fn(usize) -> f64) -> f64 {
        weight_for(self.best) - self.runner_up.map_or(0.0, weight_for)
    }
}

impl Explanation {
    /// Adds up the weights of equal texts and keeps the largest.
    pub(crate) fn from_words(prediction: Prediction, weights: impl IntoIterator<Item = (String, f64)>) -> Self {
        let mut totals = BTreeMap::new();
        for (text, weight) in weights {
            *totals.entry(text).or_insert(0.0) += weight;
        }
        let mut words: Vec<_> = totals.into_iter().map(|(text, weight)| WordWeight { text, weight }).collect();
        words.retain(|word| word.weight != 0.0);
        words.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        words.truncate(MOST_WORDS);
        Self { prediction, evidence: Evidence::Words(words) }
    }

    pub(crate) fn no_known_word() -> Self {
        Self::from_words(Prediction::default(), [])
    }
}

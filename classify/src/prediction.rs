//! A classifier's answer.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::softmax::softmax;

/// A label with its score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LabelScore<'a> {
    /// The label.
    pub label: &'a str,
    /// From 0 to 1. Only [`Linear`](crate::Linear) gives a calibrated probability.
    pub score: f64,
}

/// The labels that a classifier offers for one input. With no evidence, there are none.
///
/// Higher scores rank first, and equal scores by label.
#[derive(Clone, Default)]
pub struct Prediction {
    /// In ascending order.
    labels: Arc<[String]>,
    /// The labels that `scores` are for. `None` stands for all of them, of which those that score 0 are not offered.
    numbers: Option<Vec<u32>>,
    /// In order of label, since most callers want only the best.
    scores: Vec<f64>,
}

fn by_rank(a: &(u32, f64), b: &(u32, f64)) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

impl Prediction {
    /// REQUIRES: `scores` are in order of label.
    pub(crate) fn new(labels: &Arc<[String]>, scores: impl IntoIterator<Item = (u32, f64)>) -> Self {
        let (numbers, scores): (Vec<_>, _) = scores.into_iter().unzip();
        debug_assert!(numbers.is_sorted());
        Self { labels: labels.clone(), numbers: Some(numbers), scores }
    }

    /// The softmax of one log score per label. A label whose share rounds to zero is left out.
    #[inline]
    pub(crate) fn from_log_scores(labels: &Arc<[String]>, log_scores: impl ExactSizeIterator<Item = f64>) -> Self {
        Self { labels: labels.clone(), numbers: None, scores: softmax(log_scores) }
    }

    /// The best label, or `None` if the classifier abstains.
    pub fn best(&self) -> Option<LabelScore<'_>> {
        // No score is negative, so their bits are in the same order.
        let most = self.scores.iter().map(|score| score.to_bits()).max()?;
        let at = self.scores.iter().position(|score| score.to_bits() == most)?;
        Some(self.named((self.number(at), self.scores[at])))
    }

    /// Every label, best first.
    pub fn ranked(&self) -> Vec<LabelScore<'_>> {
        self.top(usize::MAX)
    }

    /// The `count` best labels, or as many as there are.
    pub fn top(&self, count: usize) -> Vec<LabelScore<'_>> {
        self.top_numbers(count).into_iter().map(|entry| self.named(entry)).collect()
    }

    /// Whether the classifier abstains.
    pub fn is_empty(&self) -> bool {
        self.scores.is_empty()
    }

    /// Drops the labels that score less than `threshold`, which may be all of them.
    #[must_use]
    pub fn at_least(self, threshold: f64) -> Self {
        Self::new(&self.labels, self.entries().filter(|&(_, score)| score >= threshold))
    }

    /// Drops all but the `count` best labels.
    #[must_use]
    pub fn truncated(self, count: usize) -> Self {
        let mut kept = self.top_numbers(count);
        kept.sort_unstable_by_key(|&(label, _)| label);
        Self::new(&self.labels, kept)
    }

    fn number(&self, at: usize) -> u32 {
        self.numbers.as_ref().map_or(at as u32, |numbers| numbers[at])
    }

    fn entries(&self) -> impl Iterator<Item = (u32, f64)> {
        let offered = self.scores.iter().enumerate().filter(|&(_, &score)| score > 0.0 || self.numbers.is_some());
        offered.map(|(at, &score)| (self.number(at), score))
    }

    fn top_numbers(&self, count: usize) -> Vec<(u32, f64)> {
        let mut scores: Vec<_> = self.entries().collect();
        if count < scores.len() {
            scores.select_nth_unstable_by(count, by_rank);
            scores.truncate(count);
        }
        scores.sort_unstable_by(by_rank);
        scores
    }

    fn named(&self, (label, score): (u32, f64)) -> LabelScore<'_> {
        LabelScore { label: &self.labels[label as usize], score }
    }
}

impl PartialEq for Prediction {
    fn eq(&self, other: &Self) -> bool {
        self.ranked() == other.ranked()
    }
}

impl fmt::Debug for Prediction {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_map().entries(self.ranked().iter().map(|entry| (entry.label, entry.score))).finish()
    }
}

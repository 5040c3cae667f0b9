//! A classifier's answer.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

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
    /// Unsorted, since most callers want only the best.
    scores: Vec<(u32, f64)>,
}

fn by_rank(a: &(u32, f64), b: &(u32, f64)) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

impl Prediction {
    pub(crate) fn new(labels: &Arc<[String]>, scores: Vec<(u32, f64)>) -> Self {
        Self { labels: labels.clone(), scores }
    }

    /// The softmax of one log score per label. A label whose share rounds to zero is left out.
    pub(crate) fn from_log_scores(labels: &Arc<[String]>, log_scores: impl Iterator<Item = f64>) -> Self {
        let mut scores: Vec<_> = log_scores.enumerate().map(|(label, score)| (label as u32, score)).collect();
        let most = scores.iter().fold(f64::NEG_INFINITY, |most, &(_, score)| if score > most { score } else { most });
        scores.iter_mut().for_each(|(_, score)| *score = libm::exp(*score - most));
        let sum: f64 = scores.iter().map(|&(_, score)| score).sum();
        scores.iter_mut().for_each(|(_, score)| *score /= sum);
        scores.retain(|&(_, score)| score > 0.0);
        Self::new(labels, scores)
    }

    /// The best label, or `None` if the classifier abstains.
    pub fn best(&self) -> Option<LabelScore<'_>> {
        self.scores.iter().copied().min_by(by_rank).map(|best| self.named(best))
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
    pub fn at_least(mut self, threshold: f64) -> Self {
        self.scores.retain(|&(_, score)| score >= threshold);
        self.scores.shrink_to_fit();
        self
    }

    /// Drops all but the `count` best labels.
    #[must_use]
    pub fn truncated(self, count: usize) -> Self {
        Self { scores: self.top_numbers(count).as_slice().to_vec(), labels: self.labels }
    }

    fn top_numbers(&self, count: usize) -> Vec<(u32, f64)> {
        let mut scores = self.scores.clone();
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

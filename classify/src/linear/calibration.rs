//! Fits the factor that turns scores into log probabilities.

use std::ops::RangeInclusive;

use crate::shuffle::Shuffler;
use crate::sparse::Sparse;

/// At most one document in this many is held out.
const HELD_OUT_SHARE: usize = 8;
/// What the factor is taken to be before any held-out document is seen.
const USUAL_SHARPNESS: f64 = 3.0;
/// How firmly that is believed. It counts for about as much as ten documents.
const FIRMNESS: f64 = 0.5;
pub(super) const SHARPNESS: RangeInclusive<f64> = 0.01..=100.0;

/// Up to `most` documents to hold out, in ascending order. Every label keeps two documents, or all that it has.
pub(super) fn choose_held_out(labels_by_doc: &Sparse, docs_by_label: &Sparse, most: usize) -> Vec<u32> {
    let mut left: Vec<usize> = docs_by_label.rows().map(<[_]>::len).collect();
    let mut docs: Vec<u32> = (0..labels_by_doc.len() as u32).collect();
    Shuffler::new(0).shuffle(&mut docs);
    let can_go = |&doc: &u32| {
        let labels = labels_by_doc.columns(doc as usize);
        let can_go = labels.clone().all(|label| left[label as usize] > 2);
        labels.for_each(|label| left[label as usize] -= usize::from(can_go));
        can_go
    };
    let mut held_out: Vec<u32> = docs.into_iter().filter(can_go).take(most.min(labels_by_doc.len() / HELD_OUT_SHARE)).collect();
    held_out.sort_unstable();
    held_out
}

/// One held-out document.
pub(super) struct Trial {
    /// For each label.
    pub(super) scores: Vec<f32>,
    /// The highest score among its own labels.
    pub(super) right_score: f32,
}

/// The factor under which the softmax of the scores makes the right labels likeliest.
///
/// The loss is convex, so its slope rises. Newton's method finds where that is zero, kept within a shrinking bracket.
pub(super) fn fit(trials: &[Trial]) -> f64 {
    let (mut sharpness, mut low, mut high) = (USUAL_SHARPNESS, *SHARPNESS.start(), *SHARPNESS.end());
    for _ in 0..30 {
        let (mut slope, mut curvature) = (FIRMNESS * (sharpness - USUAL_SHARPNESS), FIRMNESS);
        for trial in trials {
            let (mean, variance) = moments(&trial.scores, sharpness as f32);
            slope += mean - f64::from(trial.right_score);
            curvature += variance;
        }
        *(if slope > 0.0 { &mut high } else { &mut low }) = sharpness;
        let step = slope / curvature;
        sharpness = if (low..=high).contains(&(sharpness - step)) { sharpness - step } else { low.midpoint(high) };
        if step.abs() < 0.02 * sharpness {
            break;
        }
    }
    sharpness
}

/// The mean and variance of the scores, under their own softmax.
fn moments(scores: &[f32], sharpness: f32) -> (f64, f64) {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    let (mut mass, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for &score in scores {
        let (weight, score) = (f64::from(libm::expf(sharpness * (score - most))), f64::from(score));
        (mass, sum, squares) = (mass + weight, sum + weight * score, squares + weight * score * score);
    }
    let mean = sum / mass;
    (mean, (squares / mass - mean * mean).max(0.0))
}

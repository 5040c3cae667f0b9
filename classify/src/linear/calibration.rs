//! Fits the curve that turns scores into log probabilities.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::shuffle::Shuffler;
use crate::softmax::softmax;
use crate::sparse::Sparse;

/// At most one document in this many is held out.
const HELD_OUT_SHARE: usize = 8;
/// A label that nothing speaks for scores near -1. A step up from there says more than the same step near 0 does.
const KNEE: f64 = -0.5;
/// What the slopes are taken to be before any held-out document is seen.
const USUAL_SLOPES: [f64; 2] = [4.0, 2.5];
/// How firmly that is believed: the shape of a gamma prior, less one.
const FIRMNESS: f64 = 2.0;
const SLOPES: RangeInclusive<f64> = 0.01..=100.0;
const MOST_STEPS: usize = 20;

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
    let count = most.min(labels_by_doc.len() / HELD_OUT_SHARE);
    let mut held_out: Vec<u32> = docs.into_iter().filter(can_go).take(count).collect();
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

/// Two rising lines that meet at the [`KNEE`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Curve {
    /// Below the knee, and above it.
    slopes: [f64; 2],
}

/// How far a score is below the knee, and above it.
#[inline]
fn parts(score: f32) -> [f64; 2] {
    let past = f64::from(score) - KNEE;
    if past < 0.0 { [past, 0.0] } else { [0.0, past] }
}

impl Curve {
    #[inline]
    pub(super) fn log_score(&self, score: f32) -> f64 {
        let [below, above] = parts(score);
        self.slopes[0] * below + self.slopes[1] * above
    }

    /// The mean slope between two scores.
    pub(super) fn slope_between(&self, a: f32, b: f32) -> f64 {
        if a == b { self.slopes[1] } else { (self.log_score(a) - self.log_score(b)) / (f64::from(a) - f64::from(b)) }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.slopes.iter().all(|slope| SLOPES.contains(slope))
    }

    /// The curve under which the softmax of the scores makes the right labels likeliest.
    ///
    /// The loss is convex in the slopes. Newton's method finds its least, and no step changes a slope by more than half.
    pub(super) fn fit(trials: &[Trial]) -> Self {
        let mut curve = Self { slopes: USUAL_SLOPES };
        for _ in 0..MOST_STEPS {
            let (before, steps) = (curve.slopes, curve.newton_steps(trials));
            let reach = (steps[0] / before[0]).abs().max((steps[1] / before[1]).abs());
            let damping = 0.5 / reach.max(0.5);
            curve.slopes = [0, 1].map(|at| (before[at] - damping * steps[at]).clamp(*SLOPES.start(), *SLOPES.end()));
            if reach < 0.03 {
                break;
            }
        }
        curve
    }

    fn newton_steps(&self, trials: &[Trial]) -> [f64; 2] {
        let mut gradient = [0, 1].map(|at| FIRMNESS * (1.0 / USUAL_SLOPES[at] - 1.0 / self.slopes[at]));
        let (mut variances, mut covariance) = (self.slopes.map(|slope| FIRMNESS / (slope * slope)), 0.0);
        for Trial { scores, right_score } in trials {
            let (mut means, mut squares) = ([0.0; 2], [0.0; 2]);
            for (share, &score) in softmax(scores.iter().map(|&score| self.log_score(score))).iter().zip(scores) {
                let parts = parts(score);
                means = [0, 1].map(|at| means[at] + share * parts[at]);
                squares = [0, 1].map(|at| squares[at] + share * parts[at] * parts[at]);
            }
            gradient = [0, 1].map(|at| gradient[at] + means[at] - parts(*right_score)[at]);
            variances = [0, 1].map(|at| variances[at] + squares[at] - means[at] * means[at]);
            // One part of a score is always 0, and so is their product.
            covariance -= means[0] * means[1];
        }
        let determinant = variances[0] * variances[1] - covariance * covariance;
        [0, 1].map(|at| (variances[1 - at] * gradient[at] - covariance * gradient[1 - at]) / determinant)
    }
}

//! What the counts of a feature say about each label, in the default Bayes classifier.
//!
//! A feature's *total* is the sum of its counts. Each count is smoothed by an amount that grows with the total, and the
//! feature is trusted in proportion to total / (total + 3), and the less the more labels hold it.

use std::sync::LazyLock;

use crate::features::{Feature, Weights};
use crate::sparse::Sparse;

/// What is added to each count of a feature, per square root of its total.
const SMOOTHING: f64 = 0.04;
/// Smoothing is counted in whole multiples of this, so that a sum of it is the same in any order.
pub(super) const SMOOTHING_UNIT: f64 = 1.0 / (1 << 20) as f64;
/// Among more labels than this, a feature's holders count by their share. One that 100 of 10,000 hold still tells much.
const MOST_HOLDERS: f32 = 16.0;
/// The gains for totals below this are worked out once.
const SMALL_TOTAL: usize = 32;

/// The total of a feature, from its (label, count) pairs.
pub(super) fn total(counts: &[(u32, u32)]) -> u64 {
    counts.iter().map(|&(_, count)| u64::from(count)).sum()
}

/// What is added to each count of a feature with this total, in units.
pub(super) fn smoothing(total: u64) -> u64 {
    (SMOOTHING * (total as f64).sqrt() / SMOOTHING_UNIT) as u64
}

/// The logarithm of how much likelier `count` makes a feature than a count of zero does.
fn gain(count: u32, total: u64) -> f32 {
    libm::log1p(f64::from(count) / (smoothing(total.max(1)) as f64 * SMOOTHING_UNIT)) as f32
}

/// By the number of labels that hold a feature, what its trust is multiplied by. This keeps a few documents' common
/// words, which are spread by chance, from outvoting their telling ones.
pub(super) fn discounts(labels: usize) -> Vec<f32> {
    let step = (MOST_HOLDERS / labels as f32).min(1.0);
    (0..=labels).map(|holders| 1.0 / f32::sqrt(1.0 + step * holders.saturating_sub(1) as f32)).collect()
}

/// The gains of some features.
pub(super) struct Gains {
    weights: Weights,
    /// For each feature, its trust before the discount, and how many labels hold it.
    trusts: Vec<(f32, u32)>,
    /// The sum of their smoothing, in units.
    pub(super) smoothing: u64,
}

impl Gains {
    pub(super) fn new(by_feature: &Sparse<u32>, labels: usize) -> Self {
        static SMALL: LazyLock<[[f32; SMALL_TOTAL]; SMALL_TOTAL]> = LazyLock::new(|| {
            std::array::from_fn(|total| std::array::from_fn(|count| gain(count as u32, total as u64)))
        });
        let (mut trusts, mut sum, small) = (Vec::with_capacity(by_feature.len()), 0, &*SMALL);
        let rows = by_feature.rows().map(|row| {
            let total = total(row);
            trusts.push((total as f32 / (total + 3) as f32, row.len() as u32));
            sum += smoothing(total);
            let known = small.get(total as usize);
            row.iter()
                .map(move |&(label, count)| (label, known.map_or_else(|| gain(count, total), |by| by[count as usize])))
        });
        Self { weights: Weights::new(labels, rows), trusts, smoothing: sum }
    }

    /// Room for a gain per label, with no evidence yet.
    pub(super) fn start(&self) -> Tally {
        Tally { gains: self.weights.zero_scores(), evidence: 0.0 }
    }

    /// Multiplies the features' values by their trusts and [`discounts`], and adds them to `tally`.
    pub(super) fn add(&self, features: &mut [(Feature, f32)], discounts: &[f32], tally: &mut Tally) {
        for (feature, value) in features.iter_mut() {
            let (trust, holders) = self.trusts[*feature as usize];
            *value *= trust * discounts[holders as usize];
            tally.evidence += f64::from(*value);
        }
        self.weights.add(features, &mut tally.gains);
    }
}

/// What the features of one input add up to.
pub(super) struct Tally {
    pub(super) gains: Vec<f32>,
    /// The sum of their values.
    pub(super) evidence: f64,
}

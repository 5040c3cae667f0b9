//! A weight for each feature and label.

use serde::{Deserialize, Serialize};

use super::vocabulary::Feature;

/// Dense rows are padded to a multiple of the narrowest vector that every target has.
const LANES: usize = 4;

/// A row per feature. One that holds a quarter of the labels or more is dense; the others list (label, weight) pairs,
/// and so are shorter.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Weights {
    /// The length of a dense row.
    width: usize,
    starts: Vec<usize>,
    /// Labels, and the bits of weights.
    cells: Vec<u32>,
}

impl Weights {
    /// No trained weight comes near this, and no sum of such weights can overflow.
    pub(crate) const LARGEST: f32 = 1e6;

    pub(crate) fn new<R: ExactSizeIterator<Item = (u32, f32)>>(labels: usize, rows: impl Iterator<Item = R>) -> Self {
        let width = labels.next_multiple_of(LANES);
        let (mut starts, mut cells) = (vec![0], Vec::new());
        for row in rows {
            if row.len() * 4 >= width {
                let start = cells.len();
                cells.resize(start + width, 0);
                row.for_each(|(label, weight)| cells[start + label as usize] = weight.to_bits());
            } else {
                row.for_each(|(label, weight)| cells.extend([label, weight.to_bits()]));
            }
            starts.push(cells.len());
        }
        cells.shrink_to_fit();
        Self { width, starts, cells }
    }

    /// Room for a score per label.
    pub(crate) fn zero_scores(&self) -> Vec<f32> {
        vec![0.0; self.width]
    }

    /// Adds `value` times the feature's weights to `scores`.
    #[inline]
    pub(crate) fn add(&self, feature: Feature, value: f32, scores: &mut [f32]) {
        let row = &self.cells[self.starts[feature as usize]..self.starts[feature as usize + 1]];
        if row.len() == self.width {
            for (scores, weights) in scores.as_chunks_mut::<LANES>().0.iter_mut().zip(row.as_chunks::<LANES>().0) {
                *scores = std::array::from_fn(|lane| scores[lane] + value * f32::from_bits(weights[lane]));
            }
        } else {
            for &[label, weight] in row.as_chunks().0 {
                scores[label as usize] += value * f32::from_bits(weight);
            }
        }
    }

    /// Whether weights that were read from a file are safe to use for this many features and labels.
    pub(crate) fn fit(&self, features: usize, labels: usize) -> bool {
        let is_weight = |bits: u32| f32::from_bits(bits).abs() <= Self::LARGEST;
        let is_row = |row: &[u32]| match row.as_chunks() {
            _ if row.len() == self.width => row.iter().copied().all(is_weight),
            (pairs, []) => pairs.iter().all(|&[label, weight]| (label as usize) < labels && is_weight(weight)),
            _ => false,
        };
        self.width == labels.next_multiple_of(LANES)
            && self.starts.len() == features + 1
            && self.starts.windows(2).all(|bounds| self.cells.get(bounds[0]..bounds[1]).is_some_and(is_row))
    }
}

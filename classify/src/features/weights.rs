//! A weight for each feature and label.

use fearless_simd::{dispatch, f32x8, prelude::*, u32x8};
use serde::{Deserialize, Serialize};
use trommel_segment_format::{prefetch, simd_level};

use super::table::Feature;

/// Dense rows are padded to a multiple of this.
const LANES: usize = 8;
/// A row is dense if it fills one place in this many.
const DENSE_SHARE: usize = 6;

/// A row per feature. A dense one has a weight for every label; a sparse one lists (label, weight) pairs, and is always
/// shorter. If all labels fit in one vector, every row is dense.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Weights {
    /// The length of a dense row.
    width: usize,
    starts: Vec<usize>,
    /// Labels, and the bits of weights.
    cells: Vec<u32>,
}

fn width_for(labels: usize) -> usize {
    labels.max(1).next_multiple_of(LANES)
}

impl Weights {
    /// No trained weight comes near this, and no sum of such weights can overflow.
    pub(crate) const LARGEST: f32 = 1e6;

    pub(crate) fn new<R: ExactSizeIterator<Item = (u32, f32)>>(labels: usize, rows: impl Iterator<Item = R>) -> Self {
        let width = width_for(labels);
        let (mut starts, mut cells) = (vec![0], Vec::new());
        for row in rows {
            if width == LANES || row.len() * DENSE_SHARE >= width {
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

    /// Adds each feature's weights, times its value, to `scores`. They are added in order and never fused, so neither
    /// the form of a row nor the instruction set changes a bit.
    pub(crate) fn add(&self, vector: &[(Feature, f32)], scores: &mut [f32]) {
        dispatch!(simd_level(), simd => match self.width {
            LANES => self.add_narrow(simd, vector, &mut scores[..LANES]),
            _ => self.add_wide(simd, vector, scores),
        });
    }

    #[inline(always)]
    fn add_narrow<S: Simd>(&self, simd: S, vector: &[(Feature, f32)], scores: &mut [f32]) {
        let (rows, mut sums) = (self.cells.as_chunks().0, f32x8::from_slice(simd, scores));
        for &(feature, value) in vector {
            sums += floats(simd, &rows[feature as usize]) * value;
        }
        sums.store_slice(scores);
    }

    #[inline(always)]
    fn add_wide<S: Simd>(&self, simd: S, vector: &[(Feature, f32)], scores: &mut [f32]) {
        for &(feature, _) in vector {
            prefetch(&self.cells, self.starts[feature as usize]);
            prefetch(&self.cells, self.starts[feature as usize + 1].wrapping_sub(1));
        }
        for &(feature, value) in vector {
            let row = &self.cells[self.starts[feature as usize]..self.starts[feature as usize + 1]];
            if row.len() == self.width {
                for (scores, weights) in scores.as_chunks_mut::<LANES>().0.iter_mut().zip(row.as_chunks().0) {
                    (f32x8::from_slice(simd, scores) + floats(simd, weights) * value).store_slice(scores);
                }
            } else {
                for &[label, weight] in row.as_chunks().0 {
                    scores[label as usize] += f32::from_bits(weight) * value;
                }
            }
        }
    }

    /// Whether weights that were read from a file are safe to use for this many features and labels.
    pub(crate) fn fit(&self, features: usize, labels: usize) -> bool {
        let is_weight = |bits: u32| f32::from_bits(bits).abs() <= Self::LARGEST;
        let is_row = |row: &[u32]| match row.as_chunks() {
            _ if row.len() == self.width => row.iter().copied().all(is_weight),
            _ if self.width == LANES => false,
            (pairs, []) => pairs.iter().all(|&[label, weight]| (label as usize) < labels && is_weight(weight)),
            _ => false,
        };
        self.width == width_for(labels)
            && self.starts.len() == features + 1
            && self.starts[0] == 0
            && self.starts.windows(2).all(|bounds| self.cells.get(bounds[0]..bounds[1]).is_some_and(is_row))
    }
}

#[inline(always)]
fn floats<S: Simd>(simd: S, bits: &[u32; LANES]) -> f32x8<S> {
    u32x8::from_slice(simd, bits).bitcast()
}

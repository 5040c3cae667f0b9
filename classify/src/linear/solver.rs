//! Trains up to 16 one-against-the-rest support vector machines at once, a vector lane each.
//!
//! The method is Hsieh and others' dual coordinate descent for the squared hinge loss. Each label scales each feature
//! by how unevenly it is spread between that label and the rest, after Wang and Manning. The scaling is folded into the
//! updates, so that all lanes share one copy of the documents.
//!
//! Lanes never mix, and no operation is fused, so every instruction set gives the same bits.

use fearless_simd::{Level, dispatch, f32x4, f32x8, f32x16, prelude::*};
use foldhash::HashMap;
use trommel_segment_format::prefetch;

use super::vectors::{Vectors, unpack};
use crate::shuffle::Shuffler;
use crate::sparse::Sparse;
use crate::sums::Sums;

/// The most labels in one problem.
pub(super) const LANES: usize = 16;
/// A feature's scale is the least one, plus the slope times how far its log count ratio is from that of an even spread.
const LEAST_SCALE: f32 = 0.7;
const SCALE_SLOPE: f32 = 0.4;
/// The bias is the weight of a feature that every document has. A small one converges sooner.
const SQUARED_BIAS_FEATURE: f32 = 0.1;
/// When to stop without the held-out documents, and with them.
const TOLERANCES: [f32; 2] = [0.1, 0.06];
/// Weights that take more than this are loaded ahead.
const CACHE_BYTES: usize = 2 << 20;
const MOST_PASSES: usize = 50;
/// Held-out documents that are fewer than one in this many are too few to shift the scales or the other documents.
const SLIVER: usize = 50;

/// Some labels, and the documents to train them on.
pub(super) struct Problem<'a> {
    pub(super) vectors: &'a Vectors,
    /// For each label, the rows of `vectors` that have it.
    pub(super) positives: Vec<Vec<u32>>,
    /// The rows that are scored before they are learnt from, in ascending order.
    pub(super) held_out: &'a [u32],
    /// Without the held-out documents, and with them.
    pub(super) spreads: &'a [Spread; 2],
    /// The natural logarithm of 1 + each number up to that of the documents.
    pub(super) logs: &'a [f32],
    /// For each feature, the size at or below which its weights are dropped.
    pub(super) negligible: &'a [f32],
    pub(super) cost: f32,
}

/// How features are spread over a whole corpus, of which a problem may hold only a part.
pub(super) struct Spread {
    /// For each feature of the problem.
    pub(super) doc_freqs: Vec<u32>,
    /// The sum of the document frequencies of all the corpus's features.
    pub(super) entries: usize,
}

/// The model of one label.
#[derive(PartialEq)]
pub(super) struct Solution {
    pub(super) weights: Vec<(u32, f32)>,
    pub(super) bias: f32,
    /// What a model that had not seen them gave the held-out documents.
    pub(super) held_out_scores: Vec<f32>,
}

/// Solves for each label of the problem.
pub(super) fn solve(level: Level, problem: &Problem) -> Vec<Solution> {
    dispatch!(level, simd => match problem.positives.len() {
        ..=4 => Solver::<_, f32x4<_>>::new(simd, problem).run(),
        5..=8 => Solver::<_, f32x8<_>>::new(simd, problem).run(),
        _ => Solver::<_, f32x16<_>>::new(simd, problem).run(),
    })
}

/// What the solver keeps for a document.
#[derive(Clone, Copy)]
struct Dual<V> {
    /// 1 where it has the label, -1 where not, and 0 in unused lanes.
    sign: V,
    alpha: V,
    /// Its scaled length squared, bias included. Zero until it is first needed.
    curvature: V,
}

struct Solver<'a, S, V> {
    simd: S,
    problem: &'a Problem<'a>,
    zero: V,
    /// With the scaling folded in.
    weights: Vec<V>,
    squared_scales: Vec<V>,
    bias: V,
    duals: Vec<Dual<V>>,
    shuffler: Shuffler,
}

impl<'a, S: Simd, V: SimdFloat<S, Element = f32>> Solver<'a, S, V> {
    #[inline(always)]
    fn new(simd: S, problem: &'a Problem) -> Self {
        let (zero, features) = (V::simd_from(simd, 0.0), problem.spreads[0].doc_freqs.len());
        let sign = V::from_fn(simd, |lane| if lane < problem.positives.len() { -1.0 } else { 0.0 });
        let mut duals = vec![Dual { sign, alpha: zero, curvature: zero }; problem.vectors.len()];
        for (lane, docs) in problem.positives.iter().enumerate() {
            docs.iter().for_each(|&doc| duals[doc as usize].sign[lane] = 1.0);
        }
        let (weights, squared_scales) = (vec![zero; features], Vec::with_capacity(features));
        Self { simd, problem, zero, weights, squared_scales, bias: zero, duals, shuffler: Shuffler::new(0) }
    }

    /// Trains without the held-out documents, scores them, and carries on with all. If they are a [`SLIVER`], it
    /// carries on with them alone.
    #[inline(always)]
    fn run(mut self) -> Vec<Solution> {
        let Problem { vectors, held_out, spreads, .. } = *self.problem;
        let mut is_used = vec![true; vectors.len()];
        let (mut held_out_scores, is_sliver) =
            (Vec::new(), !held_out.is_empty() && held_out.len() * SLIVER < vectors.len());
        if !held_out.is_empty() {
            held_out.iter().for_each(|&doc| is_used[doc as usize] = false);
            self.rescale(&spreads[0], &is_used);
            self.descend(&is_used, TOLERANCES[usize::from(is_sliver)]);
            for &doc in held_out {
                held_out_scores.push(self.score(vectors.row(doc as usize)));
            }
        }
        if is_sliver {
            is_used.iter_mut().for_each(|is_used| *is_used = !*is_used);
        } else {
            is_used.fill(true);
            self.rescale(&spreads[1], &is_used);
        }
        self.descend(&is_used, TOLERANCES[1]);

        let solution = |lane: usize| Solution {
            weights: Vec::new(),
            bias: self.bias[lane],
            held_out_scores: held_out_scores.iter().map(|scores| scores[lane]).collect(),
        };
        let mut solutions: Vec<_> = (0..self.problem.positives.len()).map(solution).collect();
        for ((feature, &weights), &negligible) in (0..).zip(&self.weights).zip(self.problem.negligible) {
            let mut lanes = weights.abs().simd_gt(negligible).to_bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                solutions[lane].weights.push((feature, weights[lane]));
                lanes &= lanes - 1;
            }
        }
        solutions
    }

    /// Takes the scales from the documents in use, and brings the weights into line with them.
    #[inline(always)]
    fn rescale(&mut self, spread: &Spread, is_used: &[bool]) {
        let Problem { vectors, logs, positives, .. } = self.problem;
        let (mut counts, mut sums) = (Sparse::new(), Sums::new(spread.doc_freqs.len()));
        let mut shares = self.zero;
        for (lane, docs) in positives.iter().enumerate() {
            let mut entries = 0;
            for row in docs.iter().filter(|&&doc| is_used[doc as usize]).map(|&doc| vectors.row(doc as usize)) {
                unpack(row).for_each(|(feature, _)| sums.add(feature, 1_u32));
                entries += row.len();
            }
            counts.push_row(sums.drain());
            shares[lane] = entries as f32 / spread.entries.max(1) as f32;
        }
        // By document frequency: the log count ratio of a feature that is spread evenly.
        let mut even_ratios = HashMap::default();
        self.squared_scales.clear();
        for &doc_freq in &spread.doc_freqs {
            let even = *even_ratios.entry(doc_freq).or_insert_with(|| {
                let ratio = |inside: f32| libm::logf((1.0 + inside) / (1.0 + doc_freq as f32 - inside));
                V::from_fn(self.simd, |lane| ratio(shares[lane] * doc_freq as f32))
            });
            let scale = (even + logs[doc_freq as usize]).abs() * SCALE_SLOPE + LEAST_SCALE;
            self.squared_scales.push(scale * scale);
        }
        for (lane, counts) in counts.rows().enumerate() {
            for &(feature, count) in counts {
                let doc_freq = spread.doc_freqs[feature as usize];
                let ratio = logs[count as usize] - logs[(doc_freq - count) as usize];
                let scale = (ratio - even_ratios[&doc_freq][lane]).abs() * SCALE_SLOPE + LEAST_SCALE;
                self.squared_scales[feature as usize][lane] = scale * scale;
            }
        }

        self.weights.fill(self.zero);
        self.bias = self.zero;
        for doc in 0..self.duals.len() {
            let Dual { sign, alpha, .. } = self.duals[doc];
            self.duals[doc].curvature = self.zero;
            if alpha.simd_gt(0.0).any_true() {
                self.learn(vectors.row(doc), alpha * sign);
            }
        }
    }

    /// Passes over the documents in use until, in every lane, the mean violation of a document that is not yet
    /// satisfied is at most `tolerance`.
    #[inline(always)]
    fn descend(&mut self, is_used: &[bool], tolerance: f32) {
        let diagonal = 0.5 / self.problem.cost;
        let mut order: Vec<u32> = (0..).zip(is_used).filter_map(|(doc, &is_used)| is_used.then_some(doc)).collect();
        for _ in 0..MOST_PASSES {
            self.shuffler.shuffle(&mut order);
            let (mut violation, mut violators) = (self.zero, self.zero);
            for (at, &doc) in order.iter().enumerate() {
                self.look_ahead(&order[at..]);
                let (row, Dual { sign, alpha, mut curvature }) =
                    (self.problem.vectors.row(doc as usize), self.duals[doc as usize]);
                let gradient = sign * self.score(row) - sign * sign + alpha * diagonal;
                let is_active = alpha.simd_gt(0.0) | gradient.simd_lt(0.0);
                if !is_active.any_true() {
                    continue;
                }
                violation += is_active.select(gradient.abs(), self.zero);
                violators += is_active.select(self.zero + 1.0, self.zero);
                if curvature[0] == 0.0 {
                    curvature = self.curvature(row);
                }
                let next = (alpha - gradient / (curvature + diagonal)).max(self.zero);
                self.learn(row, (next - alpha) * sign);
                self.duals[doc as usize] = Dual { sign, alpha: next, curvature };
            }
            if violation.simd_le(violators * tolerance).all_true() {
                break;
            }
        }
    }

    /// Starts loading what the next few documents of `order` need, if it is too much to be in the cache already.
    #[inline(always)]
    fn look_ahead(&self, order: &[u32]) {
        if let ([_, next, _, later, ..], true) = (order, size_of_val(&self.weights[..]) > CACHE_BYTES) {
            self.problem.vectors.prefetch_row(*later as usize);
            prefetch(&self.duals, *later as usize);
            for (feature, _) in unpack(self.problem.vectors.row(*next as usize)) {
                prefetch(&self.weights, feature as usize);
            }
        }
    }

    #[inline(always)]
    fn score(&self, row: &[u32]) -> V {
        let mut score = self.bias;
        for (feature, value) in unpack(row) {
            score += self.weights[feature as usize] * value;
        }
        score
    }

    #[inline(always)]
    fn curvature(&self, row: &[u32]) -> V {
        let mut curvature = V::simd_from(self.simd, SQUARED_BIAS_FEATURE);
        for (feature, value) in unpack(row) {
            curvature += self.squared_scales[feature as usize] * (value * value);
        }
        curvature
    }

    /// Adds `step` times the scaled document to the weights.
    #[inline(always)]
    fn learn(&mut self, row: &[u32], step: V) {
        for (feature, value) in unpack(row) {
            self.weights[feature as usize] += self.squared_scales[feature as usize] * (step * value);
        }
        self.bias += step * SQUARED_BIAS_FEATURE;
    }
}

#[cfg(test)]
mod tests {
    use trommel_segment_format::simd_levels;

    use super::super::vectors::pack;
    use super::*;

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let (docs, features, mut vectors) = (200_u32, 64, Vectors::new());
        for doc in 0..docs {
            let own = (0..5).map(|at| ((doc * 7 + at * (doc % 5 * 2 + 1)) % features, 0.1 + (doc + at) as f32 % 0.7));
            vectors.push_row(own.map(|(feature, value)| pack(feature, value)));
        }
        let spread = || {
            let mut doc_freqs = vec![0; features as usize];
            unpack(vectors.entries()).for_each(|(feature, _)| doc_freqs[feature as usize] += 1);
            Spread { doc_freqs, entries: vectors.entries().len() }
        };
        let (spreads, logs) = (&[spread(), spread()], &(0..=docs).map(|n| (n as f32).ln_1p()).collect::<Vec<_>>());
        for labels in [2, 7, 16] {
            let positives = (0..labels).map(|label| (label..docs).step_by(labels as usize).collect()).collect();
            let problem = Problem {
                vectors: &vectors,
                positives,
                held_out: &[3, 50],
                spreads,
                logs,
                negligible: &[0.02; 64],
                cost: 1.0,
            };
            let portable = solve(Level::baseline(), &problem);
            assert!(portable.iter().all(|solution| !solution.weights.is_empty()));
            assert!(simd_levels().into_iter().all(|(_, level)| solve(level, &problem) == portable));
        }
    }
}

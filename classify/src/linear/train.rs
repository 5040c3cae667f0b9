//! Cuts the labels into problems for the solver, and joins the solutions into a model.

use std::ops::Range;

use foldhash::HashMap;
use trommel_segment_format::{map_all, simd_level};

use super::calibration::{self, Curve, Trial};
use super::corpus::Corpus;
use super::shortlist;
use super::solver::{self, LANES, Problem, Solution, Spread};
use super::vectors::{Vectors, pack, unpack};
use crate::features::Weights;
use crate::sparse::{Sparse, largest_first};

/// Up to this many labels, each is trained against every document.
const FEW_LABELS: usize = 12 * LANES;
/// The most documents to calibrate on, with few labels and with many. Every label has to score each.
const HELD_OUT: [usize; 2] = [2000, 500];
/// A weight is dropped if it is at most this, and also at most [`NEGLIGIBLE_SHARE`] of its feature's highest value.
const NEGLIGIBLE: f32 = 0.02;
/// Every value of a long document is small, and so is every weight that is learnt from it alone.
const NEGLIGIBLE_SHARE: f32 = 0.25;
/// A label keeps at most this many weights per entry of its own documents, so a model grows no faster than its corpus.
const WEIGHTS_PER_ENTRY: usize = 2;
/// It may always keep this many.
const LEAST_WEIGHTS: usize = 1024;

/// What training adds to the vocabulary. A label's score is its bias plus its weighted features.
pub(super) struct Coefficients {
    pub(super) weights: Weights,
    pub(super) biases: Vec<f32>,
    pub(super) curve: Curve,
}

struct Trainer<'a> {
    vectors: &'a Vectors,
    docs_by_label: Sparse,
    held_out: Vec<u32>,
    spreads: [Spread; 2],
    logs: Vec<f32>,
    negligible: Vec<f32>,
    cost: f32,
}

pub(super) fn train(corpus: &Corpus, labels: usize, cost: f32, threads: usize) -> Coefficients {
    let (vectors, features, is_many) = (&corpus.vectors, corpus.idfs.len(), labels > FEW_LABELS);
    let docs_by_label = Sparse::transposing(corpus.labels.rows(), labels);
    let held_out = calibration::choose_held_out(&corpus.labels, &docs_by_label, HELD_OUT[usize::from(is_many)]);
    let rivalled = is_many.then(|| shortlist::rivalled(vectors, &docs_by_label, features, threads));
    let logs = (0..=vectors.len()).map(|count| libm::log1pf(count as f32)).collect();
    let (spreads, negligible) = (spreads(vectors, &held_out, features), negligible(vectors, features, cost));
    let trainer = Trainer { vectors, docs_by_label, spreads, held_out, logs, negligible, cost };

    let solutions = map_all(threads, &Vec::from_iter(0..labels.div_ceil(LANES)), |&job| {
        let labels = job * LANES..labels.min((job + 1) * LANES);
        let mut solutions = match &rivalled {
            Some(rivalled) => trainer.solve_against(labels.clone(), &rivalled[job]),
            None => trainer.solve(labels.clone()),
        };
        labels.zip(&mut solutions).for_each(|(label, solution)| trainer.prune(label, &mut solution.weights));
        solutions
    });
    let solutions: Vec<Solution> = solutions.into_iter().flatten().collect();

    let trial = |(at, &doc): (usize, &u32)| {
        let scores: Vec<f32> = solutions.iter().map(|solution| solution.held_out_scores[at]).collect();
        let own = corpus.labels.columns(doc as usize).map(|label| scores[label as usize]);
        Trial { right_score: own.fold(f32::MIN, f32::max), scores }
    };
    let curve = Curve::fit(&trainer.held_out.iter().enumerate().map(trial).collect::<Vec<_>>());
    let biases = solutions.iter().map(|solution| solution.bias).collect();
    let by_feature = Sparse::transposing(solutions.iter().map(|solution| &solution.weights[..]), features);
    drop(solutions);
    Coefficients { weights: Weights::new(labels, by_feature.rows().map(|row| row.iter().copied())), biases, curve }
}

fn spreads(vectors: &Vectors, held_out: &[u32], features: usize) -> [Spread; 2] {
    let mut all = Spread { doc_freqs: vec![0; features], entries: vectors.entries().len() };
    unpack(vectors.entries()).for_each(|(feature, _)| all.doc_freqs[feature as usize] += 1);
    let mut rest = Spread { doc_freqs: all.doc_freqs.clone(), ..all };
    for (feature, _) in held_out.iter().flat_map(|&doc| unpack(vectors.row(doc as usize))) {
        rest.doc_freqs[feature as usize] -= 1;
        rest.entries -= 1;
    }
    [rest, all]
}

/// For each feature, the size of a weight that is not worth keeping.
fn negligible(vectors: &Vectors, features: usize, cost: f32) -> Vec<f32> {
    let mut highest = vec![0.0_f32; features];
    unpack(vectors.entries())
        .for_each(|(feature, value)| highest[feature as usize] = value.max(highest[feature as usize]));
    highest.into_iter().map(|value| NEGLIGIBLE.min(NEGLIGIBLE_SHARE * value) * cost.min(1.0)).collect()
}

impl Trainer<'_> {
    fn solve(&self, labels: Range<usize>) -> Vec<Solution> {
        let positives = labels.map(|label| self.docs_by_label.columns(label).collect()).collect();
        let Self { vectors, held_out, spreads, logs, negligible, cost, .. } = self;
        solver::solve(simd_level(), &Problem { vectors, positives, held_out, spreads, logs, negligible, cost: *cost })
    }

    /// Solves on a copy of just the labels' own documents, `rivalled` and the held-out ones, with their features
    /// numbered afresh.
    fn solve_against(&self, labels: Range<usize>, rivalled: &[u32]) -> Vec<Solution> {
        let own = labels.clone().flat_map(|label| self.docs_by_label.columns(label));
        let mut docs: Vec<u32> = own.chain(rivalled.iter().chain(&self.held_out).copied()).collect();
        docs.sort_unstable();
        docs.dedup();
        let (mut vectors, mut numbers, mut features) = (Vectors::new(), HashMap::default(), Vec::new());
        for &doc in &docs {
            vectors.push_row(unpack(self.vectors.row(doc as usize)).map(|(feature, value)| {
                let number = numbers.entry(feature).or_insert_with(|| {
                    features.push(feature);
                    features.len() as u32 - 1
                });
                pack(*number, value)
            }));
        }
        let row_of = |doc: u32| docs.partition_point(|&other| other < doc) as u32;
        let narrow = |spread: &Spread| Spread {
            doc_freqs: features.iter().map(|&feature| spread.doc_freqs[feature as usize]).collect(),
            ..*spread
        };
        let mut solutions = solver::solve(
            simd_level(),
            &Problem {
                vectors: &vectors,
                positives: labels.map(|label| self.docs_by_label.columns(label).map(row_of).collect()).collect(),
                held_out: &self.held_out.iter().copied().map(row_of).collect::<Vec<_>>(),
                spreads: &self.spreads.each_ref().map(narrow),
                logs: &self.logs,
                negligible: &features.iter().map(|&feature| self.negligible[feature as usize]).collect::<Vec<_>>(),
                cost: self.cost,
            },
        );
        for (feature, _) in solutions.iter_mut().flat_map(|solution| &mut solution.weights) {
            *feature = features[*feature as usize];
        }
        solutions
    }

    /// Only negative weights go. The positive ones are no more than the label's own entries.
    fn prune(&self, label: usize, weights: &mut Vec<(u32, f32)>) {
        let entries: usize = self.docs_by_label.columns(label).map(|doc| self.vectors.row(doc as usize).len()).sum();
        let most = LEAST_WEIGHTS.max(WEIGHTS_PER_ENTRY * entries);
        if weights.len() > most {
            let mut negative: Vec<_> = weights.extract_if(.., |&mut (_, weight)| weight < 0.0).collect();
            let kept = largest_first(&mut negative, most.saturating_sub(weights.len()));
            weights.extend(&negative[..kept]);
        }
        weights.shrink_to_fit();
    }
}

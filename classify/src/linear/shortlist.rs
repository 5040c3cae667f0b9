//! Chooses the documents that each label is trained against, when there are too many labels to use all.
//!
//! A document is a negative example only for the labels whose centroids it is nearest to, and for those that share a
//! problem with one of these. So training takes time in proportion to the documents, whatever the number of labels.

use trommel_segment_format::map_all;

use super::solver::LANES;
use super::tf_idf;
use super::vectors::{Vectors, unpack};
use crate::sparse::{Sparse, largest_first};
use crate::sums::Sums;

/// The labels that a document is held against.
const RIVALS: usize = 8;
/// The labels that a feature can put forward.
const LABELS_PER_FEATURE: usize = 16;
const DOCS_PER_JOB: usize = 4096;

/// For each run of [`LANES`] labels, the documents that have one of them for a rival, in ascending order.
pub(super) fn rivalled(vectors: &Vectors, docs_by_label: &Sparse, features: usize, threads: usize) -> Vec<Vec<u32>> {
    let labels = docs_by_label.len();
    let leaders = leading_labels(vectors, docs_by_label, features);
    let firsts: Vec<_> = (0..vectors.len()).step_by(DOCS_PER_JOB).collect();
    let jobs = map_all(threads, &firsts, |&first| {
        let (mut sums, mut similarities, mut pairs) = (Sums::new(labels), Vec::new(), Vec::new());
        for doc in (first..vectors.len()).take(DOCS_PER_JOB) {
            for (feature, value) in unpack(vectors.row(doc)) {
                leaders.row(feature as usize).iter().for_each(|&(label, weight)| sums.add(label, value * weight));
            }
            similarities.clear();
            similarities.extend(sums.drain());
            let rivals = largest_first(&mut similarities, RIVALS);
            pairs.extend(similarities[..rivals].iter().map(|&(label, _)| (label, doc as u32)));
        }
        pairs
    });
    let mut docs = vec![Vec::new(); labels.div_ceil(LANES)];
    jobs.into_iter().flatten().for_each(|(label, doc)| docs[label as usize / LANES].push(doc));
    docs
}

/// For each feature, the labels in whose unit centroids it weighs most.
fn leading_labels(vectors: &Vectors, docs_by_label: &Sparse, features: usize) -> Sparse<f32> {
    let (mut centroids, mut sums, mut centroid) = (Sparse::new(), Sums::new(features), Vec::new());
    for label in 0..docs_by_label.len() {
        let entries = docs_by_label.columns(label).flat_map(|doc| unpack(vectors.row(doc as usize)));
        entries.for_each(|(feature, value)| sums.add(feature, value));
        centroid.extend(sums.drain());
        let squares: f32 = centroid.iter().map(|&(_, value)| value * value).sum();
        tf_idf::scale(&mut centroid, 1.0 / squares.sqrt());
        centroids.push_row(centroid.drain(..));
    }
    let mut leaders = Sparse::transposing(centroids.rows(), features);
    drop(centroids);
    leaders.edit_rows(|row| largest_first(row, LABELS_PER_FEATURE));
    leaders
}

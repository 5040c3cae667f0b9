//! Turns a bag of features into a vector of at most unit length.

use std::sync::LazyLock;

use crate::features::{Bag, Feature};

/// The lengths of the blocks, relative to each other: stems, pairs, and each marked field.
const LENGTHS: [f32; Bag::FIRST_FIELD + 1] = [1.0, 0.7, 0.3];

/// An input with more marked fields than this shares out the length of this many, so that they cannot drown its stems.
const MOST_FULL_FIELDS: usize = 10;

pub(super) fn idf(docs: usize, doc_freq: usize) -> f32 {
    1.0 + libm::logf((1 + docs) as f32 / (1 + doc_freq) as f32)
}

/// Each feature with its boosted, sublinear frequency.
pub(super) fn frequencies(bag: &Bag) -> Vec<(Feature, f32)> {
    static SUBLINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|count| 1.0 + libm::logf(count as f32)));
    let sublinear = &*SUBLINEAR;
    bag.to_vector(|entry| entry.boost * sublinear[usize::from(entry.count)])
}

/// Multiplies `frequencies` by `idfs`, scales each block to its length, and then the whole to unit length.
///
/// `unknown_squares` is what words that are not listed add to the squared length of the stems. So a text that is mostly
/// unknown scores nearer to one that says nothing.
pub(super) fn weigh(
    frequencies: &mut [(Feature, f32)],
    block_sizes: impl Iterator<Item = usize> + Clone,
    idfs: &[f32],
    unknown_squares: f32,
) {
    let blocks = block_sizes.enumerate().filter(|&(_, size)| size > 0);
    let (fields, mut lengths) = (blocks.clone().filter(|&(block, _)| block >= Bag::FIRST_FIELD).count(), LENGTHS);
    if fields > MOST_FULL_FIELDS {
        lengths[Bag::FIRST_FIELD] *= f32::sqrt(MOST_FULL_FIELDS as f32 / fields as f32);
    }
    let length = |block: usize| lengths[block.min(Bag::FIRST_FIELD)];
    let whole: f32 = blocks.clone().map(|(block, _)| length(block) * length(block)).sum();
    let mut start = 0;
    for (block, size) in blocks {
        let entries = &mut frequencies[start..start + size];
        let mut squares = if block == Bag::STEMS { unknown_squares } else { 0.0 };
        for (feature, value) in entries.iter_mut() {
            *value *= idfs[*feature as usize];
            squares += *value * *value;
        }
        if squares > 0.0 {
            scale(entries, length(block) / f32::sqrt(squares * whole));
        }
        start += size;
    }
}

pub(super) fn scale(entries: &mut [(u32, f32)], factor: f32) {
    entries.iter_mut().for_each(|(_, value)| *value *= factor);
}

//! Turns a bag of features into a vector of unit length.

use std::sync::LazyLock;

use crate::features::{Bag, Feature};

pub(super) fn idf(docs: usize, doc_freq: usize) -> f32 {
    1.0 + libm::logf((1 + docs) as f32 / (1 + doc_freq) as f32)
}

/// Each feature with its boosted, sublinear frequency.
pub(super) fn frequencies(bag: &Bag) -> impl Iterator<Item = (Feature, f32)> {
    fn sublinear(count: usize) -> f32 {
        1.0 + libm::logf(count as f32)
    }
    static SMALL: LazyLock<[f32; 32]> = LazyLock::new(|| std::array::from_fn(sublinear));
    let small = &*SMALL;
    bag.entries().map(|entry| {
        let count = entry.count as usize;
        (entry.feature, entry.boost * small.get(count).copied().unwrap_or_else(|| sublinear(count)))
    })
}

/// The length of a block, relative to the others.
fn block_length(block: usize) -> f32 {
    if block >= Bag::FIRST_FIELD { super::train::tune("FIELD", 0.5) } else if block == Bag::FORMS { super::train::tune("FORMS", 1.0) } else if block == Bag::PAIRS { super::train::tune("PAIRS", 1.0) } else { 1.0 }
}

/// Multiplies `frequencies` by `idfs`, scales each block to its length, and then the whole to unit length.
pub(super) fn weigh(frequencies: &mut [(Feature, f32)], block_sizes: impl Iterator<Item = usize>, idfs: &[f32]) {
    let (mut start, mut whole) = (0, 0.0);
    for (block, size) in block_sizes.enumerate() {
        let (entries, mut squares) = (&mut frequencies[start..start + size], 0.0);
        for (feature, value) in entries.iter_mut() {
            *value *= idfs[*feature as usize];
            squares += *value * *value;
        }
        if squares > 0.0 {
            let length = block_length(block);
            scale(entries, length / f32::sqrt(squares));
            whole += length * length;
        }
        start += size;
    }
    if whole > 0.0 {
        scale(frequencies, 1.0 / f32::sqrt(whole));
    }
}

pub(super) fn scale(entries: &mut [(u32, f32)], factor: f32) {
    entries.iter_mut().for_each(|(_, value)| *value *= factor);
}

//! The training documents as vectors.

use trommel_engine::Stemmer;

use super::tf_idf;
use super::vectors::{self, FEATURE_LIMIT, Vectors};
use crate::error::Result;
use crate::features::{Bag, Feature, Recipe, UNKNOWN, Vocabulary};
use crate::fields::Input;
use crate::sparse::{Rows, Sparse};
use crate::training::Members;

/// The most stems to keep, counting those of marked fields, and the most pairs. Beyond these the rarest are dropped.
const MOST_FEATURES: [usize; 2] = [1 << 23, 1 << 21];
const _: () = assert!(MOST_FEATURES[0] + MOST_FEATURES[1] <= FEATURE_LIMIT);

pub(super) struct Corpus {
    pub(super) vocabulary: Vocabulary,
    pub(super) idfs: Vec<f32>,
    /// A row per document that has a word, in order of adding.
    pub(super) vectors: Vectors,
    /// The labels of each of those.
    pub(super) labels: Sparse,
}

impl Corpus {
    pub(super) fn read(members: &Members, recipe: &Recipe, stemmer: Option<Stemmer>) -> Result<Self> {
        let (mut vocabulary, mut bag, mut labels) = (Vocabulary::new(stemmer), Bag::default(), Sparse::new());
        let (mut rows, mut frequency_codes, mut block_sizes) = (Rows::new(), Vec::new(), Vec::new());
        let (mut doc_freqs, mut is_pair) = (Vec::<u32>::new(), Vec::new());
        members.for_each(|document, doc_labels| {
            bag.read(recipe, &mut vocabulary, Input::Document(&document));
            let frequencies = tf_idf::frequencies(&bag);
            if frequencies.is_empty() {
                return;
            }
            doc_freqs.resize(vocabulary.len(), 0);
            is_pair.resize(vocabulary.len(), false);
            frequencies.iter().for_each(|&(feature, _)| doc_freqs[feature as usize] += 1);
            bag.blocks()[Bag::PAIRS].iter().for_each(|entry| is_pair[entry.feature as usize] = true);
            block_sizes.extend(bag.blocks().iter().map(|block| block.len() as u32));
            let mut left = frequencies.iter();
            for block in bag.blocks().iter().filter(|block| !block.is_empty()) {
                // No frequency is as much as eight times the first, highest boost, and a block's scale is set later.
                let (own, scale) = (left.by_ref().take(block.len()), 0.125 / block[0].boost);
                frequency_codes.extend(own.map(|&(_, frequency)| vectors::encode(frequency * scale)));
            }
            rows.push_row(frequencies.iter().map(|&(feature, _)| feature));
            labels.push_row(doc_labels.iter().map(|&label| (label, ())));
        })?;

        let numbers = choose_features(&doc_freqs, &is_pair, MOST_FEATURES);
        vocabulary.renumber(&numbers);
        let by_doc_freq: Vec<f32> = (0..=rows.len()).map(|doc_freq| tf_idf::idf(rows.len(), doc_freq)).collect();
        let kept = doc_freqs.into_iter().zip(&numbers).filter(|&(_, &number)| number != UNKNOWN);
        let idfs: Vec<f32> = kept.map(|(doc_freq, _)| by_doc_freq[doc_freq as usize]).collect();

        // Each row of features becomes a vector where it lies, so that the corpus is never held twice.
        let (mut codes, mut vector) = (&frequency_codes[..], Vec::new());
        let mut block_sizes = block_sizes.chunks_mut(bag.blocks().len().max(1));
        rows.edit_rows(|row| {
            let sizes = block_sizes.next().unwrap_or_default();
            let mut entries = row.iter().zip(codes);
            codes = &codes[row.len()..];
            vector.resize(row.len(), (UNKNOWN, 0.0));
            let mut kept = 0;
            for size in sizes.iter_mut() {
                let start = kept;
                for (&feature, &code) in entries.by_ref().take(*size as usize) {
                    let number = numbers[feature as usize];
                    vector[kept] = (number, vectors::decode(code));
                    kept += usize::from(number != UNKNOWN);
                }
                *size = (kept - start) as u32;
            }
            tf_idf::weigh(&mut vector, sizes.iter().map(|&size| size as usize), &idfs, 0.0);
            for (entry, &(feature, value)) in row.iter_mut().zip(&vector[..kept]) {
                *entry = vectors::pack(feature, value);
            }
            kept
        });
        Ok(Self { vocabulary, idfs, vectors: rows, labels })
    }
}

/// The new number of each feature, or [`UNKNOWN`] if it is dropped. `most` is as [`MOST_FEATURES`].
fn choose_features(doc_freqs: &[u32], is_pair: &[bool], most: [usize; 2]) -> Vec<Feature> {
    let features = || doc_freqs.iter().zip(is_pair).map(|(&doc_freq, &is_pair)| (doc_freq, usize::from(is_pair)));
    let too_rare = |kind: usize, at_least: u32| {
        if doc_freqs.len() <= most[kind] {
            return at_least;
        }
        let candidates = features().filter(|&(doc_freq, own)| own == kind && doc_freq > at_least);
        let mut doc_freqs: Vec<u32> = candidates.map(|(doc_freq, _)| doc_freq).collect();
        let Some(place) = doc_freqs.len().checked_sub(most[kind] + 1) else { return at_least };
        *doc_freqs.select_nth_unstable(place).1
    };
    // Most pairs are in one document only, and predict next to nothing. No pair may outlast one of its stems.
    let for_stems = too_rare(0, 0);
    let (too_rare, mut kept) = ([for_stems, too_rare(1, for_stems.max(1))], 0);
    let number = |(doc_freq, kind): (u32, usize)| {
        let is_kept = doc_freq > too_rare[kind];
        kept += u32::from(is_kept);
        if is_kept { kept - 1 } else { UNKNOWN }
    };
    features().map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rarest_features_go_first() {
        let (doc_freqs, is_pair) = ([1, 5, 2, 2, 1, 2, 3, 4], [false, false, false, false, true, true, true, true]);
        let kept = |most| {
            let numbers = choose_features(&doc_freqs, &is_pair, most);
            assert!(numbers.iter().filter(|&&number| number != UNKNOWN).zip(0..).all(|(&number, at)| number == at));
            (0..numbers.len()).filter(|&at| numbers[at] != UNKNOWN).collect::<Vec<_>>()
        };
        assert_eq!(kept([4, 3]), [0, 1, 2, 3, 5, 6, 7]);
        assert_eq!(kept([4, 1]), [0, 1, 2, 3, 7]);
        assert_eq!(kept([2, 9]), [1, 6, 7]);
    }
}

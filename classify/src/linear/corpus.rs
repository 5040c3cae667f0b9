//! The training documents as vectors.

use trommel_engine::Stemmer;

use super::tf_idf;
use crate::error::Result;
use crate::features::{Bag, Recipe, UNKNOWN, Vocabulary};
use crate::fields::Input;
use crate::sparse::Sparse;
use crate::training::Members;

pub(super) struct Corpus {
    pub(super) vocabulary: Vocabulary,
    pub(super) idfs: Vec<f32>,
    /// A row per document that has a word, in order of adding.
    pub(super) vectors: Sparse<f32>,
    /// The labels of each of those.
    pub(super) labels: Sparse,
}

impl Corpus {
    pub(super) fn read(members: &Members, recipe: &Recipe, stemmer: Option<Stemmer>) -> Result<Self> {
        let (mut vocabulary, mut bag) = (Vocabulary::new(stemmer), Bag::default());
        let (mut vectors, mut labels, mut block_sizes) = (Sparse::new(), Sparse::new(), Vec::new());
        // Most pairs are in one document only, and predict next to nothing. They are dropped.
        let (mut doc_freqs, mut is_pair) = (Vec::<u32>::new(), Vec::new());
        members.for_each(|document, doc_labels| {
            bag.read(recipe, &mut vocabulary, Input::Document(&document));
            if bag.entries().next().is_none() {
                return;
            }
            let frequencies = tf_idf::frequencies(&bag);
            doc_freqs.resize(vocabulary.len(), 0);
            is_pair.resize(vocabulary.len(), false);
            frequencies.iter().for_each(|&(feature, _)| doc_freqs[feature as usize] += 1);
            bag.blocks()[Bag::PAIRS].iter().for_each(|entry| is_pair[entry.feature as usize] = true);
            block_sizes.extend(bag.blocks().iter().map(|block| block.len() as u32));
            vectors.push_row(frequencies);
            labels.push_row(doc_labels.iter().map(|&label| (label, ())));
        })?;

        let by_doc_freq: Vec<f32> = (0..=vectors.len()).map(|doc_freq| tf_idf::idf(vectors.len(), doc_freq)).collect();
        let (mut idfs, mut numbers) = (vec![0.0; doc_freqs.len()], vec![UNKNOWN; doc_freqs.len()]);
        let mut kept = 0;
        for (feature, &doc_freq) in doc_freqs.iter().enumerate() {
            if doc_freq > u32::from(is_pair[feature]) {
                (idfs[feature], numbers[feature]) = (by_doc_freq[doc_freq as usize], kept);
                kept += 1;
            }
        }
        let mut block_sizes = block_sizes.chunks(bag.blocks().len().max(1));
        vectors.edit_rows(|row| {
            let sizes = block_sizes.next().unwrap_or_default();
            tf_idf::weigh(row, sizes.iter().map(|&size| size as usize), &idfs, 0.0);
            let mut kept = 0;
            for at in 0..row.len() {
                let (feature, value) = row[at];
                row[kept] = (numbers[feature as usize], value);
                kept += usize::from(row[kept].0 != UNKNOWN);
            }
            kept
        });
        idfs.retain(|&idf| idf > 0.0);
        vocabulary.renumber(&numbers);
        Ok(Self { vocabulary, idfs, vectors, labels })
    }
}

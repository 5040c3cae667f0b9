//! What the default Bayes classifier learns from one segment.

use std::sync::{Arc, OnceLock};

use trommel_engine::{SegmentView, Stemmer};

use super::gains::Gains;
use crate::error::Result;
use crate::features::{Bag, Recipe, Vocabulary};
use crate::fields::Input;
use crate::sparse::Sparse;
use crate::sums::Sums;
use crate::training::SegmentLabels;

/// How many training documents of each label hold each feature. Labels have the segment's numbers.
pub(super) struct Counts {
    pub(super) labels: Arc<SegmentLabels>,
    pub(super) vocabulary: Arc<Vocabulary>,
    /// A row per feature.
    pub(super) by_feature: Sparse<u32>,
    /// For each label, the sum of its counts.
    pub(super) totals: Vec<u64>,
    gains: OnceLock<Gains>,
}

impl Counts {
    pub(super) fn read(segment: &SegmentView, label: &str, recipe: &Recipe, stemmer: Option<Stemmer>) -> Result<Self> {
        let labels = SegmentLabels::of(segment, label)?;
        let (mut vocabulary, mut bag) = (Vocabulary::new(stemmer), Bag::default());
        let mut features_by_label = vec![Vec::new(); labels.names.len()];
        segment.for_each_document(|doc, document| {
            bag.read(recipe, &mut vocabulary, Input::Document(&document));
            for label in labels.of_doc(doc) {
                bag.entries().for_each(|entry| features_by_label[label as usize].push(entry.feature));
            }
            Ok(())
        })?;

        let totals = features_by_label.iter().map(|features| features.len() as u64).collect();
        let (mut by_label, mut sums) = (Sparse::new(), Sums::new(vocabulary.len()));
        for features in features_by_label {
            features.into_iter().for_each(|feature| sums.add(feature, 1));
            by_label.push_row(sums.drain());
        }
        let by_feature = Sparse::transposing(by_label.rows(), vocabulary.len());
        Ok(Self { labels, vocabulary: Arc::new(vocabulary), by_feature, totals, gains: OnceLock::new() })
    }

    pub(super) fn gains(&self) -> &Gains {
        self.gains.get_or_init(|| Gains::new(&self.by_feature, self.totals.len()))
    }
}

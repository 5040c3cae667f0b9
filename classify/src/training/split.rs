//! Seeded, stratified splits of a training set.

use super::set::{Members, TrainingSet};
use crate::error::{Result, require};
use crate::shuffle::Shuffler;

/// Three parts of a training set. Each of its documents is in exactly one.
#[derive(Clone, Debug)]
pub struct Split {
    /// What is left for training. It has a document of every label.
    pub train: TrainingSet,
    /// For choosing settings.
    pub validation: TrainingSet,
    /// For the final figures.
    pub test: TrainingSet,
}

/// One round of cross-validation.
#[derive(Clone, Debug)]
pub struct Fold {
    /// All the other folds.
    pub train: TrainingSet,
    /// This fold.
    pub test: TrainingSet,
}

impl TrainingSet {
    /// Sets aside the shares `validation` and `test` of each label's documents, rounded to the nearest whole number.
    /// The parts are views, and depend only on the training documents, their order and `seed`.
    pub fn split(&self, validation: f64, test: f64, seed: u64) -> Result<Split> {
        let are_shares = validation >= 0.0 && test >= 0.0 && validation + test < 1.0;
        require(are_shares, "the validation and test shares must be 0 or more, and add up to less than 1")?;
        let members = self.members()?;
        let mut is_trained = vec![false; members.labels.len()];
        let [mut train_docs, mut validation_docs, mut test_docs] = [const { Vec::new() }; 3];
        for stratum in strata(members, seed) {
            let share = |share: f64| (stratum.len() as f64 * share).round() as usize;
            let (mut for_test, mut for_validation) = (share(test), share(validation));
            for &doc in &stratum {
                let mut has_new_label = false;
                for label in members.labels.of_doc(doc) {
                    has_new_label |= !std::mem::replace(&mut is_trained[label as usize], true);
                }
                if has_new_label || for_test + for_validation == 0 {
                    train_docs.push(doc);
                } else if for_test > 0 {
                    for_test -= 1;
                    test_docs.push(doc);
                } else {
                    for_validation -= 1;
                    validation_docs.push(doc);
                }
            }
        }
        let part = |docs| self.part(members, docs);
        Ok(Split { train: part(train_docs), validation: part(validation_docs), test: part(test_docs) })
    }

    /// Deals each label's documents out to `count` folds, so that every document is tested once. The parts are views.
    pub fn folds(&self, count: usize, seed: u64) -> Result<Vec<Fold>> {
        let members = self.members()?;
        let docs = strata(members, seed).concat();
        require(count >= 2, "cross-validation needs at least 2 folds")?;
        require(count <= docs.len(), format_args!("{} training documents cannot fill {count} folds", docs.len()))?;
        let mut dealt: Vec<(u32, usize)> = docs.into_iter().zip((0..count).cycle()).collect();
        dealt.sort_unstable();
        let part = |fold: usize, is_test: bool| {
            let chosen = dealt.iter().filter(|&&(_, dealt_to)| (dealt_to == fold) == is_test);
            self.part(members, chosen.map(|&(doc, _)| doc).collect())
        };
        Ok((0..count).map(|fold| Fold { train: part(fold, false), test: part(fold, true) }).collect())
    }

    fn part(&self, members: &Members, mut docs: Vec<u32>) -> Self {
        docs.sort_unstable();
        self.over(members.view.within_docs(docs))
    }
}

/// The documents of each label, shuffled. One with several labels goes with its rarest.
fn strata(members: &Members, seed: u64) -> Vec<Vec<u32>> {
    let labels = &members.labels;
    let mut strata = vec![Vec::new(); labels.len()];
    for doc in members.view.docs() {
        if let Some(rarest) = labels.of_doc(doc).min_by_key(|&label| labels.counts[label as usize]) {
            strata[rarest as usize].push(doc);
        }
    }
    let mut shuffler = Shuffler::new(seed);
    strata.iter_mut().for_each(|stratum| shuffler.shuffle(stratum));
    strata
}

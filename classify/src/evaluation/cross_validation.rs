//! Evaluates a kind of classifier on its own training set.

use super::figures::Evaluation;
use crate::error::Result;
use crate::method::{Method, Settings};
use crate::training::TrainingSet;

/// Tests each of [`folds`](TrainingSet::folds) with a classifier trained on the others, and pools the results.
pub fn cross_validate(
    training: &TrainingSet,
    method: Method,
    settings: &Settings,
    folds: usize,
    seed: u64,
) -> Result<Evaluation> {
    let mut pooled = Evaluation::empty();
    for fold in training.folds(folds, seed)? {
        let classifier = method.train(&fold.train, settings)?;
        pooled.merge(Evaluation::of(&*classifier, &fold.test.examples()?, settings.threads)?);
    }
    Ok(pooled)
}

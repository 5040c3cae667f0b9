//! Trains and tests one classifier, against the clock.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use trommel::classify::{Classifier, Evaluation, Examples, Method, Settings, TrainingSet};

use crate::output::Progress;

/// What is trained on, and what is then tested.
pub struct Round {
    pub train: TrainingSet,
    pub test: Examples,
}

/// How one classifier did. The times are sums over all rounds.
pub struct Trial {
    pub name: String,
    pub evaluation: Evaluation,
    pub training: Duration,
    pub classifying: Duration,
}

impl Trial {
    /// `opening` is the time that it took to get from raw text to the source, which counts as training.
    pub fn of_method(method: Method, rounds: &[Round], settings: &Settings, opening: Duration) -> Result<Self> {
        let settings = settings.for_method(method);
        let name = if settings.lucene { format!("{method} (lucene)") } else { method.to_string() };
        let doing = format!("Trying {name}");
        let progress =
            if rounds.len() > 1 { Progress::items(&doing, rounds.len() as u64) } else { Progress::spinner(&doing) };
        let mut pooled: Option<Self> = None;
        for round in rounds {
            let started = Instant::now();
            let classifier = method.train(&round.train, &settings)?;
            let next = Self::of_trained(&name, &*classifier, started.elapsed(), &round.test, settings.threads)?;
            match &mut pooled {
                Some(pooled) => pooled.merge(next),
                None => pooled = Some(Self { training: opening + next.training, ..next }),
            }
            progress.advance(1);
        }
        pooled.context("there is nothing to test on")
    }

    /// Of a classifier that took `training` to get ready.
    pub fn of_trained(
        name: &str,
        classifier: &dyn Classifier,
        training: Duration,
        test: &Examples,
        threads: usize,
    ) -> Result<Self> {
        let started = Instant::now();
        let evaluation = Evaluation::of(classifier, test, threads)?;
        Ok(Self { name: name.to_owned(), evaluation, training, classifying: started.elapsed() })
    }

    fn merge(&mut self, other: Self) {
        self.evaluation.merge(other.evaluation);
        self.training += other.training;
        self.classifying += other.classifying;
    }
}

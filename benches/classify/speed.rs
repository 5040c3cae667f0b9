//! Trommel's side of compare.py: a JSON line per classifier.

use std::path::Path;

use serde::Serialize;
use trommel::Document;
use trommel::classify::{Evaluation, Method, Settings, TrainingSource};

use crate::{Result, index_of, timed};

/// Each run starts from raw text with nothing cached, and the quickest counts, as for the Python peers.
const MOST_RUNS: usize = 5;
const SECONDS_PER_CLASSIFIER: f64 = 3.0;

#[derive(Serialize)]
struct Measurement {
    system: String,
    train_seconds: f64,
    classify_seconds: f64,
    calibration_error: f64,
    answers: Vec<Option<String>>,
}

pub fn run(train: &Path, test: &Path, only: &[&str]) -> Result<()> {
    let (train, test) = (read(train)?, read(test)?);
    for method in Method::ALL.into_iter().filter(|method| only.is_empty() || only.contains(&method.name())) {
        let has_own_preset = method.has_lucene_preset() && method != Method::FuzzyKnn;
        for lucene in [false, true].into_iter().filter(|&lucene| !lucene || has_own_preset) {
            if let Some(measurement) = measure(method, lucene, &train, &test)? {
                println!("{}", serde_json::to_string(&measurement)?);
            }
        }
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<Document>> {
    Ok(std::fs::read_to_string(path)?.lines().map(Document::from_json).collect::<trommel::Result<_>>()?)
}

/// `None` for the perceptron, unless there are two labels.
fn measure(method: Method, lucene: bool, train: &[Document], test: &[Document]) -> Result<Option<Measurement>> {
    let mut labels: Vec<_> = train.iter().filter_map(|document| document.get("label")?.as_str()).collect();
    labels.sort_unstable();
    labels.dedup();
    if method == Method::Perceptron && labels.len() != 2 {
        return Ok(None);
    }
    let positive = labels.last().map(|&label| label.to_owned());
    let settings = Settings { lucene, positive, threads: 1, ..Settings::default() }.for_method(method);

    let (mut quickest_training, mut quickest_answers, mut spent) = (f64::MAX, f64::MAX, 0.0);
    for run in 1.. {
        let ((training, classifier), train_seconds) = timed(|| {
            let training = index_of(train.iter())?.snapshot().training_set("label", [""; 0])?;
            let classifier = method.train(&training, &settings)?;
            Ok((training, classifier))
        })?;
        let answer =
            |document| Ok(classifier.predict(training.input(document))?.best().map(|best| best.label.to_owned()));
        let (answers, classify_seconds) = timed(|| test.iter().map(answer).collect())?;
        quickest_training = quickest_training.min(train_seconds);
        quickest_answers = quickest_answers.min(classify_seconds);
        spent += train_seconds + classify_seconds;
        if run == MOST_RUNS || spent > SECONDS_PER_CLASSIFIER {
            let evaluation = Evaluation::of(&*classifier, &training.examples_from(test.to_vec()), 1)?;
            return Ok(Some(Measurement {
                system: format!("{method}{}", if lucene { " --lucene" } else { "" }),
                train_seconds: quickest_training,
                classify_seconds: quickest_answers,
                calibration_error: evaluation.calibration_error(),
                answers,
            }));
        }
    }
    Ok(None)
}

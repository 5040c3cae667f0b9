//! The linear classifier's probabilities, and its file.

use trommel::classify::*;
use trommel::{Analyzer, Document, Field, IndexOptions, Schema};
use trommel_segment_format::{seal, unseal};

use crate::support::*;

fn trained(count: usize, labels: usize, clarity: f64, threads: usize) -> (TrainingSet, Linear) {
    let training = training_on(&index_of(topics(1, count, labels, clarity)), &["title^2", "text"]);
    let model = Linear::with(&training, &LinearOptions { threads, ..LinearOptions::default() }).unwrap();
    (training, model)
}

#[test]
fn probabilities_are_calibrated_on_hard_and_easy_data() {
    for (labels, clarity) in [(2, 0.1), (6, 0.15), (6, 0.5), (40, 0.25)] {
        let (training, model) = trained(10_000, labels, clarity, 0);
        let evaluation = Evaluation::of(&model, &training.examples_from(topics(2, 3000, labels, clarity)), 0).unwrap();
        assert!(evaluation.calibration_error() < 0.05, "{labels} labels: {}", evaluation.calibration_error());
        let sum: f64 = model.classify("t0w0 t1w1").unwrap().ranked().iter().map(|entry| entry.score).sum();
        assert!((sum - 1.0).abs() < 1e-9);
    }
}

#[test]
fn hundreds_of_labels_are_learnt() {
    let (training, model) = trained(4000, 400, 0.8, 0);
    let accuracy = Evaluation::of(&model, &training.examples_from(topics(2, 500, 400, 0.8)), 0).unwrap().accuracy();
    assert!(accuracy > 0.9, "{accuracy}");
}

/// `count` words that no other `owner` has.
fn own_words(owner: &str, count: usize) -> Vec<String> {
    (0..count).map(|at| format!("{owner}{at}")).collect()
}

#[track_caller]
fn assert_sure(answer: Result<Prediction>, label: &str, least: f64) {
    let answer = answer.unwrap();
    assert!(answer.best().is_some_and(|best| best.label == label && best.score > least), "{label}: {answer:?}");
}

#[test]
fn hundreds_of_columns_do_not_drown_the_words() {
    let row = |label: &str| {
        let cells = own_words(label, 300).into_iter().enumerate();
        cells.fold(Document::new().with("label", label), |row, (at, cell)| row.with(format!("c{at}"), cell))
    };
    let model = Linear::new(&training_on(&index_of(["x", "y"].map(row)), &[])).unwrap();
    for label in ["x", "y"] {
        assert_sure(model.classify_document(&row(label)), label, 0.9);
        assert_sure(model.classify(&own_words(label, 300).join(" ")), label, 0.9);
        assert_sure(model.classify(&format!("{label}7")), label, 0.52);
    }
}

#[test]
fn a_label_is_learnt_from_one_long_document() {
    let long = |label| labelled(label, &own_words(label, 8000).join(" "));
    let short = (0..3000).map(|at| labelled("short", &own_words(&format!("s{at}w"), 8).join(" ")));
    for documents in [vec![long("x"), long("y")], short.chain(["x", "y"].map(long)).collect()] {
        let model = Linear::new(&training_of(documents)).unwrap();
        for label in ["x", "y"] {
            assert_sure(model.classify(&own_words(label, 8000).join(" ")), label, 0.5);
        }
    }
}

#[test]
fn in_a_large_set_the_documents_held_out_for_calibration_are_learnt_too() {
    // Only its own word tells a document's label.
    let documents = (0..110_000).map(|at| labelled(["X", "Y"][at % 2], &format!("w{at}")));
    let training = training_of(documents);
    let evaluation = Evaluation::of(&Linear::new(&training).unwrap(), &training.examples().unwrap(), 0).unwrap();
    assert_eq!(evaluation.accuracy(), 1.0);
}

#[test]
fn the_model_does_not_depend_on_the_threads() {
    for labels in [3, 40, 250] {
        assert!(trained(1500, labels, 0.5, 1).1.to_bytes() == trained(1500, labels, 0.5, 4).1.to_bytes());
    }
}

#[test]
fn a_saved_model_gives_the_same_answers() {
    let (_, model) = trained(300, 20, 0.5, 0);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    std::fs::write(&path, "an older file").unwrap();
    model.save(&path).unwrap();
    let loaded = Linear::load(&path).unwrap();
    for input in topics(2, 50, 20, 0.5) {
        assert_eq!(loaded.explain((&input).into()).unwrap(), model.explain((&input).into()).unwrap());
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_refused(Linear::load(folder.path().join("absent")), "absent");
    assert_refused(model.save(folder.path().join("absent/model")), "absent");
}

#[test]
#[cfg(unix)]
fn saving_follows_a_link_keeps_a_file_private_and_replaces_nothing_else() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (model, folder) = (trained(6, 3, 0.5, 1).1, tempfile::tempdir().unwrap());
    let [file, link] = ["model", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "an older file").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    model.save(&link).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == model.to_bytes());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_refused(model.save(folder.path()), "not an ordinary file");
}

/// The labels and scores are those that the model gave when it was saved.
#[test]
fn a_model_of_format_version_1_still_loads() {
    let bytes = include_bytes!("../fixtures/model-v1");
    let model = Linear::from_bytes(bytes).unwrap();
    assert!(model.to_bytes() == bytes);
    let ticket = Document::from([("subject", "Password"), ("body", "The café's printers were jamming")]);
    let answers = [model.classify("Charging my cards twice"), model.classify_document(&ticket)].map(Result::unwrap);
    let found = answers
        .each_ref()
        .map(|answer| answer.top(2).iter().map(|entry| (entry.label, entry.score)).collect::<Vec<_>>());
    assert_eq!(found[0], [("billing", 0.8876499591708121), ("privacy", 0.015495657052617117)]);
    assert_eq!(found[1], [("login", 0.7180876766600526), ("printing", 0.11612185406218996)]);
}

#[test]
fn every_damaged_or_missing_byte_is_noticed() {
    let bytes = trained(6, 3, 0.5, 1).1.to_bytes();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(Linear::from_bytes(&damaged).is_err() && Linear::from_bytes(&bytes[..at]).is_err(), "byte {at}");
    }
    assert_refused(Linear::from_bytes(b"label,text\n"), "not a saved classifier");
}

#[test]
fn nonsense_under_a_good_checksum_is_refused_or_harmless() {
    let bytes = trained(12, 9, 0.5, 1).1.to_bytes();
    let payload = unseal("model".as_ref(), &Linear::MAGIC, 0, &bytes).unwrap();
    let (inputs, mut random) = (topics(1, 12, 9, 0.5), fastrand::Rng::with_seed(0));
    for _ in 0..1500 {
        let mut changed = payload.to_vec();
        changed[random.usize(..payload.len())] = random.u8(..);
        let Ok(model) = Linear::from_bytes(&seal(&Linear::MAGIC, 0, &changed)) else { continue };
        for input in &inputs {
            let answer = model.classify_document(input).unwrap();
            assert!(answer.ranked().iter().all(|entry| (0.0..=1.0).contains(&entry.score)));
        }
    }
    assert_refused(Linear::from_bytes(&seal(&Linear::MAGIC, 0, &[2])), "newer release");
}

#[test]
fn a_custom_analyser_must_be_given_again() {
    let commas = Analyzer::custom("commas", |text, tokens| text.split(',').for_each(|part| tokens.push(part, 0..0)));
    let schema = Schema::new().with(Field::keyword("label")).with(Field::text("text").with_analyzer(commas.clone()));
    let index = IndexOptions::new().schema(schema).analyzer(commas.clone()).in_memory().unwrap();
    commit(&index, [labelled("X", "a b,c"), labelled("Y", "a,b c")]);
    let bytes = Linear::new(&training_on(&index, &[])).unwrap().to_bytes();
    assert_refused(Linear::from_bytes(&bytes), "commas");
    assert_eq!(best(&Linear::from_bytes_with(&bytes, &[commas]).unwrap(), "b c").as_deref(), Some("Y"));
}

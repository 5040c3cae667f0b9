//! Small indexes, and ways to compare answers.

use trommel::classify::{Classifier, Method, Prediction, Result, Settings, TrainingSet, TrainingSource};
use trommel::{Analyzer, Document, Field, Index, IndexOptions, Schema, Writer, WriterOptions};

/// Text is split at spaces, and nothing else is done to it.
pub fn schema() -> Schema {
    let fields = [Field::keyword("label"), Field::keyword("split"), Field::integer("year")];
    fields.into_iter().chain(["title", "text", "tags"].map(text_field)).collect()
}

pub fn text_field(name: &str) -> Field {
    Field::text(name).with_analyzer(Analyzer::whitespace())
}

pub fn empty_index(schema: Schema) -> Index {
    IndexOptions::new().schema(schema).in_memory().unwrap()
}

/// A writer that leaves segments and deleted documents as they are.
pub fn writer(index: &Index) -> Writer {
    index.writer_with(WriterOptions::new().threads(1).auto_merge(false)).unwrap()
}

/// Adds the documents as one segment.
pub fn commit(index: &Index, documents: impl IntoIterator<Item = Document>) {
    let writer = writer(index);
    documents.into_iter().for_each(|document| writer.add_document(&document).unwrap());
    writer.commit().unwrap();
}

pub fn index_of(documents: impl IntoIterator<Item = Document>) -> Index {
    let index = empty_index(schema());
    commit(&index, documents);
    index
}

pub fn labelled(label: &str, text: &str) -> Document {
    Document::from([("label", label), ("text", text)])
}

/// Each (label, text) as many times as it says.
pub fn repeated(rows: &[(usize, &str, &str)]) -> Vec<Document> {
    rows.iter().flat_map(|&(count, label, text)| vec![labelled(label, text); count]).collect()
}

pub fn fruit_and_vehicles() -> Vec<Document> {
    let rows = [("fruit", "apple pear"), ("fruit", "apple banana"), ("vehicle", "car truck"), ("vehicle", "car bus")];
    rows.map(|(label, text)| labelled(label, text)).into()
}

pub fn training_on(index: &Index, fields: &[&str]) -> TrainingSet {
    index.snapshot().training_set("label", fields).unwrap()
}

pub fn training_of(documents: impl IntoIterator<Item = Document>) -> TrainingSet {
    training_on(&index_of(documents), &["text"])
}

/// Documents with ids, a title and a text. Each word is its label's own with probability `clarity`.
pub fn topics(seed: u64, count: usize, labels: usize, clarity: f64) -> Vec<Document> {
    let mut random = fastrand::Rng::with_seed(seed);
    let document = |at: usize| {
        let label = if at < labels { at } else { random.usize(..labels) };
        let mut words = |most: usize| {
            let word = |_| match random.f64() < clarity {
                true => format!("t{label}w{}", random.usize(..6)),
                false if random.bool() => format!("t{}w{}", random.usize(..labels), random.usize(..6)),
                false => format!("common{}", random.usize(..30)),
            };
            (0..1 + (at * 7 + at / 3) % most).map(word).collect::<Vec<_>>().join(" ")
        };
        labelled(&format!("L{label}"), &words(12)).with("title", words(3)).with_id(format!("d{at}"))
    };
    (0..count).map(document).collect()
}

/// Every classifier and distinct preset, each with a name. `positive` is the perceptron's true label.
pub fn every_classifier(training: &TrainingSet, positive: &str, k: usize) -> Vec<(String, Box<dyn Classifier>)> {
    let mut classifiers = Vec::new();
    for method in Method::ALL {
        for lucene in [false, true].into_iter().filter(|&lucene| !lucene || method.has_lucene_preset()) {
            let settings = Settings { lucene, k: Some(k), positive: Some(positive.into()), ..Settings::default() };
            let classifier = method.train(training, &settings.for_method(method)).unwrap();
            classifiers.push((format!("{method}{}", if lucene { " (Lucene)" } else { "" }), classifier));
        }
    }
    classifiers
}

pub fn best(classifier: &dyn Classifier, text: &str) -> Option<String> {
    classifier.classify(text).unwrap().best().map(|best| best.label.to_owned())
}

/// Checks labels, their order, and scores to three decimals.
#[track_caller]
pub fn assert_scores(found: Result<Prediction>, expected: &[(&str, f64)]) {
    let found = found.unwrap();
    let ranked = found.ranked();
    let agree = ranked.iter().zip(expected).all(|(a, b)| a.label == b.0 && (a.score - b.1).abs() < 5e-4);
    assert!(agree && ranked.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

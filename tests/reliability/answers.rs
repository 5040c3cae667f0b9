//! Asks an index of `corpus` for every kind of answer.

use std::fmt::Debug;

use trommel::classify::{self, Method, Settings, TrainingSource};
use trommel::{Error, Index, Query, Search, Snapshot, Sort, WriterOptions};

use crate::corpus::documents;

const QUERIES: [&str; 14] = [
    "body:w0",
    "body:(w3 w17 w200 w1000)",
    "body:(+w1 +w9 -w2)",
    "body:\"w0 w1\"",
    "body:\"w1 w12 w0\"~4",
    "body:\"w0 w2\"*",
    "body:w3*",
    "body:w123~1",
    "body:/w[0-9]*77/",
    "title:(w0 w1 w2 w3)",
    "+tags:t7 +body:w1",
    "rank:>0",
    "price:[0.2 TO 0.9] label:red",
    "body:\"w5 w40 w41 w900\"~like",
];

/// An answer in full, as text.
pub type Answer = Result<String, Error>;

fn shown(answer: Result<impl Debug, Error>) -> Answer {
    answer.map(|answer| format!("{answer:?}"))
}

/// Searches, classifications, a replacement and a merge, in a fixed order. It changes the index.
pub fn answers(index: &Index) -> Vec<Answer> {
    let snapshot = index.snapshot();
    let mut answers = searches(&snapshot);
    answers.extend(Method::ALL.map(|method| match classification(&snapshot, method) {
        Err(classify::Error::Engine(error)) => Err(error),
        answer => answer.map_err(|error| Error::Invalid(error.to_string())),
    }));
    answers.push(merged(index));
    answers
}

fn searches(snapshot: &Snapshot) -> Vec<Answer> {
    let mut answers = Vec::new();
    for query in QUERIES.map(|text| Query::parse(text).unwrap()) {
        answers.extend([shown(snapshot.search(query.clone(), 3)), shown(snapshot.count(&query))]);
    }
    let search = || Search::new("w2 w30").limit(3);
    let searches = [
        search().snippet("body").explain(),
        search().sort(Sort::descending("rank")).without_documents(),
        search().facet("tags").statistics("rank").histogram("price", 0.25).limit(0),
    ];
    answers.extend(searches.iter().map(|search| shown(snapshot.find(search))));
    answers.push(shown(snapshot.within(&Query::exists("tags")).and_then(|view| view.search("w1 w50", 3))));
    answers.extend(["1", "2", "9", "700"].map(|id| shown(snapshot.get(id))));
    answers
}

fn classification(snapshot: &Snapshot, method: Method) -> classify::Result<String> {
    let positive = method.takes_positive().then(|| "red".to_owned());
    let settings = Settings { positive, threads: 1, ..Settings::default() };
    let classifier = method.train(&snapshot.training_set("label", ["body"])?, &settings)?;
    Ok(format!("{:?}", classifier.classify("w0 w1 w3 w21")?.ranked()))
}

/// Damage that a merge copied would get a valid checksum, so the answer is all that the new segment holds.
fn merged(index: &Index) -> Answer {
    let writer = index.writer_with(WriterOptions::new().threads(1))?;
    writer.add("2", [("body", "w0 w1")])?;
    writer.merge()?;
    let snapshot = index.refresh()?;
    shown(Ok((searches(&snapshot).into_iter().collect::<Result<Vec<_>, _>>()?, documents(&snapshot)?)))
}

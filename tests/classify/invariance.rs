//! An answer depends on the training documents alone: no label and no bit of a score changes with the rest of the index.

use trommel::classify::{Input, Prediction, TrainingSet};
use trommel::{Boolean, Document, Query};

use crate::support::*;

/// One training set, and what to ask of classifiers built on it.
struct Trial<'a> {
    documents: &'a [Document],
    fields: &'a [&'a str],
    inputs: &'a [Input<'a>],
    k: usize,
}

impl Trial<'_> {
    fn answers(&self, training: &TrainingSet) -> Vec<(String, Vec<Prediction>)> {
        let positive = self.documents[0].get("label").unwrap().as_str().unwrap();
        let classifiers = every_classifier(training, positive, self.k).into_iter();
        classifiers.map(|(name, classifier)| (name, classifier.classify_batch(self.inputs, 1).unwrap())).collect()
    }

    /// Compares an index of just the documents with one that has `others` after each, and a commit after every
    /// `per_segment`.
    fn run(&self, others: &[Document], per_segment: usize) {
        let plain = training_on(&index_of(self.documents.to_vec()), self.fields);
        let expected = self.answers(&plain);
        let check = |what: &str, training: TrainingSet| {
            for ((name, found), (_, expected)) in self.answers(&training).iter().zip(&expected) {
                for ((found, expected), input) in found.iter().zip(expected).zip(self.inputs) {
                    let some = &self.documents[..self.documents.len().min(3)];
                    assert_eq!(found, expected, "{name}, k = {}, {what}, on {input:?}, trained on {some:?}", self.k);
                }
            }
        };
        check("match-all", plain.filter(Query::all()));

        let index = empty_index(schema());
        let writer = writer(&index);
        let add = |document: Document, split: &str, year: i64, padding: usize| {
            let tags = format!("{split}{}", " pad".repeat(padding));
            writer.add_document(&document.with("split", split).with("year", year).with("tags", tags)).unwrap();
        };
        for (at, document) in self.documents.iter().enumerate() {
            add(document.clone(), "train", 2000 + at as i64 % 20, (at * 3 + 2) % 4);
            for (kind, other) in (at..).zip(others) {
                let other: Document = other.iter().map(|(name, value)| (name, value.clone())).collect();
                let unlabelled = other.iter().filter(|(name, _)| *name != "label");
                let unlabelled: Document = unlabelled.map(|(name, value)| (name, value.clone())).collect();
                match kind % 4 {
                    0 => add(other, "test", 1990, 0),
                    1 => add(other.with("split", "doomed"), "train", 2000, 0),
                    2 => add(unlabelled, "train", 2000, 1),
                    _ => add(unlabelled.with("label", ""), "train", 2000, 1),
                }
            }
            if (at + 1) % per_segment == 0 {
                writer.commit().unwrap();
            }
        }
        writer.commit().unwrap();
        writer.delete_matching(&Query::equals("split", "doomed")).unwrap();
        writer.commit().unwrap();

        let filtered = |filter| training_on(&index, self.fields).filter(filter);
        check("a keyword", filtered(Query::equals("split", "train")));
        check("a range", filtered(Query::range("year", 2000..)));
        check("a scored term", filtered(Query::term("tags", "train")));
        let boosted = Boolean::new().must(Query::term("tags", "train").boost(7.0)).should(Query::term("tags", "pad"));
        check("a boosted query", filtered(boosted.into()));
        writer.merge().unwrap();
        check("merged", filtered(Query::equals("split", "train")));
    }
}

/// Every sequence of one to `longest` items.
fn sequences<T: Clone>(items: &[T], longest: usize) -> Vec<Vec<T>> {
    let mut all: Vec<Vec<T>> = vec![Vec::new()];
    for shorter in 0.. {
        if all[shorter].len() == longest {
            break;
        }
        let start = all[shorter].clone();
        all.extend(items.iter().map(|item| [&start[..], std::slice::from_ref(item)].concat()));
    }
    all.split_off(1)
}

/// Every training set of up to three of `texts` under two labels, with every input of up to `input_words` words.
fn exhaust(texts: &[&str], input_words: usize, ks: &[usize]) {
    let kinds: Vec<_> = texts.iter().flat_map(|text| ["X", "Y"].map(|label| labelled(label, text))).collect();
    let words = sequences(&["aaa", "aab", "bbb", "zzz"], input_words);
    let texts: Vec<_> = words.iter().filter(|words| words.is_sorted()).map(|words| words.join(" ")).collect();
    let inputs: Vec<Input> = texts.iter().map(Input::from).collect();
    let others = [("Z", "aaa aaa zzz"), ("Y", "aaa aac"), ("X", "bbb zzz"), ("Z", "aab")]
        .map(|(label, text)| labelled(label, text));
    for documents in sequences(&kinds, 3) {
        ks.iter().for_each(|&k| Trial { documents: &documents, fields: &["text"], inputs: &inputs, k }.run(&others, 1));
    }
}

#[test]
fn over_every_tiny_corpus() {
    exhaust(&["aaa", "aaa bbb", "aab bbb bbb"], 2, &[2]);
}

#[test]
#[ignore = "takes minutes"]
fn over_every_tiny_corpus_with_more_texts_and_every_k() {
    exhaust(&["", "aaa", "aab", "bbb", "aaa bbb", "aab bbb bbb"], 3, &[1, 2, 3, 4]);
}

fn seeded(seed: u64, count: usize, labels: usize, others: usize, per_segment: usize) {
    let mut documents = topics(seed, count, labels, 0.5);
    documents.iter_mut().step_by(9).for_each(|document| document.push("label", "L1"));
    let asked = topics(seed + 100, 25, labels + 1, 0.4);
    let texts = asked.iter().map(|document| Input::Text(document.get("text").unwrap().as_str().unwrap()));
    let inputs: Vec<Input> = asked.iter().map(Input::from).chain(texts).collect();
    let trial = Trial { documents: &documents, fields: &["title", "text"], inputs: &inputs, k: 10 };
    trial.run(&topics(seed + 200, others, labels + 2, 0.3), per_segment);
}

#[test]
fn over_seeded_corpora() {
    seeded(1, 40, 2, 2, 7);
    seeded(2, 300, 7, 1, 110);
    seeded(3, 900, 20, 3, 400);
}

#[test]
fn over_a_small_share_of_an_index() {
    seeded(4, 80, 3, 24, 30);
}

#[test]
fn over_hundreds_of_labels() {
    seeded(5, 600, 200, 1, 250);
}

//! The defaults that are not Lucene's, against their formulas worked out plainly.

use std::collections::{BTreeMap, BTreeSet};

use trommel::classify::*;
use trommel::{Document, Stemmer};

use crate::support::*;

fn text_of<'a>(document: &'a Document, field: &str) -> &'a str {
    document.get(field).unwrap().as_str().unwrap()
}

fn stems_and_pairs(text: &str) -> BTreeSet<String> {
    let stems: Vec<_> = text.split(' ').map(|word| Stemmer::english().stem(word).into_owned()).collect();
    let marked = [&["^".to_owned()], &stems[..], &["$".to_owned()]].concat();
    marked.windows(2).map(|pair| pair.join(" ")).chain(stems).collect()
}

#[test]
fn bayes_is_multinomial_over_the_presence_of_stems_and_pairs() {
    let mut documents = topics(1, 900, 20, 0.3);
    documents.push(labelled("L0", "printers printing"));
    let mut counts: BTreeMap<&str, (f64, BTreeMap<String, f64>)> = BTreeMap::new();
    for document in &documents {
        let (docs, features) = counts.entry(text_of(document, "label")).or_default();
        *docs += 1.0;
        stems_and_pairs(text_of(document, "text"))
            .into_iter()
            .for_each(|feature| *features.entry(feature).or_default() += 1.0);
    }
    let mut totals: BTreeMap<&String, f64> = BTreeMap::new();
    counts.values().flat_map(|(_, own)| own).for_each(|(feature, count)| *totals.entry(feature).or_default() += count);
    let smoothing = |total: &f64| 0.04 * total.sqrt();

    let classifier = Bayes::new(&training_of(documents.clone())).unwrap();
    for input in topics(2, 30, 20, 0.3) {
        let text = format!("{} printed unheard", text_of(&input, "text"));
        let likelihood = |(docs, features): &(f64, BTreeMap<String, f64>)| {
            let size = features.values().sum::<f64>() + totals.values().map(smoothing).sum::<f64>();
            let probability = |feature: &String| {
                let total = totals.get(feature)?;
                let holders = counts.values().filter(|(_, own)| own.contains_key(feature)).count() as f64;
                let trust = total / (total + 3.0) / (1.0 + (holders - 1.0) * 16.0 / 20.0).sqrt();
                Some(((features.get(feature).unwrap_or(&0.0) + smoothing(total)) / size).powf(trust))
            };
            docs * stems_and_pairs(&text).iter().filter_map(probability).product::<f64>()
        };
        let sum: f64 = counts.values().map(likelihood).sum();
        let mut expected: Vec<_> = counts.iter().map(|(&label, counts)| (label, likelihood(counts) / sum)).collect();
        expected.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert_scores(classifier.classify(&text), &expected);
    }
}

#[test]
fn bm25_bayes_does_not_favour_a_rare_label() {
    let training = training_of(repeated(&[(9, "fruit", "apple"), (1, "vehicle", "car")]));
    assert_scores(Bm25Bayes::lucene(&training).unwrap().classify("apple"), &[("vehicle", 0.989), ("fruit", 0.011)]);
    let odds = 1.0 + (1.0_f64 + 1.5 / 9.5).ln() / 2.0_f64.ln();
    let expected = [("fruit", odds / (odds + 1.0)), ("vehicle", 1.0 / (odds + 1.0))];
    assert_scores(Bm25Bayes::new(&training).unwrap().classify("apple"), &expected);
}

#[test]
fn knn_takes_the_logarithm_of_a_count_and_every_term() {
    let classifier = Knn::new(&training_of([labelled("X", "aa"), labelled("Y", "bb")])).unwrap();
    assert_scores(classifier.classify("aa aa aa aa aa aa aa aa bb"), &[("X", 0.5), ("Y", 0.125)]);

    let words: Vec<_> = (0..40).map(|at| format!("w{at}")).collect();
    let training = training_of(words.iter().map(|word| labelled(word, word)));
    let classifier = Knn::with(&training, &KnnOptions { k: 99, ..KnnOptions::default() }).unwrap();
    assert_eq!(classifier.classify(&words.join(" ")).unwrap().ranked().len(), 40);
}

#[test]
fn the_perceptrons_further_passes_unlearn_a_frequent_word() {
    let training = training_of(repeated(&[(20, "true", "aa the"), (20, "false", "bb the")]));
    assert_eq!(best(&Perceptron::lucene(&training).unwrap(), "bb the").as_deref(), Some("true"));
    let classifier = Perceptron::new(&training).unwrap();
    assert_eq!(["aa the", "bb the"].map(|text| best(&classifier, text).unwrap()), ["true", "false"]);
}

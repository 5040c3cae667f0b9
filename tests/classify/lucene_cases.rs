//! The answers that Lucene gave, as recorded in tests/cases.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use trommel::classify::*;
use trommel::{Document, Field, Index, MoreLikeThis, Query};

use crate::support::{commit, empty_index, text_field, writer};

type Scores = Vec<(String, f64)>;

#[derive(Deserialize)]
struct Corpus {
    id: String,
    fields: BTreeMap<String, String>,
    docs: Vec<Document>,
    #[serde(default)]
    deleted: Vec<usize>,
    #[serde(default)]
    merge_deletes: bool,
    cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    classifier: String,
    params: Params,
    input: Json,
    filter: Option<Filter>,
    #[serde(default)]
    rests_on: Vec<String>,
    #[serde(default)]
    expected: Scores,
    results: Option<Results>,
}

#[derive(Debug, Deserialize)]
struct Params {
    fields: Vec<String>,
    k: Option<usize>,
    min_doc_freq: Option<i32>,
    min_term_freq: Option<i32>,
    batch_size: Option<usize>,
    bias: Option<f64>,
    max: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Filter {
    MatchAll,
    Term { field: String, value: String },
    Range { field: String, min: i64, max: i64 },
    ZeroBoost { query: Box<Filter> },
}

#[derive(Debug, Deserialize)]
struct Results {
    training_only: Scores,
    fix_a: Scores,
    fix_a_unscored_filter: Option<Scores>,
}

impl Corpus {
    fn index(&self) -> Index {
        let field = |(name, kind): (&String, &String)| match kind.as_str() {
            "text" => text_field(name),
            "int" => Field::integer(name),
            _ => Field::keyword(name),
        };
        let index = empty_index(self.fields.iter().map(field).collect());
        commit(&index, self.docs.iter().enumerate().map(|(at, doc)| doc.clone().with_id(at.to_string())));
        let writer = writer(&index);
        self.deleted.iter().for_each(|at| assert!(writer.delete(&at.to_string()).unwrap()));
        if self.merge_deletes { writer.merge() } else { writer.commit() }.unwrap();
        index
    }
}

impl Filter {
    fn query(&self) -> Query {
        match self {
            Self::MatchAll => Query::all(),
            Self::Term { field, value } => Query::term(field, value),
            Self::Range { field, min, max } => Query::range(field, *min..=*max),
            Self::ZeroBoost { query } => query.query().boost(0.0),
        }
    }
}

impl Params {
    /// Lucene reads a threshold of 0 or less as its default.
    fn thresholds(&self) -> (u32, u32) {
        let given_or = |given: Option<i32>, default| given.filter(|&given| given > 0).unwrap_or(default) as u32;
        (given_or(self.min_doc_freq, 5), given_or(self.min_term_freq, 2))
    }
}

impl Case {
    fn training(&self, index: &Index) -> TrainingSet {
        let training = index.snapshot().training_set("label", &self.params.fields).unwrap();
        self.filter.iter().map(Filter::query).fold(training, TrainingSet::filter)
    }

    fn classifier(&self, index: &Index, lucene: bool, statistics: Statistics) -> Result<Box<dyn Classifier>> {
        let (training, params) = (&self.training(index), &self.params);
        Ok(match self.classifier.as_str() {
            "knn" | "knn_document" => {
                let preset = if lucene { KnnOptions::lucene() } else { KnnOptions::default() };
                let ((min_doc_freq, min_term_freq), k) = (params.thresholds(), params.k.unwrap());
                Box::new(Knn::with(training, &KnnOptions { k, statistics, min_doc_freq, min_term_freq, ..preset })?)
            }
            "knn_fuzzy" => Box::new(FuzzyKnn::with(training, &FuzzyKnnOptions { k: params.k.unwrap(), statistics })?),
            "naive_bayes" | "naive_bayes_document" => Box::new(Bayes::lucene(training)?),
            "bm25_naive_bayes" => {
                Method::Bm25Bayes.train(training, &Settings { lucene, statistics, ..Settings::default() })?
            }
            "perceptron" => {
                let preset = if lucene { PerceptronOptions::lucene() } else { PerceptronOptions::default() };
                let options = PerceptronOptions { bias: params.bias, batch_size: params.batch_size.unwrap(), ..preset };
                Box::new(Perceptron::with(training, &options)?)
            }
            other => panic!("unknown classifier {other}"),
        })
    }

    fn answer(&self, index: &Index, lucene: bool, statistics: Statistics) -> Scores {
        let classifier = self.classifier(index, lucene, statistics).unwrap();
        let prediction = match &self.input {
            Json::String(text) => classifier.classify(text),
            fields => classifier.classify_document(&Document::from_json(&fields.to_string()).unwrap()),
        };
        let prediction = prediction.unwrap();
        let top = prediction.top(self.params.max.unwrap_or(usize::MAX));
        top.iter().map(|entry| (entry.label.to_owned(), entry.score)).collect()
    }

    fn selected_terms(&self, index: &Index) -> Scores {
        let listed = &self.params.fields[0];
        let (field, boost) = listed.split_once('^').unwrap_or((listed, "1"));
        let (min_doc_freq, min_term_freq) = self.params.thresholds();
        let like = MoreLikeThis::new(field, self.input.as_str().unwrap()).boost(boost.parse().unwrap());
        let like = like.min_doc_freq(min_doc_freq).min_term_freq(min_term_freq).max_terms(Some(25)).log_counts(false);
        let terms = index.snapshot().like_this_terms(&like).unwrap();
        terms.into_iter().map(|(term, boost)| (term, boost.into())).collect()
    }

    fn variants(&self, index: &Index) -> Scores {
        let classifier = FuzzyKnn::lucene(&self.training(index)).unwrap();
        let variants = classifier.variants(&self.params.fields[0], self.input.as_str().unwrap()).unwrap();
        variants.iter().map(|variant| (variant.term.clone(), variant.closeness.into())).collect()
    }
}

#[track_caller]
fn assert_same(found: &Scores, expected: &Scores, corpus: &Corpus, case: &Case) {
    let agree = found.iter().zip(expected).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= 1e-5 * b.1);
    assert!(agree && found.len() == expected.len(), "{}: found {found:?}\nexpected {expected:?}\n{case:?}", corpus.id);
}

fn by_name(mut scores: Scores) -> Scores {
    scores.sort_by(|a, b| a.0.cmp(&b.0));
    scores
}

#[test]
fn the_two_reports_give_their_corrected_figures() {
    let corpora: Vec<Corpus> = serde_json::from_str(include_str!("../cases/seed-cases.json")).unwrap();
    for corpus in &corpora {
        let index = corpus.index();
        for (case, lucene) in corpus.cases.iter().flat_map(|case| [(case, false), (case, true)]) {
            let Results { training_only, fix_a, fix_a_unscored_filter } = case.results.as_ref().unwrap();
            assert_same(&case.answer(&index, lucene, Statistics::Training), training_only, corpus, case);
            let expected = fix_a_unscored_filter.as_ref().unwrap_or(fix_a);
            assert_same(&case.answer(&index, lucene, Statistics::Snapshot), expected, corpus, case);
        }
    }
    assert_eq!(corpora.iter().map(|corpus| corpus.cases.len()).sum::<usize>(), 25);
}

#[test]
fn the_presets_give_lucenes_answers() {
    let mut checked = 0;
    for line in include_str!("../cases/classify-cases.jsonl").lines() {
        let corpus: Corpus = serde_json::from_str(line).unwrap();
        let index = corpus.index();
        // The others rest on faults that are corrected here.
        for case in corpus.cases.iter().filter(|case| case.rests_on.iter().all(|fault| fault == "K2")) {
            let (found, expected) = match case.classifier.as_str() {
                "more_like_this" => (by_name(case.selected_terms(&index)), by_name(case.expected.clone())),
                "fuzzy_variants" => (by_name(case.variants(&index)), by_name(case.expected.clone())),
                _ => (case.answer(&index, true, Statistics::Training), case.expected.clone()),
            };
            assert_same(&found, &expected, &corpus, case);
            checked += 1;
        }
    }
    assert_eq!(checked, 669);
}

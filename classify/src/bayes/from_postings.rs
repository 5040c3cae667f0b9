//! What Lucene's Bayes formulas share: each word is looked up in the postings, and judged label by label.

use std::sync::Arc;

use crate::classifier::Classifier;
use crate::error::Result;
use crate::explanation::{Contest, Explanation};
use crate::fields::{Input, Passage};
use crate::prediction::Prediction;
use crate::training::Searchable;
use crate::word_cache::WordCache;

/// How the training documents of one label hold one word.
#[derive(Clone, Copy)]
pub(super) struct Presence {
    pub(super) label: usize,
    pub(super) doc_count: u32,
    /// The highest sum of boosted BM25 scores in one document.
    pub(super) best_score: f32,
}

/// A label's log score is its prior, plus a floor and a gain for each word.
pub(super) trait Formula: Send + Sync {
    fn log_prior(&self, label: usize) -> f64;
    /// What a word adds if no document of the label has it in any of `fields`.
    fn log_floor(&self, label: usize, fields: &[usize]) -> f64;
    /// What a word adds beyond the floor.
    fn log_gain(&self, presence: Presence) -> f64;
    /// What each word of the passage is multiplied by.
    fn word_weight(&self, passage: &Passage) -> f64;
}

pub(super) struct FromPostings<F> {
    training: Searchable,
    formula: F,
    log_priors: Vec<f64>,
    /// For each field: the scope of its values, and that of a text which is read by its analyser.
    scopes: Vec<[Scope; 2]>,
}

/// The fields that a word is looked up in.
struct Scope {
    fields: Vec<usize>,
    log_floors: Vec<f64>,
    gains: WordCache<(u32, f64)>,
}

impl<F: Formula> FromPostings<F> {
    pub(super) fn new(training: Searchable, formula: F) -> Self {
        let labels = 0..training.labels().len();
        let scope = |fields: Vec<usize>| Scope {
            log_floors: labels.clone().map(|label| formula.log_floor(label, &fields)).collect(),
            gains: WordCache::new(),
            fields,
        };
        let scopes =
            (0..training.fields.len()).map(|at| [scope(vec![at]), scope(training.fields.led_by(at).collect())]);
        let scopes = scopes.collect();
        Self { log_priors: labels.map(|label| formula.log_prior(label)).collect(), scopes, training, formula }
    }

    /// The log scores, if some word is known. `visit` sees each known word with its weight, floors and gains.
    fn log_scores(
        &self,
        input: Input,
        mut visit: impl FnMut(&str, f64, &[f64], &[(u32, f64)]),
    ) -> Result<Option<Vec<f64>>> {
        let (mut scores, mut is_known, mut outcome) = (self.log_priors.clone(), false, Ok(()));
        let mut add = |passage: Passage| {
            let scope = &self.scopes[passage.field][usize::from(!passage.is_value)];
            let weight = self.formula.word_weight(&passage);
            for token in passage.tokens.iter() {
                let gains = scope.gains.get(token.text, || Ok(self.gains(&scope.fields, token.text)?))?;
                gains.iter().for_each(|&(label, gain)| scores[label as usize] += weight * gain);
                if !gains.is_empty() {
                    is_known = true;
                    visit(token.text, weight, &scope.log_floors, &gains);
                }
            }
            let words = weight * passage.tokens.len() as f64;
            scores.iter_mut().zip(&scope.log_floors).for_each(|(score, floor)| *score += words * floor);
            Ok(())
        };
        self.training.fields.for_each_passage(input, |passage| {
            if outcome.is_ok() {
                outcome = add(passage);
            }
        });
        outcome.map(|()| is_known.then_some(scores))
    }

    /// The gain of each label that has `word`.
    fn gains(&self, fields: &[usize], word: &str) -> trommel_engine::Result<Vec<(u32, f64)>> {
        let (snapshot, labels) = (&self.training.snapshot, self.training.labels());
        let mut scorers = Vec::new();
        for field in fields.iter().map(|&at| &self.training.fields[at]) {
            let doc_freq = snapshot.doc_freq(&field.name, word)?;
            if doc_freq > 0 {
                scorers.push((field, snapshot.term_score(&field.name, doc_freq)?));
            }
        }
        if scorers.is_empty() {
            return Ok(Vec::new());
        }
        let mut presences: Vec<_> =
            (0..labels.len()).map(|label| Presence { label, doc_count: 0, best_score: 0.0 }).collect();
        let mut matches = Vec::new();
        for (at, segment) in snapshot.segments().iter().enumerate() {
            let labels = labels.in_segment(at);
            let mut count = |doc: u32, score: f32| {
                for label in labels.of_doc(doc) {
                    let presence = &mut presences[label as usize];
                    presence.doc_count += 1;
                    if score > presence.best_score {
                        presence.best_score = score;
                    }
                }
            };
            matches.clear();
            for (field, scorer) in &scorers {
                let Some(mut postings) = segment.postings(&field.name, word)? else { continue };
                let lengths = segment.lengths(&field.name)?;
                let score = |doc, freq| field.boost * scorer.score(freq, lengths.exact(doc));
                if scorers.len() == 1 {
                    postings.for_each(|doc, freq| count(doc, score(doc, freq)))?;
                } else {
                    postings.for_each(|doc, freq| matches.push((doc, score(doc, freq))))?;
                }
            }
            matches.sort_by_key(|&(doc, _)| doc);
            for in_doc in matches.chunk_by(|a, b| a.0 == b.0) {
                count(in_doc[0].0, in_doc.iter().map(|&(_, score)| score).sum());
            }
        }
        presences.retain(|presence| presence.doc_count > 0);
        Ok(presences.iter().map(|&presence| (presence.label as u32, self.formula.log_gain(presence))).collect())
    }

    fn names(&self) -> &Arc<[String]> {
        &self.training.labels().names
    }
}

impl<F: Formula> Classifier for FromPostings<F> {
    fn labels(&self) -> &[String] {
        self.names()
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        let scores = self.log_scores(input, |_, _, _, _| {})?;
        Ok(scores.map(|scores| Prediction::from_log_scores(self.names(), scores.into_iter())).unwrap_or_default())
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        let Some(scores) = self.log_scores(input, |_, _, _, _| {})? else { return Ok(Explanation::no_known_word()) };
        let (contest, mut weights) = (Contest::of(&scores), Vec::new());
        self.log_scores(input, |word, weight, floors, gains| {
            let gain = |label| gains.iter().find(|gain| gain.0 as usize == label).map_or(0.0, |gain| gain.1);
            weights.push((word.to_owned(), weight * contest.lead(|label| floors[label] + gain(label))));
        })?;
        Ok(Explanation::from_words(Prediction::from_log_scores(self.names(), scores.into_iter()), weights))
    }
}

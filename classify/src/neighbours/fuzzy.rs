//! Nearest neighbours by a search that forgives a typing error in each word.

use std::sync::Arc;

use trommel_engine::{Query, Tokens};

use super::vote::{DEFAULT_K, Voters};
use crate::classifier::Classifier;
use crate::error::{Error, Result};
use crate::explanation::Explanation;
use crate::fields::Input;
use crate::prediction::Prediction;
use crate::training::{Statistics, TrainingSet};
use crate::word_cache::WordCache;

/// The characters at the start of a word that a variant must share.
const FIXED_PREFIX: usize = 2;
const MOST_VARIANTS: usize = 50;
const MOST_TERMS: usize = 300;

/// How a [`FuzzyKnn`] searches.
#[derive(Clone, Debug, PartialEq)]
pub struct FuzzyKnnOptions {
    /// How many neighbours vote.
    pub k: usize,
    /// Where BM25's statistics come from.
    pub statistics: Statistics,
}

impl Default for FuzzyKnnOptions {
    fn default() -> Self {
        Self { k: DEFAULT_K, statistics: Statistics::Training }
    }
}

/// A term of the training set that is at most one edit from a word.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// The term.
    pub term: String,
    /// 1 for the word itself, and otherwise 1 - 1 / (the characters in the shorter of the two).
    pub closeness: f32,
    /// Its weight in the search, before the field's boost.
    pub boost: f32,
}

/// Like [`Knn`](crate::Knn), but a word also finds its near spellings.
pub struct FuzzyKnn {
    voters: Voters,
    /// The documents that the statistics cover.
    population: u64,
    /// One for each field.
    variants: Vec<WordCache<Variant>>,
}

impl FuzzyKnn {
    /// With the default options.
    pub fn new(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &FuzzyKnnOptions::default())
    }

    /// The same as [`new`](Self::new), since the default is Lucene's formula.
    pub fn lucene(training: &TrainingSet) -> Result<Self> {
        Self::new(training)
    }

    /// With these options.
    pub fn with(training: &TrainingSet, options: &FuzzyKnnOptions) -> Result<Self> {
        let voters = Voters::new(training, options.k, options.statistics)?;
        let population = match options.statistics {
            Statistics::Training => voters.training.doc_count(),
            Statistics::Snapshot => voters.training.snapshot.max_doc().into(),
        };
        Ok(Self { variants: training.fields.iter().map(|_| WordCache::new()).collect(), voters, population })
    }

    /// The terms of a field that stand in for an analysed `word`, closest first.
    pub fn variants(&self, field: &str, word: &str) -> Result<Arc<[Variant]>> {
        let at = self.voters.training.fields.iter().position(|listed| listed.name == field);
        self.cached_variants(at.ok_or_else(|| Error::field(field, "the training set does not list it"))?, word)
    }

    fn cached_variants(&self, field: usize, word: &str) -> Result<Arc<[Variant]>> {
        self.variants[field].get(word, || self.find_variants(&self.voters.training.fields[field].name, word))
    }

    fn find_variants(&self, field: &str, word: &str) -> Result<Vec<Variant>> {
        let length = word.chars().count();
        let mut found = Vec::new();
        for similar in self.voters.training.snapshot.similar_terms(field, word, 1, FIXED_PREFIX)? {
            let shorter = length.min(similar.term.chars().count());
            let closeness = if similar.term == word { 1.0 } else { 1.0 - 1.0 / shorter as f32 };
            if closeness > 0.0 {
                found.push((closeness, similar));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.truncate(MOST_VARIANTS);
        let doc_freq = match found.first() {
            None => return Ok(Vec::new()),
            Some((_, closest)) if closest.term == word => closest.doc_freq,
            Some(_) => found.iter().map(|(_, similar)| similar.doc_freq).sum::<u64>() / found.len() as u64,
        };
        let rarity = (1.0 + libm::log((self.population + 1) as f64 / (doc_freq + 1) as f64)) as f32;
        let variant = |(closeness, term)| Variant { term, closeness, boost: closeness * closeness * rarity };
        Ok(found.into_iter().map(|(closeness, similar)| variant((closeness, similar.term))).collect())
    }

    fn similar_to(&self, input: Input) -> Result<Query> {
        let mut lists = Vec::new();
        for (at, field) in self.voters.training.fields.iter().enumerate() {
            let analyse = |text: std::borrow::Cow<str>| {
                let mut tokens = Tokens::default();
                field.analyzer.tokenize(&text, &mut tokens);
                tokens
            };
            let values: Vec<Tokens> = field.texts(input).map(analyse).collect();
            let mut seen = foldhash::HashSet::default();
            for token in values.iter().flat_map(Tokens::iter).filter(|token| seen.insert(token.text)) {
                lists.push((field, self.cached_variants(at, token.text)?));
            }
        }
        let mut terms = Vec::new();
        for (field, variants) in &lists {
            terms.extend(variants.iter().map(|variant| (variant.boost * field.boost, &field.name, &variant.term)));
        }
        if terms.len() > MOST_TERMS {
            terms.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| (a.1, a.2).cmp(&(b.1, b.2))));
            terms.truncate(MOST_TERMS);
        }
        // The boost holds the word's rarity, so that a rare misspelling does not outscore the word.
        Ok(Query::any_of(
            terms.iter().map(|&(boost, field, term)| Query::term_with_doc_freq(field, term, 1).boost(boost)),
        ))
    }
}

impl Classifier for FuzzyKnn {
    fn labels(&self) -> &[String] {
        &self.voters.training.labels().names
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        self.voters.predict(&self.similar_to(input)?)
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        self.voters.explain(&self.similar_to(input)?)
    }
}

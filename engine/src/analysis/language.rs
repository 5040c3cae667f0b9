//! What is particular to each language.

use std::borrow::Cow;
use std::fmt;

use frostem::Algorithm;

use crate::{Error, Result};

pub(super) const ENGLISH_STOP_WORDS: [&str; 33] = [
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no", "not", "of",
    "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to", "was", "will", "with",
];

/// A Snowball stemmer.
#[derive(Clone, Copy)]
pub struct Stemmer(frostem::Stemmer);

impl Stemmer {
    /// The stemmer of a language, by its English name or its ISO 639 code.
    pub fn named(language: &str) -> Result<Self> {
        Algorithm::from_name(language).map(|algorithm| Self(algorithm.into())).map_err(|_| {
            let known: Vec<&str> = Algorithm::all().iter().map(|algorithm| algorithm.name()).collect();
            Error::Invalid(format!("there is no stemmer for {language:?}; there are {}", known.join(", ")))
        })
    }

    /// The English stemmer.
    pub fn english() -> Self {
        Self(Algorithm::English.into())
    }

    /// The language's name.
    pub fn name(&self) -> &'static str {
        self.0.algorithm().name()
    }

    /// The stem of a lower-case word.
    pub fn stem<'w>(&self, word: &'w str) -> Cow<'w, str> {
        self.0.stem(word)
    }
}

impl fmt::Debug for Stemmer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stemmer").field(&self.name()).finish()
    }
}

//! What is particular to each language.

use std::borrow::Cow;
use std::fmt;

use frostem::Algorithm;

use super::fold::Folding;
use crate::limits::WORD_BYTES;
use crate::{Error, Result};

/// Lucene's list.
const ENGLISH_STOP_WORDS: [&str; 33] = [
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no", "not", "of",
    "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to", "was", "will", "with",
];

/// A Snowball stemmer.
#[derive(Clone, Copy)]
pub struct Stemmer(frostem::Stemmer);

impl Stemmer {
    /// The stemmer of a language, by its English name or its ISO 639 code.
    pub fn named(language: &str) -> Result<Self> {
        Algorithm::from_name(language)
            .map(|algorithm| Self(algorithm.into()))
            .map_err(|_| Error::Invalid(format!("there is no stemmer for {language:?}; there are {}", Self::names())))
    }

    /// The English stemmer.
    pub fn english() -> Self {
        Self(Algorithm::English.into())
    }

    /// The language's name.
    pub fn name(&self) -> &'static str {
        self.0.algorithm().name()
    }

    /// The stem of a lower-case word. It is empty only if the word is, and a word too long to be one stays as it is.
    pub fn stem<'w>(&self, word: &'w str) -> Cow<'w, str> {
        // Porter's own program, and so Lucene, leaves words of two letters alone.
        if word.len() > WORD_BYTES || (word.len() <= 2 && self.0.algorithm() == Algorithm::Porter) {
            return Cow::Borrowed(word);
        }
        Some(self.0.stem(word)).filter(|stem| !stem.is_empty()).unwrap_or(Cow::Borrowed(word))
    }

    /// Every stemmer's name, for an error message.
    pub(super) fn names() -> String {
        Algorithm::all().iter().map(|algorithm| algorithm.name()).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn is_english(&self) -> bool {
        use Algorithm::{Earlymodernenglish, English, Lovins, Porter};
        matches!(self.0.algorithm(), English | Porter | Lovins | Earlymodernenglish)
    }

    /// How words are folded before this stemmer sees them. Most need the accents, so those go afterwards.
    pub(super) fn folding(&self) -> Folding {
        match self.0.algorithm() {
            _ if self.is_english() => Folding::Accents,
            Algorithm::Turkish | Algorithm::Azerbaijani => Folding::TurkicForms,
            _ => Folding::Forms,
        }
    }

    /// The language's stop words. Some languages have no list.
    pub(super) fn stop_words(&self) -> &'static [&'static str] {
        let code = match self.0.algorithm() {
            _ if self.is_english() => return &ENGLISH_STOP_WORDS,
            Algorithm::DutchPorter => Some("nl"),
            algorithm => stop_words::available_languages()
                .iter()
                .copied()
                .find(|code| Algorithm::from_name(code).is_ok_and(|other| other == algorithm)),
        };
        code.and_then(stop_words::lookup).unwrap_or_default()
    }
}

impl PartialEq for Stemmer {
    fn eq(&self, other: &Self) -> bool {
        self.0.algorithm() == other.0.algorithm()
    }
}

impl fmt::Debug for Stemmer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stemmer").field(&self.name()).finish()
    }
}

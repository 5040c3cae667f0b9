//! The choice of how text becomes terms.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::language::{ENGLISH_STOP_WORDS, Stemmer};
use super::tokens::Tokens;
use super::{fold, words};
use crate::{Error, Result};

/// Turns text into terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analyzer {
    name: String,
}

impl Analyzer {
    /// Lucene's standard analyser: Unicode word breaks and lower case.
    pub fn standard() -> Self {
        Self { name: "standard".to_owned() }
    }

    /// English stems, without stop words.
    pub fn english() -> Self {
        Self { name: "english".to_owned() }
    }

    /// The analyser of this name.
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "default" | "standard" | "english" => Ok(Self { name: name.to_owned() }),
            _ => Err(Error::Invalid(format!("there is no analyser named {name:?}"))),
        }
    }

    /// Replaces the contents of `tokens` with the terms of `text`.
    pub fn tokenize(&self, text: &str, tokens: &mut Tokens) {
        tokens.clear();
        for (start, word) in words::words(text) {
            let (term, source) = (self.normalize(word), start..start + word.len());
            match self.name.as_str() {
                "english" if ENGLISH_STOP_WORDS.contains(&term.as_str()) => tokens.push("", source),
                "english" => tokens.push(&Stemmer::english().stem(&term), source),
                _ => tokens.push(&term, source),
            }
        }
        tokens.pad();
    }

    /// The terms of `text`.
    pub fn terms(&self, text: &str) -> Vec<String> {
        let mut tokens = Tokens::new();
        self.tokenize(text, &mut tokens);
        tokens.iter().map(|token| token.text.to_owned()).collect()
    }

    /// Lower-cases and folds a word without splitting or stemming it, as prefixes and patterns need.
    pub fn normalize(&self, word: &str) -> String {
        fold::normalize(word, self.name != "standard")
    }

    pub(crate) fn shared_default() -> &'static Self {
        static DEFAULT: LazyLock<Analyzer> = LazyLock::new(|| Analyzer { name: "default".to_owned() });
        &DEFAULT
    }

    /// Refuses a deserialised analyser that is not built in.
    pub(crate) fn bind(&mut self, _custom: &[Self]) -> Result<()> {
        Self::named(&self.name).map(drop).map_err(|_| Error::UnknownAnalyzer(self.name.clone()))
    }
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::shared_default().clone()
    }
}

impl FromStr for Analyzer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named(name)
    }
}

impl fmt::Display for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

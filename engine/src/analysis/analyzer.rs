//! The choice of how text becomes terms.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use trommel_segment_format::simd_level;

use super::fold::Folding;
use super::language::Stemmer;
use super::reduce::Reducer;
use super::terms::Terms;
use super::tokens::Tokens;
use super::{ngrams, scan, words};
use crate::{Error, Result, limits};

/// Characters in the longest n-gram.
const LONGEST_NGRAM: usize = 16;

type CustomSplit = dyn Fn(&str, &mut Tokens) + Send + Sync;

/// Turns text into terms. It is cheap to clone, and is saved with the schema.
///
/// The default one finds words by Unicode's rules, lower-cases and normalises them, and folds Latin accents.
///
/// ```
/// # use trommel_engine::Analyzer;
/// assert_eq!(Analyzer::default().terms("The Café’s Wi-Fi"), ["the", "cafe's", "wi", "fi"]);
/// assert_eq!(Analyzer::english().terms("The café’s printers"), ["cafe", "printer"]);
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Settings", try_from = "Settings")]
pub struct Analyzer(Arc<Pipeline>);

/// All that is saved of an analyser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Settings {
    name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    custom: bool,
    /// The stop words, unless they are those that go with the name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stop_words: Option<BTreeSet<String>>,
}

#[derive(Clone)]
struct Pipeline {
    settings: Settings,
    splitter: Splitter,
    folding: Folding,
    reducer: Option<Arc<Reducer>>,
}

#[derive(Clone)]
enum Splitter {
    Words,
    Ngrams(RangeInclusive<usize>),
    Whitespace,
    /// `None` between deserialising and binding.
    Custom(Option<Arc<CustomSplit>>),
}

impl Analyzer {
    /// Lucene's standard analyser: Unicode word breaks and lower case, and nothing else.
    pub fn standard() -> Self {
        Self::build("standard", Splitter::Words, Folding::Case)
    }

    /// As the default, and then drops possessives and Lucene's 33 stop words, and stems with Snowball's English stemmer.
    pub fn english() -> Self {
        static ENGLISH: LazyLock<Analyzer> = LazyLock::new(|| Analyzer::language(Stemmer::english()));
        ENGLISH.clone()
    }

    /// Splits at white space and changes nothing, not even case.
    pub fn whitespace() -> Self {
        Self::build("whitespace", Splitter::Whitespace, Folding::None)
    }

    /// Cuts each word of the default analyser into all its pieces of `min` to `max` characters, so that parts of words
    /// can be found. A shorter word stays whole. Lengths are brought into the range 1 to 16, and `max` up to `min`.
    pub fn ngrams(min: usize, max: usize) -> Self {
        let min = min.clamp(1, LONGEST_NGRAM);
        let max = max.clamp(min, LONGEST_NGRAM);
        Self::build(format!("ngrams-{min}-{max}"), Splitter::Ngrams(min..=max), Folding::Accents)
    }

    /// The built-in analyser of this name: `default`, `standard`, `whitespace`, n-grams as in `ngrams-2-4`, or a
    /// Snowball language such as `english` or `german`.
    pub fn named(name: &str) -> Result<Self> {
        let ngram_lengths = || {
            let (min, max) = name.strip_prefix("ngrams-")?.split_once('-')?;
            Some((min.parse().ok()?, max.parse().ok()?))
                .filter(|&(min, max)| 1 <= min && min <= max && max <= LONGEST_NGRAM)
        };
        match name {
            "default" => Ok(Self::default()),
            "standard" => Ok(Self::standard()),
            "english" => Ok(Self::english()),
            "whitespace" => Ok(Self::whitespace()),
            _ => (ngram_lengths().map(|(min, max)| Self::ngrams(min, max)))
                .or_else(|| Stemmer::named(name).ok().map(Self::language))
                .ok_or_else(|| {
                    Error::Invalid(format!(
                        "there is no analyser named {name:?}; there are default, standard, whitespace, \
                         ngrams-MIN-MAX (from 1 to {LONGEST_NGRAM}), {}",
                        Stemmer::names()
                    ))
                }),
        }
    }

    /// An analyser of your own, which adds the terms of a text with [`Tokens::push`].
    ///
    /// Only its name is saved, so pass it in the options whenever the index is opened. New terms need a new name.
    ///
    /// ```
    /// # use trommel_engine::Analyzer;
    /// let folders = Analyzer::custom("folders", |path, tokens| {
    ///     for (end, _) in path.match_indices('/') {
    ///         tokens.push(&path[..end], 0..end);
    ///     }
    /// });
    /// assert_eq!(folders.terms("usr/share/doc"), ["usr", "usr/share"]);
    /// ```
    pub fn custom(name: impl Into<String>, split: impl Fn(&str, &mut Tokens) + Send + Sync + 'static) -> Self {
        Self::build(name, Splitter::Custom(Some(Arc::new(split))), Folding::None)
    }

    /// Drops these words, instead of any that it dropped before. Each leaves a gap in the positions.
    pub fn with_stop_words(self, words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut pipeline = Arc::unwrap_or_clone(self.0);
        let words: BTreeSet<String> = words.into_iter().map(|word| word.as_ref().to_owned()).collect();
        let stemmer = pipeline.reducer.as_ref().and_then(|reducer| reducer.stemmer);
        pipeline.set_reducer(stemmer, words.iter().map(String::as_str));
        pipeline.settings.stop_words = Some(words);
        Self(Arc::new(pipeline))
    }

    /// The name, as [`named`](Self::named) or [`custom`](Self::custom) takes it.
    pub fn name(&self) -> &str {
        &self.0.settings.name
    }

    /// Replaces the contents of `tokens` with the terms of `text`. It reads at most [`limits::DOCUMENT_BYTES`].
    pub fn tokenize(&self, text: &str, tokens: &mut Tokens) {
        let Pipeline { splitter, folding, reducer, .. } = &*self.0;
        let text = &text[..text.floor_char_boundary(limits::DOCUMENT_BYTES)];
        let terms = &mut tokens.terms;
        terms.clear();
        terms.keeps_long_words = matches!(splitter, Splitter::Ngrams(_));
        match splitter {
            Splitter::Words if *folding == Folding::TurkicForms => words::split(text, 0..text.len(), *folding, terms),
            Splitter::Words | Splitter::Ngrams(_) => scan::split(simd_level(), text, *folding, terms),
            Splitter::Whitespace => split_at_whitespace(text, terms),
            Splitter::Custom(split) => split.iter().for_each(|split| split_by(&**split, text, tokens)),
        }
        let Tokens { terms, memory } = tokens;
        if let Some(reducer) = reducer {
            terms.pad();
            memory.reduce(reducer, terms);
        }
        if let Splitter::Ngrams(lengths) = splitter {
            ngrams::cut(lengths, text, terms);
            terms.keeps_long_words = false;
        }
        terms.pad();
    }

    /// The terms of `text`.
    pub fn terms(&self, text: &str) -> Vec<String> {
        let mut tokens = Tokens::new();
        self.tokenize(text, &mut tokens);
        tokens.iter().map(|token| token.text.to_owned()).collect()
    }

    /// Lower-cases and folds a word as this analyser does, without splitting or stemming it, for prefixes and patterns.
    /// A custom analyser leaves it as it is.
    pub fn normalize(&self, word: &str) -> String {
        match self.0.folding {
            Folding::Forms | Folding::TurkicForms => Folding::Accents,
            folding => folding,
        }
        .apply(word)
    }

    /// About how many times as many terms it makes of a text as there are words.
    pub(crate) fn terms_per_word(&self) -> usize {
        const PIECES_OF_EACH_LENGTH: usize = 4;
        match &self.0.splitter {
            Splitter::Ngrams(lengths) => PIECES_OF_EACH_LENGTH * lengths.clone().count(),
            _ => 1,
        }
    }

    pub(crate) fn shared_default() -> &'static Self {
        static DEFAULT: LazyLock<Analyzer> =
            LazyLock::new(|| Analyzer::build("default", Splitter::Words, Folding::Accents));
        &DEFAULT
    }

    /// Gives a deserialised custom analyser the code of the one in `custom` that has its name.
    pub fn bind(&mut self, custom: &[Self]) -> Result<()> {
        if let Splitter::Custom(None) = self.0.splitter {
            let has_code = |other: &&Self| matches!(other.0.splitter, Splitter::Custom(Some(_)));
            let found = custom.iter().filter(has_code).find(|other| other.name() == self.name());
            let found = found.ok_or_else(|| Error::UnknownAnalyzer(self.name().to_owned()))?;
            Arc::make_mut(&mut self.0).splitter = found.0.splitter.clone();
        }
        Ok(())
    }

    fn build(name: impl Into<String>, splitter: Splitter, folding: Folding) -> Self {
        let settings =
            Settings { name: name.into(), custom: matches!(splitter, Splitter::Custom(_)), stop_words: None };
        Self(Arc::new(Pipeline { settings, splitter, folding, reducer: None }))
    }

    fn language(stemmer: Stemmer) -> Self {
        let mut analyzer = Self::build(stemmer.name(), Splitter::Words, stemmer.folding());
        Arc::make_mut(&mut analyzer.0).set_reducer(Some(stemmer), stemmer.stop_words().iter().copied());
        analyzer
    }
}

impl Pipeline {
    fn set_reducer<'w>(&mut self, stemmer: Option<Stemmer>, stop_words: impl Iterator<Item = &'w str>) {
        let reducer = Reducer { stemmer, stop_words: stop_words.map(|word| self.folding.apply(word)).collect() };
        self.reducer = (stemmer.is_some() || !reducer.stop_words.is_empty()).then(|| Arc::new(reducer));
    }
}

fn split_at_whitespace(text: &str, terms: &mut Terms) {
    for word in text.split_whitespace() {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        terms.push(word, Folding::None, start..start + word.len());
    }
}

/// Runs a user's code, and makes sure that its sources can slice the text.
fn split_by(split: &CustomSplit, text: &str, tokens: &mut Tokens) {
    split(text, tokens);
    for span in &mut tokens.terms.spans {
        span.source_end = text.floor_char_boundary(span.source_end as usize) as u32;
        span.source_start = text.floor_char_boundary(span.source_start.min(span.source_end) as usize) as u32;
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

impl PartialEq for Analyzer {
    fn eq(&self, other: &Self) -> bool {
        self.0.settings == other.0.settings
    }
}

impl fmt::Display for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.settings.stop_words {
            Some(words) => write!(f, "{} with {} stop words", self.name(), words.len()),
            None => f.pad(self.name()),
        }
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Analyzer({self})")
    }
}

impl From<Analyzer> for Settings {
    fn from(analyzer: Analyzer) -> Self {
        analyzer.0.settings.clone()
    }
}

impl TryFrom<Settings> for Analyzer {
    type Error = Error;

    fn try_from(Settings { name, custom, stop_words }: Settings) -> Result<Self> {
        let analyzer =
            if custom { Self::build(name, Splitter::Custom(None), Folding::None) } else { Self::named(&name)? };
        Ok(stop_words.into_iter().fold(analyzer, Self::with_stop_words))
    }
}

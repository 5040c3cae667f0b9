//! Numbers the features.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use trommel_engine::Stemmer;

use crate::word_map::WordMap;

/// The number of a stem, a word form or a pair. The highest numbers are marks, which occur only inside pairs.
pub(crate) type Feature = u32;

/// What is not in the vocabulary.
pub(crate) const UNKNOWN: Feature = u32::MAX;
/// What comes before a passage's first word and after its last.
pub(super) const EDGE: Feature = u32::MAX - 1;

/// Paired with a stem, it stands for that stem in one field.
pub(super) fn field_mark(field: usize) -> Feature {
    EDGE - 1 - field as u32
}

/// The features of one word.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Word {
    pub(super) stem: Feature,
    /// The word as it is written.
    pub(super) form: Feature,
}

/// Gives features their numbers. A shared vocabulary only looks them up; a mutable one adds what it lacks.
pub(crate) trait Lexicon {
    fn word(&mut self, word: &str) -> Word;
    fn pair(&mut self, first: Feature, second: Feature) -> Feature;
}

/// The features seen so far, numbered in order of arrival.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// A vocabulary that this one adds to, without copying it.
    base: Option<Arc<Vocabulary>>,
    stemmer: Option<Stemmer>,
    words: WordMap<Word>,
    stems: WordMap<Feature>,
    pairs: HashMap<(Feature, Feature), Feature>,
    len: u32,
}

impl Vocabulary {
    pub(crate) fn new(stemmer: Option<Stemmer>) -> Self {
        Self { stemmer, ..Self::default() }
    }

    /// REQUIRES: `base` has no base of its own.
    pub(crate) fn extending(base: Arc<Self>) -> Self {
        debug_assert!(base.base.is_none());
        Self { stemmer: base.stemmer, len: base.len, base: Some(base), ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    /// Adds the stems of `other` and their pairs, and returns the number here of each number there.
    pub(crate) fn absorb(&mut self, other: &Self) -> Vec<Feature> {
        let mut numbers = vec![UNKNOWN; other.len()];
        for (stem, &feature) in other.stems.iter() {
            numbers[feature as usize] = self.add_stem(&stem);
        }
        for (&(first, second), &feature) in &other.pairs {
            numbers[feature as usize] = (&mut *self).pair(renumbered(&numbers, first), renumbered(&numbers, second));
        }
        // Known words spare classifying a call to the stemmer.
        for (text, word) in other.words.iter() {
            if self.find(|layer| layer.words.get(&text)).is_none() {
                self.words.insert(&text, Word { stem: numbers[word.stem as usize], form: UNKNOWN });
            }
        }
        numbers
    }

    /// Gives each feature its number in `numbers`, and forgets those that have [`UNKNOWN`]. Stems must be kept.
    pub(crate) fn renumber(&mut self, numbers: &[Feature]) {
        let new = |feature| renumbered(numbers, feature);
        self.words.values_mut().for_each(|word| *word = Word { stem: new(word.stem), form: new(word.form) });
        self.stems.values_mut().for_each(|stem| *stem = new(*stem));
        let pairs = self.pairs.iter().filter(|&(_, &pair)| new(pair) != UNKNOWN);
        self.pairs = pairs.map(|(&(first, second), &pair)| ((new(first), new(second)), new(pair))).collect();
        self.len = numbers.iter().filter(|&&number| number != UNKNOWN).count() as u32;
    }

    #[inline]
    fn find<'a, T: Copy + 'a>(&'a self, get: impl Fn(&'a Self) -> Option<&'a T>) -> Option<T> {
        match self.base.as_deref().and_then(&get) {
            Some(&found) => Some(found),
            None => get(self).copied(),
        }
    }

    fn stem<'w>(&self, word: &'w str) -> std::borrow::Cow<'w, str> {
        self.stemmer.map_or(word.into(), |stemmer| stemmer.stem(word))
    }

    fn next_feature(&mut self) -> Feature {
        self.len += 1;
        self.len - 1
    }

    fn add_stem(&mut self, stem: &str) -> Feature {
        self.find(|layer| layer.stems.get(stem)).unwrap_or_else(|| {
            let feature = self.next_feature();
            self.stems.insert(stem, feature);
            feature
        })
    }

    #[inline(never)]
    fn add_word(&mut self, text: &str) -> Word {
        let stem = self.stem(text);
        let word = Word { stem: self.add_stem(&stem), form: self.next_feature() };
        self.words.insert(text, word);
        word
    }

    #[inline(never)]
    fn unseen_word(&self, text: &str) -> Word {
        let stem = self.stem(text);
        Word { stem: self.find(|layer| layer.stems.get(&stem)).unwrap_or(UNKNOWN), form: UNKNOWN }
    }
}

/// Marks keep their numbers.
fn renumbered(numbers: &[Feature], feature: Feature) -> Feature {
    numbers.get(feature as usize).copied().unwrap_or(feature)
}

impl Lexicon for &Vocabulary {
    #[inline]
    fn word(&mut self, text: &str) -> Word {
        self.find(|layer| layer.words.get(text)).unwrap_or_else(|| self.unseen_word(text))
    }

    #[inline]
    fn pair(&mut self, first: Feature, second: Feature) -> Feature {
        self.find(|layer| layer.pairs.get(&(first, second))).unwrap_or(UNKNOWN)
    }
}

impl Lexicon for &mut Vocabulary {
    #[inline]
    fn word(&mut self, text: &str) -> Word {
        self.find(|layer| layer.words.get(text)).unwrap_or_else(|| self.add_word(text))
    }

    #[inline]
    fn pair(&mut self, first: Feature, second: Feature) -> Feature {
        if let Some(&pair) = self.base.as_ref().and_then(|base| base.pairs.get(&(first, second))) {
            return pair;
        }
        let pair = *self.pairs.entry((first, second)).or_insert(self.len);
        self.len += u32::from(pair == self.len);
        pair
    }
}

/// A vocabulary with no base, as sorted lists.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedVocabulary {
    stemmer: Option<String>,
    words: Vec<(String, Word)>,
    stems: Vec<(String, Feature)>,
    pairs: Vec<((Feature, Feature), Feature)>,
}

impl SavedVocabulary {
    pub(crate) fn of(vocabulary: &Vocabulary) -> Self {
        fn sorted<K: Ord, V: Copy>(entries: impl Iterator<Item = (K, V)>) -> Vec<(K, V)> {
            let mut entries: Vec<_> = entries.collect();
            entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            entries
        }
        Self {
            stemmer: vocabulary.stemmer.map(|stemmer| stemmer.name().to_owned()),
            words: sorted(vocabulary.words.iter().map(|(text, &word)| (text, word))),
            stems: sorted(vocabulary.stems.iter().map(|(text, &stem)| (text, stem))),
            pairs: sorted(vocabulary.pairs.iter().map(|(&parts, &pair)| (parts, pair))),
        }
    }

    /// `None` if the stemmer is unknown, or a feature is not one of the `len` that there should be.
    pub(crate) fn restore(self, len: usize) -> Option<Vocabulary> {
        let words = self.words.iter().flat_map(|(_, word)| [word.stem, word.form]);
        let mut all = words.chain(self.stems.iter().map(|stem| stem.1)).chain(self.pairs.iter().map(|pair| pair.1));
        all.all(|feature| feature == UNKNOWN || (feature as usize) < len).then_some(())?;
        Some(Vocabulary {
            base: None,
            stemmer: self.stemmer.map(|name| Stemmer::named(&name)).transpose().ok()?,
            words: self.words.into_iter().collect(),
            stems: self.stems.into_iter().collect(),
            pairs: self.pairs.into_iter().collect(),
            len: len.try_into().ok()?,
        })
    }
}

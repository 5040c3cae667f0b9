//! Numbers the features.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trommel_engine::Stemmer;

use super::table::{Feature, Table, UNKNOWN};
use super::word_map::{Word, WordMap};

/// What comes before a passage's first word and after its last. Like the field marks, it occurs only inside pairs.
pub(super) const EDGE: Feature = UNKNOWN - 1;

/// Paired with a stem, it stands for that stem in one field.
pub(super) fn field_mark(field: usize) -> Feature {
    EDGE - 1 - field as u32
}

pub(super) type Pair = [Feature; 2];

/// Gives features their numbers. A shared vocabulary only looks them up; a mutable one adds what it lacks.
pub(crate) trait Lexicon: Deref<Target = Vocabulary> {
    fn stem_of(&mut self, word: Word) -> Feature;
    fn pair(&mut self, pair: Pair) -> Feature;
}

/// The features seen so far, numbered in order of arrival.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// A vocabulary that this one adds to, without copying it.
    base: Option<Arc<Vocabulary>>,
    stemmer: Option<Stemmer>,
    /// The stem of each word seen, which spares a call to the stemmer.
    words: WordMap,
    stems: WordMap,
    pairs: Table<2>,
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

    /// Adds the features of `other`, and returns the number here of each number there.
    pub(crate) fn absorb(mut self: &mut Self, other: &Self) -> Vec<Feature> {
        let mut numbers = vec![UNKNOWN; other.len()];
        for (stem, feature) in other.stems.iter() {
            numbers[feature as usize] = self.add_stem(&stem);
        }
        for (pair, feature) in other.pairs.iter() {
            numbers[feature as usize] = self.pair(pair.map(|part| renumbered(&numbers, part)));
        }
        for (word, stem) in other.words.iter() {
            self.words.get_or_insert(Word::new(&word), numbers[stem as usize]);
        }
        numbers
    }

    /// Gives each feature its number in `numbers`, and forgets those that have [`UNKNOWN`].
    ///
    /// REQUIRES: the stems of a pair that is kept are kept too.
    pub(crate) fn renumber(&mut self, numbers: &[Feature]) {
        let new = |feature| renumbered(numbers, feature);
        self.words.renumber(new);
        self.stems.renumber(new);
        self.pairs = self.pairs.renumbered(|pair| pair.map(new), new);
        self.len = numbers.iter().filter(|&&number| number != UNKNOWN).count() as u32;
    }

    #[inline(always)]
    pub(super) fn prefetch_word(&self, word: Word) {
        self.bottom().words.prefetch(word);
    }

    #[inline(always)]
    pub(super) fn prefetch_pair(&self, pair: Pair) {
        self.bottom().pairs.prefetch(pair);
    }

    #[inline(always)]
    fn bottom(&self) -> &Self {
        self.base.as_deref().unwrap_or(self)
    }

    #[inline(always)]
    fn find(&self, get: impl Fn(&Self) -> Feature) -> Feature {
        let found = get(self.bottom());
        if self.base.is_none() || found != UNKNOWN { found } else { get(self) }
    }

    fn stem<'w>(&self, word: &'w str) -> Cow<'w, str> {
        self.stemmer.map_or(word.into(), |stemmer| stemmer.stem(word))
    }

    #[inline(never)]
    fn find_stem(&self, stem: &str) -> Feature {
        self.find(|layer| layer.stems.get(Word::new(stem)))
    }

    fn add_stem(&mut self, stem: &str) -> Feature {
        match self.find_stem(stem) {
            UNKNOWN => {
                self.len += 1;
                self.stems.get_or_insert(Word::new(stem), self.len - 1)
            }
            known => known,
        }
    }

    #[inline(never)]
    fn add_word(&mut self, word: Word) -> Feature {
        let stem = self.add_stem(&self.stem(word.text()));
        self.words.get_or_insert(word, stem)
    }
}

/// Marks keep their numbers.
fn renumbered(numbers: &[Feature], feature: Feature) -> Feature {
    numbers.get(feature as usize).copied().unwrap_or(feature)
}

impl Lexicon for &Vocabulary {
    #[inline(always)]
    fn stem_of(&mut self, word: Word) -> Feature {
        match self.find(
            #[inline(always)]
            |layer| layer.words.get(word),
        ) {
            UNKNOWN => self.find_stem(&self.stem(word.text())),
            stem => stem,
        }
    }

    #[inline(always)]
    fn pair(&mut self, pair: Pair) -> Feature {
        self.find(
            #[inline(always)]
            |layer| layer.pairs.get(pair),
        )
    }
}

impl Lexicon for &mut Vocabulary {
    #[inline(always)]
    fn stem_of(&mut self, word: Word) -> Feature {
        match self.find(
            #[inline(always)]
            |layer| layer.words.get(word),
        ) {
            UNKNOWN => self.add_word(word),
            stem => stem,
        }
    }

    #[inline(always)]
    fn pair(&mut self, pair: Pair) -> Feature {
        let in_base = self.base.as_ref().map_or(UNKNOWN, |base| base.pairs.get(pair));
        if in_base != UNKNOWN {
            return in_base;
        }
        let feature = self.pairs.get_or_insert(pair, self.len);
        self.len += u32::from(feature == self.len);
        feature
    }
}

/// A vocabulary with no base, as sorted lists.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedVocabulary {
    stemmer: Option<String>,
    words: Vec<(String, Feature)>,
    stems: Vec<(String, Feature)>,
    pairs: Vec<(Pair, Feature)>,
}

impl SavedVocabulary {
    pub(crate) fn of(vocabulary: &Vocabulary) -> Self {
        fn sorted<T: Ord>(entries: impl Iterator<Item = T>) -> Vec<T> {
            let mut entries: Vec<_> = entries.collect();
            entries.sort_unstable();
            entries
        }
        Self {
            stemmer: vocabulary.stemmer.map(|stemmer| stemmer.name().to_owned()),
            words: sorted(vocabulary.words.iter()),
            stems: sorted(vocabulary.stems.iter()),
            pairs: sorted(vocabulary.pairs.iter()),
        }
    }

    /// `None` if the stemmer is unknown, or a feature is not one of the `len` that there should be.
    pub(crate) fn restore(self, len: usize) -> Option<Vocabulary> {
        let stems = self.words.iter().chain(&self.stems).map(|entry| entry.1);
        stems.chain(self.pairs.iter().map(|entry| entry.1)).all(|feature| (feature as usize) < len).then_some(())?;
        Some(Vocabulary {
            base: None,
            stemmer: self.stemmer.map(|name| Stemmer::named(&name)).transpose().ok()?,
            words: WordMap::of(&self.words),
            stems: WordMap::of(&self.stems),
            pairs: Table::of(&self.pairs),
            len: len.try_into().ok()?,
        })
    }
}

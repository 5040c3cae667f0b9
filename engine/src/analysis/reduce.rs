//! Drops stop words and stems the rest, once per distinct word.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::edits::{Edit, Edits, Key};
use super::fold::Folding;
use super::language::Stemmer;
use super::terms::{Span, Terms, as_text};

/// Roughly the most that a [`Memory`] holds before it starts afresh.
const MEMORY_BYTES: usize = 20 << 20;
/// The same for one reducer's terms that are not edits.
const OTHERS_BYTES: usize = 8 << 20;
/// The most reducers that a [`Memory`] serves at a time.
const MEMORY_REDUCERS: usize = 64;
/// Words that are looked up together.
const BATCH: usize = 32;

/// What happens to a word once it has been found and folded.
#[derive(Debug, PartialEq)]
pub(super) struct Reducer {
    pub stop_words: HashSet<String>,
    pub stemmer: Option<Stemmer>,
}

impl Reducer {
    /// The term for a word. It is empty for a stop word.
    pub fn reduce<'w>(&self, word: &'w str) -> Cow<'w, str> {
        let is_english = self.stemmer.is_some_and(|stemmer| stemmer.is_english());
        let word = word.strip_suffix("'s").filter(|_| is_english).unwrap_or(word);
        if self.stop_words.contains(word) {
            return Cow::Borrowed("");
        }
        match self.stemmer.map(|stemmer| stemmer.stem(word)) {
            None => Cow::Borrowed(word),
            Some(stem) if stem.is_ascii() => stem,
            Some(stem) => Cow::Owned(Folding::Accents.apply(&stem)),
        }
    }
}

/// The terms of the words that have been seen, for each reducer that has been used.
#[derive(Clone, Default)]
pub(super) struct Memory {
    caches: Vec<Cache>,
}

impl Memory {
    /// Reduces every word of `terms`, whose spans must not overlap and whose bytes must be padded.
    pub fn reduce(&mut self, reducer: &Arc<Reducer>, terms: &mut Terms) {
        let cache = self.cache_for(reducer, terms.spans.len());
        let mut kept = 0;
        let mut guesses = [(Key::NONE, Edit::NONE); BATCH];
        for first in (0..terms.spans.len()).step_by(BATCH) {
            // No branch here depends on the table, so the cache misses of a batch overlap.
            for (guess, span) in guesses.iter_mut().zip(&terms.spans[first..]) {
                let key = Key::of(&terms.bytes, span.term());
                *guess = (key, cache.edits.guess(key));
            }
            for (index, &(key, edit)) in (first..terms.spans.len()).zip(&guesses) {
                let span = terms.spans[index];
                let term = if edit.key() == key {
                    edit.apply(&mut terms.bytes, span.start as usize)
                } else {
                    cache.reduce(key, span.term(), terms)
                };
                terms.spans[kept] = Span { start: term.start as u32, end: term.end as u32, ..span };
                kept += usize::from(!term.is_empty());
            }
        }
        terms.spans.truncate(kept);
    }

    fn cache_for(&mut self, reducer: &Arc<Reducer>, words: usize) -> &mut Cache {
        if self.caches.len() > MEMORY_REDUCERS || self.caches.iter().map(Cache::bytes).sum::<usize>() > MEMORY_BYTES {
            self.caches.clear();
        }
        let same = self.caches.iter().position(|cache| Arc::ptr_eq(&cache.reducer, reducer));
        let found = same.or_else(|| self.caches.iter().position(|cache| cache.reducer == *reducer));
        let index = found.unwrap_or_else(|| {
            self.caches.push(Cache::new(reducer, words.min(1024)));
            self.caches.len() - 1
        });
        &mut self.caches[index]
    }
}

#[derive(Clone)]
struct Cache {
    reducer: Arc<Reducer>,
    edits: Edits,
    /// The terms that are not an [`Edit`] of their words.
    others: HashMap<Box<[u8]>, Box<str>>,
    /// An estimate of the memory that `others` uses.
    others_bytes: usize,
}

impl Cache {
    fn new(reducer: &Arc<Reducer>, words: usize) -> Self {
        Self { reducer: reducer.clone(), edits: Edits::with_room(words), others: HashMap::default(), others_bytes: 0 }
    }

    fn bytes(&self) -> usize {
        self.edits.bytes() + self.others_bytes
    }

    /// Reduces the word at `place`, and says where its term lies.
    #[inline(never)]
    fn reduce(&mut self, key: Key, place: Range<usize>, terms: &mut Terms) -> Range<usize> {
        if let Some(edit) = self.edits.get(key) {
            return edit.apply(&mut terms.bytes, place.start);
        }
        let word = &terms.bytes[place.clone()];
        if let Some(term) = self.others.get(word) {
            return append(term, terms);
        }
        let term = self.reducer.reduce(as_text(word));
        if let Some(edit) = Edit::new(key, word, term.as_bytes()) {
            self.edits.insert(edit);
            return edit.apply(&mut terms.bytes, place.start);
        }
        if self.others_bytes > OTHERS_BYTES {
            self.others.clear();
            self.others_bytes = 0;
        }
        let (word, term): (Box<[u8]>, Box<str>) = (word.into(), term.into());
        self.others_bytes += 2 * size_of_val(&(&*word, &*term)) + word.len() + term.len();
        append(self.others.entry(word).or_insert(term), terms)
    }
}

/// Adds a copy of `term` to the bytes, and says where it lies.
fn append(term: &str, terms: &mut Terms) -> Range<usize> {
    let start = terms.bytes.len();
    terms.bytes.extend_from_slice(term.as_bytes());
    terms.shorten_from(start);
    start..terms.bytes.len()
}

//! Drops stop words and stems the rest, once per distinct word.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;

use super::fold::Folding;
use super::language::Stemmer;
use super::terms::{PADDING, Span, Terms, as_text};

/// Roughly the most that a [`Memory`] holds before it starts afresh.
const MEMORY_BYTES: usize = 7 << 20;
/// The most reducers that a [`Memory`] serves at a time.
const MEMORY_REDUCERS: usize = 64;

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
        for index in 0..terms.spans.len() {
            let mut span = terms.spans[index];
            match cache.edit_for(&terms.bytes, &span) {
                Some(edit) => edit.apply(&mut terms.bytes, &mut span),
                None => cache.rewrite(terms, &mut span),
            }
            terms.spans[kept] = span;
            kept += usize::from(span.end > span.start);
        }
        terms.spans.truncate(kept);
    }

    fn cache_for(&mut self, reducer: &Arc<Reducer>, words: usize) -> &mut Cache {
        if self.caches.len() > MEMORY_REDUCERS
            || self.caches.iter().map(|cache| cache.bytes).sum::<usize>() > MEMORY_BYTES
        {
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

/// A short word and its term in 16 bytes, for a term that is a prefix of the word with at most its last byte changed.
/// Nearly all English stems are.
///
/// From the lowest bit: 14 bytes of word, 4 bits of its length, 4 bits of the term's length, and the term's last byte.
#[derive(Clone, Copy)]
struct Edit(u128);

impl Edit {
    const WORD_BYTES: usize = 14;
    const KEY_BITS: u32 = 116;

    /// The bits that identify the word at `span`, if it is short enough.
    #[inline]
    fn key_of(bytes: &[u8], span: &Span) -> Option<u128> {
        let length = (span.end - span.start) as usize;
        let head = u128::from_le_bytes(*bytes.get(span.start as usize..)?.first_chunk::<PADDING>()?);
        (length <= Self::WORD_BYTES)
            .then(|| head & ((1 << (8 * length)) - 1) | (length as u128) << (8 * Self::WORD_BYTES))
    }

    fn new(key: u128, word: &[u8], term: &[u8]) -> Option<Self> {
        let (&last, stem) = term.split_last().unwrap_or((&word[0], &[]));
        let replaced = *word.get(stem.len())?;
        // Only ASCII may replace ASCII, so that the buffer stays UTF-8.
        let fits = word.starts_with(stem) && (last == replaced || (last | replaced).is_ascii());
        fits.then_some(Self(key | (term.len() as u128 | u128::from(last) << 4) << Self::KEY_BITS))
    }

    #[inline]
    fn key(self) -> u128 {
        self.0 & ((1 << Self::KEY_BITS) - 1)
    }

    #[inline]
    fn apply(self, bytes: &mut [u8], span: &mut Span) {
        let (length, last) = ((self.0 >> Self::KEY_BITS) as u32 & 0xf, (self.0 >> (Self::KEY_BITS + 4)) as u8);
        span.end = span.start + length;
        bytes[(span.start + length.saturating_sub(1)) as usize] = last;
    }
}

#[derive(Clone)]
struct Cache {
    reducer: Arc<Reducer>,
    hasher: RandomState,
    edits: HashTable<Edit>,
    /// The terms that are not an [`Edit`] of their words.
    others: HashMap<Box<[u8]>, Box<str>>,
    /// An estimate of the memory in use.
    bytes: usize,
}

impl Cache {
    fn new(reducer: &Arc<Reducer>, words: usize) -> Self {
        let edits = HashTable::with_capacity(words);
        Self { reducer: reducer.clone(), hasher: RandomState::default(), edits, others: HashMap::default(), bytes: 0 }
    }

    #[inline]
    fn edit_for(&self, bytes: &[u8], span: &Span) -> Option<Edit> {
        let key = Edit::key_of(bytes, span)?;
        self.edits.find(self.hasher.hash_one(key), |edit| edit.key() == key).copied()
    }

    /// Reduces a word that has no edit yet, and remembers the outcome.
    #[inline(never)]
    fn rewrite(&mut self, terms: &mut Terms, span: &mut Span) {
        let word = &terms.bytes[span.term()];
        if let Some(term) = self.others.get(word) {
            return append(term, terms, span);
        }
        if self.bytes > MEMORY_BYTES {
            *self = Self::new(&self.reducer, 0);
        }
        let term = self.reducer.reduce(as_text(word));
        if let Some(edit) = Edit::key_of(&terms.bytes, span).and_then(|key| Edit::new(key, word, term.as_bytes())) {
            let hash = |edit: &Edit| self.hasher.hash_one(edit.key());
            self.edits.insert_unique(hash(&edit), edit, hash);
            self.bytes += size_of::<Edit>();
            edit.apply(&mut terms.bytes, span);
        } else {
            let (word, term): (Box<[u8]>, Box<str>) = (word.into(), term.into());
            append(&term, terms, span);
            self.bytes += 2 * size_of_val(&(&*word, &*term)) + word.len() + term.len();
            self.others.insert(word, term);
        }
    }
}

/// Points `span` at a new copy of `term`.
fn append(term: &str, terms: &mut Terms, span: &mut Span) {
    let start = terms.bytes.len();
    terms.bytes.extend_from_slice(term.as_bytes());
    terms.shorten_from(start);
    (span.start, span.end) = (start as u32, terms.bytes.len() as u32);
}

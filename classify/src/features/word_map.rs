//! A hash map from words to features.

use foldhash::HashMap;
use trommel_engine::Tokens;

use super::table::{Feature, Table, UNKNOWN};

/// A word this long, or longer, does not fit in a key beside its length.
const LONG: usize = size_of::<u128>();

/// A word, ready to be looked up.
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    bytes: &'a [u8],
    /// Its first bytes, as [`Tokens::heads`] gives them.
    head: u128,
}

impl<'a> Word<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (bytes, mut head) = (text.as_bytes(), [0; LONG]);
        let len = bytes.len().min(LONG);
        head[..len].copy_from_slice(&bytes[..len]);
        Self { bytes, head: u128::from_le_bytes(head) }
    }

    #[inline(always)]
    pub(crate) fn all_of(tokens: &'a Tokens) -> impl ExactSizeIterator<Item = Self> {
        tokens.heads().map(|(bytes, head)| Self { bytes, head })
    }

    pub(crate) fn text(self) -> &'a str {
        str::from_utf8(self.bytes).expect("a word is made from text")
    }

    #[inline(always)]
    fn key(self) -> Option<[u32; 4]> {
        let whole = self.head | (self.bytes.len() as u128) << 120;
        (self.bytes.len() < LONG).then(|| std::array::from_fn(|part| (whole >> (32 * part)) as u32))
    }
}

/// Keeps a short word inside its entry, so that finding it follows no pointer.
#[derive(Default)]
pub(crate) struct WordMap {
    short: Table<4>,
    long: HashMap<Box<str>, Feature>,
}

impl WordMap {
    #[inline(always)]
    pub(crate) fn prefetch(&self, word: Word) {
        word.key().inspect(|&key| self.short.prefetch(key));
    }

    #[inline(always)]
    pub(crate) fn get(&self, word: Word) -> Feature {
        match word.key() {
            Some(key) => self.short.get(key),
            None => self.long.get(word.text()).copied().unwrap_or(UNKNOWN),
        }
    }

    /// The feature of `word`, which becomes `new` if it has none.
    pub(crate) fn get_or_insert(&mut self, word: Word, new: Feature) -> Feature {
        match word.key() {
            Some(key) => self.short.get_or_insert(key, new),
            None => *self.long.entry(word.text().into()).or_insert(new),
        }
    }

    /// Gives each word the `new` number of its feature, and forgets it if that is [`UNKNOWN`].
    pub(super) fn renumber(&mut self, new: impl Fn(Feature) -> Feature) {
        self.short = self.short.renumbered(|key| key, &new);
        self.long.retain(|_, feature| {
            *feature = new(*feature);
            *feature != UNKNOWN
        });
    }

    /// The entries, in an order that differs from run to run.
    pub(super) fn iter(&self) -> impl Iterator<Item = (String, Feature)> {
        let short = self.short.iter().map(|(key, feature)| {
            let parts = key.map(u32::to_le_bytes);
            let bytes = parts.as_flattened();
            (String::from_utf8_lossy(&bytes[..usize::from(bytes[LONG - 1])]).into_owned(), feature)
        });
        short.chain(self.long.iter().map(|(word, &feature)| (word.to_string(), feature)))
    }

    pub(super) fn of(entries: &[(String, Feature)]) -> Self {
        let mut map = Self { short: Table::with_room(entries.len()), long: HashMap::default() };
        entries.iter().for_each(|(word, feature)| _ = map.get_or_insert(Word::new(word), *feature));
        map
    }
}

#[cfg(test)]
mod tests {
    use trommel_engine::Analyzer;

    use super::*;

    #[test]
    fn words_of_every_length_stay_apart_and_read_back() {
        let text = "abc\0\0fghijklmnopqrstu";
        let words: Vec<_> = (1..=text.len()).map(|len| (text[..len].to_owned(), len as Feature)).collect();
        let (mut map, mut tokens) = (WordMap::default(), Tokens::new());
        for (word, feature) in &words {
            Analyzer::whitespace().tokenize(&format!("{word} next"), &mut tokens);
            assert_eq!(map.get_or_insert(Word::all_of(&tokens).next().unwrap(), *feature), *feature);
        }
        assert!(words.iter().all(|(word, feature)| map.get(Word::new(word)) == *feature));
        assert_eq!(map.get(Word::new("next")), UNKNOWN);
        let mut listed: Vec<_> = map.iter().collect();
        listed.sort();
        assert_eq!(listed, words);

        let halved = |feature| if feature % 2 == 0 { feature / 2 } else { UNKNOWN };
        map.renumber(halved);
        assert!(words.iter().all(|(word, feature)| map.get(Word::new(word)) == halved(*feature)));
    }
}

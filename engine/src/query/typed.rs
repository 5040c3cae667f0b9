//! Reads what a person typed into a search box.

use super::tree::{Fuzziness, Node, Occur, Query, Test, Typed};

const QUOTES: [char; 4] = ['"', '“', '”', '„'];
/// Typos are tolerated in this many words. Past them the text was pasted, and each word costs a dictionary search.
const WORDS_WITH_TYPOS: usize = 32;
/// Look-alikes score this little, so that the word as typed outranks them even in a much longer text.
const TYPO_BOOST: f32 = 0.25;

impl Typed {
    /// Takes the text as it is, with no prefix and no typos.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), prefix: false, typos: false }
    }

    /// Also matches words that start with the last one, unless a space follows it: for search as you type.
    pub fn prefix(self) -> Self {
        Self { prefix: true, ..self }
    }

    /// Also matches words one edit away (from 4 letters) or two (from 8), with a much lower score.
    /// Phrases, excluded words and words with digits stay exact.
    pub fn typos(self) -> Self {
        Self { typos: true, ..self }
    }

    /// One clause for each word or phrase. None names a field.
    pub(super) fn clauses(&self) -> impl Iterator<Item = (Occur, Query)> {
        let mut rest = self.text.as_str();
        let mut typos_left = if self.typos { WORDS_WITH_TYPOS } else { 0 };
        std::iter::from_fn(move || {
            let (occur, unsigned) = sign(Some(rest.trim_start()).filter(|text| !text.is_empty())?);
            if let Some((phrase, after)) = unsigned.strip_prefix(QUOTES).and_then(|text| text.split_once(QUOTES)) {
                rest = after;
                return Some((occur, Query::leaf(None, Test::Phrase { text: phrase.to_owned(), slop: 0 })));
            }
            let word;
            (word, rest) = unsigned.split_at(unsigned.find(char::is_whitespace).unwrap_or(unsigned.len()));
            let loose = occur != Occur::MustNot;
            let edits = if loose && typos_left > 0 { tolerated_edits(word) } else { 0 };
            typos_left -= usize::from(edits > 0);
            Some((occur, word_query(word, edits, loose && self.prefix && rest.is_empty())))
        })
    }
}

/// Splits off a `+` or `-` that stands directly before a word or a quote.
fn sign(text: &str) -> (Occur, &str) {
    let occur = match text.as_bytes()[0] {
        b'+' => Occur::Must,
        b'-' => Occur::MustNot,
        _ => return (Occur::Should, text),
    };
    let rest = &text[1..];
    if rest.starts_with(|next: char| next.is_alphanumeric() || QUOTES.contains(&next)) {
        (occur, rest)
    } else {
        (Occur::Should, text)
    }
}

fn tolerated_edits(word: &str) -> u8 {
    match word.chars().filter(|letter| letter.is_alphabetic()).count() {
        _ if word.len() > 80 || word.contains(char::is_numeric) => 0,
        0..4 => 0,
        4..8 => 1,
        _ => 2,
    }
}

/// The word as typed also matches the looser clauses, and the scores add up, so it ranks first.
fn word_query(word: &str, edits: u8, is_prefix: bool) -> Query {
    let exact = Query::leaf(None, Test::Word(word.to_owned()));
    if edits == 0 && !is_prefix {
        return exact;
    }
    let mut clauses = vec![(Occur::Should, exact)];
    if edits > 0 {
        let similar = Query::leaf(None, Test::Fuzzy(word.to_owned(), Fuzziness { edits, ..Fuzziness::DEFAULT }));
        clauses.push((Occur::Should, Query::new(Node::Boost(Box::new(similar), TYPO_BOOST))));
    }
    if is_prefix {
        clauses.push((Occur::Should, Query::leaf(None, Test::Prefix(word.to_owned()))));
    }
    Query::new(Node::Boolean { clauses, minimum_match: 0 })
}

impl From<Typed> for Query {
    fn from(typed: Typed) -> Self {
        Self::new(Node::Typed(typed))
    }
}

impl From<String> for Query {
    fn from(text: String) -> Self {
        Typed::new(text).into()
    }
}

impl From<&String> for Query {
    fn from(text: &String) -> Self {
        Typed::new(text).into()
    }
}

impl From<&str> for Query {
    fn from(text: &str) -> Self {
        Typed::new(text).into()
    }
}

//! Finds the words of any text by Unicode's rules (UAX #29), with Lucene's choice of what is a word.

use std::ops::Range;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};
use unicode_segmentation::UnicodeSegmentation;

use super::fold::Folding;
use super::terms::Terms;

/// Adds the words of `text[stretch]`, which must not start or end inside a word.
pub(super) fn split(text: &str, stretch: Range<usize>, folding: Folding, terms: &mut Terms) {
    if text[stretch.clone()].chars().all(|character| role(character).is_some()) {
        split_common(text, stretch, folding, terms);
    } else {
        split_any(text, stretch, folding, terms);
    }
}

/// What a character does in the rules for word breaks.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Letter,
    Digit,
    Underscore,
    JoinsLetters,
    JoinsDigits,
    JoinsEither,
    /// A word by itself.
    Ideograph,
    Separator,
}

/// The role of a common character.
#[inline]
fn role(character: char) -> Option<Role> {
    const OF_ASCII: [Option<Role>; 128] = {
        let (mut roles, mut byte) = ([None; 128], 0);
        while byte < roles.len() {
            roles[byte] = role_by_range(byte as u8 as char);
            byte += 1;
        }
        roles
    };
    OF_ASCII.get(character as usize).copied().unwrap_or_else(|| role_by_range(character))
}

const fn role_by_range(character: char) -> Option<Role> {
    Some(match character {
        'a'..='z' | 'A'..='Z' => Role::Letter,
        '0'..='9' => Role::Digit,
        '_' => Role::Underscore,
        ':' | '·' => Role::JoinsLetters,
        ',' | ';' => Role::JoinsDigits,
        '.' | '\'' | '‘' | '’' => Role::JoinsEither,
        '\0'..='§' | '«' | '°'..='´' | '»'..='¿' | '×' | '÷' => Role::Separator,
        'À'..='ˁ' | 'Έ'..='Ί' | 'Ύ'..='Ρ' | 'Σ'..='ϵ' | 'Ѐ'..='ҁ' | 'Ҋ'..='ԯ' | 'Ḁ'..='ỿ' | '가'..='힣' => {
            Role::Letter
        }
        '‐'..='―' | '“'..='•' | '…' | '′' | '″' | '€' | '−' | '、' | '。' | '〈'..='】' => {
            Role::Separator
        }
        'ぁ'..='ゖ' | '\u{4e00}'..='\u{9fff}' => Role::Ideograph,
        _ => return None,
    })
}

/// Splits text in which every character has a [`role`].
fn split_common(text: &str, stretch: Range<usize>, folding: Folding, terms: &mut Terms) {
    let mut push = |word: Range<usize>| {
        if text[word.clone()].bytes().any(|byte| byte != b'_') {
            terms.push(&text[word.clone()], folding, word);
        }
    };
    let mut characters = text[stretch.clone()].chars();
    let (mut start, mut at, mut previous) = (stretch.start, stretch.start, Role::Separator);
    while let Some(character) = characters.next() {
        let current = role(character).unwrap_or(Role::Separator);
        let between = |kind| previous == kind && characters.clone().next().and_then(role) == Some(kind);
        let in_word = match current {
            Role::Letter | Role::Digit | Role::Underscore => true,
            Role::JoinsLetters => between(Role::Letter),
            Role::JoinsDigits => between(Role::Digit),
            Role::JoinsEither => between(Role::Letter) || between(Role::Digit),
            Role::Ideograph | Role::Separator => false,
        };
        let next = at + character.len_utf8();
        if !in_word {
            push(start..at);
            start = next;
        }
        if current == Role::Ideograph {
            push(at..next);
        }
        (at, previous) = (next, current);
    }
    push(start..at);
}

/// Splits any text. This is the definition, which the quicker ways are tested against.
pub(super) fn split_any(text: &str, stretch: Range<usize>, folding: Folding, terms: &mut Terms) {
    let mut segments = text[stretch.clone()].split_word_bound_indices().peekable();
    while let Some((offset, segment)) = segments.next() {
        let start = stretch.start + offset;
        let mut word = start..start + segment.len();
        let Some((skipped, first)) = segment.char_indices().find(|&(_, character)| makes_word(character)) else {
            continue;
        };
        let in_pairs = if is_unspaced(first) {
            while let Some((_, more)) = segments.next_if(|(_, next)| next.starts_with(is_unspaced)) {
                word.end += more.len();
            }
            true
        } else {
            segment.chars().all(is_katakana)
        };
        // A joiner ties an emoji to anything before it, even a space.
        if skipped > 0 && EMOJI.contains(first) {
            word.start += skipped;
        }
        if in_pairs && folding != Folding::Case {
            push_pairs(text, word, folding, terms);
        } else if first != KEYCAP || segment.starts_with(['#', '*']) {
            terms.push(&text[word.clone()], folding, word);
        }
    }
}

/// Adds each two neighbouring characters of a run that has no spaces between its words. Any word in the run is then a
/// phrase of these pairs.
fn push_pairs(text: &str, run: Range<usize>, folding: Folding, terms: &mut Terms) {
    let ends = text[run.clone()].grapheme_indices(true).map(|(offset, cluster)| run.start + offset + cluster.len());
    let (mut start, mut middle) = (run.start, None);
    for end in ends {
        if let Some(middle) = middle.replace(end) {
            terms.push(&text[start..end], folding, start..end);
            start = middle;
        }
    }
    if start == run.start {
        terms.push(&text[run.clone()], folding, run);
    }
}

const KEYCAP: char = '\u{20e3}';

static LETTERS_AND_DIGITS: Property = Property::new(|| class(r"[\p{Alphabetic}\p{Nd}--\p{Word_Break=Extend}]"));
static EMOJI: Property = Property::new(|| class(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"));
static UNSPACED: Property = Property::new(|| {
    class(r"[\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Tai_Viet}&&\p{Letter}]")
});

fn makes_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    LETTERS_AND_DIGITS.contains(character) || EMOJI.contains(character) || character == KEYCAP
}

/// Whether this is a letter of Thai or of another script that puts no spaces between words.
fn is_unspaced(character: char) -> bool {
    character >= 'ก' && UNSPACED.contains(character)
}

fn is_katakana(character: char) -> bool {
    matches!(character, '\u{3099}' | '\u{309a}' | 'ァ'..='ヿ' | 'ㇰ'..='ㇿ' | 'ｦ'..='ﾟ')
}

/// A set of characters, taken on first use from the tables that regular expressions need anyway.
struct Property(LazyLock<ClassUnicode>);

impl Property {
    const fn new(class: fn() -> ClassUnicode) -> Self {
        Self(LazyLock::new(class))
    }

    fn contains(&self, character: char) -> bool {
        let ranges = self.0.ranges();
        ranges
            .get(ranges.partition_point(|range| range.end() < character))
            .is_some_and(|range| range.start() <= character)
    }
}

fn class(pattern: &str) -> ClassUnicode {
    match regex_syntax::parse(pattern).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        _ => unreachable!("{pattern} is a class of characters"),
    }
}

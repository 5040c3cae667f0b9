//! Removes the differences between spellings of one word.

use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

/// Characters below this one (Latin, Greek and Cyrillic) are folded by table.
const TABLE_END: char = '\u{530}';

/// Which differences to remove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Folding {
    None,
    /// Case, one character at a time, as Lucene does.
    Case,
    /// Case, Unicode's compatibility forms (NFKC), invisible characters and curly apostrophes. Stemmers want this.
    Forms,
    /// As `Forms`, where the lower case of I is ı.
    TurkicForms,
    /// As `Forms`, and Latin accents and ligatures.
    Accents,
}

impl Folding {
    pub fn apply(self, word: &str) -> String {
        let mut folded = Vec::with_capacity(word.len());
        self.append(word, &mut folded);
        String::from_utf8(folded).expect("only whole characters are written")
    }

    /// Appends the folded word as UTF-8.
    pub fn append(self, word: &str, out: &mut Vec<u8>) {
        let start = out.len();
        if self == Self::None {
            return out.extend_from_slice(word.as_bytes());
        }
        for character in word.chars() {
            if character.is_ascii() && (character != 'I' || self != Self::TurkicForms) {
                out.push(character.to_ascii_lowercase() as u8);
            } else if let Some(folded) = self.look_up(character) {
                push_char(folded, out);
            } else {
                out.truncate(start);
                return self.by_rule(word, |folded| push_char(folded, out));
            }
        }
    }

    /// What a common character folds to, if that is one character whatever surrounds it.
    fn look_up(self, character: char) -> Option<char> {
        static TABLES: [OnceLock<Vec<Option<char>>>; 5] = [const { OnceLock::new() }; 5];
        match character {
            '\0'..TABLE_END => {
                let table = TABLES[self as usize].get_or_init(|| ('\0'..TABLE_END).map(|c| self.alone(c)).collect());
                table[character as usize]
            }
            '’' if self != Self::Case => Some('\''),
            // Hiragana, katakana, Chinese characters and Korean syllables have no other forms.
            'ぁ'..='ゖ' | 'ァ'..='ー' | '\u{4e00}'..='\u{9fff}' | '가'..='힣' => Some(character),
            _ => None,
        }
    }

    fn alone(self, character: char) -> Option<char> {
        let (mut last, mut count) = (character, 0);
        self.by_rule(character.encode_utf8(&mut [0; 4]), |folded| (last, count) = (folded, count + 1));
        (count == 1 && !unicode_normalization::char::is_combining_mark(character)).then_some(last)
    }

    /// The definition of each folding, which the table and the shortcuts only speed up.
    pub fn by_rule(self, word: &str, emit: impl FnMut(char)) {
        match self {
            Self::None => word.chars().for_each(emit),
            Self::Case => word.chars().filter_map(|c| c.to_lowercase().next()).for_each(emit),
            Self::Forms => plain_forms(word.chars()).nfc().for_each(emit),
            Self::TurkicForms => plain_forms(word.nfc().map(|c| if c == 'I' { 'ı' } else { c })).nfc().for_each(emit),
            Self::Accents => without_accents(plain_forms(word.chars())).nfc().for_each(emit),
        }
    }
}

fn push_char(character: char, out: &mut Vec<u8>) {
    out.extend(character.encode_utf8(&mut [0; 4]).bytes());
}

/// Decomposed, in lower case, and without what cannot be seen.
fn plain_forms(characters: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let mut previous = '\0';
    characters.filter(|&c| !is_invisible(c)).nfkd().flat_map(char::to_lowercase).filter_map(move |character| {
        match (std::mem::replace(&mut previous, character), character) {
            // The dot of İ.
            ('i', '\u{307}') => None,
            (_, '‘' | '’' | 'ʼ') => Some('\''),
            (_, 'ς') => Some('σ'),
            _ => Some(character),
        }
    })
}

/// Soft hyphens, joiners, marks of direction and variation selectors.
fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}')
}

/// Drops the marks on Latin letters from decomposed text. Other scripts need theirs.
fn without_accents(decomposed: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let mut on_latin = false;
    decomposed
        .flat_map(move |character| match character {
            '\u{300}'..='\u{36f}' => [Some(character).filter(|_| !on_latin), None],
            _ => {
                on_latin = matches!(character, 'a'..='z' | 'ß'..='ʯ');
                let mut letters = spelled_out(character).chars();
                [letters.next().or(Some(character)), letters.next()]
            }
        })
        .flatten()
}

/// The one or two ASCII letters for a lower-case Latin letter that Unicode does not decompose. Empty for any other.
fn spelled_out(letter: char) -> &'static str {
    match letter {
        'æ' => "ae",
        'œ' => "oe",
        'ß' => "ss",
        'þ' => "th",
        'ƀ' | 'ɓ' => "b",
        'ð' | 'đ' | 'ɖ' | 'ɗ' => "d",
        'ə' | 'ǝ' | 'ɛ' => "e",
        'ƒ' => "f",
        'ǥ' => "g",
        'ħ' => "h",
        'ı' | 'ɨ' => "i",
        'ȷ' => "j",
        'ĸ' | 'ƙ' => "k",
        'ł' => "l",
        'ŋ' | 'ɲ' => "n",
        'ø' | 'ɔ' => "o",
        'ŧ' => "t",
        'ʉ' => "u",
        'ƴ' => "y",
        'ƶ' => "z",
        _ => "",
    }
}

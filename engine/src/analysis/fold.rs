//! Removes the differences between spellings of one word.

use unicode_normalization::UnicodeNormalization;

/// Lower-cases a word, and with `fold` also normalises it and drops accents.
pub(super) fn normalize(word: &str, fold: bool) -> String {
    if !fold {
        return word.to_lowercase();
    }
    let plain = word.nfkd().flat_map(char::to_lowercase).filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    plain.map(|c| if c == '’' { '\'' } else { c }).nfc().collect()
}

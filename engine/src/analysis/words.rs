//! Finds words by Unicode's rules.

use unicode_segmentation::UnicodeSegmentation;

/// Each word with its byte offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.unicode_word_indices()
}

//! Cuts words into overlapping pieces.

use std::ops::RangeInclusive;

use super::terms::{Span, Terms, as_text};

/// Replaces each word by its pieces of `lengths` characters. A word that is shorter than any piece stays whole.
///
/// Pieces that start at the same character share a position, so a part of a word is a phrase of its own pieces.
pub(super) fn cut(lengths: &RangeInclusive<usize>, text: &str, terms: &mut Terms) {
    let words = terms.spans.len();
    let mut position = 0;
    for index in 0..words {
        let span = terms.spans[index];
        let word = as_text(&terms.bytes[span.term()]);
        // Folding moves bytes about, and then a piece can point only at its whole word.
        let maps_to_source = word.eq_ignore_ascii_case(&text[span.source()]);
        let piece = |start: usize, end: usize, position| {
            let (start, end) = (start as u32, end as u32);
            let piece = Span { start: span.start + start, end: span.start + end, position, ..span };
            if maps_to_source {
                Span { source_start: span.source_start + start, source_end: span.source_start + end, ..piece }
            } else {
                piece
            }
        };
        let before = terms.spans.len();
        for (start, _) in word.char_indices() {
            let ends = word[start..].char_indices().map(|(offset, last)| start + offset + last.len_utf8());
            let count = terms.spans.len();
            terms
                .spans
                .extend(ends.take(*lengths.end()).skip(lengths.start() - 1).map(|end| piece(start, end, position)));
            position += u32::from(terms.spans.len() > count);
        }
        if terms.spans.len() == before {
            terms.spans.push(piece(0, word.len(), position));
            position += 1;
        }
    }
    terms.spans.drain(..words);
    terms.next_position = position;
}

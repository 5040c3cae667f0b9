//! Terms as bytes and spans, which each stage of analysis works on.

use std::ops::Range;

use twox_hash::XxHash3_128;

use super::fold::Folding;
use crate::limits::WORD_BYTES;

/// Readable bytes after the last term, so that a reader can load any term's first bytes at once.
pub(super) const PADDING: usize = 16;
/// Hexadecimal digits of the hash that stands for an over-long word.
const HASH_DIGITS: usize = 32;

/// Where a term lies in its buffer, and where it came from in the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    pub position: u32,
    pub source_start: u32,
    pub source_end: u32,
}

impl Span {
    /// A term that lies at the same place in the buffer as in the text.
    #[inline(always)]
    pub(super) fn in_place(start: u32, end: u32, position: u32) -> Self {
        Self { start, end, position, source_start: start, source_end: end }
    }

    pub(super) fn term(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn source(&self) -> Range<usize> {
        self.source_start as usize..self.source_end as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    /// Always UTF-8 as a whole, with every span on character boundaries.
    pub bytes: Vec<u8>,
    pub spans: Vec<Span>,
    pub next_position: u32,
    /// Whether over-long words stay whole, because a later stage cuts them up.
    pub keeps_long_words: bool,
}

impl Terms {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
        self.next_position = 0;
    }

    /// Adds a word, folded, at the next position.
    pub fn push(&mut self, word: &str, folding: Folding, source: Range<usize>) {
        let start = self.bytes.len();
        folding.append(word, &mut self.bytes);
        self.shorten_from(start);
        if self.bytes.len() > start {
            self.spans.push(Span {
                start: start as u32,
                end: self.bytes.len() as u32,
                position: self.next_position,
                source_start: source.start as u32,
                source_end: source.end as u32,
            });
        }
        self.next_position += 1;
    }

    /// Replaces the end of an over-long last term by a hash of all of it, so that different words stay different.
    pub fn shorten_from(&mut self, start: usize) {
        if self.bytes.len() - start <= WORD_BYTES || self.keeps_long_words {
            return;
        }
        let hash = XxHash3_128::oneshot(&self.bytes[start..]);
        let head = &self.bytes[start..start + WORD_BYTES - HASH_DIGITS];
        let whole_characters = head.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
        self.bytes.truncate(start + whole_characters);
        self.bytes.extend(format!("{hash:0HASH_DIGITS$x}").bytes());
    }

    pub fn pad(&mut self) {
        self.bytes.extend_from_slice(&[0; PADDING]);
    }
}

/// The text of some of a buffer's bytes.
pub(super) fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("only whole characters are written")
}

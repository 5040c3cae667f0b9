//! The buffer that analysers fill.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use crate::limits::WORD_BYTES;

/// Readable bytes after the last term, so that a reader can load any term's first bytes at once.
const PADDING: usize = 16;

/// One term of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'t> {
    /// The term as the index holds it.
    pub text: &'t str,
    /// Its place among the words. Positions never decrease, and a stop word leaves a gap.
    pub position: u32,
    /// The bytes of the text that it came from.
    pub source: Range<usize>,
}

/// Where a term lies in [`Tokens::bytes`], and where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    pub position: u32,
    pub source_start: u32,
    pub source_end: u32,
}

/// The terms of one text. Reuse it for the next text, and analysis allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    bytes: Vec<u8>,
    spans: Vec<Span>,
    next_position: u32,
}

impl Tokens {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of terms.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are no terms.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The terms in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Token<'_>> + DoubleEndedIterator + Clone {
        let terms = str::from_utf8(&self.bytes).expect("only whole characters are written");
        self.spans.iter().map(|span| Token {
            text: &terms[span.start as usize..span.end as usize],
            position: span.position,
            source: span.source_start as usize..span.source_end as usize,
        })
    }

    /// Adds a term at the next position, for a custom analyser.
    pub fn push(&mut self, term: &str, source: Range<usize>) {
        let start = self.bytes.len() as u32;
        if term.len() <= WORD_BYTES {
            self.bytes.extend(term.bytes());
        } else {
            let mut hasher = DefaultHasher::new();
            hasher.write(term.as_bytes());
            self.bytes.extend(term.chars().take(50).collect::<String>().bytes());
            self.bytes.extend(format!("{:016x}", hasher.finish()).bytes());
        }
        let (source_start, source_end) = (source.start as u32, source.end as u32);
        if !term.is_empty() {
            let end = self.bytes.len() as u32;
            self.spans.push(Span { start, end, position: self.next_position, source_start, source_end });
        }
        self.next_position += 1;
    }

    /// What the spans point into. At least 16 bytes follow the last term.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
        self.next_position = 0;
    }

    pub(super) fn pad(&mut self) {
        self.bytes.extend([0; PADDING]);
    }
}

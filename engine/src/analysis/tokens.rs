//! The buffer that analysers fill.

use std::fmt;
use std::ops::Range;

use super::fold::Folding;
use super::reduce::Memory;
use super::terms::{Span, Terms, as_text};

/// One term of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'t> {
    /// The term as the index holds it.
    pub text: &'t str,
    /// Its place among the words. Positions never decrease, and a stop word leaves a gap.
    pub position: u32,
    /// The bytes of the text that it came from. Those of n-grams and of character pairs overlap.
    pub source: Range<usize>,
}

/// The terms of one text.
///
/// Reuse it from text to text, with any analysers: it keeps its memory, and remembers the stems that it has seen.
#[derive(Clone, Default)]
pub struct Tokens {
    pub(super) terms: Terms,
    pub(super) memory: Memory,
}

impl Tokens {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of terms.
    pub fn len(&self) -> usize {
        self.terms.spans.len()
    }

    /// Whether there are no terms.
    pub fn is_empty(&self) -> bool {
        self.terms.spans.is_empty()
    }

    /// The terms in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Token<'_>> + DoubleEndedIterator + Clone {
        let terms = as_text(self.bytes());
        self.spans().iter().map(|span| Token {
            text: &terms[span.term()],
            position: span.position,
            source: span.source(),
        })
    }

    /// Each term's bytes, and the first 16 of them as a little-endian number, which makes a quick hash key.
    #[inline]
    pub fn heads(&self) -> impl ExactSizeIterator<Item = (&[u8], u128)> {
        const MASKS: [u128; 17] = {
            let (mut masks, mut len) = ([u128::MAX; 17], 0);
            while len < 16 {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        let bytes = &self.terms.bytes[..];
        self.terms.spans.iter().map(move |span| {
            let (rest, len) = (&bytes[span.start as usize..], (span.end - span.start) as usize);
            (&rest[..len], rest.first_chunk().map_or(0, |&head| u128::from_le_bytes(head)) & MASKS[len.min(16)])
        })
    }

    /// Adds a term at the next position, for a [custom analyser](super::Analyzer::custom). `source` is where in the
    /// text it came from. An over-long term is shortened, and an empty one leaves a gap as a stop word does.
    pub fn push(&mut self, term: &str, source: Range<usize>) {
        self.terms.push(term, Folding::None, source);
    }

    /// What the spans point into. At least 16 bytes follow the last term.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.terms.bytes
    }

    pub(crate) fn spans(&self) -> &[Span] {
        &self.terms.spans
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

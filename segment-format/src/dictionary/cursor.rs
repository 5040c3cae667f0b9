//! Walks a dictionary in term order.

use super::{BLOCK_TERMS, Block, DictionaryLayout, Entry, SECTION};
use crate::Result;
use crate::container::Container;

/// A deterministic automaton over the bytes of a term.
pub trait Automaton {
    /// The state before any byte.
    fn start(&self) -> u32;
    /// The state after `byte`, or `None` if no term that goes on this way is accepted.
    fn step(&self, state: u32, byte: u8) -> Option<u32>;
    /// Whether a term may end in `state`.
    fn accepts(&self, state: u32) -> bool;
}

/// A place in a dictionary, at first before the first term.
pub(crate) struct TermCursor<'a> {
    file: &'a Container,
    layout: &'a DictionaryLayout,
    block: Block<'a>,
    block_number: usize,
    /// The ordinal of the term that `advance` moves to.
    next: usize,
    term: Vec<u8>,
    /// For [`advance_matching`](Self::advance_matching): the state after each prefix of the term, while it lives.
    states: Vec<u32>,
}

impl<'a> TermCursor<'a> {
    pub fn new(file: &'a Container, layout: &'a DictionaryLayout) -> Self {
        let (term, states) = (Vec::new(), Vec::new());
        Self { file, layout, block: Block::default(), block_number: usize::MAX, next: 0, term, states }
    }

    #[inline]
    pub fn term(&self) -> &[u8] {
        &self.term
    }

    /// The current term's entry. The cursor must be on a term.
    #[inline]
    pub fn entry(&self) -> Entry {
        Entry { ordinal: self.next - 1, postings: self.block.postings((self.next - 1) % BLOCK_TERMS) }
    }

    #[inline]
    fn load(&mut self, number: usize) -> Result<()> {
        if number != self.block_number {
            (self.block, self.block_number) = (self.layout.block(self.file, number)?, number);
        }
        Ok(())
    }

    /// Moves to the next term, and says whether there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.next >= self.layout.term_count {
            return Ok(false);
        }
        self.load(self.next / BLOCK_TERMS)?;
        let index = self.next % BLOCK_TERMS;
        self.term.truncate(self.block.prefix_len(index));
        self.term.extend_from_slice(self.block.suffix(index));
        self.next += 1;
        Ok(true)
    }

    /// Moves to the term with this ordinal, and says whether there is one.
    pub fn seek_ordinal(&mut self, ordinal: usize) -> Result<bool> {
        self.states.clear();
        if !(ordinal - ordinal % BLOCK_TERMS..=ordinal).contains(&self.next) {
            self.next = ordinal - ordinal % BLOCK_TERMS;
        }
        while self.next <= ordinal {
            if !self.advance()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Moves to the first term at or after `target`, and says whether there is one.
    pub fn seek(&mut self, target: &[u8]) -> Result<bool> {
        if self.layout.term_count == 0 {
            return Ok(false);
        }
        let number = self.layout.block_for(self.file, target)?;
        self.load(number)?;
        let (Ok(index) | Err(index)) = self.block.find(target);
        self.seek_ordinal(number * BLOCK_TERMS + index)
    }

    /// Moves to the next term that `automaton` accepts, and gives its final state. Terms under a prefix that it
    /// rejects are passed over unread. Every call must be with the same automaton.
    pub fn advance_matching(&mut self, automaton: &impl Automaton) -> Result<Option<u32>> {
        let least_shared = self.file.read(SECTION, self.layout.least_shared.clone())?;
        if self.states.is_empty() {
            self.states.push(automaton.start());
        }
        while self.next < self.layout.term_count {
            self.load(self.next / BLOCK_TERMS)?;
            let index = self.next % BLOCK_TERMS;
            let (prefix, suffix) = (self.block.prefix_len(index), self.block.suffix(index));
            self.next += 1;
            self.term.truncate(prefix);
            self.states.truncate(self.term.len() + 1);
            self.term.extend_from_slice(suffix);
            let mut state = Some(self.states[self.states.len() - 1]);
            for &byte in &self.term[self.states.len() - 1..] {
                state = state.and_then(|state| automaton.step(state, byte));
                let Some(state) = state else { break };
                self.states.push(state);
            }
            match (state, u8::try_from(self.states.len())) {
                (Some(state), _) if automaton.accepts(state) => return Ok(Some(state)),
                (None, Ok(dead_prefix)) => self.skip_terms_sharing(dead_prefix, least_shared)?,
                _ => {}
            }
        }
        Ok(None)
    }

    /// Passes over the terms that have `prefix` bytes or more in common with the current one.
    #[inline]
    fn skip_terms_sharing(&mut self, prefix: u8, least_shared: &[u8]) -> Result<()> {
        let mut from = self.next - self.block_number * BLOCK_TERMS;
        loop {
            if let Some(offset) = first_below(&self.block.shared[from..], prefix) {
                self.next = self.block_number * BLOCK_TERMS + from + offset;
                return Ok(());
            }
            let Some(offset) = first_below(&least_shared[self.block_number + 1..], prefix) else {
                self.next = self.layout.term_count;
                return Ok(());
            };
            self.load(self.block_number + 1 + offset)?;
            from = 0;
        }
    }
}

/// The index of the first of `bytes` that is under `limit`.
#[inline]
fn first_below(bytes: &[u8], limit: u8) -> Option<usize> {
    let (chunks, _) = bytes.as_chunks::<32>();
    let any_below = |chunk: &[u8; 32]| chunk.iter().fold(false, |any, &byte| any | (byte < limit));
    let start = 32 * chunks.iter().position(any_below).unwrap_or(chunks.len());
    bytes[start..].iter().position(|&byte| byte < limit).map(|offset| start + offset)
}

//! Walks a dictionary in term order.

use super::block::{BLOCK_TERMS, TermBlock};
use super::layout::{DictionaryLayout, Entry};
use super::walk::{Automaton, Walk};
use crate::Result;
use crate::container::Container;

/// A place in a dictionary, at first before the first term.
pub(crate) struct DictionaryCursor<'a> {
    file: &'a Container,
    layout: &'a DictionaryLayout,
    block: TermBlock<'a>,
    block_number: usize,
    /// The ordinal of the term that `advance` moves to.
    next: usize,
    term: Vec<u8>,
    walk: Option<Box<Walk<'a>>>,
}

impl<'a> DictionaryCursor<'a> {
    pub fn new(file: &'a Container, layout: &'a DictionaryLayout) -> Self {
        Self {
            file,
            layout,
            block: TermBlock::default(),
            block_number: usize::MAX,
            next: 0,
            term: Vec::new(),
            walk: None,
        }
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
        if ordinal == self.next || ordinal >= self.layout.term_count {
            self.next = ordinal;
            return self.advance();
        }
        self.load(ordinal / BLOCK_TERMS)?;
        self.block.read_term(ordinal % BLOCK_TERMS, &mut self.term);
        self.next = ordinal + 1;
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

    /// Moves to the next of the terms that `automaton` accepts, and gives its final state. Other moves do not change
    /// which is next. Every call must be with the same automaton.
    pub fn advance_matching(&mut self, automaton: &impl Automaton) -> Result<Option<u32>> {
        let walk = self.walk.get_or_insert_with(|| Box::new(Walk::new(self.file, self.layout, automaton)));
        let Some((ordinal, state)) = walk.next(automaton)? else { return Ok(None) };
        Ok(self.seek_ordinal(ordinal)?.then_some(state))
    }
}

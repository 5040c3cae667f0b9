//! Finds the terms that an automaton accepts.
//!
//! Each term is read from where it parts from the one before. Where the automaton rejects a byte, the walk leaps to
//! the least prefix that it could still accept.

use hashbrown::HashMap;

use super::block::{BLOCK_TERMS, TermBlock, common_prefix};
use super::layout::{DictionaryLayout, SECTION};
use crate::Result;
use crate::container::Container;

/// The longest prefix that a term is recorded to share with the one before.
const MOST_SHARED: usize = u8::MAX as usize;

/// A deterministic automaton over the bytes of a term.
pub trait Automaton {
    /// The state before any byte.
    fn start(&self) -> u32;
    /// The state after `byte`, or `None` if no term that goes on this way is accepted.
    fn step(&self, state: u32, byte: u8) -> Option<u32>;
    /// Whether a term may end in `state`.
    fn accepts(&self, state: u32) -> bool;
}

pub(super) struct Walk<'a> {
    file: &'a Container,
    layout: &'a DictionaryLayout,
    block: TermBlock<'a>,
    /// The number of the block after this one, and the index in this one of the next term to read.
    next_block: usize,
    index: usize,
    /// The start of the last term that was read, and the state before each of its bytes. The last slot is a spare.
    path: [u8; MOST_SHARED + 2],
    states: [u32; MOST_SHARED + 2],
    /// How many bytes of `path` the automaton took.
    depth: usize,
    /// For the states that have rejected a byte: a bit for each byte that they take.
    live_bytes: HashMap<u32, [u64; 4]>,
}

/// How the reading of a block stopped.
enum Stop {
    Accepted(u32),
    Rejected,
    End,
}

impl<'a> Walk<'a> {
    pub fn new(file: &'a Container, layout: &'a DictionaryLayout, automaton: &impl Automaton) -> Self {
        let (block, path, states) = (TermBlock::default(), [0; _], [automaton.start(); _]);
        Self { file, layout, block, next_block: 0, index: 0, path, states, depth: 0, live_bytes: HashMap::new() }
    }

    /// The ordinal and the final state of the next term that is accepted.
    pub fn next(&mut self, automaton: &impl Automaton) -> Result<Option<(usize, u32)>> {
        loop {
            match self.read_block(automaton) {
                Stop::Accepted(state) => {
                    return Ok(Some(((self.next_block - 1) * BLOCK_TERMS + self.index - 1, state)));
                }
                Stop::Rejected => self.leap(automaton)?,
                Stop::End if self.next_block >= self.layout.block_count() => return Ok(None),
                Stop::End => {
                    self.block = self.layout.block(self.file, self.next_block)?;
                    (self.next_block, self.index) = (self.next_block + 1, 0);
                }
            }
        }
    }

    #[inline]
    fn read_block(&mut self, automaton: &impl Automaton) -> Stop {
        let block = self.block;
        for index in self.index..block.shared.len() {
            let (mut depth, mut suffix) = (block.prefix_len(index), block.suffix(index));
            if index == 0 {
                depth = common_prefix(&self.path[..self.depth.min(MOST_SHARED)], suffix);
                suffix = &suffix[depth..];
            }
            let mut state = self.states[depth];
            for &byte in suffix {
                self.path[depth] = byte;
                let Some(next) = automaton.step(state, byte) else {
                    (self.index, self.depth) = (index + 1, depth);
                    return Stop::Rejected;
                };
                (state, depth) = (next, (depth + 1).min(MOST_SHARED + 1));
                self.states[depth] = state;
            }
            self.depth = depth;
            if automaton.accepts(state) {
                self.index = index + 1;
                return Stop::Accepted(state);
            }
        }
        self.index = block.shared.len();
        Stop::End
    }

    /// Passes over terms that cannot be accepted, now that the byte at `depth` was rejected.
    fn leap(&mut self, automaton: &impl Automaton) -> Result<()> {
        if self.depth >= MOST_SHARED {
            return Ok(());
        }
        let Some((depth, byte)) = (0..=self.depth).rev().find_map(|at| Some((at, self.next_live_byte(automaton, at)?)))
        else {
            (self.index, self.next_block) = (BLOCK_TERMS, self.layout.block_count());
            return Ok(());
        };
        self.depth = depth;
        let block = &self.block;
        let is_reached = |&index: &usize| {
            let shared = usize::from(block.shared[index]);
            shared <= depth && (shared < depth || block.suffix(index).first() >= Some(&byte))
        };
        self.index = (self.index..block.shared.len()).find(is_reached).unwrap_or(BLOCK_TERMS);
        if self.index < BLOCK_TERMS {
            return Ok(());
        }
        // Only a block whose terms all share the path can be passed over whole.
        let least_shared = self.file.read(SECTION, self.layout.least_shared.clone())?;
        if least_shared.get(self.next_block).is_some_and(|&least| usize::from(least) >= depth) {
            self.path[depth] = byte;
            self.next_block = self.layout.block_for(self.file, &self.path[..=depth])?.max(self.next_block);
        }
        Ok(())
    }

    /// The least byte past the path's at `depth` that the automaton takes there.
    #[inline]
    fn next_live_byte(&mut self, automaton: &impl Automaton, depth: usize) -> Option<u8> {
        let state = self.states[depth];
        let takes = |byte: u8| u64::from(automaton.step(state, byte).is_some());
        let word = |first: u8| (0..64).fold(0, |bits, bit| bits | takes(first + bit) << bit);
        let live = self.live_bytes.entry(state).or_insert_with(|| [0, 64, 128, 192].map(word));
        let mut from = self.path[depth].checked_add(1)?;
        loop {
            match live[usize::from(from / 64)] >> (from % 64) {
                0 => from = (from | 63).checked_add(1)?,
                bits => return Some(from + bits.trailing_zeros() as u8),
            }
        }
    }
}

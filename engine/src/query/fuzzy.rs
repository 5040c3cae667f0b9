//! The automaton that accepts the terms within a few edits of a word.

use std::fmt;
use std::sync::{Arc, OnceLock};

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use trommel_segment_format::Automaton;

use crate::error::{Error, Result};
use crate::limits::WORD_BYTES;

pub(super) const MAX_EDITS: u8 = 2;

/// Reads a term byte by byte. Edits count characters, and a swap of neighbours is one.
///
/// States below the length of the fixed prefix count its bytes; the others are the Levenshtein automaton's, shifted.
#[derive(Clone)]
pub(crate) struct FuzzyAutomaton {
    fixed: Box<[u8]>,
    rest: Arc<DFA>,
}

impl FuzzyAutomaton {
    /// The first `fixed_prefix` characters take no edit.
    pub fn new(word: &str, edits: u8, fixed_prefix: usize) -> Result<Self> {
        static BUILDERS: [OnceLock<LevenshteinAutomatonBuilder>; MAX_EDITS as usize + 1] =
            [const { OnceLock::new() }; _];
        Error::check_limit("the number of edits in a fuzzy query", edits.into(), MAX_EDITS.into())?;
        Error::check_limit("the number of characters in a fuzzy word", word.chars().count(), WORD_BYTES)?;
        let (fixed, rest) = word.split_at(word.char_indices().nth(fixed_prefix).map_or(word.len(), |(at, _)| at));
        let builder = BUILDERS[usize::from(edits)].get_or_init(|| LevenshteinAutomatonBuilder::new(edits, true));
        Ok(Self { fixed: fixed.as_bytes().into(), rest: Arc::new(builder.build_dfa(rest)) })
    }

    /// How far a term that ends in this accepting state is from the word.
    pub fn edits(&self, state: u32) -> u8 {
        self.distance(state).to_u8()
    }

    pub(super) fn bytes(&self) -> usize {
        self.rest.num_states() * size_of::<[u32; 256]>()
    }

    fn after_fixed(&self, read: u32) -> u32 {
        if read as usize == self.fixed.len() { read + self.rest.initial_state() } else { read }
    }

    #[inline]
    fn distance(&self, state: u32) -> Distance {
        state.checked_sub(self.fixed.len() as u32).map_or(Distance::AtLeast(u8::MAX), |state| self.rest.distance(state))
    }
}

impl Automaton for FuzzyAutomaton {
    fn start(&self) -> u32 {
        self.after_fixed(0)
    }

    #[inline]
    fn step(&self, state: u32, byte: u8) -> Option<u32> {
        let shift = self.fixed.len() as u32;
        match state.checked_sub(shift) {
            Some(state) => {
                Some(self.rest.transition(state, byte)).filter(|&next| next != SINK_STATE).map(|next| next + shift)
            }
            None => (self.fixed[state as usize] == byte).then(|| self.after_fixed(state + 1)),
        }
    }

    #[inline]
    fn accepts(&self, state: u32) -> bool {
        matches!(self.distance(state), Distance::Exact(_))
    }
}

impl fmt::Debug for FuzzyAutomaton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FuzzyAutomaton")
    }
}

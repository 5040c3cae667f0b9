//! The automaton that accepts the terms that fit a regular expression or a wildcard pattern.

use std::fmt;
use std::sync::Arc;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::{primitives::StateID, start};
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, HirKind, Repetition};

use super::tree::{Glob, globs};
use crate::error::{Error, Result};
use crate::limits::PATTERN_AUTOMATON_BYTES;

/// Bytes of a pattern as written. A Unicode class takes two of them, and some kilobytes once parsed.
const PATTERN_BYTES: usize = 32 << 10;

/// Reads a term byte by byte, and accepts it if the pattern fits all of it.
#[derive(Clone)]
pub(crate) struct PatternAutomaton {
    dfa: Arc<dense::DFA<Vec<u32>>>,
    start: u32,
    /// With the NFA that it was built from, which can be large, and slow to build, when the DFA is tiny.
    bytes: usize,
}

/// Brings the plain text of a pattern into the form of the field's terms.
type Normalize<'a> = &'a dyn Fn(&str) -> String;

impl PatternAutomaton {
    pub(super) fn regex(pattern: &str, normalize: Normalize) -> Result<Self> {
        check_length(pattern)?;
        let parsed = regex_syntax::ParserBuilder::new().dot_matches_new_line(true).build().parse(pattern);
        let hir = parsed.map_err(|error| match error {
            regex_syntax::Error::Parse(error) => invalid(error.kind()),
            regex_syntax::Error::Translate(error) => invalid(error.kind()),
            error => invalid(error),
        })?;
        Self::compile(&normalize_literals(hir, normalize))
    }

    pub(super) fn wildcard(pattern: &str, normalize: Normalize) -> Result<Self> {
        check_length(pattern)?;
        // Terms are valid UTF-8, so a character is a first byte and whatever continues it. Classes of bytes compile in
        // a fraction of the time that the class of all characters takes.
        let bytes = |ranges: &[(u8, u8)]| {
            Hir::class(Class::Bytes(ClassBytes::new(ranges.iter().map(|&(low, high)| ClassBytesRange::new(low, high)))))
        };
        let run = |sub| Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub: Box::new(sub) });
        let parts = globs(pattern).map(|glob| match glob {
            Glob::Plain(plain) => Hir::literal(plain.to_string().into_bytes()),
            Glob::AnyOne => Hir::concat(vec![bytes(&[(0, 0x7f), (0xc0, 0xff)]), run(bytes(&[(0x80, 0xbf)]))]),
            Glob::AnyRun => run(bytes(&[(0, 0xff)])),
        });
        Self::compile(&normalize_literals(Hir::concat(parts.collect()), normalize))
    }

    fn compile(hir: &Hir) -> Result<Self> {
        if hir.properties().look_set().contains_word() {
            return Err(invalid("a word boundary has no place in it, because it is matched against whole terms"));
        }
        let limit = Some(PATTERN_AUTOMATON_BYTES);
        let too_large = || Error::Limit {
            what: "the size in bytes of a pattern's automaton".into(),
            limit: PATTERN_AUTOMATON_BYTES as u64,
        };
        let nfa_config = thompson::Config::new().nfa_size_limit(limit).which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(hir).map_err(|_| too_large())?;
        // With leftmost-first matching, `a|ab` would never accept "ab".
        let dfa_config = dense::Config::new()
            .match_kind(MatchKind::All)
            .start_kind(StartKind::Anchored)
            .accelerate(false)
            .dfa_size_limit(limit)
            .determinize_size_limit(limit);
        let dfa = dense::Builder::new().configure(dfa_config).build_from_nfa(&nfa).map_err(|_| too_large())?;
        let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes)).map_err(invalid)?;
        Ok(Self { bytes: nfa.memory_usage() + dfa.memory_usage(), dfa: Arc::new(dfa), start: start.as_u32() })
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}

impl trommel_segment_format::Automaton for PatternAutomaton {
    fn start(&self) -> u32 {
        self.start
    }

    #[inline]
    fn step(&self, state: u32, byte: u8) -> Option<u32> {
        let next = self.dfa.next_state(StateID::new_unchecked(state as usize), byte);
        (!self.dfa.is_dead_state(next)).then_some(next.as_u32())
    }

    #[inline]
    fn accepts(&self, state: u32) -> bool {
        self.dfa.is_match_state(self.dfa.next_eoi_state(StateID::new_unchecked(state as usize)))
    }
}

pub(super) fn check_length(pattern: &str) -> Result<()> {
    Error::check_limit("the length in bytes of a pattern", pattern.len(), PATTERN_BYTES)
}

fn invalid(reason: impl fmt::Display) -> Error {
    Error::Invalid(format!("bad regular expression: {reason}"))
}

/// Classes stay as written: folding `[^a]` or `[à-ÿ]` would change what they mean.
fn normalize_literals(hir: Hir, normalize: Normalize) -> Hir {
    let each = |parts: Vec<Hir>| parts.into_iter().map(|part| normalize_literals(part, normalize)).collect();
    match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(normalize(&String::from_utf8_lossy(&literal.0)).into_bytes()),
        HirKind::Class(class) => Hir::class(class),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repetition) => {
            Hir::repetition(Repetition { sub: Box::new(normalize_literals(*repetition.sub, normalize)), ..repetition })
        }
        HirKind::Capture(capture) => normalize_literals(*capture.sub, normalize),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
    }
}

impl fmt::Debug for PatternAutomaton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PatternAutomaton")
    }
}

//! Finds the words of a stored text that a query matches.

use std::ops::{Bound, Range, RangeBounds};

use foldhash::HashMap;
use trommel_segment_format::Automaton;

use crate::analysis::Tokens;
use crate::error::Result;
use crate::model::{Field, FieldId, Kind};
use crate::query::{FuzzyAutomaton, Logical, MoreLikeThis, Occur, TermSelector};

/// A stretch of text to highlight.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub source: Range<usize>,
    /// Which part of the query matched it: an index into [`Marker::weights`].
    pub part: usize,
}

/// What the marker needs to know about the index.
pub(super) trait Vocabulary {
    /// How much it says about a text that it holds this term. Rare terms say more.
    fn weight(&self, term: &str) -> Result<f32>;
    /// The terms that a more-like-this query searches for.
    fn chosen_terms(&self, like_this: &MoreLikeThis) -> Result<Vec<String>>;
}

/// A pattern can stand for any term, so it gets the weight of a middling one.
const PATTERN_WEIGHT: f32 = 4.0;

/// A test of one token that is more than equality.
enum Pattern<'q> {
    Selector(&'q TermSelector),
    Prefix(&'q str),
    Fuzzy(&'q FuzzyAutomaton),
}

struct Phrase {
    /// Each word's place in the phrase, and its part.
    words: Vec<(u32, usize)>,
    slop: u32,
    part: usize,
}

/// The scoring clauses of one query on one field. Each term, pattern and phrase of them is a part.
pub(super) struct Marker<'q> {
    field: &'q Field,
    terms: HashMap<Box<[u8]>, usize>,
    /// For each first byte, the lengths of the terms that start with it, modulo 32. It turns most tokens away.
    term_lengths: [u32; 256],
    patterns: Vec<(Pattern<'q>, usize)>,
    phrases: Vec<Phrase>,
    parts: Vec<Part>,
    weights: Vec<f32>,
    /// The parts that have places in the current text.
    seen: Vec<usize>,
}

#[derive(Default)]
struct Part {
    /// Whether it is marked wherever it occurs, and not just within a phrase.
    stands_alone: bool,
    /// The tokens of the current text that it matches.
    places: Vec<usize>,
    /// While a phrase is being placed: how many of `places` its earlier words have used up.
    used: usize,
}

impl<'q> Marker<'q> {
    pub fn new(query: &'q Logical, id: FieldId, field: &'q Field, vocabulary: &impl Vocabulary) -> Result<Self> {
        let mut marker = Self {
            field,
            terms: HashMap::default(),
            term_lengths: [0; 256],
            patterns: Vec::new(),
            phrases: Vec::new(),
            parts: Vec::new(),
            weights: Vec::new(),
            seen: Vec::new(),
        };
        marker.learn(query, id, vocabulary)?;
        Ok(marker)
    }

    pub fn field_name(&self) -> &'q str {
        self.field.name()
    }

    /// How much a match of each part adds to a fragment.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    fn learn(&mut self, query: &'q Logical, id: FieldId, vocabulary: &impl Vocabulary) -> Result<()> {
        let alone = match query {
            Logical::Boolean { clauses, .. } => {
                let mut scoring = clauses.iter().filter(|(occur, _)| matches!(occur, Occur::Must | Occur::Should));
                return scoring.try_for_each(|(_, clause)| self.learn(clause, id, vocabulary));
            }
            Logical::DisMax { queries, .. } => {
                return queries.iter().try_for_each(|query| self.learn(query, id, vocabulary));
            }
            Logical::Boost(query, _) | Logical::Constant(query, _) => return self.learn(query, id, vocabulary),
            Logical::Phrase { field, words, slop, last_is_prefix } if *field == id => {
                let mut placed = Vec::with_capacity(words.len());
                for (index, (place, word)) in words.iter().enumerate() {
                    let is_prefix = *last_is_prefix && index + 1 == words.len();
                    placed.push((
                        *place,
                        if is_prefix { self.pattern(Pattern::Prefix(word)) } else { self.term(word, vocabulary)? },
                    ));
                }
                let part = self.part(placed.iter().map(|&(_, part)| self.weights[part]).sum());
                self.phrases.push(Phrase { words: placed, slop: *slop, part });
                return Ok(());
            }
            Logical::LikeThis { field, settings, .. } if *field == id => {
                for term in vocabulary.chosen_terms(settings)? {
                    let part = self.term(&term, vocabulary)?;
                    self.parts[part].stands_alone = true;
                }
                return Ok(());
            }
            Logical::Term { field, term, .. } if *field == id => self.term(term, vocabulary)?,
            Logical::Terms { field, selector } if *field == id => self.pattern(Pattern::Selector(selector)),
            Logical::Fuzzy { field, automaton, .. } if *field == id => self.pattern(Pattern::Fuzzy(automaton)),
            _ => return Ok(()),
        };
        self.parts[alone].stands_alone = true;
        Ok(())
    }

    fn part(&mut self, weight: f32) -> usize {
        self.parts.push(Part::default());
        self.weights.push(weight);
        self.parts.len() - 1
    }

    fn term(&mut self, term: &str, vocabulary: &impl Vocabulary) -> Result<usize> {
        if let Some(&part) = self.terms.get(term.as_bytes()) {
            return Ok(part);
        }
        let part = self.part(vocabulary.weight(term)?);
        self.terms.insert(term.as_bytes().into(), part);
        self.term_lengths[usize::from(term.bytes().next().unwrap_or(0))] |= 1 << (term.len() % 32);
        Ok(part)
    }

    fn pattern(&mut self, pattern: Pattern<'q>) -> usize {
        let part = self.part(PATTERN_WEIGHT);
        self.patterns.push((pattern, part));
        part
    }

    /// The matches in one value of the field, in order of their starts. They may overlap.
    pub fn marks(&mut self, text: &str, tokens: &mut Tokens) -> Vec<Mark> {
        let mut marks = Vec::new();
        if self.parts.is_empty() || text.is_empty() {
            return marks;
        }
        if self.field.kind() == Kind::Keyword {
            let patterns =
                self.patterns.iter().filter(|(pattern, _)| pattern.accepts(text.as_bytes())).map(|(_, part)| part);
            marks.extend(
                self.terms
                    .get(text.as_bytes())
                    .into_iter()
                    .chain(patterns)
                    .map(|&part| Mark { source: 0..text.len(), part }),
            );
            return marks;
        }
        self.field.analyzer().tokenize(text, tokens);
        self.find_places(tokens);
        for &part in self.seen.iter().filter(|&&part| self.parts[part].stands_alone) {
            marks.extend(
                self.parts[part].places.iter().map(|&token| Mark { source: source(tokens, token, token), part }),
            );
        }
        for phrase in &self.phrases {
            phrase.mark(tokens, &mut self.parts, &mut marks);
        }
        // A custom analyser may give a term no source, or its terms in any order.
        marks.retain(|mark| !mark.source.is_empty());
        marks.sort_unstable_by_key(|mark| mark.source.start);
        marks
    }

    fn find_places(&mut self, tokens: &Tokens) {
        self.seen.drain(..).for_each(|part| self.parts[part].places.clear());
        let bytes = tokens.bytes();
        let mut found = |part: usize, token| {
            if self.parts[part].places.is_empty() {
                self.seen.push(part);
            }
            self.parts[part].places.push(token);
        };
        for (token, span) in tokens.spans().iter().enumerate() {
            let (start, end) = (span.start as usize, span.end as usize);
            if self.term_lengths[usize::from(bytes[start])] >> ((end - start) % 32) & 1 == 1
                && let Some(&part) = self.terms.get(&bytes[start..end])
            {
                found(part, token);
            }
        }
        for (pattern, part) in &self.patterns {
            for (token, span) in tokens.spans().iter().enumerate() {
                if pattern.accepts(&bytes[span.start as usize..span.end as usize]) {
                    found(*part, token);
                }
            }
        }
    }
}

fn source(tokens: &Tokens, first: usize, last: usize) -> Range<usize> {
    tokens.spans()[first].source_start as usize..tokens.spans()[last].source_end as usize
}

impl Pattern<'_> {
    fn accepts(&self, term: &[u8]) -> bool {
        match self {
            Self::Prefix(prefix) => term.starts_with(prefix.as_bytes()),
            Self::Selector(TermSelector::Prefix(prefix)) => term.starts_with(prefix.as_bytes()),
            Self::Selector(TermSelector::Set(terms)) => {
                terms.binary_search_by(|each| each.as_bytes().cmp(term)).is_ok()
            }
            Self::Selector(TermSelector::Range(lower, upper)) => {
                let range: (Bound<&[u8]>, Bound<&[u8]>) =
                    (lower.as_ref().map(String::as_bytes), upper.as_ref().map(String::as_bytes));
                RangeBounds::<[u8]>::contains(&range, term)
            }
            Self::Selector(TermSelector::Pattern(automaton)) => accepts(automaton, term),
            Self::Fuzzy(automaton) => accepts(*automaton, term),
        }
    }
}

fn accepts(automaton: &impl Automaton, term: &[u8]) -> bool {
    let end = term.iter().try_fold(automaton.start(), |state, &byte| automaton.step(state, byte));
    end.is_some_and(|state| automaton.accepts(state))
}

impl Phrase {
    /// A token's offset is its position less its word's place. A match is a token for each word, none twice, with
    /// offsets within the slop of each other. This tries each lowest offset that could give one.
    fn mark(&self, tokens: &Tokens, parts: &mut [Part], marks: &mut Vec<Mark>) {
        let mut chosen = Vec::new();
        let mut lowest = -i64::from(self.words.last().map_or(0, |&(place, _)| place));
        loop {
            chosen.clear();
            self.words.iter().for_each(|&(_, part)| parts[part].used = 0);
            let (mut least, mut most) = (i64::MAX, i64::MIN);
            for (index, &(place, part)) in self.words.iter().enumerate() {
                let Part { places, used, .. } = &mut parts[part];
                let offset = |token: usize| i64::from(tokens.spans()[token].position) - i64::from(place);
                let mut at = places.partition_point(|&token| offset(token) < lowest).max(*used);
                // Only the last word can be a prefix, and so want a token that a different word took.
                while index + 1 == self.words.len() && places.get(at).is_some_and(|token| chosen.contains(token)) {
                    at += 1;
                }
                let Some(&token) = places.get(at) else { return };
                *used = at + 1;
                chosen.push(token);
                (least, most) = (least.min(offset(token)), most.max(offset(token)));
            }
            if most - least <= self.slop.into() {
                let mark = |first, last| Mark { source: source(tokens, first, last), part: self.part };
                match self.slop {
                    0 => marks.push(mark(chosen[0], chosen[chosen.len() - 1])),
                    _ => marks.extend(chosen.iter().map(|&token| mark(token, token))),
                }
            }
            lowest = (least + 1).max(most - i64::from(self.slop));
        }
    }
}

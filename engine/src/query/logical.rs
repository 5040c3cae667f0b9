//! A query that has met the schema: fields are numbers, words are terms, and values are keys.

use std::ops::{Bound, RangeInclusive};

use super::fuzzy::FuzzyAutomaton;
use super::pattern::PatternAutomaton;
use super::tree::{MoreLikeThis, Occur};
use crate::model::FieldId;

/// Positions between two values of a text field. A phrase's span and slop add up to less, so none crosses it.
pub(crate) const VALUE_GAP: u32 = 1024;

#[derive(Clone, Debug)]
pub(crate) enum Logical {
    All,
    Nothing,
    /// Scored by BM25, on a text or keyword field.
    Term {
        field: FieldId,
        term: String,
        doc_freq: Option<u32>,
    },
    /// Two or more words, each with its place in the phrase, from 0. The field has positions.
    Phrase {
        field: FieldId,
        words: Vec<(u32, String)>,
        slop: u32,
        last_is_prefix: bool,
    },
    /// Scores 1.
    Terms {
        field: FieldId,
        selector: TermSelector,
    },
    /// `chars` is the length of the word.
    Fuzzy {
        field: FieldId,
        automaton: FuzzyAutomaton,
        chars: usize,
        max_expansions: usize,
    },
    /// Ranges of keys: sorted, disjoint, and at least one. Scores 1.
    Numbers {
        field: FieldId,
        ranges: Vec<RangeInclusive<u64>>,
    },
    Exists {
        field: FieldId,
    },
    /// `counts` is in term order, and `min_term_freq` and `max_tokens` are already applied.
    LikeThis {
        field: FieldId,
        counts: Vec<(String, u32)>,
        settings: MoreLikeThis,
    },
    /// Some clause is not negative. Without a required clause, one optional clause has to match.
    Boolean {
        clauses: Vec<(Occur, Logical)>,
        minimum_match: u32,
    },
    DisMax {
        queries: Vec<Logical>,
        tie_breaker: f32,
    },
    Boost(Box<Logical>, f32),
    Constant(Box<Logical>, f32),
}

/// Picks terms from a dictionary.
#[derive(Clone, Debug)]
pub(crate) enum TermSelector {
    /// Sorted, without repeats.
    Set(Vec<String>),
    Prefix(String),
    Range(Bound<String>, Bound<String>),
    Pattern(PatternAutomaton),
}

impl Logical {
    pub(super) fn term(field: FieldId, term: impl Into<String>) -> Self {
        Self::Term { field, term: term.into(), doc_freq: None }
    }

    pub(super) fn term_set(field: FieldId, mut terms: Vec<String>) -> Self {
        terms.sort_unstable();
        terms.dedup();
        if terms.is_empty() { Self::Nothing } else { Self::Terms { field, selector: TermSelector::Set(terms) } }
    }

    pub(super) fn boosted(self, factor: f32) -> Self {
        if factor == 1.0 || matches!(self, Self::Nothing) { self } else { Self::Boost(Box::new(self), factor) }
    }

    /// The simplest form of a Boolean query: clauses that match nothing are gone, and plain unions are flat.
    pub(super) fn boolean(mut clauses: Vec<(Occur, Self)>, minimum_match: u32) -> Self {
        let is_required = |occur: &Occur| matches!(occur, Occur::Must | Occur::Filter);
        if clauses
            .iter()
            .any(|clause| matches!(clause, (Occur::Must | Occur::Filter, Self::Nothing) | (Occur::MustNot, Self::All)))
        {
            return Self::Nothing;
        }
        clauses.retain(|(_, clause)| !matches!(clause, Self::Nothing));
        let optional = clauses.iter().filter(|(occur, _)| *occur == Occur::Should).count();
        let needed = minimum_match.max(u32::from(!clauses.iter().any(|(occur, _)| is_required(occur))));
        if optional < needed as usize {
            return Self::Nothing;
        }
        if matches!(clauses[..], [(Occur::Must | Occur::Should, _)]) {
            return clauses.swap_remove(0).1;
        }
        let joins = |(occur, clause): &(Occur, Self)| *occur == Occur::Should && clause.is_union();
        if minimum_match <= 1 && clauses.iter().any(joins) {
            for clause in std::mem::take(&mut clauses) {
                match (joins(&clause), clause) {
                    (true, (_, Self::Boolean { clauses: inner, .. })) => clauses.extend(inner),
                    (_, clause) => clauses.push(clause),
                }
            }
        }
        Self::Boolean { clauses, minimum_match }
    }

    fn is_union(&self) -> bool {
        matches!(self, Self::Boolean { clauses, minimum_match: 0 } if clauses.iter().all(|(occur, _)| *occur == Occur::Should))
    }

    pub(super) fn dis_max(mut queries: Vec<Self>, tie_breaker: f32) -> Self {
        queries.retain(|query| !matches!(query, Self::Nothing));
        if queries.len() > 1 { Self::DisMax { queries, tie_breaker } } else { queries.pop().unwrap_or(Self::Nothing) }
    }
}

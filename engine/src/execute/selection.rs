//! Documents that are picked by a set of terms, by ranges of values or by having a field.

use std::cell::OnceCell;
use std::ops::{Bound, RangeInclusive};

use trommel_segment_format::{Content, DocSet, FieldReader, TermInfo};

use super::matchers::{Boxed, Listed, Range, Scope, Set, Term};
use super::memo::Memo;
use crate::Result;
use crate::model::FieldId;
use crate::query::TermSelector;

/// Opening a term's postings takes as long as scanning about this many values of a column.
const VALUES_PER_TERM: usize = 256;

/// A union of terms is kept as a list while it has less than one posting for this many documents.
const DOCS_PER_LISTED: u32 = 2048;

#[derive(Clone, Copy)]
pub(super) enum Criterion<'q> {
    Terms(&'q TermSelector),
    Numbers(&'q [RangeInclusive<u64>]),
    Exists,
}

pub(super) struct Selection<'q> {
    pub field: FieldId,
    pub criterion: Criterion<'q>,
    selected: Memo<Selected>,
}

/// What a selection comes to in one segment.
enum Selected {
    Nothing,
    Term(TermInfo),
    /// Ascending.
    Few(Vec<u32>),
    Many(DocSet),
    /// Ranges of the column's values, and their documents once a matcher has scanned it.
    Values(Vec<RangeInclusive<u64>>, OnceCell<DocSet>),
}

impl<'q> Selection<'q> {
    pub fn new(field: FieldId, criterion: Criterion<'q>) -> Self {
        Self { field, criterion, selected: Memo::new() }
    }

    pub fn leave_segment(&mut self) {
        self.selected = Memo::new();
    }

    /// The documents of the current segment, whose `field` this is. They score 0.
    pub fn matcher<'s>(&'s self, field: FieldReader<'s>, scope: Scope) -> Result<Option<Boxed<'s>>> {
        Ok(Some(match self.selected.get_or_find(|| self.select(field, scope))? {
            Selected::Nothing => return Ok(None),
            Selected::Term(term) => Box::new(Term::new(field.postings(term)?, None)),
            Selected::Few(docs) => Box::new(Listed::new(docs, None)),
            Selected::Many(docs) => Box::new(Set::borrowed(docs, docs.count())),
            Selected::Values(ranges, scanned) => Box::new(Range::new(field.column()?, ranges, scanned, scope)),
        }))
    }

    fn select(&self, field: FieldReader, scope: Scope) -> Result<Selected> {
        let ranges = match (self.criterion, field.content()) {
            (Criterion::Terms(selector), _) => return select_terms(field, selector, scope),
            (Criterion::Numbers(ranges), _) => ranges.to_vec(),
            (Criterion::Exists, Content::Keywords | Content::Numbers) => vec![0..=u64::MAX],
            (Criterion::Exists, Content::Text | Content::TextWithoutPositions) => {
                return Ok(Selected::Many(DocSet::where_nonzero(field.length_codes()?)));
            }
        };
        Ok(if field.statistics().doc_count == 0 {
            Selected::Nothing
        } else {
            Selected::Values(ranges, OnceCell::new())
        })
    }
}

fn select_terms(field: FieldReader, selector: &TermSelector, scope: Scope) -> Result<Selected> {
    let mut terms = field.terms();
    let ordinals = match selector {
        TermSelector::Set(wanted) => {
            return union(field, wanted.iter().filter_map(|term| field.term(term.as_bytes()).transpose()), scope);
        }
        TermSelector::Pattern(automaton) => {
            let mut next = || terms.advance_matching(automaton)?.map(|_| terms.info()).transpose();
            return union(field, std::iter::from_fn(|| next().transpose()), scope);
        }
        // No byte of UTF-8 is 0xff, and the least term after another ends in a 0.
        TermSelector::Prefix(prefix) => count_before(field, prefix, &[])?..count_before(field, prefix, &[0xff])?,
        TermSelector::Range(lower, upper) => {
            let start = match lower {
                Bound::Unbounded => 0,
                Bound::Included(term) => count_before(field, term, &[])?,
                Bound::Excluded(term) => count_before(field, term, &[0])?,
            };
            start..match upper {
                Bound::Unbounded => field.term_count(),
                Bound::Included(term) => count_before(field, term, &[0])?,
                Bound::Excluded(term) => count_before(field, term, &[])?,
            }
        }
    };
    if field.content() == Content::Keywords && ordinals.len() * VALUES_PER_TERM > scope.doc_count as usize {
        return Ok(Selected::Values(vec![ordinals.start as u64..=ordinals.end as u64 - 1], OnceCell::new()));
    }
    let mut term_at = |ordinal| terms.seek_ordinal(ordinal)?.then(|| terms.info()).transpose();
    union(field, ordinals.filter_map(|ordinal| term_at(ordinal).transpose()), scope)
}

fn union(
    field: FieldReader,
    mut terms: impl Iterator<Item = trommel_segment_format::Result<TermInfo>>,
    scope: Scope,
) -> Result<Selected> {
    let Some(first) = terms.next().transpose()? else { return Ok(Selected::Nothing) };
    let Some(second) = terms.next() else { return Ok(Selected::Term(first)) };
    let (mut terms, mut few) = ([Ok(first), second].into_iter().chain(terms).peekable(), Vec::new());
    let room = (scope.doc_count / DOCS_PER_LISTED) as usize;
    while let Some(term) =
        terms.next_if(|term| term.as_ref().is_ok_and(|term| few.len() + term.doc_freq as usize <= room))
    {
        field.postings(&term?)?.for_each(|doc, _| few.push(doc))?;
    }
    if terms.peek().is_none() {
        few.sort_unstable();
        return Ok(Selected::Few(few));
    }
    let mut docs = DocSet::empty(scope.doc_count);
    few.into_iter().for_each(|doc| docs.insert(doc));
    for term in terms {
        scope.deadline.check()?;
        field.postings(&term?)?.add_to(&mut docs)?;
    }
    Ok(Selected::Many(docs))
}

/// How many terms of a field are less than `term` followed by `suffix`.
fn count_before(field: FieldReader, term: &str, suffix: &[u8]) -> Result<usize> {
    let mut terms = field.terms();
    Ok(if terms.seek(&[term.as_bytes(), suffix].concat())? { terms.ordinal() } else { field.term_count() })
}

//! Picks the matchers for a plan in one segment.

use std::ops::Bound;

use trommel_segment_format::{Content, DocSet, FieldReader, Postings, TermInfo};

use super::matchers::{
    AllOf, AnyOf, Boxed, Constant, Everything, Listed, Matcher, Phrase, Range, Rule, Scope, Scorer, Set, Term,
    phrase_prefix,
};
use super::plan::{PhrasePlan, Plan, Selection, Weight, Word};
use crate::Result;
use crate::model::FieldId;
use crate::query::{Occur, TermSelector};
use crate::snapshot::{SegmentView, Snapshot, saturate};

/// Opening a term's postings takes as long as scanning about this many values of a column.
const VALUES_PER_TERM: usize = 256;

/// A union of terms is kept as a list while it has less than one posting for this many documents.
const DOCS_PER_LISTED: u32 = 2048;

/// `None` if nothing in the segment can match.
type Built<'s> = Result<Option<Boxed<'s>>>;

pub(super) struct Builder<'s> {
    pub segment: &'s SegmentView,
    /// The segment's place in the snapshot.
    place: usize,
    pub scope: Scope,
}

#[derive(Default)]
struct Clauses<'s> {
    scored: Vec<Boxed<'s>>,
    filters: Vec<Boxed<'s>>,
    excluded: Vec<Boxed<'s>>,
    optional: Vec<Boxed<'s>>,
    minimum_match: u32,
}

impl<'s> Builder<'s> {
    pub fn new(snapshot: &'s Snapshot, place: usize) -> Self {
        let segment = &snapshot.segments()[place];
        Self { segment, place, scope: Scope { doc_count: segment.max_doc(), deadline: snapshot.deadline() } }
    }

    /// The visible matches.
    pub fn visible(&self, plan: &Plan<'s>) -> Built<'s> {
        self.scope.deadline.check()?;
        let Some(docs) = self.segment.visible() else { return self.build(plan) };
        if self.segment.doc_count() == 0 {
            return Ok(None);
        }
        let filters: Vec<Boxed> = vec![Box::new(Set::borrowed(docs, self.segment.doc_count()))];
        match plan {
            Plan::Boolean { clauses, minimum_match } => self.boolean(clauses, *minimum_match, filters),
            plan => self
                .build(plan)?
                .map(|only| self.join(Clauses { scored: vec![only], filters, ..Clauses::default() }))
                .transpose(),
        }
    }

    /// The matches, visible or not.
    pub fn build(&self, plan: &Plan<'s>) -> Built<'s> {
        let constant =
            |matcher: Option<Boxed<'s>>, score| Ok(matcher.map(|matcher| boxed(Constant { matcher, score })));
        match plan {
            Plan::Unscored(selection) => self.select(selection),
            Plan::Constant(plan, score) => constant(self.build(plan)?, *score),
            Plan::Term(word, Some(weight)) if weight.is_keyword => {
                constant(self.term(word, None)?, saturate(weight.value(), weight.field.inverse_norm(1)))
            }
            Plan::Term(word, weight) => self.term(word, *weight),
            Plan::Phrase(phrase) => self.phrase(phrase),
            Plan::Boolean { clauses, minimum_match } => self.boolean(clauses, *minimum_match, Vec::new()),
            Plan::DisMax { plans, tie_breaker } => {
                let mut matchers: Vec<_> =
                    plans.iter().filter_map(|plan| self.build(plan).transpose()).collect::<Result<_>>()?;
                Ok(if matchers.len() > 1 {
                    Some(boxed(AnyOf::new(matchers, Rule::Best(*tie_breaker), self.scope)))
                } else {
                    matchers.pop()
                })
            }
        }
    }

    fn field(&self, field: FieldId) -> FieldReader<'s> {
        self.segment.segment().field(field)
    }

    #[inline]
    fn postings(&self, word: &Word) -> Result<Option<Postings<'s>>> {
        Ok(word.in_segments[self.place].as_ref().map(|term| self.field(word.field).postings(term)).transpose()?)
    }

    fn scorer(&self, field: FieldId, weight: Option<Weight<'s>>) -> Result<Option<Scorer<'s>>> {
        weight.map(|weight| Scorer::new(weight.value(), weight.field, self.field(field))).transpose()
    }

    fn term(&self, word: &Word, weight: Option<Weight<'s>>) -> Built<'s> {
        let Some(postings) = self.postings(word)? else { return Ok(None) };
        Ok(Some(boxed(Term::new(postings, self.scorer(word.field, weight)?))))
    }

    fn phrase(&self, plan: &PhrasePlan<'s>) -> Built<'s> {
        let mut words = Vec::with_capacity(plan.words.len());
        for (place, word) in &plan.words {
            let Some(term) = &word.in_segments[self.place] else { return Ok(None) };
            words.push((*place, term));
        }
        let field = plan.words[0].1.field;
        let (scorer, field) = (self.scorer(field, plan.weight)?, self.field(field));
        Ok(Some(match plan.prefix {
            None => boxed(Phrase::new(field, words, plan.slop, scorer)?),
            Some(prefix) => {
                boxed(phrase_prefix(Phrase::new(field, words, 0, None)?, prefix, field, scorer, self.scope)?)
            }
        }))
    }

    fn boolean(&self, plans: &[(Occur, Plan<'s>)], minimum_match: u32, filters: Vec<Boxed<'s>>) -> Built<'s> {
        let mut clauses = Clauses { filters, minimum_match, ..Clauses::default() };
        for (occur, plan) in plans {
            match (occur, self.build(plan)?) {
                (Occur::Must | Occur::Filter, None) => return Ok(None),
                (Occur::Must, matcher) => clauses.scored.extend(matcher),
                (Occur::Filter, matcher) => clauses.filters.extend(matcher),
                (Occur::MustNot, matcher) => clauses.excluded.extend(matcher),
                (Occur::Should, matcher) => clauses.optional.extend(matcher),
            }
        }
        if clauses.optional.len() < minimum_match as usize { Ok(None) } else { self.join(clauses).map(Some) }
    }

    fn join(&self, clauses: Clauses<'s>) -> Result<Boxed<'s>> {
        let Clauses { mut scored, mut filters, excluded, mut optional, minimum_match } = clauses;
        if minimum_match > 0 && optional.len() == 1 {
            scored.append(&mut optional);
        } else if minimum_match > 0 {
            let union = AnyOf::new(std::mem::take(&mut optional), Rule::AtLeast(minimum_match), self.scope);
            if scored.is_empty() && !(filters.is_empty() && excluded.is_empty()) {
                return union.filtered(self.all_of(filters, excluded, optional));
            }
            scored.push(boxed(union));
        }
        scored.append(&mut filters);
        Ok(self.all_of(scored, excluded, optional))
    }

    fn all_of(&self, mut required: Vec<Boxed<'s>>, excluded: Vec<Boxed<'s>>, optional: Vec<Boxed<'s>>) -> Boxed<'s> {
        if required.is_empty() {
            required.push(boxed(Everything::new(self.scope)));
        }
        if required.len() == 1 && excluded.is_empty() && optional.is_empty() {
            return required.swap_remove(0);
        }
        boxed(AllOf::new(required, excluded, optional, self.scope))
    }

    fn select(&self, selection: &Selection) -> Built<'s> {
        let (column, ranges) = match *selection {
            Selection::All => return Ok(Some(boxed(Everything::new(self.scope)))),
            Selection::Nothing => return Ok(None),
            Selection::Terms(field, selector) => return self.terms(self.field(field), selector),
            Selection::Numbers(field, ranges) => (self.field(field).column()?, ranges.to_vec()),
            Selection::Exists(field) => match self.field(field).content() {
                Content::Keywords | Content::Numbers => (self.field(field).column()?, vec![0..=u64::MAX]),
                Content::Text | Content::TextWithoutPositions => {
                    return Ok(Some(boxed(Set::new(DocSet::where_nonzero(self.field(field).length_codes()?)))));
                }
            },
        };
        Ok((column.value_count() > 0).then(|| boxed(Range::new(column, ranges, self.scope))))
    }

    fn terms(&self, field: FieldReader<'s>, selector: &TermSelector) -> Built<'s> {
        let ordinals = match selector {
            TermSelector::Set(wanted) => {
                let found = wanted.iter().filter_map(|term| field.term(term.as_bytes()).transpose());
                return self.union(field, found.map(|term| Ok(term?)));
            }
            TermSelector::Pattern(automaton) => {
                let mut terms = field.terms();
                let mut next = || Ok(terms.advance_matching(automaton)?.map(|_| terms.info()).transpose()?);
                return self.union(field, std::iter::from_fn(|| next().transpose()));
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
        if field.content() == Content::Keywords && ordinals.len() * VALUES_PER_TERM > self.scope.doc_count as usize {
            let range = ordinals.start as u64..=ordinals.end as u64 - 1;
            return Ok(Some(boxed(Range::new(field.column()?, vec![range], self.scope))));
        }
        let mut terms = field.terms();
        self.union(
            field,
            ordinals.filter_map(|ordinal| {
                let term = terms.seek_ordinal(ordinal).and_then(|found| found.then(|| terms.info()).transpose());
                term.map_err(Into::into).transpose()
            }),
        )
    }

    fn union(&self, field: FieldReader<'s>, mut terms: impl Iterator<Item = Result<TermInfo>>) -> Built<'s> {
        let Some(first) = terms.next().transpose()? else { return Ok(None) };
        let Some(second) = terms.next() else { return Ok(Some(boxed(Term::new(field.postings(&first)?, None)))) };
        let (mut terms, mut few) = ([Ok(first), second].into_iter().chain(terms).peekable(), Vec::new());
        let room = (self.scope.doc_count / DOCS_PER_LISTED) as usize;
        while let Some(term) =
            terms.next_if(|term| term.as_ref().is_ok_and(|term| few.len() + term.doc_freq as usize <= room))
        {
            field.postings(&term?)?.for_each(|doc, _| few.push(doc))?;
        }
        if terms.peek().is_none() {
            few.sort_unstable();
            return Ok(Some(boxed(Listed::new(few, None))));
        }
        let mut docs = DocSet::empty(self.scope.doc_count);
        few.into_iter().for_each(|doc| docs.insert(doc));
        for term in terms {
            self.scope.deadline.check()?;
            field.postings(&term?)?.add_to(&mut docs)?;
        }
        Ok(Some(boxed(Set::new(docs))))
    }
}

fn boxed<'s>(matcher: impl Matcher + 's) -> Boxed<'s> {
    Box::new(matcher)
}

/// How many terms of a field are less than `term` followed by `suffix`.
fn count_before(field: FieldReader, term: &str, suffix: &[u8]) -> Result<usize> {
    let mut terms = field.terms();
    Ok(if terms.seek(&[term.as_bytes(), suffix].concat())? { terms.ordinal() } else { field.term_count() })
}

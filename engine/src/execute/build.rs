//! Picks the matchers for a plan in one segment.

use trommel_segment_format::{FieldReader, Postings};

use super::matchers::{
    AllOf, AnyOf, Boxed, Constant, Everything, Listed, Matcher, Phrase, Rule, Scope, Scorer, Set, Term,
    completed_phrases,
};
use super::plan::{PhrasePlan, Plan, Weight, Word};
use crate::Result;
use crate::model::FieldId;
use crate::query::Occur;
use crate::snapshot::{SegmentView, Snapshot, saturate};

/// `None` if nothing in the segment can match.
type Built<'s> = Result<Option<Boxed<'s>>>;

pub(super) struct Builder<'s> {
    plan: &'s Plan<'s>,
    pub segment: &'s SegmentView,
    /// The segment's place in the snapshot.
    pub place: usize,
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

/// How many times a search builds its matchers in each segment.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passes {
    One,
    Several,
}

impl Snapshot {
    /// Runs the visible matches of `plan`, in each segment that may have one.
    pub(super) fn in_each_segment(
        &self,
        mut plan: Plan,
        passes: Passes,
        mut run: impl FnMut(&Builder, Boxed) -> Result<()>,
    ) -> Result<()> {
        for place in 0..self.segments().len() {
            let builder = Builder::new(self, &plan, place, passes);
            builder.visible()?.map_or(Ok(()), |matcher| run(&builder, matcher))?;
            plan.leave_segment();
        }
        Ok(())
    }
}

impl<'s> Builder<'s> {
    pub fn new(snapshot: &'s Snapshot, plan: &'s Plan<'s>, place: usize, passes: Passes) -> Self {
        let (segment, keeps_scans) = (&snapshot.segments()[place], passes == Passes::Several);
        let scope = Scope { doc_count: segment.max_doc(), deadline: snapshot.deadline(), keeps_scans };
        Self { plan, segment, place, scope }
    }

    /// The visible matches.
    pub fn visible(&self) -> Built<'s> {
        self.scope.deadline.check()?;
        let Some(docs) = self.segment.visible() else { return self.build(self.plan) };
        if self.segment.doc_count() == 0 {
            return Ok(None);
        }
        let filters: Vec<Boxed> = vec![Box::new(Set::borrowed(docs, self.segment.doc_count()))];
        match self.plan {
            Plan::Boolean { clauses, minimum_match } => self.boolean(clauses, *minimum_match, filters),
            plan => self
                .build(plan)?
                .map(|only| self.join(Clauses { scored: vec![only], filters, ..Clauses::default() }))
                .transpose(),
        }
    }

    /// The matches, visible or not.
    pub fn build(&self, plan: &'s Plan<'s>) -> Built<'s> {
        let constant =
            |matcher: Option<Boxed<'s>>, score| Ok(matcher.map(|matcher| boxed(Constant { matcher, score })));
        match plan {
            Plan::All => Ok(Some(boxed(Everything::new(self.scope)))),
            Plan::Nothing => Ok(None),
            Plan::Selection(selection) => selection.matcher(self.field(selection.field), self.scope),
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

    fn phrase(&self, plan: &'s PhrasePlan<'s>) -> Built<'s> {
        let mut words = Vec::with_capacity(plan.words.len());
        for (place, word) in &plan.words {
            let Some(term) = &word.in_segments[self.place] else { return Ok(None) };
            words.push((*place, term));
        }
        let field = plan.words[0].1.field;
        let (scorer, field) = (self.scorer(field, plan.weight)?, self.field(field));
        let Some(prefix) = &plan.prefix else { return Ok(Some(boxed(Phrase::new(field, words, plan.slop, scorer)?))) };
        let find =
            || completed_phrases(Phrase::new(field, words, 0, None)?, (prefix.place, prefix.text), field, self.scope);
        Ok(Some(boxed(Listed::new(prefix.occurrences.get_or_find(find)?, scorer))))
    }

    fn boolean(&self, plans: &'s [(Occur, Plan<'s>)], minimum_match: u32, filters: Vec<Boxed<'s>>) -> Built<'s> {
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
}

fn boxed<'s>(matcher: impl Matcher + 's) -> Boxed<'s> {
    Box::new(matcher)
}

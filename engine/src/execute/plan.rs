//! Weighs a query with a snapshot's statistics.
//!
//! A plan's shape decides where sums are rounded, so it never depends on how the documents are cut into segments.

use std::borrow::Cow;

use foldhash::HashMap;
use trommel_segment_format::TermInfo;

use super::expand::most_telling;
use super::memo::Memo;
use super::selection::{Criterion, Selection};
use crate::Result;
use crate::model::{FieldId, Kind};
use crate::query::{Logical, MoreLikeThis, Occur, Query};
use crate::snapshot::{FieldScoring, Snapshot};

pub(super) enum Plan<'q> {
    Nothing,
    /// Its matches score 0, as those of a selection do.
    All,
    Selection(Selection<'q>),
    Term(Word<'q>, Option<Weight<'q>>),
    Phrase(PhrasePlan<'q>),
    /// Without a required clause, `minimum_match` is at least 1.
    Boolean {
        clauses: Vec<(Occur, Plan<'q>)>,
        minimum_match: u32,
    },
    DisMax {
        plans: Vec<Plan<'q>>,
        tie_breaker: f32,
    },
    Constant(Box<Plan<'q>>, f32),
}

/// A term, looked up in each segment.
pub(super) struct Word<'q> {
    pub field: FieldId,
    pub text: Cow<'q, str>,
    pub in_segments: Vec<Option<TermInfo>>,
}

pub(super) struct PhrasePlan<'q> {
    /// Each with its place. There is at least one.
    pub words: Vec<(u32, Word<'q>)>,
    /// What follows them. It adds nothing to the weight.
    pub prefix: Option<Prefix<'q>>,
    pub slop: u32,
    pub weight: Option<Weight<'q>>,
}

pub(super) struct Prefix<'q> {
    pub place: u32,
    pub text: &'q str,
    /// The document of each occurrence of the whole phrase in the current segment.
    pub occurrences: Memo<Vec<u32>>,
}

/// What the score of a term or phrase approaches as its frequency rises.
#[derive(Clone, Copy)]
pub(super) struct Weight<'q> {
    pub boost: f32,
    pub idf: f32,
    pub field: &'q FieldScoring,
    pub is_keyword: bool,
}

impl Weight<'_> {
    pub fn value(&self) -> f32 {
        self.boost * self.idf
    }
}

/// The boost of a query that is scored. It is `None` for one that only has to match, which needs no statistics.
pub(super) type Boost = Option<f32>;

impl Snapshot {
    pub(crate) fn resolve(&self, query: &Query) -> Result<Logical> {
        query.resolve(self.schema(), self.deadline())
    }

    pub(super) fn plan<'q>(&'q self, query: &'q Logical, boost: Boost) -> Result<Plan<'q>> {
        let select = |field, criterion| Plan::Selection(Selection::new(field, criterion)).with_score(boost);
        let times = |factor: f32| boost.map(|boost| boost * factor.abs());
        Ok(match query {
            Logical::All => Plan::All.with_score(boost),
            Logical::Nothing => Plan::Nothing,
            Logical::Terms { field, selector } => select(*field, Criterion::Terms(selector)),
            Logical::Numbers { field, ranges } => select(*field, Criterion::Numbers(ranges)),
            Logical::Exists { field } => select(*field, Criterion::Exists),
            Logical::Term { field, term, doc_freq } => {
                self.plan_term(self.look_up(*field, term)?, doc_freq.map(u64::from), boost)?
            }
            Logical::Phrase { field, words, slop, last_is_prefix } => {
                let (words, prefix) = words.split_at(words.len() - usize::from(*last_is_prefix));
                let look_up = |(place, word): &'q (u32, String)| Ok((*place, self.look_up(*field, word)?));
                let words: Vec<_> = words.iter().map(look_up).collect::<Result<_>>()?;
                let doc_freqs = words.iter().map(|(_, word)| self.doc_freq_of(word));
                let weight = self.weigh(*field, doc_freqs, boost)?;
                let prefix = prefix.first().map(|(place, prefix)| Prefix {
                    place: *place,
                    text: prefix,
                    occurrences: Memo::new(),
                });
                Plan::Phrase(PhrasePlan { words, prefix, slop: *slop, weight })
            }
            Logical::Fuzzy { field, automaton, chars, max_expansions } => {
                let (terms, doc_freq) = self.closest_terms(*field, automaton, *chars, *max_expansions)?;
                let plan =
                    |(term, closeness)| self.plan_term(self.look_up(*field, term)?, Some(doc_freq), times(closeness));
                Plan::any_of(terms.into_iter().map(plan))?
            }
            Logical::LikeThis { field, counts, settings } => {
                let plan = |((word, doc_freq), factor)| self.plan_term(word, Some(doc_freq), times(factor));
                Plan::any_of(self.telling_words(*field, counts, settings)?.into_iter().map(plan))?
            }
            Logical::Boolean { clauses, minimum_match } => {
                let mut plans = Vec::with_capacity(clauses.len());
                // Beside a required clause, optional ones change nothing but the score.
                let has_required = clauses.iter().any(|(occur, _)| matches!(occur, Occur::Must | Occur::Filter));
                let skips_optional = boost.is_none() && has_required && *minimum_match == 0;
                for ((occur, clause), repeats) in clauses.iter().zip(repeats(clauses, *minimum_match)) {
                    let is_scored = matches!(occur, Occur::Must | Occur::Should);
                    if repeats > 0 && !(skips_optional && *occur == Occur::Should) {
                        plans.push((*occur, self.plan(clause, times(repeats as f32).filter(|_| is_scored))?));
                    }
                }
                Plan::boolean(plans, *minimum_match)
            }
            Logical::DisMax { queries, tie_breaker } => {
                let plans = queries.iter().map(|query| self.plan(query, boost));
                match boost {
                    None => Plan::any_of(plans)?,
                    Some(_) => Plan::DisMax { plans: plans.collect::<Result<_>>()?, tie_breaker: tie_breaker.abs() },
                }
            }
            Logical::Boost(query, factor) => self.plan(query, times(*factor))?,
            Logical::Constant(query, score) => self.plan(query, None)?.with_score(times(*score)),
        })
    }

    /// The terms that a more-like-this query keeps, each with its document frequency and its boost.
    pub(super) fn telling_words<'q>(
        &self,
        field: FieldId,
        counts: &'q [(String, u32)],
        settings: &MoreLikeThis,
    ) -> Result<Vec<((Word<'q>, u64), f32)>> {
        let mut candidates = Vec::with_capacity(counts.len());
        for (term, count) in counts {
            let word = self.look_up(field, term)?;
            let doc_freq = self.doc_freq_of(&word)?;
            candidates.push(((word, doc_freq), *count, doc_freq));
        }
        Ok(most_telling(candidates, self.field_scoring(field)?.statistics.doc_count, settings))
    }

    fn look_up<'q>(&self, field: FieldId, text: impl Into<Cow<'q, str>>) -> Result<Word<'q>> {
        self.check_deadline()?;
        let (text, mut in_segments) = (text.into(), Vec::with_capacity(self.segments().len()));
        for segment in self.segments() {
            in_segments.push(segment.segment().field(field).term(text.as_bytes())?);
        }
        Ok(Word { field, text, in_segments })
    }

    pub(super) fn doc_freq_of(&self, word: &Word) -> Result<u64> {
        let found =
            self.segments().iter().zip(&word.in_segments).filter_map(|(segment, term)| Some((segment, term.as_ref()?)));
        found.map(|(segment, term)| self.doc_freq_in(segment, word.field, term).map(u64::from)).sum()
    }

    fn plan_term<'q>(&'q self, word: Word<'q>, doc_freq: Option<u64>, boost: Boost) -> Result<Plan<'q>> {
        let doc_freq = std::iter::once_with(|| doc_freq.map_or_else(|| self.doc_freq_of(&word), Ok));
        let weight = self.weigh(word.field, doc_freq, boost)?;
        Ok(Plan::Term(word, weight))
    }

    /// `doc_freqs` is read only if there is a boost.
    fn weigh(
        &self,
        field: FieldId,
        doc_freqs: impl Iterator<Item = Result<u64>>,
        boost: Boost,
    ) -> Result<Option<Weight<'_>>> {
        let Some(boost) = boost else { return Ok(None) };
        let is_keyword = self.schema().by_id(field).is_some_and(|field| field.kind() == Kind::Keyword);
        let field = self.field_scoring(field)?;
        let idf = doc_freqs.map(|doc_freq| Ok(f64::from(field.idf(doc_freq?)))).sum::<Result<f64>>()? as f32;
        Ok(Some(Weight { boost, idf, field, is_keyword }))
    }
}

/// How many times each clause counts. The first of equal terms counts for all, so that they are read once.
fn repeats(clauses: &[(Occur, Logical)], minimum_match: u32) -> Vec<u32> {
    let (mut repeats, mut firsts) = (vec![1; clauses.len()], HashMap::default());
    for (at, (occur, clause)) in clauses.iter().enumerate().filter(|_| clauses.len() > 2 && minimum_match <= 1) {
        if let Logical::Term { field, term, doc_freq: None } = clause {
            repeats[at] = 0;
            repeats[*firsts.entry((*occur as u8, field, term)).or_insert(at)] += 1;
        }
    }
    repeats
}

impl Plan<'_> {
    /// Forgets what was found in one segment. It has to come before the plan is used in another.
    pub fn leave_segment(&mut self) {
        match self {
            Self::Nothing | Self::All | Self::Term(..) => {}
            Self::Selection(selection) => selection.leave_segment(),
            Self::Phrase(phrase) => phrase.prefix.iter_mut().for_each(|prefix| prefix.occurrences = Memo::new()),
            Self::Boolean { clauses, .. } => clauses.iter_mut().for_each(|(_, plan)| plan.leave_segment()),
            Self::DisMax { plans, .. } => plans.iter_mut().for_each(Self::leave_segment),
            Self::Constant(plan, _) => plan.leave_segment(),
        }
    }

    fn with_score(self, score: Boost) -> Self {
        match score {
            Some(score) => Self::Constant(Box::new(self), score),
            None => self,
        }
    }

    fn any_of(plans: impl Iterator<Item = Result<Self>>) -> Result<Self> {
        let clauses = plans.map(|plan| Ok((Occur::Should, plan?))).collect::<Result<_>>()?;
        Ok(Self::Boolean { clauses, minimum_match: 1 })
    }

    /// Lifts the clauses of inner groups where that changes no match, so that one algorithm sees them all.
    fn boolean(mut clauses: Vec<(Occur, Self)>, mut minimum_match: u32) -> Self {
        let count = |wanted: &[Occur]| clauses.iter().filter(|(occur, _)| wanted.contains(occur)).count();
        let is_only_must = count(&[Occur::Must, Occur::Should]) == 1 && minimum_match == 0;
        if count(&[Occur::Must, Occur::Filter]) == 0 {
            minimum_match = minimum_match.max(1);
        }
        if clauses.iter().any(|(_, plan)| matches!(plan, Self::Boolean { .. })) {
            for clause in std::mem::take(&mut clauses) {
                match clause {
                    (Occur::Must, Self::Boolean { clauses: inner, minimum_match: needed }) if is_only_must => {
                        clauses.extend(inner);
                        minimum_match = needed;
                    }
                    (Occur::Should, Self::Boolean { clauses: inner, minimum_match: 1 })
                        if minimum_match <= 1 && inner.iter().all(|(occur, _)| *occur == Occur::Should) =>
                    {
                        clauses.extend(inner);
                    }
                    clause => clauses.push(clause),
                }
            }
        }
        Self::Boolean { clauses, minimum_match }
    }
}

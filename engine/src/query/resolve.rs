//! Walks a query, choosing the fields of each clause and keeping to the limits.

use super::logical::Logical;
use super::parse::too_deep;
use super::resolve_leaf::{Budget, LeafResolver};
use super::scratch::with_tokens;
use super::tree::{Node, Occur, Query, Test, Typed};
use crate::analysis::Tokens;
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::model::{Field, FieldId, Kind, Schema};

/// The most that nested boosts may multiply a score by. It leaves room to add scores up without overflow.
const MAX_BOOST: f64 = 1e30;

impl Query {
    /// Analyses the words, looks the fields up, turns values into keys, and refuses what is past a limit.
    pub(crate) fn resolve(&self, schema: &Schema, deadline: Deadline) -> Result<Logical> {
        let resolved = with_tokens(|tokens| {
            Resolver { schema, deadline, tokens, budget: Budget::default(), typed: false }
                .resolve(self, Scope { fields: None, boost: 1.0 })
        });
        Ok(resolved?.unwrap_or(Logical::Nothing))
    }
}

/// `None` is a clause with no word in it, such as a stop word. It drops out of the query around it.
type Resolved = Result<Option<Logical>>;

struct Resolver<'s> {
    schema: &'s Schema,
    deadline: Deadline,
    tokens: &'s mut Tokens,
    budget: Budget,
    /// Within typed text, which keeps to the limits by leaving words out.
    typed: bool,
}

/// What a query inherits from those around it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    fields: Option<&'a [(FieldId, &'a Field, f32)]>,
    /// No score is multiplied by more.
    boost: f64,
}

impl Scope<'_> {
    fn boosted(self, factor: f32) -> Result<Self> {
        let boost = self.boost * f64::from(factor.max(1.0));
        if !(0.0..=f32::MAX).contains(&factor) {
            Err(Error::Invalid(format!("a boost or score has to be finite and not negative, and {factor} is not")))
        } else if boost > MAX_BOOST {
            Err(Error::Invalid(format!("the query's boosts multiply to more than the limit of {MAX_BOOST:e}")))
        } else {
            Ok(Self { boost, ..self })
        }
    }
}

impl<'s> Resolver<'s> {
    fn resolve(&mut self, query: &Query, scope: Scope) -> Resolved {
        Ok(match &query.node {
            Node::All => self.budget.spend_clauses(1).map(|()| Some(Logical::All))?,
            Node::Nothing => Some(Logical::Nothing),
            Node::TooDeep => return Err(too_deep()),
            Node::Leaf { field: None, test } => self.in_default_fields(test, scope)?,
            Node::Leaf { field: Some(name), test } => {
                if let Test::LikeThis(like) = test {
                    scope.boosted(like.boost)?;
                }
                let (id, field) = self.searchable(name)?;
                self.leaf(id, field, true).resolve(test)?
            }
            Node::Typed(typed) => self.typed(typed, scope)?,
            Node::Boolean { clauses, minimum_match } => self.boolean(clauses, *minimum_match, scope)?,
            Node::DisMax { queries, tie_breaker } => {
                if !(0.0..=1.0).contains(tie_breaker) {
                    return Err(Error::Invalid(format!(
                        "a tie breaker has to be from 0 to 1, and {tie_breaker} is not"
                    )));
                }
                let kept: Vec<_> =
                    queries.iter().filter_map(|query| self.resolve(query, scope).transpose()).collect::<Result<_>>()?;
                (queries.is_empty() || !kept.is_empty()).then(|| Logical::dis_max(kept, *tie_breaker))
            }
            Node::Boost(query, factor) => {
                self.resolve(query, scope.boosted(*factor)?)?.map(|inner| inner.boosted(*factor))
            }
            Node::Constant(query, score) => {
                self.resolve(query, scope.boosted(*score)?)?.map(|inner| Logical::Constant(Box::new(inner), *score))
            }
            Node::InFields(query, fields) => {
                let look_up =
                    |(name, boost): &(String, f32)| self.searchable(name).map(|(id, field)| (id, field, *boost));
                let fields: Vec<_> = fields.iter().map(look_up).collect::<Result<_>>()?;
                fields.iter().try_for_each(|&(_, _, boost)| scope.boosted(boost).map(drop))?;
                let most = fields.iter().map(|&(_, _, boost)| boost).fold(1.0, f32::max);
                self.resolve(query, Scope { fields: Some(&fields), ..scope.boosted(most)? })?
            }
        })
    }

    fn boolean(&mut self, clauses: &[(Occur, Query)], minimum_match: u32, scope: Scope) -> Resolved {
        let mut kept = Vec::with_capacity(clauses.len());
        let (mut lost_must, mut lost_should) = (false, 0);
        for (occur, query) in clauses {
            match (self.resolve(query, scope)?, occur) {
                (Some(clause), _) => kept.push((*occur, clause)),
                // A filter that vanished would let everything through.
                (None, Occur::Filter) => kept.push((*occur, Logical::Nothing)),
                (None, Occur::Must) => lost_must = true,
                (None, Occur::Should) => lost_should += 1,
                (None, Occur::MustNot) => {}
            }
        }
        if kept.is_empty() && (lost_must || lost_should > 0) {
            return Ok(None);
        }
        let count = |wanted| kept.iter().filter(|(occur, _)| *occur == wanted).count() as u32;
        let optional = count(Occur::Should);
        let only_restrictions_are_left = (lost_must || minimum_match > 0) && optional + count(Occur::Must) == 0;
        if only_restrictions_are_left || minimum_match > optional + lost_should {
            return Ok(Some(Logical::Nothing));
        }
        Ok(Some(Logical::boolean(kept, minimum_match.min(optional))))
    }

    /// Typed text has a budget of its own, so that however long it is, the query around it still fits.
    fn typed(&mut self, typed: &Typed, scope: Scope) -> Resolved {
        self.budget.spend_clauses(1)?;
        let outer_budget = std::mem::take(&mut self.budget);
        self.typed = true;
        let mut kept = Vec::new();
        let mut only_excludes = true;
        for (occur, query) in typed.clauses() {
            only_excludes &= occur == Occur::MustNot;
            kept.extend(self.resolve(&query, scope)?.map(|clause| (occur, clause)));
            if self.budget.is_spent() {
                break;
            }
        }
        (self.budget, self.typed) = (outer_budget, false);
        if only_excludes && !typed.text.trim().is_empty() {
            kept.push((Occur::Filter, Logical::All));
        }
        Ok((!kept.is_empty()).then(|| Logical::boolean(kept, 0)))
    }

    /// Puts the test to each default field, and adds the scores.
    fn in_default_fields(&mut self, test: &Test, scope: Scope) -> Resolved {
        let (mut first, mut others, mut wordless) = (None, Vec::new(), false);
        let schema = self.schema;
        let mut ask = |(id, field, boost): (FieldId, &Field, f32)| {
            match self.leaf(id, field, false).resolve(test) {
                Ok(None) => wordless = true,
                Ok(Some(Logical::Nothing)) => {}
                Ok(Some(clause)) if first.is_none() => first = Some(clause.boosted(boost)),
                Ok(Some(clause)) => others.push((Occur::Should, clause.boosted(boost))),
                // A word is searched for in those of the fields that could hold it.
                Err(Error::Field { .. }) if field.kind() != Kind::Text => {}
                Err(Error::Limit { .. }) if self.typed => {}
                Err(error) => return Err(error),
            }
            Ok(())
        };
        match scope.fields {
            Some(fields) => fields.iter().copied().try_for_each(ask)?,
            None => {
                let is_text = |(_, field): &(FieldId, &Field)| field.kind() == Kind::Text && field.is_indexed();
                (0..).zip(schema.fields()).filter(is_text).try_for_each(|(id, field)| ask((id, field, 1.0)))?;
            }
        }
        Ok(match first {
            None => (!wordless).then_some(Logical::Nothing),
            Some(only) if others.is_empty() => Some(only),
            Some(first) => {
                others.insert(0, (Occur::Should, first));
                Some(Logical::boolean(others, 0))
            }
        })
    }

    fn leaf<'r>(&'r mut self, id: FieldId, field: &'r Field, named: bool) -> LeafResolver<'r> {
        let Self { schema, deadline, tokens, budget, typed } = self;
        LeafResolver { schema, deadline: *deadline, id, field, named, typed: *typed, tokens, budget }
    }

    fn searchable(&self, name: &str) -> Result<(FieldId, &'s Field)> {
        let (id, field) = self.schema.lookup(name)?;
        if field.is_indexed() {
            Ok((id, field))
        } else {
            Err(Error::field(name, "it is only stored; to search it, declare it without stored_only()"))
        }
    }
}

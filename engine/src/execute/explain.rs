//! Says how a score came about. Every value comes from the matchers that a search uses.

use std::fmt;

use serde::Serialize;
use trommel_segment_format::BLOCK;

use super::build::{Builder, Passes};
use super::matchers::NO_FLOOR;
use super::plan::{PhrasePlan, Plan, Weight, Word};
use super::selection::Criterion;
use crate::Result;
use crate::model::FieldId;
use crate::query::{Occur, Query};
use crate::snapshot::{DocId, Snapshot};

/// A number, what it is, and the numbers that it was made from. It prints as an indented tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The number.
    pub value: f32,
    /// What it is, and how its details give it.
    pub description: String,
    /// Its parts.
    pub details: Vec<Explanation>,
}

impl Explanation {
    fn new(value: f32, description: impl Into<String>, details: impl Into<Vec<Self>>) -> Self {
        Self { value, description: description.into(), details: details.into() }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        writeln!(f, "{:indent$}{} = {}", "", self.value, self.description, indent = 2 * depth)?;
        self.details.iter().try_for_each(|detail| detail.write(f, depth + 1))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Snapshot {
    /// How the score of `doc` comes about, or `None` if it does not match.
    pub fn explain(&self, query: &Query, doc: DocId) -> Result<Option<Explanation>> {
        Ok(self.explain_each(query, [doc])?.pop().flatten())
    }

    pub(crate) fn explain_each(
        &self,
        query: &Query,
        docs: impl IntoIterator<Item = DocId>,
    ) -> Result<Vec<Option<Explanation>>> {
        let query = self.resolve(query)?;
        let mut plan = self.plan(&query, Some(1.0))?;
        let located: Vec<_> = docs.into_iter().map(|doc| self.locate(doc)).collect();
        let mut explanations = vec![None; located.len()];
        for place in 0..self.segments().len() {
            let builder = Builder::new(self, &plan, place, Passes::Several);
            for (explanation, &located) in explanations.iter_mut().zip(&located) {
                if let Some((_, doc)) = located.filter(|&(own, _)| own == place) {
                    self.check_deadline()?;
                    *explanation = Explainer { snapshot: self, builder: &builder, doc }.explain(&plan)?;
                }
            }
            plan.leave_segment();
        }
        Ok(explanations)
    }
}

struct Explainer<'s> {
    snapshot: &'s Snapshot,
    builder: &'s Builder<'s>,
    doc: u32,
}

impl<'s> Explainer<'s> {
    fn explain(&self, plan: &'s Plan<'s>) -> Result<Option<Explanation>> {
        let (docs, mut scores) = ([self.doc; BLOCK], [0.0; BLOCK]);
        let Some(mut matcher) = self.builder.build(plan)? else { return Ok(None) };
        if matcher.probe(&docs, 1)? == 0 {
            return Ok(None);
        }
        matcher.score(&docs, 1, NO_FLOOR, &mut scores)?;
        let parts = |plans: Vec<&'s Plan<'s>>| {
            plans.into_iter().filter_map(|plan| self.explain(plan).transpose()).collect::<Result<Vec<_>>>()
        };
        let (description, details) = match plan {
            Plan::Term(word, Some(weight)) => (
                format!("{}, as boost * idf * tf", self.name(plan)),
                self.bm25(weight, &[word], matcher.frequency(self.doc))?,
            ),
            Plan::Phrase(PhrasePlan { words, weight: Some(weight), .. }) => {
                let words: Vec<_> = words.iter().map(|(_, word)| word).collect();
                (
                    format!("{}, as boost * idf * tf", self.name(plan)),
                    self.bm25(weight, &words, matcher.frequency(self.doc))?,
                )
            }
            Plan::Boolean { clauses, .. } => {
                let scored = clauses.iter().filter(|(occur, _)| matches!(occur, Occur::Must | Occur::Should));
                ("sum of".to_owned(), parts(scored.map(|(_, plan)| plan).collect())?)
            }
            Plan::DisMax { plans, tie_breaker } => {
                (format!("the best plus {tie_breaker} times the others of"), parts(plans.iter().collect())?)
            }
            _ => (format!("constant score for {}", self.name(plan)), Vec::new()),
        };
        Ok(Some(Explanation { value: scores[0], description, details }))
    }

    fn bm25(&self, weight: &Weight, words: &[&Word], freq: f32) -> Result<Vec<Explanation>> {
        let (field, leaf) = (weight.field, |value: f32, description: &str| Explanation::new(value, description, []));
        let mut facts = vec![leaf(field.statistics.doc_count as f32, "N, documents with the field")];
        for word in words {
            facts.push(leaf(self.snapshot.doc_freq_of(word)? as f32, &format!("n, documents with {:?}", word.text)));
        }
        let is_own = |word: &Word| Ok::<_, crate::Error>(field.idf(self.snapshot.doc_freq_of(word)?) == weight.idf);
        let idf = match words {
            [word] if !is_own(word)? => {
                leaf(weight.idf, "idf, from the document frequency that the query gives the term")
            }
            [_] => Explanation::new(weight.idf, "idf, as ln(1 + (N - n + 0.5) / (n + 0.5))", facts),
            _ => Explanation::new(weight.idf, "idf, as the sum of ln(1 + (N - n + 0.5) / (n + 0.5))", facts),
        };
        let lengths = self.builder.segment.segment().field(words[0].field).lengths()?;
        let length = if weight.is_keyword { 1 } else { field.scored_length(lengths.exact(self.doc)) };
        let facts = [
            leaf(freq, "freq"),
            leaf(field.settings.k1, "k1"),
            leaf(field.settings.b, "b"),
            leaf(length as f32, "length of the field"),
            leaf(field.mean_length, "average length"),
        ];
        let tf = freq / (freq + field.inverse_norm(length).recip());
        let tf = Explanation::new(tf, "tf, as freq / (freq + k1 * (1 - b + b * length / average length))", facts);
        Ok(vec![leaf(weight.boost, "boost"), idf, tf])
    }

    fn name(&self, plan: &Plan) -> String {
        let field = |id: FieldId| self.snapshot.schema().by_id(id).map_or("", |field| field.name());
        match plan {
            Plan::Term(word, _) => format!("{}:{}", field(word.field), word.text),
            Plan::Phrase(phrase) => {
                let words: Vec<&str> = phrase.words.iter().map(|(_, word)| &*word.text).collect();
                let prefix = phrase.prefix.as_ref().map(|prefix| format!(" {}*", prefix.text)).unwrap_or_default();
                let slop = if phrase.slop > 0 { format!("~{}", phrase.slop) } else { String::new() };
                format!("{}:\"{}{prefix}\"{slop}", field(phrase.words[0].1.field), words.join(" "))
            }
            Plan::Constant(plan, _) => self.name(plan),
            Plan::Boolean { .. } | Plan::DisMax { .. } => "a group of clauses".to_owned(),
            Plan::All | Plan::Nothing => "any document".to_owned(),
            Plan::Selection(selection) => match selection.criterion {
                Criterion::Terms(_) => format!("a matching term in {}", field(selection.field)),
                Criterion::Numbers(_) => format!("a matching value of {}", field(selection.field)),
                Criterion::Exists => format!("any value of {}", field(selection.field)),
            },
        }
    }
}

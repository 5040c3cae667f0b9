//! Required clauses, with any excluded and optional ones. One leads, and each batch is probed by the others.

use trommel_segment_format::{Block, DocSet, Lanes};

use super::clauses::{Clause, add_optional, by_worth, in_none, in_order, most_of};
use super::gate::is_selective;
use super::matcher::{Boxed, Matcher, Scope, Scores, add_by_leading, collect_set, count_by_leading, with_bits};
use super::tally::{Tally, least_sum, most_score};
use crate::Result;

/// If the lead matches one document in this many, whole bitmaps combine faster than batches.
const BULK_SHARE: u64 = 16;

pub struct AllOf<'s> {
    /// The lead first, and then the cheapest. A filter's `max_score` is 0.
    required: Vec<Clause<'s>>,
    excluded: Vec<Boxed<'s>>,
    optional: Vec<Clause<'s>>,
    scope: Scope,
    /// Whether to cut the lead's batch by score before probing. Not if a cheap probe would cut more.
    scores_first: bool,
    /// Whether the tally has the lead's scores for the last batch.
    is_started: bool,
    tally: Tally,
}

impl<'s> AllOf<'s> {
    /// There is a required clause.
    pub fn new(mut required: Vec<Boxed<'s>>, excluded: Vec<Boxed<'s>>, optional: Vec<Boxed<'s>>, scope: Scope) -> Self {
        let optional = by_worth(optional);
        // A filter that most documents pass would lead through them all, where a clause with scores can skip.
        required.sort_unstable_by_key(|matcher| {
            let cost = matcher.cost();
            (!is_selective(cost, scope) && matcher.max_score() == 0.0, cost)
        });
        let required = in_order(required, most_of(&optional));
        let is_sieve = |next: &Clause| next.matcher.bits().is_some() && next.cost * 4 < scope.doc_count.into();
        let scores_first = required[0].max_score > 0.0 && !required.get(1).is_some_and(is_sieve);
        Self { required, excluded, optional, scope, scores_first, is_started: false, tally: Tally::new() }
    }

    /// Probes the required clauses from `first` on, and the excluded ones.
    #[inline]
    fn confirm(&mut self, first: usize, docs: &Block, mut lanes: Lanes) -> Result<Lanes> {
        for clause in &mut self.required[first..] {
            if lanes == 0 {
                return Ok(0);
            }
            lanes = clause.matcher.probe(docs, lanes)?;
        }
        in_none(self.excluded.iter_mut(), docs, lanes)
    }

    fn combine_bitmaps(&mut self, scope: Scope) -> Result<DocSet> {
        let mut set = collect_set(&mut *self.required[0].matcher, scope)?;
        for clause in &mut self.required[1..] {
            with_bits(&mut *clause.matcher, scope, |bits| set.retain(bits))?;
        }
        for matcher in &mut self.excluded {
            with_bits(&mut **matcher, scope, |bits| set.subtract(bits))?;
        }
        Ok(set)
    }
}

impl Matcher for AllOf<'_> {
    fn cost(&self) -> u64 {
        self.required[0].cost
    }

    fn max_score(&self) -> f32 {
        most_score(most_of(&self.required))
    }

    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        let lead = &mut self.required[0];
        let needed = least_sum(floor) - lead.later;
        if needed > lead.max_score {
            return Ok(None);
        }
        let Some(mut lanes) = lead.matcher.lead(needed, docs)? else { return Ok(None) };
        self.is_started = self.scores_first && needed > lead.max_score / 2.0 && lanes != 0;
        if self.is_started {
            lanes = self.tally.start(&mut *lead.matcher, docs, lanes, needed)?;
        }
        self.confirm(1, docs, lanes).map(Some)
    }

    fn lead_best_first(&mut self, k: usize) -> bool {
        self.required[0].lead_best_first(k)
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        self.is_started = false;
        self.confirm(0, docs, lanes)
    }

    fn score(&mut self, docs: &Block, mut lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes> {
        let needed = least_sum(floor);
        let lead = &mut self.required[0];
        if !self.is_started {
            lanes = self.tally.start(&mut *lead.matcher, docs, lanes, needed - lead.later)?;
        }
        for clause in self.required[1..].iter_mut().filter(|clause| clause.max_score > 0.0) {
            if lanes == 0 {
                return Ok(0);
            }
            lanes = self.tally.add(&mut *clause.matcher, docs, lanes, lanes, needed - clause.later)?;
        }
        lanes = add_optional(&mut self.optional, &mut self.tally, docs, lanes, needed)?;
        if lanes != 0 {
            self.tally.finish(scores);
        }
        Ok(lanes)
    }

    fn is_bulk(&self) -> bool {
        let mut matchers = self.required.iter().map(|clause| &clause.matcher).chain(&self.excluded);
        self.cost() * BULK_SHARE >= self.scope.doc_count.into() && matchers.all(|matcher| matcher.is_bulk())
    }

    fn count(&mut self, scope: Scope) -> Result<u32> {
        if let ([first, second], []) = (&self.required[..], &self.excluded[..])
            && let (Some(first), Some(second)) = (first.matcher.bits(), second.matcher.bits())
        {
            return Ok(first.count_common(second));
        }
        if self.is_bulk() { Ok(self.combine_bitmaps(scope)?.count()) } else { count_by_leading(self, scope) }
    }

    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        if !self.is_bulk() {
            return add_by_leading(self, set, scope);
        }
        set.add(self.combine_bitmaps(scope)?.bits());
        Ok(())
    }
}

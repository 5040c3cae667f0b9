//! Optional clauses, some of which have to match.

use trommel_segment_format::{BLOCK, Block, DocSet, Lanes, each_lane};

use super::all_of::AllOf;
use super::clauses::{Clause, by_worth, in_none, most_of};
use super::gate::{Gate, is_selective};
use super::matcher::{
    Boxed, Matcher, NO_FLOOR, Scope, Scores, add_by_leading, collect_set, count_by_leading, each_batch,
    rank_by_leading, with_bits,
};
use super::max_score::MaxScore;
use super::set::Set;
use super::tally::{Tally, least_sum, most_score};
use super::top_k::TopK;
use super::{best_first, term_at_a_time};
use crate::Result;

/// The highest minimum that is counted in bitmaps, each step of which takes one.
const MOST_LEVELS: u32 = 16;
/// Combining the bits of this many documents takes as long as leading through one.
const DOCS_PER_LED: u64 = 1024;

/// Which documents match, and how their clauses' scores combine. No rule gives more than the sum.
#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// At least this many clauses match, which is 1 or more, and their scores add up.
    AtLeast(u32),
    /// Any clause matches. The best counts in full, and the others times this.
    Best(f32),
}

pub struct AnyOf<'s> {
    clauses: Vec<Clause<'s>>,
    rule: Rule,
    gate: Gate<'s>,
    scope: Scope,
    leader: Option<Leader>,
    /// The lanes of the last batch that each clause matches. Empty if the tally already has the batch's sums.
    hits: Vec<Lanes>,
    tally: Tally,
}

enum Leader {
    Scored(Box<MaxScore>),
    Unscored(Set<'static>),
}

impl<'s> AnyOf<'s> {
    /// There are as many clauses as the rule needs.
    pub fn new(clauses: Vec<Boxed<'s>>, rule: Rule, scope: Scope) -> Self {
        let (clauses, gate) = (by_worth(clauses), Gate::default());
        Self { clauses, rule, gate, scope, leader: None, hits: Vec::new(), tally: Tally::new() }
    }

    /// The matches that also match `filter`, which gives no score.
    pub fn filtered(self, mut filter: Boxed<'s>) -> Result<Boxed<'s>> {
        let scope = self.scope;
        // Frequent terms are seldom worth leading with, so this is about what a ranked search goes through.
        let rare = self.clauses.iter().filter(|clause| clause.matcher.bits().is_none()).map(|clause| clause.cost);
        let work = rare.sum::<u64>().max(self.clauses[0].cost);
        if filter.cost() * 2 * (self.clauses.len() as u64) < work {
            return Ok(Box::new(AllOf::new(vec![filter, Box::new(self)], Vec::new(), Vec::new(), scope)));
        }
        if filter.bits().is_none() && is_selective(filter.cost(), scope) && filter.cost() < 2 * work {
            filter = Box::new(Set::new(collect_set(&mut *filter, scope)?));
        }
        Ok(Box::new(Self { gate: Gate::new(filter, scope), ..self }))
    }

    fn minimum(&self) -> u32 {
        if let Rule::AtLeast(minimum) = self.rule { minimum } else { 1 }
    }

    fn is_scored(&self) -> bool {
        most_of(&self.clauses) > 0.0
    }

    fn probe_each(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        self.hits.clear();
        for clause in &mut self.clauses {
            self.hits.push(if lanes == 0 { 0 } else { clause.matcher.probe(docs, lanes)? });
        }
        let (minimum, any) = (self.minimum(), self.hits.iter().fold(0, |any, hits| any | hits));
        if minimum == 1 {
            return Ok(any);
        }
        let mut counts = [0; BLOCK];
        self.hits.iter().flat_map(|&hits| each_lane(hits)).for_each(|lane| counts[lane] += 1);
        Ok(each_lane(any).fold(0, |enough, lane| enough | Lanes::from(counts[lane] >= minimum) << lane))
    }

    fn score_best(&mut self, docs: &Block, lanes: Lanes, tie_breaker: f32, scores: &mut Scores) -> Result<()> {
        let (mut best, sums) = ([0.0_f32; BLOCK], &mut self.tally.sums);
        for (clause, hits) in self.clauses.iter_mut().zip(&self.hits).filter(|(_, hits)| *hits & lanes != 0) {
            clause.matcher.score(docs, hits & lanes, NO_FLOOR, scores)?;
            for lane in each_lane(hits & lanes) {
                sums[lane] += f64::from(best[lane].min(scores[lane]));
                best[lane] = best[lane].max(scores[lane]);
            }
        }
        each_lane(lanes)
            .for_each(|lane| scores[lane] = (f64::from(best[lane]) + sums[lane] * f64::from(tie_breaker)) as f32);
        Ok(())
    }

    /// Whether counting by probes beats a bitmap. The figures are rough nanoseconds.
    fn counts_by_probes(&self) -> bool {
        let gate = self.gate.matcher.as_ref();
        let (mut by_probes, mut by_bitmap) = (0, u64::from(self.scope.doc_count) / 300);
        let (mut each_probe, mut unpacking) = (u64::from(gate.is_some()), 0);
        for (turn, clause) in self.clauses.iter().enumerate() {
            if turn > 0 || gate.is_some() {
                by_probes += clause.cost / 3 + clause.cost * each_probe + unpacking.min(clause.cost * 40 * turn as u64);
            }
            if clause.matcher.bits().is_some() {
                (by_bitmap, each_probe) = (by_bitmap + u64::from(self.scope.doc_count) / 400, each_probe + 1);
            } else {
                (by_bitmap, each_probe, unpacking) =
                    (by_bitmap + clause.cost, each_probe + 3, unpacking + clause.cost / 3);
            }
        }
        by_probes < by_bitmap || gate.is_some_and(|gate| !gate.is_bulk())
    }

    /// Counts each clause's matches that no earlier clause has.
    fn count_by_probes(&mut self, scope: Scope) -> Result<u32> {
        let mut count = 0;
        for turn in 0..self.clauses.len() {
            let (done, [lead, ..]) = self.clauses.split_at_mut(turn) else { break };
            if done.is_empty() && self.gate.matcher.is_none() {
                count = lead.matcher.count(scope)?;
                continue;
            }
            each_batch(&mut *lead.matcher, scope, |_, docs, lanes| {
                let lanes = in_none(done.iter_mut().map(|clause| &mut clause.matcher), docs, lanes)?;
                count = count.wrapping_add(self.gate.pass(docs, lanes)?.count_ones());
                Ok(())
            })?;
        }
        Ok(count)
    }

    fn add_each(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        self.clauses
            .iter_mut()
            .try_for_each(|clause| scope.deadline.check().and_then(|()| clause.matcher.add_to(set, scope)))
    }

    /// Whether bitmaps find the matches sooner than leading does, which is always so if one clause is enough.
    fn combines_bitmaps(&self) -> bool {
        let passes = self.clauses.len() as u64 * u64::from(self.minimum());
        self.minimum() == 1
            || self.minimum() <= MOST_LEVELS && passes * u64::from(self.scope.doc_count) / DOCS_PER_LED < self.cost()
    }

    /// Counts in unary: a document is in as many levels as it has matched clauses.
    fn with_enough_clauses(&mut self, scope: Scope) -> Result<DocSet> {
        let mut levels = vec![DocSet::empty(scope.doc_count); self.minimum() as usize];
        for clause in &mut self.clauses {
            scope.deadline.check()?;
            with_bits(&mut *clause.matcher, scope, |bits| {
                for level in (1..levels.len()).rev() {
                    let mut risen = levels[level - 1].clone();
                    risen.retain(bits);
                    levels[level].add(risen.bits());
                }
                levels[0].add(bits);
            })?;
        }
        Ok(levels.swap_remove(levels.len() - 1))
    }

    /// The matches, if it [`combines_bitmaps`](Self::combines_bitmaps).
    fn union(&mut self, scope: Scope) -> Result<DocSet> {
        let mut set = if self.minimum() > 1 {
            self.with_enough_clauses(scope)?
        } else {
            let mut set = DocSet::empty(scope.doc_count);
            self.add_each(&mut set, scope)?;
            set
        };
        if let Some(gate) = &mut self.gate.matcher {
            with_bits(&mut **gate, scope, |bits| set.retain(bits))?;
        }
        Ok(set)
    }
}

impl Matcher for AnyOf<'_> {
    fn cost(&self) -> u64 {
        self.clauses.iter().map(|clause| clause.cost).sum()
    }

    fn max_score(&self) -> f32 {
        let Rule::Best(tie_breaker) = self.rule else { return most_score(most_of(&self.clauses)) };
        let best = self.clauses.iter().map(|clause| clause.max_score).fold(0.0, f64::max);
        most_score(best + (most_of(&self.clauses) - best) * f64::from(tie_breaker))
    }

    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        let leader = match self.leader.take() {
            Some(leader) => leader,
            None if self.is_scored() || !self.combines_bitmaps() || self.cost() * 512 < self.scope.doc_count.into() => {
                Leader::Scored(Box::new(MaxScore::new(self.clauses.len())))
            }
            None => Leader::Unscored(Set::new(self.union(self.scope)?)),
        };
        self.hits.clear();
        let lanes = match self.leader.insert(leader) {
            Leader::Unscored(set) => set.lead(floor, docs)?,
            Leader::Scored(union) => {
                union.lead((&mut self.clauses, &mut self.gate), least_sum(floor), docs, &mut self.tally, self.scope)?
            }
        };
        match lanes {
            Some(lanes) if self.rule != Rule::AtLeast(1) => self.probe_each(docs, lanes).map(Some),
            _ => Ok(lanes),
        }
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        let lanes = self.gate.pass(docs, lanes)?;
        if self.is_scored() || self.minimum() > 1 {
            return self.probe_each(docs, lanes);
        }
        Ok(lanes & !in_none(self.clauses.iter_mut().rev().map(|clause| &mut clause.matcher), docs, lanes)?)
    }

    fn score(&mut self, docs: &Block, mut lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes> {
        if !self.hits.is_empty() {
            self.tally.clear();
        }
        if let Rule::Best(tie_breaker) = self.rule {
            self.score_best(docs, lanes, tie_breaker, scores)?;
            return Ok(lanes);
        }
        let needed = least_sum(floor);
        for (clause, hits) in self.clauses.iter_mut().zip(&self.hits) {
            if hits & lanes != 0 || (lanes != 0 && needed > clause.later) {
                lanes = self.tally.add(&mut *clause.matcher, docs, hits & lanes, lanes, needed - clause.later)?;
            }
        }
        self.tally.finish(scores);
        Ok(lanes)
    }

    fn is_bulk(&self) -> bool {
        let mut matchers = self.clauses.iter().map(|clause| &clause.matcher).chain(&self.gate.matcher);
        self.combines_bitmaps() && matchers.all(|matcher| matcher.is_bulk())
    }

    fn count(&mut self, scope: Scope) -> Result<u32> {
        if !self.combines_bitmaps() {
            return count_by_leading(self, scope);
        }
        // The order is free, since nothing is scored after a count. The largest clause need not be read.
        self.clauses.sort_unstable_by_key(|clause| std::cmp::Reverse(clause.cost));
        if self.minimum() == 1 && self.clauses.len() <= 8 && self.counts_by_probes() {
            self.count_by_probes(scope)
        } else {
            Ok(self.union(scope)?.count())
        }
    }

    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        match self.gate.matcher {
            _ if !self.combines_bitmaps() => add_by_leading(self, set, scope),
            None if self.minimum() == 1 => self.add_each(set, scope),
            _ => self.union(scope).map(|union| set.add(union.bits())),
        }
    }

    fn rank(&mut self, top: &mut TopK, scope: Scope) -> Result<()> {
        if self.rule != Rule::AtLeast(1) {
            return rank_by_leading(self, top, scope);
        }
        let is_long_in_small = self.clauses.len() > best_first::SHORT && scope.doc_count <= term_at_a_time::MOST_DOCS;
        let rank = if is_long_in_small && top.is_first_page() { term_at_a_time::rank } else { best_first::rank };
        rank(&mut self.clauses, &mut self.gate, top, &mut self.tally, scope)
    }
}

//! Finds the best matches of a union out of document order, which raises the floor sooner.
//!
//! Each clause leads in turn, the worthiest first, and its documents are scored in full by probing the later clauses.
//! The search ends when the clauses that are left cannot reach the floor. Since the probes grow with the square of the
//! number of clauses, a long union does this only until it has a floor, and leaves the rest to MaxScore.

use trommel_segment_format::{BLOCK, Block, Lanes, lanes_end};

use super::clauses::{Clause, add_optional, in_none, most_of};
use super::gate::Gate;
use super::matcher::{Scope, Scores};
use super::max_score::MaxScore;
use super::tally::{Tally, least_sum};
use super::top_k::TopK;
use crate::Result;

/// A union of up to this many clauses is short.
pub const SHORT: usize = 7;
/// The most clauses of a long union that lead on their own, and the documents that they go through beyond 2k.
const SEED_CLAUSES: usize = 8;
const SEED_DOCS: u64 = 128;

pub fn rank(clauses: &mut [Clause], gate: &mut Gate, top: &mut TopK, tally: &mut Tally, scope: Scope) -> Result<()> {
    let is_short = clauses.len() <= SHORT;
    let mut seed_docs = SEED_DOCS + 2 * top.k() as u64;
    let mut ranker = Ranker { docs: [0; BLOCK], scores: [0.0; BLOCK], needed: 0.0, is_in_order: true, tally, top };
    for turn in 0..clauses.len() {
        let (done, left) = clauses.split_at_mut(turn);
        ranker.rewind();
        if most_of(left) < ranker.needed {
            break;
        }
        if !is_short && (turn == SEED_CLAUSES || left[0].cost > seed_docs) {
            let mut union = MaxScore::new(left.len());
            while let Some(lanes) = union.lead((left, gate), ranker.needed, &mut ranker.docs, ranker.tally, scope)? {
                ranker.offer(done, lanes)?;
            }
            break;
        }
        seed_docs = seed_docs.saturating_sub(left[0].cost);
        let [lead, later @ ..] = left else { break };
        ranker.is_in_order = ranker.needed > lead.max_score / 2.0 || !lead.lead_best_first(ranker.top.k());
        while lead.onwards() >= ranker.needed
            && let Some(lanes) = lead.matcher.lead(ranker.needed - lead.later, &mut ranker.docs)?
        {
            scope.deadline.check()?;
            let Ranker { docs, tally, needed, .. } = &mut ranker;
            let mut lanes = gate.before_scoring(docs, lanes)?;
            if lanes != 0 {
                lanes = tally.start(&mut *lead.matcher, docs, lanes, *needed - lead.later)?;
                lanes = add_optional(later, tally, docs, lanes, *needed)?;
                lanes = gate.after_scoring(docs, lanes)?;
                ranker.offer(done, lanes)?;
            }
        }
    }
    Ok(())
}

struct Ranker<'r> {
    docs: Block,
    scores: Scores,
    /// The sum that a later document needs.
    needed: f64,
    /// Whether the batches of this turn ascend, so that later documents lose ties.
    is_in_order: bool,
    tally: &'r mut Tally,
    top: &'r mut TopK,
}

impl Ranker<'_> {
    fn rewind(&mut self) {
        self.top.tighten();
        self.is_in_order = true;
        self.needed = least_sum(self.top.floor_from(0));
    }

    /// Offers the batch, but for the documents that the clauses which are `done` have dealt with.
    #[inline]
    fn offer(&mut self, done: &mut [Clause], lanes: Lanes) -> Result<()> {
        let lanes = in_none(done.iter_mut().map(|clause| &mut clause.matcher), &self.docs, lanes)?;
        if lanes != 0 {
            self.tally.finish(&mut self.scores);
            self.top.offer(&self.docs, lanes, &self.scores);
            let next = if self.is_in_order { self.docs[lanes_end(lanes) - 1] } else { 0 };
            self.needed = least_sum(self.top.floor_from(next));
        }
        Ok(())
    }
}

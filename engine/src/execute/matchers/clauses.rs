//! Lists of clauses, with what each can still add to a score.

use trommel_segment_format::{Block, Lanes};

use super::matcher::Boxed;
use super::tally::Tally;
use crate::Result;

pub struct Clause<'s> {
    pub matcher: Boxed<'s>,
    pub cost: u64,
    pub max_score: f64,
    /// The most that all later clauses add.
    pub later: f64,
}

impl<'s> Clause<'s> {
    fn new(matcher: Boxed<'s>) -> Self {
        Self { cost: matcher.cost(), max_score: matcher.max_score().into(), later: 0.0, matcher }
    }

    /// As [`Matcher::lead_best_first`](super::Matcher::lead_best_first), if the later clauses hardly matter.
    pub fn lead_best_first(&mut self, k: usize) -> bool {
        self.later < self.max_score / 4.0 && self.matcher.lead_best_first(k)
    }

    /// The most that this clause and all later ones add.
    #[inline]
    pub fn onwards(&self) -> f64 {
        self.max_score + self.later
    }
}

/// Clauses in the order given, before others that add at most `later`.
pub fn in_order(matchers: Vec<Boxed>, later: f64) -> Vec<Clause> {
    link(matchers.into_iter().map(Clause::new).collect(), later)
}

/// Puts first the clauses that give the most score for their cost, and otherwise the cheapest.
pub fn by_worth(matchers: Vec<Boxed>) -> Vec<Clause> {
    let mut clauses: Vec<_> = matchers.into_iter().map(Clause::new).collect();
    let worth = |clause: &Clause| clause.max_score / clause.cost.max(1) as f64;
    clauses.sort_unstable_by(|a, b| worth(b).total_cmp(&worth(a)).then(a.cost.cmp(&b.cost)));
    link(clauses, 0.0)
}

fn link(mut clauses: Vec<Clause>, mut later: f64) -> Vec<Clause> {
    for clause in clauses.iter_mut().rev() {
        clause.later = later;
        later = clause.onwards();
    }
    clauses
}

/// The most that the last clauses of a list add.
#[inline]
pub fn most_of(clauses: &[Clause]) -> f64 {
    clauses.first().map_or(0.0, Clause::onwards)
}

/// Adds the scores of the last clauses of a list. A lane is dropped as soon as its sum cannot reach `needed`.
#[inline]
pub fn add_optional(
    clauses: &mut [Clause],
    tally: &mut Tally,
    docs: &Block,
    mut lanes: Lanes,
    needed: f64,
) -> Result<Lanes> {
    for clause in clauses {
        if lanes == 0 {
            break;
        }
        let hits = clause.matcher.probe(docs, lanes)?;
        if hits != 0 || needed > clause.later {
            lanes = tally.add(&mut *clause.matcher, docs, hits, lanes, needed - clause.later)?;
        }
    }
    Ok(lanes)
}

/// Those of `lanes` that none of `matchers` matches.
#[inline]
pub fn in_none<'m, 's: 'm>(
    matchers: impl Iterator<Item = &'m mut Boxed<'s>>,
    docs: &Block,
    mut lanes: Lanes,
) -> Result<Lanes> {
    for matcher in matchers {
        if lanes == 0 {
            break;
        }
        lanes &= !matcher.probe(docs, lanes)?;
    }
    Ok(lanes)
}

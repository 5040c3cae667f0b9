//! Finds the best matches of a long union in a small segment, with a sum for every document.
//!
//! Windows would not pay here: the segment would be over before the floor had risen. Instead the rare clauses are added
//! up first, which gives a floor, and the frequent ones are probed if that floor allows it.

use fearless_simd::dispatch;
use trommel_segment_format::{BLOCK, each_lane, first_lanes, lanes_end, simd_level};

use super::clauses::{Clause, add_optional, most_of};
use super::gate::Gate;
use super::matcher::{NO_FLOOR, Scope, each_batch};
use super::tally::{Tally, least_sum};
use super::top_k::TopK;
use crate::Result;

/// A segment of up to this many documents is small: a few windows at most.
pub const MOST_DOCS: u32 = 1 << 14;
/// A clause with at least one document in this many is frequent.
const FREQUENT: u64 = 16;
/// Clauses are probed once they add up to less than this share of the floor.
const PROBED_SHARE: f64 = 0.4;
/// Sums are summarised by their highest in stretches of this many.
const STRETCH: usize = 32;
/// Adding any score, even 0, clears its sign.
const UNMATCHED: f64 = -0.0;

pub fn rank(
    mut clauses: &mut [Clause],
    gate: &mut Gate,
    top: &mut TopK,
    tally: &mut Tally,
    scope: Scope,
) -> Result<()> {
    let mut sums = vec![UNMATCHED; (scope.doc_count as usize).next_multiple_of(STRETCH)];
    let (mut docs, mut scores) = ([0; BLOCK], [0.0; BLOCK]);
    let (mut needed, mut docs_since_floor) = (least_sum(top.floor_from(0)), u64::MAX);
    loop {
        if clauses.first().is_some_and(|next| next.cost * FREQUENT >= scope.doc_count.into())
            && docs_since_floor > 2 * u64::from(scope.doc_count)
        {
            (needed, docs_since_floor) = (needed.max(needed_for(top.k(), highest(&sums))), 0);
        }
        if most_of(clauses) < needed * PROBED_SHARE {
            break;
        }
        let Some(clause) = clauses.split_off_first_mut() else { break };
        docs_since_floor = docs_since_floor.saturating_add(clause.cost);
        each_batch(&mut *clause.matcher, scope, |matcher, docs, lanes| {
            let (lanes, sums) = (gate.pass(docs, lanes)?, &mut sums[..]);
            if lanes != 0 {
                matcher.score(docs, lanes, NO_FLOOR, &mut scores)?;
            }
            if lanes == first_lanes(lanes_end(lanes)) {
                docs.iter()
                    .zip(&scores)
                    .take(lanes_end(lanes))
                    .for_each(|(&doc, &score)| sums[doc as usize] += f64::from(score));
            } else {
                each_lane(lanes).for_each(|lane| sums[docs[lane] as usize] += f64::from(scores[lane]));
            }
            Ok(())
        })?;
    }

    let highest = highest(&sums);
    needed = needed.max(needed_for(top.k(), highest.clone()));
    // As signed integers, sums keep their order and an unmatched one is the least.
    let least = (needed - most_of(clauses)).max(0.0).to_bits() as i64;
    let stretches = sums.chunks(STRETCH).enumerate().zip(highest).filter(|&(_, highest)| highest >= least);
    let numbered = stretches.flat_map(|((index, sums), _)| ((index * STRETCH) as u32..).zip(sums));
    let mut candidates = numbered.filter(|(_, sum)| sum.to_bits() as i64 >= least);
    loop {
        let mut count = 0;
        for (doc, &sum) in candidates.by_ref().take(BLOCK) {
            (docs[count], tally.sums[count]) = (doc, sum);
            count += 1;
        }
        if count == 0 {
            return Ok(());
        }
        let lanes = add_optional(clauses, tally, &docs, first_lanes(count), needed)?;
        tally.finish(&mut scores);
        top.offer(&docs, lanes, &scores);
        needed = needed.max(least_sum(top.floor_from(docs[count - 1])));
    }
}

/// The bits of each stretch's highest sum.
fn highest(sums: &[f64]) -> Vec<i64> {
    let mut highest = vec![0; sums.len() / STRETCH];
    dispatch!(simd_level(), _ => for (highest, sums) in highest.iter_mut().zip(sums.as_chunks::<STRETCH>().0) {
        *highest = sums.iter().fold(i64::MIN, |highest, sum| highest.max(sum.to_bits() as i64));
    });
    highest
}

/// A sum that at least `k` documents already have.
fn needed_for(k: usize, mut highest: Vec<i64>) -> f64 {
    let Some(place) = highest.len().checked_sub(k) else { return NO_FLOOR };
    least_sum((f64::from_bits(*highest.select_nth_unstable(place).1 as u64) as f32).into())
}

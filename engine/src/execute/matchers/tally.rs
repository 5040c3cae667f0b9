//! Adds up the scores of a batch as Lucene does: in 64 bits, rounded once at the end.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, f64x8, mask32x16};
use trommel_segment_format::{BLOCK, Block, Lanes, each_lane, lanes_end, simd_level};

use super::matcher::{Matcher, NO_FLOOR, Scores};
use crate::Result;

/// Covers the rounding of the longest sum in 64 bits.
pub const SUM_ERROR: f64 = 1e-10;

/// A little under the least sum that rounds to `floor` or more.
#[inline]
pub fn least_sum(floor: f64) -> f64 {
    if floor <= 0.0 {
        return NO_FLOOR;
    }
    let reached = least_score(floor);
    f64::from(reached).midpoint(reached.next_down().into()) * (1.0 - SUM_ERROR)
}

/// The least score that reaches `floor`.
#[inline]
pub fn least_score(floor: f64) -> f32 {
    let nearest = floor as f32;
    if f64::from(nearest) < floor { nearest.next_up() } else { nearest }
}

/// The most that scores can add up to, if their bounds add up to `sum`.
pub fn most_score(sum: f64) -> f32 {
    (sum * (1.0 + SUM_ERROR)) as f32
}

/// Whether so few lanes count that visiting each beats working on all with vectors.
#[inline(always)]
pub fn are_few<S: Simd>(lanes: Lanes) -> bool {
    S::u32s::LEN < 16 && (lanes.count_ones() as usize) * S::u32s::LEN < lanes_end(lanes)
}

/// The running sums of a batch.
pub struct Tally {
    pub sums: [f64; BLOCK],
    scores: Scores,
}

impl Tally {
    pub fn new() -> Self {
        Self { sums: [0.0; BLOCK], scores: [0.0; BLOCK] }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.sums = [0.0; BLOCK];
    }

    /// Starts from the scores of `matcher`, and gives the lanes that reach `needed`.
    #[inline]
    pub fn start(&mut self, matcher: &mut dyn Matcher, docs: &Block, lanes: Lanes, needed: f64) -> Result<Lanes> {
        let lanes = matcher.score(docs, lanes, needed, &mut self.scores)?;
        if lanes != 0 {
            dispatch!(simd_level(), _ => self.sums.iter_mut().zip(&self.scores).for_each(|(sum, &score)| *sum = score.into()));
        }
        Ok(lanes)
    }

    /// Adds the scores of `matcher` for `hits`, and gives those of `lanes` whose sum then reaches `needed`.
    #[inline]
    pub fn add(
        &mut self,
        matcher: &mut dyn Matcher,
        docs: &Block,
        hits: Lanes,
        lanes: Lanes,
        needed: f64,
    ) -> Result<Lanes> {
        if hits != 0 {
            matcher.score(docs, hits, NO_FLOOR, &mut self.scores)?;
        }
        Ok(dispatch!(simd_level(), simd => self.add_scores(simd, hits, lanes, needed)))
    }

    #[inline(always)]
    fn add_scores<S: Simd>(&mut self, simd: S, hits: Lanes, lanes: Lanes, needed: f64) -> Lanes {
        if are_few::<S>(lanes) {
            each_lane(hits).for_each(|lane| self.sums[lane] += f64::from(self.scores[lane]));
            return each_lane(lanes).fold(0, |kept, lane| kept | Lanes::from(self.sums[lane] >= needed) << lane);
        }
        let mut kept = [0u8; BLOCK / 8];
        let hits = hits.to_le_bytes();
        for chunk in 0..BLOCK / 16 {
            let hit = mask32x16::from_bitmask(simd, u16::from_le_bytes(hits.as_chunks().0[chunk]).into());
            let scores = f32x16::from_slice(simd, &self.scores[chunk * 16..][..16]);
            let scores = hit.select(scores, f32x16::splat(simd, 0.0)).to_array();
            for half in 0..2 {
                let sums = &mut self.sums[chunk * 16 + half * 8..][..8];
                let sum = f64x8::from_slice(simd, sums) + f64x8::from_fn(simd, |lane| scores[half * 8 + lane].into());
                sum.store_slice(sums);
                kept[chunk * 2 + half] = sum.simd_ge(needed).to_bitmask() as u8;
            }
        }
        lanes & Lanes::from_le_bytes(kept)
    }

    /// Rounds the sums to scores.
    #[inline]
    pub fn finish(&self, scores: &mut Scores) {
        dispatch!(simd_level(), _ => scores.iter_mut().zip(&self.sums).for_each(|(score, &sum)| *score = sum as f32));
    }
}

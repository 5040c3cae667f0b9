//! One term. When it leads, it passes over the blocks whose bounds are under the floor.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use trommel_segment_format::{
    BLOCK, Bits, Block, Bounds, DocSet, FieldReader, Lanes, Lengths, Postings, each_lane, first_lanes, lanes_end,
    simd_level,
};

use super::matcher::{Matcher, Scope, Scores};
use super::tally::{are_few, least_score};
use crate::Result;
use crate::snapshot::{FieldScoring, saturate};

/// BM25 of one term or phrase, on the lengths of one segment.
#[derive(Clone, Copy)]
pub struct Scorer<'s> {
    weight: f32,
    field: &'s FieldScoring,
    length_codes: &'s [u8],
    exact_lengths: Option<Lengths<'s>>,
}

impl<'s> Scorer<'s> {
    pub fn new(weight: f32, field: &'s FieldScoring, reader: FieldReader<'s>) -> Result<Self> {
        let exact_lengths = field.settings.exact_lengths.then(|| reader.lengths()).transpose()?;
        Ok(Self { weight, field, length_codes: reader.length_codes()?, exact_lengths })
    }

    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// No posting within `bounds` scores higher. An exact length is no shorter than its code's, so this holds for it too.
    #[inline(always)]
    fn bound(&self, bounds: Bounds) -> f32 {
        let [a, b, c, d] = bounds.pairs().map(|(freq, code)| freq * self.field.inverse_norms[usize::from(code)]);
        let most = |a: f32, b: f32| if a > b { a } else { b };
        saturate(self.weight, most(most(a, b), most(c, d)))
    }

    #[inline(always)]
    fn inverse_norm(&self, doc: u32) -> f32 {
        match &self.exact_lengths {
            None => self.coded_inverse_norms()(doc),
            Some(lengths) => self.field.inverse_norm(lengths.exact(doc)),
        }
    }

    /// It holds copies, which stay in registers while a loop stores its results.
    #[inline(always)]
    fn coded_inverse_norms(&self) -> impl Fn(u32) -> f32 {
        let (codes, by_code) = (self.length_codes, &self.field.inverse_norms);
        move |doc| by_code[usize::from(codes.get(doc as usize).copied().unwrap_or(1))]
    }

    #[inline(always)]
    fn score_one(&self, doc: u32, freq: f32) -> f32 {
        saturate(self.weight, freq * self.inverse_norm(doc))
    }

    /// Scores `lanes`, whose frequencies are `freq(lane)`, and gives those that reach the floor.
    #[inline(always)]
    pub fn score(
        &self,
        docs: &Block,
        lanes: Lanes,
        freq: impl Fn(usize) -> f32,
        floor: f64,
        scores: &mut Scores,
    ) -> Lanes {
        dispatch!(simd_level(), simd => self.score_with(simd, docs, lanes, freq, least_score(floor), scores))
    }

    #[inline(always)]
    fn score_with<S: Simd>(
        &self,
        simd: S,
        docs: &Block,
        mut lanes: Lanes,
        freq: impl Fn(usize) -> f32,
        floor: f32,
        scores: &mut Scores,
    ) -> Lanes {
        // Reading lengths is the dear part, and some frequencies fall short of the floor at any length.
        let falls_short = |freq: f32| saturate(self.weight, freq * self.field.inverse_norms[0]) < floor;
        if floor > 0.0 && falls_short(1.0) {
            let too_rare = if falls_short(2.0) { 2.0 } else { 1.0 };
            let mut frequent = 0;
            for first in (0..BLOCK).step_by(16) {
                let freqs = f32x16::from_fn(simd, |lane| freq(first + lane));
                frequent |= Lanes::from(freqs.simd_gt(too_rare).to_bitmask()) << first;
            }
            lanes &= frequent;
        }
        if are_few::<S>(lanes) || lanes.count_ones() <= 4 {
            return each_lane(lanes).fold(0, |kept, lane| {
                scores[lane] = self.score_one(docs[lane], freq(lane));
                kept | Lanes::from(scores[lane] >= floor) << lane
            });
        }
        let coded = self.coded_inverse_norms();
        let chunks = lanes_end(lanes).div_ceil(16).min(BLOCK / 16);
        if self.exact_lengths.is_some() {
            each_lane(lanes).for_each(|lane| scores[lane] = self.inverse_norm(docs[lane]));
        } else if lanes.count_ones() as usize > chunks * 10 {
            for (norms, docs) in scores.as_chunks_mut::<16>().0.iter_mut().zip(docs.as_chunks::<16>().0).take(chunks) {
                (0..16).for_each(|lane| norms[lane] = coded(docs[lane]));
            }
        } else {
            each_lane(lanes).for_each(|lane| scores[lane] = coded(docs[lane]));
        }
        let (weight, mut kept) = (f32x16::splat(simd, self.weight), [[0; 2]; BLOCK / 16]);
        for (chunk, scores) in scores.as_chunks_mut::<16>().0.iter_mut().enumerate().take(chunks) {
            let density = f32x16::from_fn(simd, |lane| freq(chunk * 16 + lane)) * f32x16::from_slice(simd, scores);
            let score = weight - weight / (density + 1.0);
            score.store_slice(scores);
            kept[chunk] = (score.simd_ge(floor).to_bitmask() as u16).to_le_bytes();
        }
        lanes & Lanes::from_le_bytes(kept.as_flattened().try_into().unwrap_or_default())
    }
}

pub struct Term<'s> {
    pub(super) postings: Postings<'s>,
    /// Without one, every match scores 0.
    pub(super) scorer: Option<Scorer<'s>>,
    next_block: usize,
    best_first: Option<BestFirst>,
    first_freq: u32,
}

/// Leads with the best block of each stretch of the list, and then with the others in order.
struct BestFirst {
    /// Those that are left, with their bounds. The best is last.
    seeds: Vec<(f32, usize)>,
    /// Each block's bound. It is negative for a seed.
    bounds: Vec<f32>,
}

impl<'s> Term<'s> {
    #[inline]
    pub fn new(postings: Postings<'s>, scorer: Option<Scorer<'s>>) -> Self {
        Self { postings, scorer, next_block: 0, best_first: None, first_freq: 0 }
    }
}

impl Matcher for Term<'_> {
    fn cost(&self) -> u64 {
        self.postings.doc_freq().into()
    }

    fn max_score(&self) -> f32 {
        self.scorer.as_ref().map_or(0.0, |scorer| scorer.bound(self.postings.bounds()))
    }

    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        let mut blocks = self.next_block..self.postings.block_count();
        let block = match (&mut self.best_first, self.scorer.as_ref()) {
            (Some(BestFirst { seeds, bounds }), _) => {
                let floor = least_score(floor.max(0.0));
                let seed = seeds.pop().filter(|&(bound, _)| bound >= floor).map(|(_, block)| block);
                seed.or_else(|| blocks.find(|&block| bounds[block] >= floor))
            }
            (None, Some(scorer)) if floor > 0.0 => {
                blocks.find(|&block| f64::from(scorer.bound(self.postings.block_bounds(block))) >= floor)
            }
            _ => blocks.next(),
        };
        self.next_block = blocks.start;
        Ok(block.map(|block| self.postings.read_block(block, docs)).transpose()?.map(first_lanes))
    }

    fn lead_best_first(&mut self, k: usize) -> bool {
        let blocks = self.postings.block_count();
        let Some(scorer) = self.scorer.filter(|_| blocks > k.max(4)) else { return false };
        let mut bounds: Vec<f32> = (0..blocks).map(|block| scorer.bound(self.postings.block_bounds(block))).collect();
        let stretch = (blocks / (2 * k)).max(1);
        let take_best = |(index, bounds): (usize, &mut [f32])| {
            let best = (0..bounds.len()).max_by_key(|&at| bounds[at].to_bits()).unwrap_or(0);
            (std::mem::replace(&mut bounds[best], -1.0), index * stretch + best)
        };
        let mut seeds: Vec<_> = bounds.chunks_mut(stretch).enumerate().map(take_best).collect();
        seeds.sort_unstable_by_key(|(bound, _)| bound.to_bits());
        seeds.iter().rev().take(k.min(16)).for_each(|&(_, block)| self.postings.prefetch_block(block));
        self.best_first = Some(BestFirst { seeds, bounds });
        true
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        Ok(self.postings.probe(docs, lanes)?)
    }

    fn score(&mut self, docs: &Block, lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes> {
        let Some(scorer) = &self.scorer else {
            *scores = [0.0; BLOCK];
            return Ok(lanes);
        };
        let freqs = &mut [0; BLOCK];
        self.postings.freqs(docs, lanes, freqs)?;
        self.first_freq = freqs[0];
        // A frequency is under 2^31, and a signed number converts in one instruction.
        let freqs = &*freqs;
        Ok(scorer.score(docs, lanes, move |lane| freqs[lane] as i32 as f32, floor, scores))
    }

    fn frequency(&self, _: u32) -> f32 {
        self.first_freq as f32
    }

    fn bits(&self) -> Option<Bits<'_>> {
        self.postings.bits()
    }

    fn is_bulk(&self) -> bool {
        true
    }

    fn count(&mut self, _: Scope) -> Result<u32> {
        Ok(self.postings.doc_freq())
    }

    fn add_to(&mut self, set: &mut DocSet, _: Scope) -> Result<()> {
        Ok(self.postings.add_to(set)?)
    }
}

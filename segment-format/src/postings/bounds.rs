//! Facts about a run of postings that bound any score which rises with `frequency / (a + b * length)`, whatever `a` and
//! `b` are, if neither is negative.
//!
//! Such a ratio is highest at a corner of the convex hull of the postings and the origin, so only corners are kept. A
//! frequent term has several times fewer of them than it has pairs that no other beats in both numbers.

use crate::lanes::Block;
use crate::lengths::{length_code, length_of_code};

const PAIRS: usize = 4;

/// A pair is left out only if it is this far under the hull, so that no rounding can lift its score over the bound.
const MARGIN: f64 = 1.0001;

/// Four pairs of a frequency and a length code, ascending. One of them scores at least as high as any posting that
/// they cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds(pub(super) [u8; 2 * PAIRS]);

/// The frequency that each code stands for. They are the length codes, with the last one for anything higher.
static FREQUENCIES: [f32; 256] = {
    let mut frequencies = [u32::MAX as f32; 256];
    let mut code = 0;
    while code < 255 {
        frequencies[code] = length_of_code(code as u8) as f32;
        code += 1;
    }
    frequencies
};

impl Bounds {
    /// Covers any postings.
    pub(super) const ANY: Self = Self([255, 255, 255, 255, 0, 0, 0, 0]);

    /// Each frequency with its length code.
    #[inline(always)]
    pub fn pairs(&self) -> [(f32, u8); PAIRS] {
        std::array::from_fn(|pair| (FREQUENCIES[usize::from(self.0[pair])], self.0[PAIRS + pair]))
    }

    /// Whether a posting is within the bounds.
    pub(crate) fn covers(&self, freq: u32, code: u8) -> bool {
        let (posting, pairs) = (Point::new(freq as f32, code), self.pairs().map(|(freq, code)| Point::new(freq, code)));
        let is_between = |(&left, &right): (&Point, &Point)| {
            left.length < posting.length && posting.length < right.length && posting.is_under(left, right, 1.0)
        };
        pairs.iter().any(|pair| pair.freq >= posting.freq && pair.length <= posting.length)
            || pairs
                .iter()
                .chain([&Point::ORIGIN])
                .flat_map(|left| pairs.iter().map(move |right| (left, right)))
                .any(is_between)
    }
}

#[derive(Clone, Copy)]
struct Point {
    freq: f64,
    length: f64,
}

impl Point {
    const ORIGIN: Self = Self { freq: 0.0, length: 0.0 };

    fn new(freq: f32, length_code: u8) -> Self {
        Self { freq: freq.into(), length: length_of_code(length_code).into() }
    }

    fn of_codes((freq, length): (u8, u8)) -> Self {
        Self::new(FREQUENCIES[usize::from(freq)], length)
    }

    /// Whether `margin` times its frequency is under the line between a shorter point and a longer one.
    fn is_under(self, left: Self, right: Self, margin: f64) -> bool {
        let on_line = left.freq * (right.length - self.length) + right.freq * (self.length - left.length);
        self.length > 0.0 && self.freq * margin * (right.length - left.length) <= on_line
    }
}

/// Pairs of a frequency code and a length code, none of which covers another, ascending in both.
#[derive(Default)]
pub(super) struct Frontier(Vec<(u8, u8)>);

impl Frontier {
    /// Becomes the frontier of a block. `extras` are its frequencies less one, and `codes` its length codes, with 255
    /// in unused lanes.
    #[inline(always)]
    pub fn of_block(&mut self, extras: &Block, codes: &Block) {
        const MOST: u32 = (1 << 24) - 1;
        self.0.clear();
        let mut least_extra = 0;
        loop {
            // The shortest of those that are more frequent than the last pair, and of these the most frequent.
            let mut best = u32::MAX;
            for (&extra, &code) in extras.iter().zip(codes) {
                let key = code << 24 | (MOST - extra.min(MOST));
                best = best.min(if extra >= least_extra { key } else { u32::MAX });
            }
            if best == u32::MAX {
                return self.keep_corners();
            }
            let freq = MOST - (best & MOST) + 1;
            let rounded_up = if freq > MOST { 255 } else { length_code(freq - 1) + 1 };
            self.0.push((rounded_up, (best >> 24) as u8));
            least_extra = FREQUENCIES[usize::from(rounded_up)] as u32;
        }
    }

    fn keep_corners(&mut self) {
        let (pairs, mut kept) = (&mut self.0, 0);
        for at in 0..pairs.len() {
            while kept > 0 {
                let left = if kept > 1 { Point::of_codes(pairs[kept - 2]) } else { Point::ORIGIN };
                if !Point::of_codes(pairs[kept - 1]).is_under(left, Point::of_codes(pairs[at]), MARGIN) {
                    break;
                }
                kept -= 1;
            }
            pairs[kept] = pairs[at];
            kept += 1;
        }
        pairs.truncate(kept);
    }

    /// Covers the postings of `other` too.
    pub fn include(&mut self, other: &Self) {
        for &(freq, length) in &other.0 {
            if !self.0.iter().any(|&(known_freq, known_length)| known_freq >= freq && known_length <= length) {
                self.0.retain(|&(known_freq, known_length)| known_freq > freq || known_length < length);
                self.0.insert(self.0.partition_point(|&(known_freq, _)| known_freq < freq), (freq, length));
            }
        }
    }

    /// Joins neighbours until four pairs are left, and empties the frontier. It joins where the term is thinnest in
    /// its documents, so the pairs that decide a bound under usual settings stay exact.
    pub fn take_bounds(&mut self, mean_length: f32) -> Bounds {
        if self.0.len() > PAIRS {
            self.keep_corners();
        }
        let pairs = &mut self.0;
        while pairs.len() > PAIRS {
            let density = |left: usize| {
                FREQUENCIES[usize::from(pairs[left + 1].0)] / (length_of_code(pairs[left].1) as f32 + mean_length / 3.0)
            };
            let left = (0..pairs.len() - 1).min_by_key(|&left| density(left).to_bits()).unwrap_or(0);
            pairs[left].0 = pairs.remove(left + 1).0;
        }
        let pair = |index: usize| pairs.get(index).or(pairs.last()).copied().unwrap_or((255, 0));
        let bounds = Bounds(std::array::from_fn(|at| if at < PAIRS { pair(at).0 } else { pair(at - PAIRS).1 }));
        pairs.clear();
        bounds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_posting_scores_over_its_bounds() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let (longest, thinness) = (1 << random.u32(1..20), random.u32(1..30));
            let lengths: Block = std::array::from_fn(|_| random.u32(..longest));
            let extras = lengths.map(|length| random.u32(..=length / thinness));
            let mut frontier = Frontier::default();
            frontier.of_block(&extras, &lengths.map(|length| length_code(length).into()));
            let bounds = frontier.take_bounds(longest as f32 / 2.0);
            let (a, b) = [(1.0, 0.0), (1e-9, 1.0), (random.f32() * longest as f32, 1.0)][random.usize(..3)];
            let ratio = |freq: f32, code: u8| freq * (1.0 / (a + b * length_of_code(code) as f32));
            let most = bounds.pairs().map(|(freq, code)| ratio(freq, code)).into_iter().fold(0.0, f32::max);
            for (extra, code) in extras.into_iter().zip(lengths.map(length_code)) {
                assert!(bounds.covers(extra + 1, code) && ratio((extra + 1) as f32, code) <= most);
                assert!(!bounds.covers(1 << 22, code));
            }
        }
    }
}

//! Facts about a run of postings that bound any score that rises with frequency and falls with length.

use crate::lanes::Block;
use crate::lengths::{length_code, length_of_code};

const PAIRS: usize = 4;

/// Four pairs of a frequency and a length code. For every posting that they cover, one pair has a frequency that is
/// no lower and a length that is no longer.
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
                return;
            }
            let freq = MOST - (best & MOST) + 1;
            let rounded_up = if freq > MOST { 255 } else { length_code(freq - 1) + 1 };
            self.0.push((rounded_up, (best >> 24) as u8));
            least_extra = FREQUENCIES[usize::from(rounded_up)] as u32;
        }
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

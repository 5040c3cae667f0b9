//! Turns log scores into shares that add up to 1.
//!
//! The exponential is worked out here, eight at a time, from operations that round alike on every machine.

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};
use trommel_segment_format::simd_level;

const LANES: usize = 8;
/// Below this, an exponential is taken as 0. It keeps shares clear of the slow, subnormal numbers.
const LOWEST: f64 = -650.0;
/// Adding this rounds to a whole number, and leaves that plus the exponent's bias in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64 + 1023.0;
/// 1 / n!
const TAYLOR: [f64; 12] = {
    let (mut terms, mut n) = ([1.0; 12], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// The share of each of the finite `log_scores`.
#[inline]
pub(crate) fn softmax(log_scores: impl ExactSizeIterator<Item = f64>) -> Vec<f64> {
    softmax_on(simd_level(), log_scores)
}

#[inline]
fn softmax_on(level: Level, log_scores: impl ExactSizeIterator<Item = f64>) -> Vec<f64> {
    let len = log_scores.len();
    let mut scores = Vec::with_capacity(len.next_multiple_of(LANES));
    scores.extend(log_scores);
    scores.resize(len.next_multiple_of(LANES), f64::MIN);
    dispatch!(level, simd => share_out(simd, scores.as_chunks_mut().0));
    scores.truncate(len);
    scores
}

#[inline(always)]
fn share_out<S: Simd>(simd: S, chunks: &mut [[f64; LANES]]) {
    let (mut most, mut sums) = (f64x8::splat(simd, f64::MIN), f64x8::splat(simd, 0.0));
    for chunk in chunks.iter() {
        most = most.max(f64x8::from_slice(simd, chunk));
    }
    let most = most.reduce_max();
    for chunk in chunks.iter_mut() {
        let powers = exp(simd, f64x8::from_slice(simd, chunk) - most);
        sums += powers;
        powers.store_slice(chunk);
    }
    let sum: f64 = sums.as_slice().iter().sum();
    for chunk in chunks {
        (f64x8::from_slice(simd, chunk) / sum).store_slice(chunk);
    }
}

/// For `x` of at most 0, as a power of two times a series in what is left.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    let kept = x.max(LOWEST);
    let rounded = kept * std::f64::consts::LOG2_E + ROUNDER;
    let rest = kept - (rounded - ROUNDER) * std::f64::consts::LN_2;
    let (square, zero) = (rest * rest, f64x8::splat(simd, 0.0));
    let mut series = zero;
    for &[even, odd] in TAYLOR.as_chunks().0.iter().rev() {
        series = series * square + (rest * odd + even);
    }
    let power: f64x8<S> = (rounded.bitcast::<u64x8<S>>() << 52).bitcast();
    x.simd_lt(LOWEST).select(zero, series * power)
}

#[cfg(test)]
mod tests {
    use trommel_segment_format::simd_levels;

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_same_shares_as_the_definition() {
        for len in [1, 2, 8, 9, 77, 1000] {
            let scores = (0..len).map(|at| 5.0 - f64::from(at * 37 % len) * 0.731);
            let sum: f64 = scores.clone().map(|score| (score - 5.0).exp()).sum();
            let shares = softmax(scores.clone());
            for (share, score) in shares.iter().zip(scores.clone()) {
                let expected = if score - 5.0 < LOWEST { 0.0 } else { (score - 5.0).exp() / sum };
                assert!((share - expected).abs() <= 1e-12 * expected, "{score}: {share}, not {expected}");
            }
            assert!(simd_levels().into_iter().all(|(_, level)| softmax_on(level, scores.clone()) == shares));
        }
    }
}

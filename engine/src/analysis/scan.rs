//! Finds and lower-cases the words of ASCII text, 64 bytes at a time.
//!
//! Each block becomes a bit mask per class of character, and Unicode's rules for ASCII become shifts and logic on the
//! masks. A byte that is not ASCII counts as part of a word, and so does any punctuation next to it. The stretch that
//! results holds whole words only, and goes to `words::split`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::fold::Folding;
use super::terms::{Span, Terms};
use super::words;
use crate::limits::WORD_BYTES;

const BLOCK: usize = u64::BITS as usize;

/// Fills empty `terms` with the words of `text`. `folding` must lower-case ASCII letters in the usual way.
pub(super) fn split(level: Level, text: &str, folding: Folding, terms: &mut Terms) {
    // The text is copied once, and its ASCII words are terms where they lie. The last block has room for a last end.
    let blocks = text.len() / BLOCK + 1;
    terms.bytes.reserve((blocks + 1) * BLOCK);
    terms.bytes.extend_from_slice(text.as_bytes());
    terms.bytes.resize(blocks * BLOCK, 0);
    terms.spans.reserve(text.len().min(4096) / 4);
    dispatch!(level, simd => scan(simd, text, blocks, folding, terms));
}

#[inline(always)]
fn scan<S: Simd>(simd: S, text: &str, blocks: usize, folding: Folding, terms: &mut Terms) {
    let mut previous = Classes::default();
    let mut current = Classes::of(simd, &mut terms.bytes[..BLOCK]);
    // Of the word that runs on from the previous block: 1 if there is one, its start, and whether it needs care.
    let (mut runs_on, mut start, mut is_odd) = (0, 0, false);
    for block in 0..blocks {
        let next = if block + 1 < blocks {
            Classes::of(simd, &mut terms.bytes[(block + 1) * BLOCK..][..BLOCK])
        } else {
            Classes::default()
        };
        let base = (block * BLOCK) as u32;
        let in_word = current.in_word(&previous, &next);
        let after_word = in_word << 1 | runs_on;
        let (mut starts, mut ends) = (in_word & !after_word, !in_word & after_word);
        // Branch-free, because a block is about as likely to start in a word as not.
        let is_new = runs_on ^ 1;
        start = std::hint::select_unpredictable(is_new == 1, base + starts.trailing_zeros(), start);
        starts &= starts.wrapping_sub(is_new);

        // Underscores alone are not a word.
        let mut odd = current.foreign | current.underscore;
        is_odd |= start as usize + WORD_BYTES < (block + 1) * BLOCK;
        if odd == 0 && !is_odd {
            let first = terms.next_position;
            terms.next_position += ends.count_ones();
            terms.spans.extend((first..terms.next_position).map(move |position| {
                let span = Span::in_place(start, base + pop_lowest(&mut ends), position);
                start = base + pop_lowest(&mut starts);
                span
            }));
            let last_start = (in_word & !after_word).checked_ilog2();
            start = last_start.map_or(start, |bit| base + bit);
        } else {
            while ends != 0 {
                let before_end = (ends - 1) & !ends;
                let end = base + pop_lowest(&mut ends);
                if is_odd || odd & before_end != 0 {
                    words::split(text, start as usize..end as usize, folding, terms);
                } else {
                    terms.spans.push(Span::in_place(start, end, terms.next_position));
                    terms.next_position += 1;
                }
                (odd, is_odd) = (odd & !before_end, false);
                start = base + pop_lowest(&mut starts);
            }
            is_odd |= odd != 0;
        }
        runs_on = in_word >> (BLOCK - 1);
        (previous, current) = (current, next);
    }
}

#[inline(always)]
fn pop_lowest(bits: &mut u64) -> u32 {
    let lowest = bits.trailing_zeros();
    *bits &= bits.wrapping_sub(1);
    lowest
}

/// For each class of character, a bit per byte of a block.
#[derive(Clone, Copy, Default)]
struct Classes {
    letter: u64,
    digit: u64,
    underscore: u64,
    /// What may stand between two letters of a word.
    joins_letters: u64,
    /// What may stand between two digits of a number.
    joins_digits: u64,
    /// Anything but spaces and control characters.
    visible: u64,
    /// Not ASCII.
    foreign: u64,
}

impl Classes {
    /// Classifies a block, and lower-cases it in place.
    #[inline(always)]
    fn of<S: Simd>(simd: S, block: &mut [u8]) -> Self {
        let bytes = u8x64::from_slice(simd, block);
        let lower = bytes | 0x20;
        let letter = (lower - b'a').simd_lt(26);
        letter.select(lower, bytes).store_slice(block);
        let joins_either = bytes.simd_eq(b'.') | bytes.simd_eq(b'\'');
        Self {
            letter: letter.to_bitmask(),
            digit: (bytes - b'0').simd_lt(10).to_bitmask(),
            underscore: bytes.simd_eq(b'_').to_bitmask(),
            joins_letters: (joins_either | bytes.simd_eq(b':')).to_bitmask(),
            joins_digits: (joins_either | bytes.simd_eq(b',') | bytes.simd_eq(b';')).to_bitmask(),
            visible: bytes.simd_gt(b' ').to_bitmask(),
            foreign: bytes.simd_ge(0x80).to_bitmask(),
        }
    }

    /// The bytes that belong to words, given the blocks on either side.
    #[inline(always)]
    fn in_word(&self, previous: &Self, next: &Self) -> u64 {
        let after = |class: fn(&Self) -> u64| class(self) << 1 | class(previous) >> (BLOCK - 1);
        let before = |class: fn(&Self) -> u64| class(self) >> 1 | class(next) << (BLOCK - 1);
        (self.letter | self.digit | self.underscore | self.foreign)
            | self.joins_letters & after(|block| block.letter) & before(|block| block.letter)
            | self.joins_digits & after(|block| block.digit) & before(|block| block.digit)
            | self.visible & (after(|block| block.foreign) | before(|block| block.foreign))
    }
}

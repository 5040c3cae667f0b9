//! One front-coded block of terms.
//!
//! ```text
//! block: postings start: varint, suffix width: u8, postings width: u8,
//!        shared: u8 a term, suffix ends (packed), postings ends (packed), suffixes
//! ```
//!
//! `shared` is the length of the prefix in common with the term before, at most 255. A block's first term is whole.

use std::ops::Range;

use crate::container::SLACK;
use crate::encoding::{Reader, read_bits};

pub const BLOCK_TERMS: usize = 32;

pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[derive(Clone, Copy, Default)]
pub struct TermBlock<'a> {
    pub postings_start: usize,
    suffix_width: usize,
    postings_width: usize,
    pub shared: &'a [u8],
    suffix_ends: &'a [u8],
    postings_ends: &'a [u8],
    suffixes: &'a [u8],
}

impl<'a> TermBlock<'a> {
    #[inline]
    pub fn parse(bytes_with_slack: &'a [u8], count: usize) -> Option<Self> {
        let mut reader = Reader(bytes_with_slack);
        let postings_start = reader.size()?;
        let (suffix_width, postings_width) = (usize::from(reader.byte()?), usize::from(reader.byte()?));
        let shared = reader.take(count)?;
        let suffix_ends = reader.0;
        let postings_ends = suffix_ends.get((count * suffix_width).div_ceil(8)..)?;
        let suffixes =
            postings_ends.get((count * postings_width).div_ceil(8)..postings_ends.len().checked_sub(SLACK)?)?;
        let block = Self { postings_start, suffix_width, postings_width, shared, suffix_ends, postings_ends, suffixes };
        (count > 0 && suffix_width <= 32 && postings_width <= 48).then_some(block)
    }

    #[inline(always)]
    fn between(ends: &[u8], width: usize, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| read_bits(ends, before * width, width));
        start as usize..read_bits(ends, index * width, width) as usize
    }

    #[inline(always)]
    pub fn suffix(&self, index: usize) -> &'a [u8] {
        self.suffixes.get(Self::between(self.suffix_ends, self.suffix_width, index)).unwrap_or_default()
    }

    /// How many bytes of the term at `index` come before its suffix.
    #[inline(always)]
    pub fn prefix_len(&self, index: usize) -> usize {
        if index == 0 { 0 } else { usize::from(self.shared[index]) }
    }

    #[inline]
    pub fn postings(&self, index: usize) -> Range<usize> {
        let range = Self::between(self.postings_ends, self.postings_width, index);
        self.postings_start + range.start..self.postings_start + range.end
    }

    /// Puts the term at `index` in `term`. It is built from its end, so only the suffixes that are part of it are read.
    pub fn read_term(&self, index: usize, term: &mut Vec<u8>) {
        let mut missing = self.prefix_len(index);
        term.clear();
        term.resize(missing, 0);
        term.extend_from_slice(self.suffix(index));
        for earlier in (0..index).rev() {
            let start = self.prefix_len(earlier);
            if start < missing {
                term[start..missing].iter_mut().zip(self.suffix(earlier)).for_each(|(byte, &own)| *byte = own);
                missing = start;
            }
        }
    }

    /// The index of `term`, or else of the first term past it.
    #[inline]
    pub fn find(&self, term: &[u8]) -> Result<usize, usize> {
        // What `term` has in common with the last term that was seen to be less.
        let mut matched = 0;
        for index in 0..self.shared.len() {
            let prefix = self.prefix_len(index);
            if prefix > matched {
                continue;
            }
            let (suffix, rest) = (self.suffix(index), &term[prefix..]);
            let common = common_prefix(suffix, rest);
            match suffix.get(common).cmp(&rest.get(common)) {
                std::cmp::Ordering::Less => matched = prefix + common,
                std::cmp::Ordering::Equal => return Ok(index),
                std::cmp::Ordering::Greater => return Err(index),
            }
        }
        Err(self.shared.len())
    }
}

//! The term dictionary: front-coded blocks of 32 terms, under an FST that finds the block of any term.
//!
//! An FST of every term would cost a fifth of indexing time, and would have to be verified whole before the first
//! look-up. This one has a key a block, and the blocks are verified as they are touched.
//!
//! ```text
//! block: postings start: varint, suffix width: u8, postings width: u8,
//!        shared: u8 a term, suffix ends (packed), postings ends (packed), suffixes
//! ```
//!
//! `shared` is the length of the prefix in common with the term before, at most 255. A block's first term is whole.

mod cursor;
mod walk;
mod writer;

use std::ops::Range;

pub(crate) use cursor::TermCursor;
pub use walk::Automaton;
pub(crate) use writer::DictionaryWriter;

use crate::Result;
use crate::container::{Container, SLACK};
use crate::encoding::{Reader, read_bits, write_range, write_varint};
use crate::ints::IntsLayout;
use crate::simd::prefetch;

const SECTION: &str = "term dictionary";
const BLOCK_TERMS: usize = 32;

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// Where a dictionary is in its file.
#[derive(Clone, Debug, Default)]
pub(crate) struct DictionaryLayout {
    pub term_count: usize,
    /// The bytes of all blocks, which lie between the postings.
    block_bytes: usize,
    /// Maps the shortest key that parts each block from the one before to its number. Empty if there is one block.
    fst: Range<usize>,
    /// The smallest `shared` of each block.
    least_shared: Range<usize>,
    block_starts: IntsLayout,
    block_sizes: IntsLayout,
}

/// A term's place in the dictionary and in the postings.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub ordinal: usize,
    pub postings: Range<usize>,
}

impl DictionaryLayout {
    pub fn describe(&self, directory: &mut Vec<u8>) {
        write_varint(directory, self.term_count as u64);
        write_varint(directory, self.block_bytes as u64);
        write_range(directory, &self.fst);
        write_range(directory, &self.least_shared);
        self.block_starts.describe(directory);
        self.block_sizes.describe(directory);
    }

    pub fn parse(directory: &mut Reader) -> Option<Self> {
        let layout = Self {
            term_count: directory.size()?,
            block_bytes: directory.size()?,
            fst: directory.range()?,
            least_shared: directory.range()?,
            block_starts: IntsLayout::parse(directory)?,
            block_sizes: IntsLayout::parse(directory)?,
        };
        (layout.least_shared.len() == layout.block_count()).then_some(layout)
    }

    pub fn byte_len(&self) -> usize {
        let tables = self.least_shared.len() + self.block_starts.byte_len() + self.block_sizes.byte_len();
        self.block_bytes + self.fst.len() + tables
    }

    pub fn block_count(&self) -> usize {
        self.term_count.div_ceil(BLOCK_TERMS)
    }

    /// The first term of block `number`, and where its postings start.
    pub fn block_start<'a>(&self, file: &'a Container, number: usize) -> Result<(&'a [u8], usize)> {
        let block = self.block(file, number)?;
        Ok((block.suffix(0), block.postings_start))
    }

    /// The only block that can hold `term`.
    fn block_for(&self, file: &Container, term: &[u8]) -> Result<usize> {
        if self.fst.is_empty() {
            return Ok(0);
        }
        let fst = fst::raw::Fst::new(file.read(SECTION, self.fst.clone())?);
        let fst = fst.map_err(|_| file.corrupt(SECTION, self.fst.start))?;
        // The output on the way to a node is the least value under it, so the first key past `term` is known on the
        // way down, without visiting it.
        let (mut node, mut output, mut next_block) = (fst.root(), 0, self.block_count() as u64);
        for depth in 0..=term.len() {
            let byte = term.get(depth).copied();
            let exact = byte.and_then(|byte| node.find_input(byte));
            let greater =
                exact.map_or_else(|| node.transitions().take_while(|arc| Some(arc.inp) < byte).count(), |at| at + 1);
            if greater < node.len() {
                next_block = output + node.transition(greater).out.value();
            }
            let Some(arc) = exact.map(|at| node.transition(at)) else { break };
            (node, output) = (fst.node(arc.addr), output + arc.out.value());
        }
        Ok((next_block as usize).saturating_sub(1))
    }

    #[inline]
    fn block<'a>(&self, file: &'a Container, number: usize) -> Result<Block<'a>> {
        let start = self.block_starts.get(file, SECTION, number)? as usize;
        let size = self.block_sizes.get(file, SECTION, number)? as usize;
        let bytes = file.read_with_slack(SECTION, start..start.saturating_add(size))?;
        (1..4).for_each(|line| prefetch(bytes, line * 64));
        let count = self.term_count.saturating_sub(number * BLOCK_TERMS).min(BLOCK_TERMS);
        Block::parse(bytes, count).ok_or_else(|| file.corrupt(SECTION, start))
    }

    pub fn get(&self, file: &Container, term: &[u8]) -> Result<Option<Entry>> {
        if self.term_count == 0 {
            return Ok(None);
        }
        let number = self.block_for(file, term)?;
        let block = self.block(file, number)?;
        let index = block.find(term).ok();
        Ok(index.map(|index| Entry { ordinal: number * BLOCK_TERMS + index, postings: block.postings(index) }))
    }
}

#[derive(Clone, Copy, Default)]
struct Block<'a> {
    postings_start: usize,
    suffix_width: usize,
    postings_width: usize,
    shared: &'a [u8],
    suffix_ends: &'a [u8],
    postings_ends: &'a [u8],
    suffixes: &'a [u8],
}

impl<'a> Block<'a> {
    #[inline]
    fn parse(bytes_with_slack: &'a [u8], count: usize) -> Option<Self> {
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
    fn suffix(&self, index: usize) -> &'a [u8] {
        self.suffixes.get(Self::between(self.suffix_ends, self.suffix_width, index)).unwrap_or_default()
    }

    /// How many bytes of the term at `index` come before its suffix.
    #[inline(always)]
    fn prefix_len(&self, index: usize) -> usize {
        if index == 0 { 0 } else { usize::from(self.shared[index]) }
    }

    #[inline]
    fn postings(&self, index: usize) -> Range<usize> {
        let range = Self::between(self.postings_ends, self.postings_width, index);
        self.postings_start + range.start..self.postings_start + range.end
    }

    /// The index of `term`, or else of the first term past it.
    #[inline]
    fn find(&self, term: &[u8]) -> Result<usize, usize> {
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

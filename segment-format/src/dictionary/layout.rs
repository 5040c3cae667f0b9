//! Where a dictionary is in its file, and how the block of a term is found.

use std::ops::Range;

use super::block::{BLOCK_TERMS, TermBlock};
use crate::Result;
use crate::container::Container;
use crate::encoding::{Reader, write_range, write_varint};
use crate::ints::IntsLayout;
use crate::simd::prefetch;

pub(super) const SECTION: &str = "term dictionary";

#[derive(Clone, Debug, Default)]
pub(crate) struct DictionaryLayout {
    pub term_count: usize,
    /// The bytes of all blocks, which lie between the postings.
    pub(super) block_bytes: usize,
    /// Maps the shortest key that parts each block from the one before to its number. Empty if there is one block.
    pub(super) fst: Range<usize>,
    /// The smallest `shared` of each block.
    pub(super) least_shared: Range<usize>,
    pub(super) block_starts: IntsLayout,
    pub(super) block_sizes: IntsLayout,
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
    pub(super) fn block_for(&self, file: &Container, term: &[u8]) -> Result<usize> {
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
    pub(super) fn block<'a>(&self, file: &'a Container, number: usize) -> Result<TermBlock<'a>> {
        let start = self.block_starts.get(file, SECTION, number)? as usize;
        let size = self.block_sizes.get(file, SECTION, number)? as usize;
        let bytes = file.read_with_slack(SECTION, start..start.saturating_add(size))?;
        (1..4).for_each(|line| prefetch(bytes, line * 64));
        let count = self.term_count.saturating_sub(number * BLOCK_TERMS).min(BLOCK_TERMS);
        TermBlock::parse(bytes, count).ok_or_else(|| file.corrupt(SECTION, start))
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

//! Reads a term's documents and frequencies, a batch at a time and in any order.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bounds::Bounds;
use super::gaps::{self, GROUP};
use super::list::{FieldPostings, List};
use crate::Result;
use crate::bits::Bits;
use crate::codec::Codec;
use crate::doc_set::DocSet;
use crate::lanes::{BLOCK, Block, Lanes, each_lane};
use crate::simd::{prefetch, simd_level};

/// The postings of one term in one segment, deleted documents included.
///
/// A batch of documents comes from [`read_block`](Self::read_block), or is tested by [`probe`](Self::probe).
/// Frequencies and positions are then read for any lanes that the last such call gave. Calls may come in any order of
/// documents, and are fastest when they ascend.
pub struct Postings<'a> {
    pub(super) list: List<'a>,
    pub(super) level: Level,
    /// The block that the last batch was, if it was one.
    pub(super) whole_block: Option<usize>,
    /// Made on first use, since many cursors only read blocks.
    pub(super) probes: Option<Box<Probes>>,
}

/// What probing leaves behind.
pub(super) struct Probes {
    /// Each lane's place in the list. A probe leaves its group's, and the place in that as one bit of `found`.
    slots: Block,
    found: [u16; BLOCK],
    /// The block that was last probed, and the documents that it answers for.
    docs: Block,
    block: usize,
    span: Range<u32>,
}

impl Probes {
    #[inline(always)]
    fn of(probes: &mut Option<Box<Self>>) -> &mut Self {
        probes.get_or_insert_with(|| {
            Box::new(Self { slots: [0; BLOCK], found: [0; BLOCK], docs: [0; BLOCK], block: 0, span: 0..0 })
        })
    }

    /// The place in the list of each of `lanes` of the last batch, which was `whole_block` or else a probe.
    #[inline(always)]
    pub fn slots<'p>(
        probes: &'p mut Option<Box<Self>>,
        list: &List,
        whole_block: Option<usize>,
        docs: &Block,
        lanes: Lanes,
    ) -> &'p Block {
        let Self { slots, found, .. } = Self::of(probes);
        if let Some(block) = whole_block {
            *slots = std::array::from_fn(|lane| (block * BLOCK + lane) as u32);
        } else if let (Some(bitmap), records) = (list.bitmap, list.records) {
            for lane in each_lane(lanes) {
                slots[lane] = bitmap.rank(docs[lane]);
                prefetch(records, slots[lane] as usize / BLOCK);
            }
        } else {
            each_lane(lanes).for_each(|lane| slots[lane] |= found[lane].trailing_zeros() % GROUP as u32);
        }
        slots
    }
}

impl<'a> Postings<'a> {
    #[inline]
    pub(crate) fn open(field: FieldPostings<'a>, range: Range<usize>) -> Result<Self> {
        Ok(Self { list: List::open(field, range)?, level: simd_level(), whole_block: None, probes: None })
    }

    /// Runs this cursor's kernels on another instruction set, to compare them.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// How many documents have the term.
    #[inline]
    pub fn doc_freq(&self) -> u32 {
        self.list.header.doc_freq
    }

    /// How often the term occurs in all of them.
    pub fn total_freq(&self) -> u64 {
        self.list.header.total_freq
    }

    /// How many blocks the list has. All but the last are full.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.list.block_count()
    }

    /// The documents that belong to `block` if they have the term. The spans of the blocks adjoin.
    #[inline(always)]
    pub fn block_span(&self, block: usize) -> Range<u32> {
        self.list.span(block)
    }

    /// Bounds on all postings.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.list.bounds
    }

    /// Bounds on the postings of `block`.
    #[inline(always)]
    pub fn block_bounds(&self, block: usize) -> Bounds {
        self.list.block_bounds.get(block).map_or(Bounds::ANY, |&bytes| Bounds(bytes))
    }

    /// The documents as a bitmap, if the term is frequent enough to be kept so.
    #[inline]
    pub fn bits(&self) -> Option<Bits<'a>> {
        self.list.bitmap.map(|bitmap| bitmap.bits)
    }

    /// Starts loading a block that will be read soon. Any number is harmless.
    #[inline]
    pub fn prefetch_block(&self, block: usize) {
        let start = self.list.record(block).block_offset as usize;
        (0..3).for_each(|line| prefetch(self.list.blocks, start + line * 64));
    }

    /// Puts the documents of `block` in the first lanes of `docs`, and gives their number.
    pub fn read_block(&mut self, block: usize, docs: &mut Block) -> Result<usize> {
        self.whole_block = Some(block);
        self.prefetch_block(block + 2);
        dispatch!(self.level, simd => self.list.decode_docs(simd, block, docs))
    }

    /// Those of `lanes` whose document has the term.
    pub fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        self.whole_block = None;
        match &self.list.bitmap {
            Some(bitmap) => Ok(dispatch!(self.level, simd => bitmap.bits.probe_with(simd, docs, lanes))),
            None => dispatch!(self.level, simd => self.probe_blocks(simd, docs, lanes)),
        }
    }

    #[inline(always)]
    fn probe_blocks<S: Simd>(&mut self, simd: S, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        let (list, probes) = (&self.list, Probes::of(&mut self.probes));
        let (mut found, mut first_slot, mut span) = ([0; BLOCK], probes.block * BLOCK, probes.span.clone());
        let mut pivots = gaps::pivots(simd, &probes.docs);
        for lane in each_lane(lanes) {
            let doc = docs[lane];
            if doc.wrapping_sub(span.start) >= span.end.wrapping_sub(span.start) {
                let block = list.find_block(probes.block, doc);
                if block == list.block_count() || doc >= list.field.doc_count {
                    break;
                }
                let ahead = list.record(block + 1).block_offset as usize;
                (0..4).for_each(|line| prefetch(list.blocks, ahead + line * 64));
                probes.span = 0..0;
                list.decode_docs(simd, block, &mut probes.docs)?;
                (first_slot, span, pivots) = (block * BLOCK, list.span(block), gaps::pivots(simd, &probes.docs));
                (probes.block, probes.span) = (block, span.clone());
            }
            let (group, equal) = gaps::find(simd, &probes.docs, pivots, doc);
            (probes.slots[lane], found[lane]) = ((first_slot + group) as u32, equal);
        }
        probes.found = found;
        let mut hits = 0;
        for (index, chunk) in found.chunks_exact(S::u16s::LEN).enumerate() {
            hits |= Lanes::from(S::u16s::from_slice(simd, chunk).simd_ne(0).to_bitmask()) << (index * S::u16s::LEN);
        }
        Ok(hits)
    }

    /// Puts the frequencies for `lanes` of the last batch in the same lanes of `freqs`. Other lanes may change.
    pub fn freqs(&mut self, docs: &Block, lanes: Lanes, freqs: &mut Block) -> Result<()> {
        dispatch!(self.level, simd => {
            if let Some(block) = self.whole_block {
                return self.list.decode_freqs(simd, block, freqs);
            }
            let slots = Probes::slots(&mut self.probes, &self.list, self.whole_block, docs, lanes);
            if let Codec::Custom(_) = self.list.field.codec {
                let (mut decoded, mut decoded_block) = ([0; BLOCK], usize::MAX);
                for lane in each_lane(lanes) {
                    let slot = slots[lane] as usize;
                    if std::mem::replace(&mut decoded_block, slot / BLOCK) != slot / BLOCK {
                        self.list.decode_freqs(simd, slot / BLOCK, &mut decoded)?;
                    }
                    freqs[lane] = decoded[slot % BLOCK];
                }
                return Ok(());
            }
            let (blocks, freqs) = (self.list.blocks(), &mut *freqs);
            for lane in each_lane(lanes) {
                let slot = slots[lane] as usize;
                freqs[lane] = blocks.planes(slot / BLOCK).get(slot % BLOCK);
            }
            Ok(())
        })
    }

    /// Visits each document with its frequency, in order.
    pub fn for_each(&mut self, mut visit: impl FnMut(u32, u32)) -> Result<()> {
        let (mut docs, mut freqs) = ([0; BLOCK], [0; BLOCK]);
        for block in 0..self.block_count() {
            let count = self.read_block(block, &mut docs)?;
            self.freqs(&docs, Lanes::MAX, &mut freqs)?;
            docs[..count].iter().zip(freqs).for_each(|(&doc, freq)| visit(doc, freq));
        }
        Ok(())
    }

    /// Adds the term's documents to `set`, which must be of the same segment.
    pub fn add_to(&mut self, set: &mut DocSet) -> Result<()> {
        if let Some(bits) = self.bits() {
            set.add(bits);
            return Ok(());
        }
        let mut docs = [0; BLOCK];
        dispatch!(self.level, simd => {
            for block in 0..self.block_count() {
                let count = self.list.decode_docs(simd, block, &mut docs)?;
                docs[..count].iter().for_each(|&doc| set.insert(doc));
            }
            Ok(())
        })
    }

    /// How many of the term's documents are in `set`.
    pub fn count_in(&mut self, set: &DocSet) -> Result<u32> {
        if let Some(bits) = self.bits() {
            return Ok(bits.count_common(set.bits()));
        }
        let (mut docs, mut total) = ([0; BLOCK], 0);
        for block in 0..self.block_count() {
            let count = self.read_block(block, &mut docs)?;
            total += docs[..count].iter().map(|&doc| u32::from(set.contains(doc))).sum::<u32>();
        }
        Ok(total)
    }
}

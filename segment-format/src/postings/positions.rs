//! Reaches the positions of chosen documents directly.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::cursor::{Postings, Probes};
use super::custom;
use super::header::Record;
use super::list::List;
use super::unpack::{has_shuffles, unpack, unpack_onto};
use crate::Result;
use crate::codec::{BlockCodec, Codec};
use crate::container::{PAGE, SLACK};
use crate::encoding::{pack, read_bits, width_of};
use crate::lanes::{BLOCK, Block, Lanes, each_lane};
use crate::simd::prefetch;

const SECTION: &str = "positions";
/// With more lanes of a block than this, it is faster to place all its documents than each of them.
const FEW_LANES: u32 = 12;

/// The positions of one term in each of some lanes, found but not unpacked. It is a buffer, to be used again.
pub struct PositionLists<'a> {
    file: &'a [u8],
    /// A custom codec's positions, packed again in the default way. If it is in use, `file` is empty.
    repacked: Vec<u8>,
    places: [Place; BLOCK],
}

#[derive(Clone, Copy, Default)]
struct Place {
    bit: usize,
    count: u32,
    width: u32,
}

impl Place {
    /// The `count` positions from the `skip`th of a block, in a term whose positions begin at `start`.
    #[inline(always)]
    fn new(start: usize, record: Record, skip: usize, count: u32) -> Self {
        let width = u32::from(record.position_width).max(1);
        Self { bit: (start + record.positions_offset as usize) * 8 + skip * width as usize, count, width }
    }

    #[inline(always)]
    fn bytes(&self) -> Range<usize> {
        self.bit / 8..(self.bit + self.count as usize * self.width as usize).div_ceil(8)
    }
}

impl Default for PositionLists<'_> {
    fn default() -> Self {
        Self { file: &[], repacked: Vec::new(), places: [Place::default(); BLOCK] }
    }
}

impl PositionLists<'_> {
    /// The positions of a lane that was located.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> PositionList<'_> {
        self.lanes()(lane)
    }

    /// [`lane`](Self::lane) as a function, which is faster in a loop.
    #[inline(always)]
    pub fn lanes<'l>(&'l self) -> impl Fn(usize) -> PositionList<'l> {
        let (bytes, places) = (if self.file.is_empty() { &self.repacked } else { self.file }, &self.places);
        move |lane| {
            let Place { bit, count, width } = places[lane % BLOCK];
            PositionList { bytes, bit, count: count as usize, width: width as usize }
        }
    }
}

/// The positions of one term in one document, ascending. There is at least one.
#[derive(Clone, Copy)]
pub struct PositionList<'a> {
    bytes: &'a [u8],
    bit: usize,
    count: usize,
    width: usize,
}

impl PositionList<'_> {
    /// How many there are: the term's frequency.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The position at `index`, which must be under the count.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        read_bits(self.bytes, self.bit + index * self.width, self.width) as u32
    }

    /// Each position.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.count).map(|index| self.get(index))
    }

    /// Whether the term is at `position`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn contains<S: Simd>(&self, simd: S, position: u32) -> bool {
        let (mut start, mut count) = (0, self.count);
        while count > 16 {
            let half = count / 2;
            (start, count) =
                if self.get(start + half) <= position { (start + half, count - half) } else { (start, half) };
        }
        if !has_shuffles::<S>() {
            return (start..start + count).any(|index| self.get(index) == position);
        }
        let mut equal = 0;
        for offset in (0..16).step_by(S::u32s::LEN) {
            let positions = unpack(simd, self.bytes, self.bit + (start + offset) * self.width, self.width);
            equal |= positions.simd_eq(position).to_bitmask() << offset;
        }
        equal & ((1 << count) - 1) != 0
    }
}

impl List<'_> {
    /// Verifies some of the term's positions, and gives a range around them that is just as sound.
    #[inline(always)]
    fn verify_positions(&self, bytes: Range<usize>) -> Result<Range<usize>> {
        if bytes.end > self.range.end {
            return Err(self.corrupt());
        }
        self.field.file.verify(SECTION, bytes.clone())?;
        Ok(bytes.start..bytes.end.next_multiple_of(PAGE).min(self.range.end))
    }

    /// Verifies all positions of `block`, and gives their place.
    #[inline(always)]
    fn place_all(&self, block: usize) -> Result<Place> {
        let total = u32::try_from(self.planes(block).total(self.block_len(block))).map_err(|_| self.corrupt())?;
        let place = Place::new(self.positions_start, self.record(block), 0, total);
        self.verify_positions(place.bytes()).map(|_| place)
    }

    /// Finds the positions of every document of `block`.
    #[inline(always)]
    fn place_block<S: Simd>(&self, simd: S, block: usize, places: &mut [Place; BLOCK]) -> Result<()> {
        let (all, mut freqs) = (self.place_all(block)?, [0; BLOCK]);
        all.bytes().step_by(64).take(8).for_each(|at| prefetch(self.field.file.unverified(), at));
        self.planes(block).decode(simd, &mut freqs);
        let mut bit = all.bit;
        for (place, &count) in places.iter_mut().zip(&freqs).take(self.block_len(block)) {
            *place = Place { bit, count, ..all };
            bit += count as usize * all.width as usize;
        }
        Ok(())
    }

    /// The range in the file of the positions of `block`.
    pub(super) fn positions_range(&self, block: usize) -> Range<usize> {
        let start = |block| self.positions_start + self.record(block).positions_offset as usize;
        start(block)..if block + 1 < self.block_count() { start(block + 1) } else { self.range.end }
    }

    fn positions_bytes(&self, block: usize) -> Result<&[u8]> {
        self.field.file.read(SECTION, self.positions_range(block))
    }
}

impl<'a> Postings<'a> {
    /// Whether the field keeps positions.
    pub fn has_positions(&self) -> bool {
        self.list.field.has_positions
    }

    /// Finds the positions for `lanes` of the last batch, and starts loading them.
    pub fn locate(&mut self, docs: &Block, lanes: Lanes, lists: &mut PositionLists<'a>) -> Result<()> {
        if !self.has_positions() {
            return Err(self.list.corrupt());
        }
        if let Codec::Custom(codec) = self.list.field.codec {
            let slots = Probes::slots(&mut self.probes, &self.list, self.whole_block, docs, lanes);
            return dispatch!(self.level, simd => Self::repack(simd, &self.list, &**codec, slots, lanes, lists));
        }
        lists.file = self.list.field.file.unverified();
        dispatch!(self.level, simd => {
            if let Some(block) = self.whole_block.filter(|_| lanes.count_ones() > FEW_LANES) {
                return self.list.place_block(simd, block, &mut lists.places);
            }
            let slots = Probes::slots(&mut self.probes, &self.list, self.whole_block, docs, lanes);
            let (list, blocks, places) = (&self.list, self.list.blocks(), &mut lists.places);
            if self.whole_block.is_none() && list.bitmap.is_some() {
                for lane in each_lane(lanes) {
                    let at = blocks.record(slots[lane] as usize / BLOCK).block_offset as usize;
                    prefetch(blocks.bytes, at);
                    prefetch(blocks.bytes, at + 63);
                }
            }
            let (file, start) = (list.field.file.unverified(), list.positions_start);
            for lane in each_lane(lanes) {
                let (block, index) = (slots[lane] as usize / BLOCK, slots[lane] as usize % BLOCK);
                let (skip, freq) = blocks.planes(block).sum_and_get(simd, index);
                places[lane] = Place::new(start, blocks.record(block), skip, freq);
                prefetch(file, places[lane].bit / 8);
            }
            // Neighbours are mostly on one page, which is then looked up once.
            let mut verified = 0..0;
            for lane in each_lane(lanes) {
                let bytes = places[lane].bytes();
                if bytes.start < verified.start || bytes.end > verified.end {
                    verified = list.verify_positions(bytes)?;
                }
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn repack<S: Simd>(
        simd: S,
        list: &List,
        codec: &dyn BlockCodec,
        slots: &Block,
        lanes: Lanes,
        lists: &mut PositionLists,
    ) -> Result<()> {
        lists.file = &[];
        lists.repacked.clear();
        let (mut freqs, mut positions) = ([0; BLOCK], Vec::new());
        let (mut lanes, block_of) = (each_lane(lanes).peekable(), |lane: usize| slots[lane] as usize / BLOCK);
        while let Some(block) = lanes.peek().copied().map(block_of) {
            list.decode_freqs(simd, block, &mut freqs)?;
            let bytes = list.positions_bytes(block)?;
            let mut runs = custom::PositionRuns::new(codec, bytes, &freqs[..list.block_len(block)]);
            while let Some(lane) = lanes.next_if(|&lane| block_of(lane) == block) {
                runs.read(slots[lane] as usize % BLOCK, &mut positions).ok_or_else(|| list.corrupt())?;
                let (bit, width) = (lists.repacked.len() * 8, width_of(&positions).max(1));
                lists.places[lane] = Place { bit, count: positions.len() as u32, width: width as u32 };
                pack(&positions, width, &mut lists.repacked);
            }
        }
        lists.repacked.extend([0; SLACK]);
        Ok(())
    }

    /// Decodes the whole of `block`, appending its positions if `positions` is given and the field keeps them, and
    /// gives its number of documents.
    pub fn read_whole_block(
        &self,
        block: usize,
        docs: &mut Block,
        freqs: &mut Block,
        positions: Option<&mut Vec<u32>>,
    ) -> Result<usize> {
        let list = &self.list;
        dispatch!(self.level, simd => {
            let count = list.decode_docs(simd, block, docs)?;
            list.decode_freqs(simd, block, freqs)?;
            match (positions.filter(|_| list.field.has_positions), list.field.codec) {
                (None, _) => {}
                (Some(out), Codec::Custom(codec)) => {
                    let bytes = list.positions_bytes(block)?;
                    custom::decode_positions(&**codec, bytes, &freqs[..count], out).ok_or_else(|| list.corrupt())?;
                }
                (Some(out), Codec::Packed) => {
                    let Place { bit, count, width } = list.place_all(block)?;
                    unpack_onto(simd, list.field.file.unverified(), bit, width as usize, count as usize, out);
                }
            }
            Ok(count)
        })
    }
}

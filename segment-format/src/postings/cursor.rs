//! Reads a term's documents and frequencies, a batch at a time and in any order.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bitmap::{self, Bitmap};
use super::bounds::Bounds;
use super::frequencies::Planes;
use super::{FieldPostings, GROUP, Header, RECORD_BYTES, Record, SECTION, custom, gaps};
use crate::bits::Bits;
use crate::codec::Codec;
use crate::doc_set::DocSet;
use crate::encoding::Reader;
use crate::lanes::{BLOCK, Block, Lanes, each_lane};
use crate::simd::{prefetch, simd_level};
use crate::{Error, Result};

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
    /// Each lane's place in the list. A probe leaves its group's, and the place in that as one bit of `found`.
    pub(super) slots: Block,
    found: [u16; BLOCK],
    /// The block that was last found, where the next search starts.
    near: usize,
    /// The block that was last probed, and the documents that it answers for.
    probed: Block,
    probed_block: usize,
    probed_span: Range<u32>,
}

/// The parts of a term's bytes. All but the positions are verified.
pub(super) struct List<'a> {
    pub field: FieldPostings<'a>,
    pub header: Header,
    pub range: Range<usize>,
    pub positions_start: usize,
    pub bitmap: Option<Bitmap<'a>>,
    /// With slack after it.
    pub blocks: &'a [u8],
    pub blocks_len: usize,
    bounds: Bounds,
    /// A short list has no tables, and this record.
    only: Record,
    lasts: &'a [[u8; 4]],
    pub records: &'a [[u8; RECORD_BYTES]],
    block_bounds: &'a [[u8; 8]],
}

/// What a loop over lanes needs of a list. It takes a copy, which stays in registers while the loop stores its results.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a> {
    pub bytes: &'a [u8],
    records: &'a [[u8; RECORD_BYTES]],
    only: Record,
    doc_freq: usize,
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    fn len(&self, block: usize) -> usize {
        self.doc_freq.saturating_sub(block * BLOCK).min(BLOCK)
    }

    #[inline(always)]
    pub fn record(&self, block: usize) -> Record {
        match self.records.get(block) {
            Some(bytes) => Record::from_bytes(bytes),
            None => self.only,
        }
    }

    #[inline(always)]
    pub fn planes(&self, block: usize) -> Planes<'a> {
        let (record, stride) = (self.record(block), self.len(block).div_ceil(8));
        Planes { bytes: self.bytes, at: record.block_offset as usize, count: record.planes.into(), stride }
    }
}

impl<'a> List<'a> {
    #[inline]
    fn open(field: FieldPostings<'a>, range: Range<usize>) -> Result<Self> {
        let FieldPostings { file, doc_count, .. } = field;
        let corrupt = || file.corrupt(SECTION, range.start);
        let head = file.read(SECTION, range.start..range.end.min(range.start + Header::MOST_BYTES))?;
        let mut reader = Reader(head);
        let header = Header::parse(&mut reader, doc_count).ok_or_else(corrupt)?;
        let mut list = Self {
            field,
            header,
            range: range.clone(),
            positions_start: 0,
            bitmap: None,
            blocks: &[],
            blocks_len: 0,
            bounds: Bounds::ANY,
            only: Record::default(),
            lasts: &[],
            records: &[],
            block_bounds: &[],
        };
        let (count, start) = (header.doc_freq as usize, |rest: Reader| range.start + head.len() - rest.0.len());
        if count <= BLOCK {
            let mut byte_if =
                |present| if present { reader.byte().map(|byte| byte % 32).ok_or_else(corrupt) } else { Ok(0) };
            list.only.planes = byte_if(header.total_freq > count as u64)?;
            list.only.position_width = byte_if(field.has_positions)?;
            list.blocks = file.read_with_slack(SECTION, start(reader)..range.end)?;
            let planes = usize::from(list.only.planes) * count.div_ceil(8);
            list.blocks_len = match field.codec {
                Codec::Packed => planes + gaps::byte_len(list.blocks.get(planes..).unwrap_or_default(), count),
                Codec::Custom(_) => custom::parts(list.blocks).ok_or_else(corrupt)?.2,
            };
            list.positions_start = start(reader) + list.blocks_len;
        } else {
            list.blocks_len = reader.size().ok_or_else(corrupt)?;
            let bitmap = if header.dense { bitmap::byte_len(doc_count) } else { 0 };
            list.positions_start =
                start(reader) + 8 + list.block_count() * (12 + RECORD_BYTES) + bitmap + list.blocks_len;
            let tables = file.read_with_slack(SECTION, start(reader)..list.positions_start.min(range.end))?;
            list.parse_tables(Reader(tables)).ok_or_else(corrupt)?;
        }
        if list.positions_start > range.end { Err(corrupt()) } else { Ok(list) }
    }

    #[inline]
    fn parse_tables(&mut self, mut reader: Reader<'a>) -> Option<()> {
        let blocks = self.block_count();
        self.bounds = Bounds(*reader.take(8)?.first_chunk()?);
        self.lasts = reader.take(blocks * 4)?.as_chunks().0;
        self.records = reader.take(blocks * RECORD_BYTES)?.as_chunks().0;
        self.block_bounds = reader.take(blocks * 8)?.as_chunks().0;
        if self.header.dense {
            self.bitmap = Some(Bitmap::parse(&mut reader, self.field.doc_count)?);
        }
        self.blocks = reader.0;
        prefetch(self.records, 0);
        (0..3).for_each(|line| prefetch(self.blocks, line * 64));
        Some(())
    }

    #[cold]
    pub fn corrupt(&self) -> Error {
        self.field.file.corrupt(SECTION, self.range.start)
    }

    #[inline(always)]
    pub fn block_count(&self) -> usize {
        (self.header.doc_freq as usize).div_ceil(BLOCK)
    }

    #[inline(always)]
    pub fn block_len(&self, block: usize) -> usize {
        self.blocks().len(block)
    }

    /// No document of `block` is later. For a short list this is the segment's last.
    #[inline(always)]
    fn last(&self, block: usize) -> u32 {
        self.lasts.get(block).map_or(u32::MAX, |&last| u32::from_le_bytes(last)).min(self.field.doc_count - 1)
    }

    #[inline(always)]
    fn span(&self, block: usize) -> Range<u32> {
        block.checked_sub(1).map_or(0, |before| self.last(before) + 1)..self.last(block) + 1
    }

    #[inline(always)]
    pub fn record(&self, block: usize) -> Record {
        self.blocks().record(block)
    }

    #[inline(always)]
    pub fn planes(&self, block: usize) -> Planes<'a> {
        self.blocks().planes(block)
    }

    #[inline(always)]
    pub fn blocks(&self) -> Blocks<'a> {
        Blocks { bytes: self.blocks, records: self.records, only: self.only, doc_freq: self.header.doc_freq as usize }
    }

    pub fn block_bytes(&self, block: usize) -> &'a [u8] {
        self.blocks.get(self.record(block).block_offset as usize..self.blocks_len).unwrap_or_default()
    }

    /// The first block that ends at or after `doc`, or the number of blocks. The search starts at `near`.
    #[inline(always)]
    fn find_block(&self, near: usize, doc: u32) -> usize {
        let before = |last: &[u8; 4]| u32::from_le_bytes(*last) < doc;
        let mut start = 0;
        if near > 0 && self.lasts.get(near - 1).is_some_and(before) {
            start = near;
        }
        if let Some(ahead) = self.lasts[start..].first_chunk::<16>() {
            let passed = ahead.iter().map(|last| u32::from(before(last))).sum::<u32>() as usize;
            if passed < 16 {
                return start + passed;
            }
            start += 16;
        }
        start + self.lasts[start..].partition_point(before)
    }

    #[inline(always)]
    pub fn decode_docs<S: Simd>(&self, simd: S, block: usize, docs: &mut Block) -> Result<usize> {
        let (count, span) = (self.block_len(block), self.span(block));
        match (self.field.codec, &self.bitmap) {
            _ if count == 0 => return Err(self.corrupt()),
            (Codec::Packed, Some(bitmap)) => bitmap.decode(simd, count, span.start, span.end - 1, docs),
            (Codec::Packed, None) => {
                gaps::decode(simd, self.blocks, self.planes(block).end(), count, span.start, span.end - 1, docs);
            }
            (Codec::Custom(codec), _) => {
                custom::decode_docs(&**codec, self.block_bytes(block), count, span, docs)
                    .ok_or_else(|| self.corrupt())?;
            }
        }
        Ok(count)
    }

    fn add_to(&self, level: Level, set: &mut DocSet) -> Result<()> {
        if let Some(bitmap) = &self.bitmap {
            set.add(bitmap.bits);
            return Ok(());
        }
        let mut docs = [0; BLOCK];
        dispatch!(level, simd => {
            for block in 0..self.block_count() {
                let count = self.decode_docs(simd, block, &mut docs)?;
                docs[..count].iter().for_each(|&doc| set.insert(doc));
            }
            Ok(())
        })
    }

    #[inline(always)]
    pub fn decode_freqs<S: Simd>(&self, simd: S, block: usize, freqs: &mut Block) -> Result<()> {
        match self.field.codec {
            Codec::Packed => self.planes(block).decode(simd, freqs),
            Codec::Custom(codec) => {
                custom::decode_freqs(&**codec, self.block_bytes(block), self.block_len(block), freqs)
                    .ok_or_else(|| self.corrupt())?
            }
        }
        Ok(())
    }
}

impl FieldPostings<'_> {
    pub fn add_documents(self, range: Range<usize>, set: &mut DocSet) -> Result<()> {
        List::open(self, range)?.add_to(simd_level(), set)
    }
}

impl<'a> Postings<'a> {
    #[inline]
    pub(crate) fn open(field: FieldPostings<'a>, range: Range<usize>) -> Result<Self> {
        Ok(Self {
            list: List::open(field, range)?,
            level: simd_level(),
            whole_block: None,
            slots: [0; BLOCK],
            found: [0; BLOCK],
            near: 0,
            probed: [0; BLOCK],
            probed_block: 0,
            probed_span: 0..0,
        })
    }

    /// Runs this cursor's kernels on another instruction set, to compare them.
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

    /// The first block that may hold `doc` or a later one, or [`block_count`](Self::block_count).
    #[inline(always)]
    pub fn find_block(&mut self, doc: u32) -> usize {
        if doc >= self.list.field.doc_count {
            return self.block_count();
        }
        self.near = self.list.find_block(self.near, doc);
        self.near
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

    /// Puts the documents of `block` in the first lanes of `docs`, and gives their number.
    pub fn read_block(&mut self, block: usize, docs: &mut Block) -> Result<usize> {
        self.whole_block = Some(block);
        let ahead = self.list.record(block + 2).block_offset as usize;
        (0..3).for_each(|line| prefetch(self.list.blocks, ahead + line * 64));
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
        let (mut found, mut first_slot, mut span) = ([0; BLOCK], self.probed_block * BLOCK, self.probed_span.clone());
        let mut pivots = gaps::pivots(simd, &self.probed);
        for lane in each_lane(lanes) {
            let doc = docs[lane];
            if doc.wrapping_sub(span.start) >= span.end.wrapping_sub(span.start) {
                let block = self.find_block(doc);
                if block == self.block_count() {
                    break;
                }
                let ahead = self.list.record(block + 1).block_offset as usize;
                (0..4).for_each(|line| prefetch(self.list.blocks, ahead + line * 64));
                self.probed_span = 0..0;
                self.list.decode_docs(simd, block, &mut self.probed)?;
                (first_slot, span, pivots) = (block * BLOCK, self.list.span(block), gaps::pivots(simd, &self.probed));
                (self.probed_block, self.probed_span) = (block, span.clone());
            }
            let (group, equal) = gaps::find(simd, &self.probed, pivots, doc);
            (self.slots[lane], found[lane]) = ((first_slot + group) as u32, equal);
        }
        self.found = found;
        let mut hits = 0;
        for (index, chunk) in found.chunks_exact(S::u16s::LEN).enumerate() {
            hits |= Lanes::from(S::u16s::from_slice(simd, chunk).simd_ne(0).to_bitmask()) << (index * S::u16s::LEN);
        }
        Ok(hits)
    }

    /// Completes `slots` for `lanes` of the last batch.
    #[inline(always)]
    pub(super) fn find_slots(&mut self, docs: &Block, lanes: Lanes) {
        if let Some(block) = self.whole_block {
            self.slots = std::array::from_fn(|lane| (block * BLOCK + lane) as u32);
        } else if let Some(bitmap) = self.list.bitmap {
            let (slots, records) = (&mut self.slots, self.list.records);
            for lane in each_lane(lanes) {
                slots[lane] = bitmap.rank(docs[lane]);
                prefetch(records, slots[lane] as usize / BLOCK);
            }
        } else {
            each_lane(lanes).for_each(|lane| self.slots[lane] |= self.found[lane].trailing_zeros() % GROUP as u32);
        }
    }

    /// Puts the frequencies for `lanes` of the last batch in the same lanes of `freqs`. Other lanes may change.
    pub fn freqs(&mut self, docs: &Block, lanes: Lanes, freqs: &mut Block) -> Result<()> {
        dispatch!(self.level, simd => {
            if let Some(block) = self.whole_block {
                return self.list.decode_freqs(simd, block, freqs);
            }
            self.find_slots(docs, lanes);
            if let Codec::Custom(_) = self.list.field.codec {
                let (mut decoded, mut decoded_block) = ([0; BLOCK], usize::MAX);
                for lane in each_lane(lanes) {
                    let slot = self.slots[lane] as usize;
                    if std::mem::replace(&mut decoded_block, slot / BLOCK) != slot / BLOCK {
                        self.list.decode_freqs(simd, slot / BLOCK, &mut decoded)?;
                    }
                    freqs[lane] = decoded[slot % BLOCK];
                }
                return Ok(());
            }
            let (blocks, slots, freqs) = (self.list.blocks(), &self.slots, &mut *freqs);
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
        self.list.add_to(self.level, set)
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

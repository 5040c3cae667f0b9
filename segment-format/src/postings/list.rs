//! Finds the parts of a term's bytes, and decodes its blocks.

use std::ops::Range;

use fearless_simd::Simd;

use super::bitmap::{self, Bitmap};
use super::bounds::Bounds;
use super::frequencies::Planes;
use super::header::{Header, RECORD_BYTES, Record};
use super::{custom, gaps};
use crate::codec::Codec;
use crate::container::Container;
use crate::encoding::Reader;
use crate::lanes::{BLOCK, Block};
use crate::simd::prefetch;
use crate::{Error, Result};

const SECTION: &str = "postings";

/// What is needed to read any term of one field in one segment.
#[derive(Clone, Copy)]
pub(crate) struct FieldPostings<'a> {
    pub file: &'a Container,
    pub codec: &'a Codec,
    pub doc_count: u32,
    pub has_positions: bool,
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
    pub bounds: Bounds,
    /// A short list has no tables, and this record.
    only: Record,
    lasts: &'a [[u8; 4]],
    pub records: &'a [[u8; RECORD_BYTES]],
    pub block_bounds: &'a [[u8; 8]],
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
    pub fn open(field: FieldPostings<'a>, range: Range<usize>) -> Result<Self> {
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
    pub fn span(&self, block: usize) -> Range<u32> {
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
    pub fn find_block(&self, near: usize, doc: u32) -> usize {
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

//! Stored documents, which are opaque bytes here, in LZ4 blocks.

use std::ops::Range;

use crate::Result;
use crate::container::{Container, ContainerWriter};
use crate::encoding::{Reader, write_counted, write_varint};
use crate::ints::IntsLayout;
use crate::pages::Pages;
use crate::simd::prefetch;

const SECTION: &str = "stored fields";
/// A block closes at this size. It is small because fetching one document decompresses its whole block.
const BLOCK_BYTES: usize = 4096;
const BLOCK_DOCS: u32 = 512;
/// LZ4 cannot shrink anything by more than this factor, so a block that claims to is forged.
const MOST_COMPRESSION: usize = 256;

/// Compresses documents into blocks, in memory.
#[derive(Default)]
pub(crate) struct StoredBlocks {
    bytes: Vec<u8>,
    /// Each block's end in `bytes`, and its number of documents.
    blocks: Vec<(usize, u32)>,
    open: Vec<u8>,
    open_docs: u32,
}

impl StoredBlocks {
    pub fn push(&mut self, document: &[u8]) {
        write_counted(&mut self.open, document);
        self.open_docs += 1;
        if self.open.len() >= BLOCK_BYTES || self.open_docs == BLOCK_DOCS {
            self.close_block();
        }
    }

    fn close_block(&mut self) {
        if self.open_docs > 0 {
            write_varint(&mut self.bytes, self.open.len() as u64);
            self.bytes.extend(lz4_flex::block::compress(&self.open));
            self.blocks.push((self.bytes.len(), std::mem::take(&mut self.open_docs)));
            self.open.clear();
        }
    }

    /// Gives all blocks, and starts again with none.
    pub fn finish(&mut self) -> FinishedBlocks {
        self.close_block();
        let bytes = Pages::copy_of(&self.bytes);
        self.bytes.clear();
        FinishedBlocks { bytes, blocks: std::mem::take(&mut self.blocks) }
    }
}

pub(crate) struct FinishedBlocks {
    bytes: Pages<u8>,
    blocks: Vec<(usize, u32)>,
}

impl FinishedBlocks {
    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&self.blocks[..])
    }
}

/// Writes the blocks of a segment.
pub(crate) struct StoredWriter<'w, 'a> {
    out: &'w mut ContainerWriter<'a>,
    pending: StoredBlocks,
    offsets: Vec<u64>,
    first_docs: Vec<u64>,
}

impl<'w, 'a> StoredWriter<'w, 'a> {
    pub fn new(out: &'w mut ContainerWriter<'a>) -> Self {
        Self { offsets: vec![out.position() as u64], first_docs: vec![0], pending: StoredBlocks::default(), out }
    }

    pub fn push(&mut self, document: &[u8]) -> Result<()> {
        self.pending.push(document);
        if self.pending.open_docs == 0 { self.close_block() } else { Ok(()) }
    }

    /// Copies blocks that are compressed already.
    pub fn copy(&mut self, blocks: &FinishedBlocks) -> Result<()> {
        let mut start = 0;
        for &(end, docs) in &blocks.blocks {
            self.copy_block(&blocks.bytes[std::mem::replace(&mut start, end)..end], docs)?;
        }
        Ok(())
    }

    pub fn copy_block(&mut self, block: &[u8], docs: u32) -> Result<()> {
        if self.pending.open_docs > 0 {
            self.close_block()?;
        }
        self.offsets.push(self.out.write(block)?.end as u64);
        self.first_docs.push(self.first_docs[self.first_docs.len() - 1] + u64::from(docs));
        Ok(())
    }

    fn close_block(&mut self) -> Result<()> {
        let pending = self.pending.finish();
        self.copy(&pending)
    }

    pub fn finish(mut self) -> Result<StoredLayout> {
        self.close_block()?;
        let offsets = IntsLayout::write_all(self.out, &self.offsets)?;
        Ok(StoredLayout { offsets, first_docs: IntsLayout::write_all(self.out, &self.first_docs)? })
    }
}

/// The table of blocks. Each array has one more entry than there are blocks.
#[derive(Debug)]
pub(crate) struct StoredLayout {
    offsets: IntsLayout,
    first_docs: IntsLayout,
}

impl StoredLayout {
    pub fn describe(&self, directory: &mut Vec<u8>) {
        self.offsets.describe(directory);
        self.first_docs.describe(directory);
    }

    pub fn parse(directory: &mut Reader) -> Option<Self> {
        Some(Self { offsets: IntsLayout::parse(directory)?, first_docs: IntsLayout::parse(directory)? })
    }

    pub fn byte_len(&self, file: &Container) -> Result<usize> {
        let offset = |index| self.offsets.get(file, SECTION, index);
        let blocks = offset(self.offsets.len().saturating_sub(1))?.saturating_sub(offset(0)?);
        Ok((blocks as usize).saturating_add(self.offsets.byte_len() + self.first_docs.byte_len()))
    }

    /// The block that holds `doc`.
    pub fn block_of<'a>(&self, file: &'a Container, doc: u32) -> Result<StoredBlock<'a>> {
        let block = self.first_docs.first_over(file, SECTION, doc.into())?.saturating_sub(1);
        let pair = |array: &IntsLayout| Ok(array.get(file, SECTION, block)?..array.get(file, SECTION, block + 1)?);
        let (bytes, docs): (Range<u64>, Range<u64>) = (pair(&self.offsets)?, pair(&self.first_docs)?);
        let (start, docs) = (bytes.start as usize, docs.start as u32..docs.end as u32);
        if !docs.contains(&doc) || docs.len() > BLOCK_DOCS as usize {
            return Err(file.corrupt(SECTION, start));
        }
        Ok(StoredBlock { file, start, docs, bytes: file.read(SECTION, start..bytes.end as usize)? })
    }
}

pub(crate) struct StoredBlock<'a> {
    file: &'a Container,
    start: usize,
    pub docs: Range<u32>,
    pub bytes: &'a [u8],
}

impl StoredBlock<'_> {
    /// Whether the block is too full to gain from joining others.
    pub fn is_full(&self) -> bool {
        self.docs.len() == BLOCK_DOCS as usize || Reader(self.bytes).size().is_some_and(|size| size >= BLOCK_BYTES / 2)
    }

    pub fn corrupt(&self) -> crate::Error {
        self.file.corrupt(SECTION, self.start)
    }

    /// Decompresses the block into `buffer`, and puts each document's range there in `ranges`.
    pub fn decompress(&self, buffer: &mut Vec<u8>, ranges: &mut Vec<Range<usize>>) -> Result<()> {
        // Asked for all at once, the block's cache lines arrive together.
        (0..self.bytes.len().min(BLOCK_BYTES)).step_by(64).for_each(|at| prefetch(self.bytes, at));
        let mut decompress = || {
            let mut compressed = Reader(self.bytes);
            let size = compressed.size().filter(|&size| size <= self.bytes.len() * MOST_COMPRESSION)?;
            buffer.resize(size, 0);
            lz4_flex::block::decompress_into(compressed.0, buffer).ok().filter(|&written| written == size)?;
            let mut documents = Reader(buffer);
            ranges.clear();
            for _ in self.docs.clone() {
                let len = documents.counted()?.len();
                ranges.push(size - documents.0.len() - len..size - documents.0.len());
            }
            Some(())
        };
        decompress().ok_or_else(|| self.corrupt())
    }
}

/// Reads a segment's stored documents. It keeps the last block, so reading in order decompresses each once.
pub struct StoredReader<'a> {
    file: &'a Container,
    layout: &'a StoredLayout,
    block: Option<StoredBlock<'a>>,
    buffer: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl<'a> StoredReader<'a> {
    pub(crate) fn new(file: &'a Container, layout: &'a StoredLayout) -> Self {
        Self { file, layout, block: None, buffer: Vec::new(), ranges: Vec::new() }
    }

    /// Gives the bytes of `doc` to `parse`, which gives `None` if they are malformed.
    pub fn read<T>(&mut self, doc: u32, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        let block = match self.block.take().filter(|block| block.docs.contains(&doc)) {
            Some(block) => block,
            None => {
                let block = self.layout.block_of(self.file, doc)?;
                block.decompress(&mut self.buffer, &mut self.ranges)?;
                block
            }
        };
        let block = self.block.insert(block);
        parse(&self.buffer[self.ranges[(doc - block.docs.start) as usize].clone()]).ok_or_else(|| block.corrupt())
    }
}

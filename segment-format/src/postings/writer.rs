//! Encodes one term's postings after another.

use fearless_simd::{Simd, dispatch};

use super::bounds::{Bounds, Frontier};
use super::header::Record;
use super::{bitmap, custom, frequencies, gaps};
use crate::codec::Codec;
use crate::encoding::{pack, width_of, write_varint};
use crate::lanes::BLOCK;
use crate::simd::simd_level;
use crate::{Error, Result};

/// Sources append to `docs`, `freqs` and `positions`, and call [`encode_full_blocks`](Self::encode_full_blocks) now
/// and then, so that only the documents are held unpacked.
pub(crate) struct PostingsEncoder<'a> {
    /// All documents of the term so far.
    pub docs: Vec<u32>,
    /// The frequencies and positions of the documents that are in no block yet.
    pub freqs: Vec<u32>,
    pub positions: Vec<u32>,
    pub has_positions: bool,
    codec: &'a Codec,
    /// Whether a custom codec has given back all that it was given.
    decodes_again: bool,
    doc_count: u32,
    /// Empty for keywords, whose length counts as 1.
    length_codes: &'a [u8],
    mean_length: f32,
    total_freq: u64,
    blocks: Vec<PendingBlock>,
    freq_bytes: Vec<u8>,
    position_bytes: Vec<u8>,
    block_bytes: Vec<u8>,
    block_frontier: Frontier,
    term_frontier: Frontier,
}

struct PendingBlock {
    record: Record,
    bounds: Bounds,
    freq_bytes: std::ops::Range<usize>,
}

impl<'a> PostingsEncoder<'a> {
    pub fn new(
        codec: &'a Codec,
        has_positions: bool,
        doc_count: u32,
        length_codes: &'a [u8],
        mean_length: f32,
    ) -> Self {
        Self {
            docs: Vec::new(),
            freqs: Vec::new(),
            positions: Vec::new(),
            has_positions,
            codec,
            decodes_again: true,
            doc_count,
            length_codes,
            mean_length,
            total_freq: 0,
            blocks: Vec::new(),
            freq_bytes: Vec::new(),
            position_bytes: Vec::new(),
            block_bytes: Vec::new(),
            block_frontier: Frontier::default(),
            term_frontier: Frontier::default(),
        }
    }

    #[inline]
    pub fn encode_full_blocks(&mut self) {
        if self.freqs.len() > BLOCK {
            dispatch!(simd_level(), simd => self.encode_blocks(simd, self.freqs.len() / BLOCK * BLOCK));
        }
    }

    /// Encodes the frequencies, positions and bounds of the first `count` waiting documents.
    #[inline(always)]
    fn encode_blocks<S: Simd>(&mut self, simd: S, count: usize) {
        let mut used_positions = 0;
        let docs = &self.docs[self.docs.len() - self.freqs.len()..];
        for (freqs, docs) in self.freqs[..count].chunks(BLOCK).zip(docs.chunks(BLOCK)) {
            let mut extras = [0; BLOCK];
            let mut total = freqs.len();
            // A keyword counts once in a document, however often it was given.
            if !self.length_codes.is_empty() {
                extras.iter_mut().zip(freqs).for_each(|(extra, freq)| *extra = freq - 1);
                total = freqs.iter().map(|&freq| freq as usize).sum();
            }
            let positions = if self.has_positions { &self.positions[used_positions..][..total] } else { &[] };
            used_positions += positions.len();
            self.total_freq += total as u64;

            let mut record = Record { positions_offset: self.position_bytes.len() as u32, ..Record::default() };
            let freqs_start = self.freq_bytes.len();
            if let Codec::Custom(codec) = self.codec {
                self.decodes_again &= custom::encode_values(&**codec, &extras[..freqs.len()], &mut self.freq_bytes)
                    && custom::encode_positions(&**codec, freqs, positions, &mut self.position_bytes);
            } else {
                record.planes = frequencies::encode(simd, &extras, freqs.len(), &mut self.freq_bytes);
                // Never 0, so that the size of the file bounds the number of positions.
                record.position_width = width_of(positions).max(1) as u8;
                pack(positions, record.position_width.into(), &mut self.position_bytes);
            }

            let mut bounds = Bounds::ANY;
            if self.docs.len() > BLOCK {
                let mut codes = [255; BLOCK];
                for (code, &doc) in codes.iter_mut().zip(docs) {
                    *code = self.length_codes.get(doc as usize).map_or(1, |&code| code.into());
                }
                self.block_frontier.of_block(&extras, &codes);
                self.term_frontier.include(&self.block_frontier);
                bounds = self.block_frontier.take_bounds(self.mean_length);
            }
            self.blocks.push(PendingBlock { record, bounds, freq_bytes: freqs_start..self.freq_bytes.len() });
        }
        self.freqs.drain(..count);
        self.positions.drain(..used_positions);
    }

    /// Appends the term, which must have a document, to `out`, and makes ready for the next.
    pub fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        dispatch!(simd_level(), simd => {
            self.encode_blocks(simd, self.freqs.len());
            self.assemble(out)
        });
        if !self.decodes_again {
            return Err(Error::FaultyCodec(self.codec.name().to_owned()));
        }
        if self.block_bytes.len().max(self.position_bytes.len()) > u32::MAX as usize {
            return Err(Error::TooLarge("the postings of one term take over 4 GiB"));
        }
        out.append(&mut self.block_bytes);
        out.append(&mut self.position_bytes);
        self.docs.clear();
        self.blocks.clear();
        self.freq_bytes.clear();
        self.total_freq = 0;
        Ok(())
    }

    /// Fills `block_bytes`, and writes all that comes before them.
    #[inline(always)]
    fn assemble(&mut self, out: &mut Vec<u8>) {
        let doc_freq = self.docs.len();
        let dense = matches!(self.codec, Codec::Packed) && bitmap::is_dense(doc_freq, self.doc_count);
        let mut first = 0;
        for (block, docs) in self.blocks.iter_mut().zip(self.docs.chunks(BLOCK)) {
            block.record.block_offset = self.block_bytes.len() as u32;
            let end = if doc_freq > BLOCK { docs[docs.len() - 1] + 1 } else { self.doc_count };
            if let Codec::Custom(codec) = self.codec {
                self.decodes_again &= custom::encode_docs(&**codec, docs, first..end, &mut self.block_bytes);
            }
            self.block_bytes.extend_from_slice(&self.freq_bytes[block.freq_bytes.clone()]);
            if matches!(self.codec, Codec::Packed) && !dense {
                gaps::encode(docs, first, &mut self.block_bytes);
            }
            first = end;
        }

        let repeats = self.total_freq - doc_freq as u64;
        write_varint(out, (doc_freq as u64) << 2 | u64::from(dense) << 1 | u64::from(repeats > 0));
        if repeats > 0 {
            write_varint(out, repeats);
        }
        if let [only] = &self.blocks[..] {
            out.extend((repeats > 0).then_some(only.record.planes));
            out.extend(self.has_positions.then_some(only.record.position_width));
            return;
        }
        write_varint(out, self.block_bytes.len() as u64);
        out.extend(self.term_frontier.take_bounds(self.mean_length).0);
        out.extend(self.docs.chunks(BLOCK).flat_map(|docs| docs[docs.len() - 1].to_le_bytes()));
        self.blocks.iter().for_each(|block| block.record.write(out));
        out.extend(self.blocks.iter().flat_map(|block| block.bounds.0));
        if dense {
            bitmap::encode(&self.docs, self.doc_count, out);
        }
    }
}

//! Blocks in a codec that was plugged in.

use std::ops::Range;

use crate::codec::BlockCodec;
use crate::encoding::{Reader, write_delimited};
use crate::lanes::{BLOCK, Block};

/// Positions and their gaps are under this, so it can mark where a document's gaps start.
const TOP_BIT: u32 = 1 << 31;

/// Appends a block's documents, and says whether they decode again. A faulty codec must not get to replace an index.
pub fn encode_docs(codec: &dyn BlockCodec, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) -> bool {
    let decode = |bytes: &[u8], decoded: &mut [u32]| codec.decode_docs(bytes, span.clone(), decoded).is_ok();
    encode_part(docs, |part| codec.encode_docs(docs, span.clone(), part), decode, out)
}

/// As [`encode_docs`], for up to 128 values.
pub fn encode_values(codec: &dyn BlockCodec, values: &[u32], out: &mut Vec<u8>) -> bool {
    let decode = |bytes: &[u8], decoded: &mut [u32]| codec.decode_values(bytes, decoded).is_ok();
    encode_part(values, |part| codec.encode_values(values, part), decode, out)
}

fn encode_part(
    numbers: &[u32],
    encode: impl FnOnce(&mut Vec<u8>),
    decode: impl FnOnce(&[u8], &mut [u32]) -> bool,
    out: &mut Vec<u8>,
) -> bool {
    let (start, decoded) = (out.len(), &mut [0; BLOCK][..numbers.len()]);
    write_delimited(out, encode);
    Reader(&out[start..]).counted().is_some_and(|bytes| decode(bytes, decoded)) && decoded == numbers
}

/// As [`encode_docs`], for the positions of a block whose documents have these frequencies.
#[inline(always)]
pub fn encode_positions(codec: &dyn BlockCodec, freqs: &[u32], positions: &[u32], out: &mut Vec<u8>) -> bool {
    let Some(&first) = positions.first() else { return true };
    let mut gaps = Vec::with_capacity(positions.len());
    gaps.push(first);
    gaps.extend(positions[1..].iter().zip(positions).map(|(position, before)| position.saturating_sub(*before)));
    starts(freqs).for_each(|start| gaps[start] = positions[start]);
    gaps.chunks(BLOCK).all(|run| encode_values(codec, run, out))
}

/// Where each document's positions start among those of its block.
#[inline(always)]
fn starts(freqs: &[u32]) -> impl Iterator<Item = usize> {
    freqs.iter().scan(0, |next, &freq| Some(std::mem::replace(next, *next + freq as usize)))
}

/// The parts of a block that hold its documents and its frequencies, and the size of the whole.
#[inline]
pub fn parts(bytes: &[u8]) -> Option<(&[u8], &[u8], usize)> {
    let mut reader = Reader(bytes);
    Some((reader.counted()?, reader.counted()?, bytes.len() - reader.0.len()))
}

/// Decodes `count` documents, and checks them, since a codec is not trusted. The other lanes get `u32::MAX`.
#[inline(always)]
pub fn decode_docs(
    codec: &dyn BlockCodec,
    block: &[u8],
    count: usize,
    span: Range<u32>,
    docs: &mut Block,
) -> Option<()> {
    let (docs, unused) = docs.split_at_mut(count);
    unused.fill(u32::MAX);
    codec.decode_docs(parts(block)?.0, span.clone(), docs).ok()?;
    let ascending = docs.iter().zip(&docs[1..]).fold(true, |ascending, (before, doc)| ascending & (before < doc));
    (ascending && span.contains(&docs[0]) && span.contains(&docs[count - 1])).then_some(())
}

#[inline(always)]
pub fn decode_freqs(codec: &dyn BlockCodec, block: &[u8], count: usize, freqs: &mut Block) -> Option<()> {
    codec.decode_values(parts(block)?.1, &mut freqs[..count]).ok()?;
    freqs.iter_mut().for_each(|freq| *freq = freq.saturating_add(1));
    Some(())
}

/// Appends the positions of a block, whose documents have these frequencies.
#[inline(always)]
pub fn decode_positions(codec: &dyn BlockCodec, bytes: &[u8], freqs: &[u32], out: &mut Vec<u32>) -> Option<()> {
    let (mut reader, start) = (Reader(bytes), out.len());
    let end = start + total(freqs);
    while out.len() < end {
        let run = out.len();
        out.resize(end.min(run + BLOCK), 0);
        codec.decode_values(reader.counted()?, &mut out[run..]).ok()?;
    }
    let gaps = &mut out[start..];
    let mut all_bits = gaps.iter().fold(0, |all, gap| all | gap);
    // One pass over marked gaps, since a loop for each document would end where no branch predictor can tell.
    starts(freqs).for_each(|start| gaps[start] |= TOP_BIT);
    let mut position = 0u32;
    for gap in gaps {
        position = (position & (*gap >> 31).wrapping_sub(1)).wrapping_add(*gap & !TOP_BIT);
        all_bits |= position;
        *gap = position;
    }
    (all_bits < TOP_BIT).then_some(())
}

#[inline(always)]
fn total(freqs: &[u32]) -> usize {
    freqs.iter().map(|&freq| freq as usize).sum()
}

/// Reads the positions of chosen documents of one block, and decodes only the runs that hold them.
pub struct PositionRuns<'a> {
    codec: &'a dyn BlockCodec,
    bytes: &'a [u8],
    freqs: &'a [u32],
    total: usize,
    /// The runs after the one in `gaps`.
    unread: Reader<'a>,
    /// How many runs come before `unread`.
    passed: usize,
    gaps: Block,
}

impl<'a> PositionRuns<'a> {
    #[inline(always)]
    pub fn new(codec: &'a dyn BlockCodec, bytes: &'a [u8], freqs: &'a [u32]) -> Self {
        Self { codec, bytes, freqs, total: total(freqs), unread: Reader(bytes), passed: 0, gaps: [0; BLOCK] }
    }

    /// Replaces `out` with the positions of the document at `index`. It is quickest if the indexes ascend.
    #[inline(always)]
    pub fn read(&mut self, index: usize, out: &mut Vec<u32>) -> Option<()> {
        let (count, start) = (*self.freqs.get(index)? as usize, total(&self.freqs[..index]));
        let mut position = 0u32;
        out.clear();
        for at in start..start + count {
            if self.passed != at / BLOCK + 1 {
                self.load(at / BLOCK)?;
            }
            position = position.checked_add(self.gaps[at % BLOCK]).filter(|&position| position < TOP_BIT)?;
            out.push(position);
        }
        Some(())
    }

    fn load(&mut self, run: usize) -> Option<()> {
        if run < self.passed {
            (self.unread, self.passed) = (Reader(self.bytes), 0);
        }
        for _ in self.passed..run {
            self.unread.counted()?;
        }
        self.passed = run + 1;
        self.codec.decode_values(self.unread.counted()?, &mut self.gaps[..BLOCK.min(self.total - run * BLOCK)]).ok()
    }
}

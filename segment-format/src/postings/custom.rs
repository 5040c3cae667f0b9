//! Blocks in a codec that was plugged in.

use std::ops::Range;

use crate::codec::BlockCodec;
use crate::encoding::{Reader, write_counted};
use crate::lanes::{BLOCK, Block};

/// Appends what `encode` writes, after its size.
pub fn write_part(out: &mut Vec<u8>, encode: impl FnOnce(&mut Vec<u8>)) {
    let mut part = Vec::new();
    encode(&mut part);
    write_counted(out, &part);
}

/// Appends the positions of a block, whose documents have these frequencies.
pub fn encode_positions(codec: &dyn BlockCodec, freqs: &[u32], mut positions: &[u32], out: &mut Vec<u8>) {
    let mut gaps = Vec::with_capacity(positions.len());
    for &freq in freqs {
        let own = positions.split_off(..freq as usize).unwrap_or_default();
        gaps.extend(
            own.iter().scan(0, |before, &position| Some(position.saturating_sub(std::mem::replace(before, position)))),
        );
    }
    for run in gaps.chunks(BLOCK) {
        write_part(out, |part| codec.encode_values(run, part));
    }
}

/// The parts of a block that hold its documents and its frequencies, and the size of the whole.
pub fn parts(bytes: &[u8]) -> Option<(&[u8], &[u8], usize)> {
    let mut reader = Reader(bytes);
    Some((reader.counted()?, reader.counted()?, bytes.len() - reader.0.len()))
}

/// Decodes `count` documents, and checks them, since a codec is not trusted. The other lanes get `u32::MAX`.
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

pub fn decode_freqs(codec: &dyn BlockCodec, block: &[u8], count: usize, freqs: &mut Block) -> Option<()> {
    codec.decode_values(parts(block)?.1, &mut freqs[..count]).ok()?;
    freqs.iter_mut().for_each(|freq| *freq = freq.saturating_add(1));
    Some(())
}

/// Appends the positions of a block, whose documents have these frequencies.
pub fn decode_positions(codec: &dyn BlockCodec, bytes: &[u8], freqs: &[u32], out: &mut Vec<u32>) -> Option<()> {
    let (mut reader, start) = (Reader(bytes), out.len());
    let end = start + freqs.iter().map(|&freq| freq as usize).sum::<usize>();
    while out.len() < end {
        let run = out.len();
        out.resize(end.min(run + BLOCK), 0);
        codec.decode_values(reader.counted()?, &mut out[run..]).ok()?;
    }
    let mut gaps = &mut out[start..];
    for &freq in freqs {
        let mut position = 0u32;
        for gap in gaps.split_off_mut(..freq as usize)? {
            position = position.checked_add(*gap).filter(|&position| position < 1 << 31)?;
            *gap = position;
        }
    }
    Some(())
}

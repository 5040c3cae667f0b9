//! Variable-byte coding.

use std::ops::Range;

use trommel_engine::format::{BlockCodec, Malformed, read_varint, write_varint};

use super::gaps::{docs_from_gaps, gaps};

/// `vbyte`: seven bits of a number in each byte, whose top bit says that more follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct VariableByte;

impl BlockCodec for VariableByte {
    fn name(&self) -> &str {
        "vbyte"
    }

    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) {
        self.encode_values(&gaps(docs, span.start)[..docs.len()], out);
    }

    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        self.decode_values(bytes, docs).map(|()| docs_from_gaps(docs, span.start))
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        values.iter().for_each(|&value| write_varint(out, value.into()));
    }

    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        if bytes.len() == values.len() {
            values.iter_mut().zip(bytes).for_each(|(value, &byte)| *value = byte.into());
            return Ok(());
        }
        if bytes.len() < values.len() {
            return Err(Malformed);
        }
        if let [only] = values {
            return read_varint(&mut &*bytes).map(|value| *only = value as u32).ok_or(Malformed);
        }
        // No branch on where a number ends, which is hard to predict: it is stored again at each of its bytes.
        let (mut filled, mut value, mut shift) = (0, 0, 0);
        for &byte in bytes {
            value |= u32::from(byte & 0x7f).wrapping_shl(shift);
            *values.get_mut(filled).ok_or(Malformed)? = value;
            let continues = (i32::from(byte as i8) >> 7) as u32;
            filled += usize::from(byte < 0x80);
            (value, shift) = (value & continues, shift.wrapping_add(7) & continues);
        }
        if filled == values.len() { Ok(()) } else { Err(Malformed) }
    }
}

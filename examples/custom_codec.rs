//! A complete postings codec: checked, plugged into one field, searched, and compared with the others.

use std::ops::Range;
use std::sync::Arc;

use trommel::format::{BlockCodec, Malformed, pack_bits, unpack_bits};
use trommel::lab::{CompareOptions, check_codec, compare_codecs};
use trommel::{Field, IndexOptions, Schema};

/// Every number of a block at the width of the largest. A document is its distance from the start of the span.
struct FrameOfReference;

impl BlockCodec for FrameOfReference {
    fn name(&self) -> &str {
        "frame-of-reference"
    }

    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) {
        self.encode_values(&docs.iter().map(|doc| doc - span.start).collect::<Vec<_>>(), out);
    }

    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        self.decode_values(bytes, docs).map(|()| docs.iter_mut().for_each(|doc| *doc += span.start))
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        let width = values.iter().map(|value| u32::BITS - value.leading_zeros()).max().unwrap_or(0);
        out.push(width as u8);
        pack_bits(values, width as usize, out);
    }

    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        let (&width, packed) = bytes.split_first().ok_or(Malformed)?;
        unpack_bits(packed, width.into(), values).map(drop)
    }
}

#[cfg_attr(test, test)]
fn main() -> trommel::lab::Result<()> {
    check_codec(&FrameOfReference)?;

    let schema = Schema::new().with(Field::text("body").with_codec("frame-of-reference"));
    let index = IndexOptions::new().schema(schema).codec(Arc::new(FrameOfReference)).in_memory()?;
    let writer = index.writer()?;
    for day in 0..2000 {
        writer.add(format!("day-{day}"), [("body", format!("low water at {} and high at {}", day % 24, day % 7))])?;
    }
    writer.commit()?;
    assert_eq!(index.search("\"water at 23\"", 1)?[0].id, "day-23");

    let mut options = CompareOptions { queries: vec!["+water +23".into()], ..CompareOptions::default() };
    options.codecs.push(Arc::new(FrameOfReference));
    for report in compare_codecs(&index.snapshot(), &options, |_| {})? {
        println!("{:>18}: {:5.2} bits a document", report.codec, report.bits_per_doc);
    }
    Ok(())
}

use super::*;
use crate::check_codec;

#[test]
fn every_codec_conforms() {
    codecs().iter().for_each(|codec| check_codec(&**codec).unwrap());
}

fn values(codec: &dyn BlockCodec, values: &[u32]) -> Vec<u8> {
    let mut out = Vec::new();
    codec.encode_values(values, &mut out);
    out
}

fn docs(codec: &dyn BlockCodec, docs: &[u32], span: std::ops::Range<u32>) -> Vec<u8> {
    let mut out = Vec::new();
    codec.encode_docs(docs, span, &mut out);
    out
}

/// Indexes record only a codec's name, so its bytes may never change.
#[test]
fn the_bytes_are_as_documented() {
    assert_eq!(values(&VariableByte, &[5, 300]), [5, 0xac, 2]);
    assert_eq!(docs(&VariableByte, &[12, 13, 20], 10..30), [2, 0, 6]);

    assert_eq!(values(&PatchedPacking, &[1, 2, 3, 0]), [2, 0b00_11_10_01]);
    assert_eq!(values(&PatchedPacking, &[1, 0, 1, 511, 0, 0, 0, 1]), [0x81, 0b1000_1101, 1, 8, 255, 3]);

    // Skipped 2, 2 and 8 of 17, so two low bits each, and high bits 0, 0 and 2.
    assert_eq!(docs(&EliasFano, &[12, 13, 20], 10..30), [0b00_10_10, 0b10011]);
    assert_eq!(values(&EliasFano, &[0, 2, 1]), [0, 0b101001]);

    // 2 among 18 is the first short code word; 2 among 3 is long; 6 among 16 is itself.
    assert_eq!(docs(&Interpolative, &[12, 13, 20], 10..30), [0b1001_0000, 0b01]);
    assert_eq!(docs(&Interpolative, &[10, 11, 12], 10..13), [0; 0]);
    assert_eq!(values(&Interpolative, &[9]), [9]);
}

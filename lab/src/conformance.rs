//! Checks that a codec keeps the contract of [`BlockCodec`].

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use trommel_engine::format::{BLOCK, BlockCodec, Codec, Malformed};

use crate::{Error, Result};

/// Values are under this, and so are the ends of spans.
const LIMIT: u32 = 1 << 31;
/// What the buffer holds before a block is appended.
const EARLIER: [u8; 3] = [0xa5, 0xff, 0x5a];

/// Tries `codec` on some 16,000 blocks: every length, every width of number, runs, outliers and the largest spans.
///
/// Each block must decode to itself whatever the output held before, encode to the same bytes each time, and leave
/// earlier bytes alone. Damaged bytes must not make a decoder panic. The blocks are the same on every run, and the
/// error shows the shortest that fails. Run it with overflow checks on, as `cargo test` does.
///
/// ```
/// trommel_lab::check_codec(&trommel_lab::EliasFano).unwrap();
/// ```
pub fn check_codec(codec: &dyn BlockCodec) -> Result<()> {
    let fault = |reason| Error::Codec { codec: codec.name().to_owned(), reason };
    if ["", Codec::DEFAULT_NAME].contains(&codec.name()) {
        return Err(fault("its name is empty or that of the default codec".to_owned()));
    }
    let mut random = Rng::with_seed(1);
    for count in 1..=BLOCK {
        for width in 0..=LIMIT.ilog2() {
            for shape in [Shape::Uniform, [Shape::Largest, Shape::Outliers, Shape::Runs][(count + width as usize) % 3]]
            {
                let values = shape.draw(count, width, &mut random);
                for case in [Case::docs(&values, &mut random), Case { numbers: values, span: None }] {
                    case.check(codec, &mut random).map_err(|reason| fault(format!("{reason}, for {case}")))?;
                }
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Shape {
    Uniform,
    Largest,
    Outliers,
    Runs,
}

impl Shape {
    fn draw(self, count: usize, width: u32, random: &mut Rng) -> Vec<u32> {
        let (largest, run) = ((1 << width) - 1, random.usize(1..40));
        let number = |index: usize| match self {
            Self::Largest => largest,
            Self::Outliers if random.u8(..12) > 0 => random.u32(..=largest.min(3)),
            Self::Runs if !index.is_multiple_of(run) => 0,
            _ => random.u32(..=largest),
        };
        (0..count).map(number).collect()
    }
}

/// A block of documents if it has a span, and else of values.
struct Case {
    numbers: Vec<u32>,
    span: Option<Range<u32>>,
}

impl Case {
    /// Documents with these gaps, as far as they fit, in a span that may be tight or the widest at either end.
    fn docs(gaps: &[u32], random: &mut Rng) -> Self {
        let mut room = LIMIT - 1 - gaps.len() as u32;
        let mut take = |wanted: u32| {
            let taken = wanted.min(room);
            room -= taken;
            taken
        };
        let gaps: Vec<u32> = gaps.iter().map(|&gap| take(gap)).collect();
        let [start, after] =
            [(); 2].map(|()| take([0, 0, random.u32(..1000), random.u32(..LIMIT), LIMIT][random.usize(..5)]));
        let mut end = start;
        let mut place = |gap| {
            end += gap + 1;
            end - 1
        };
        Self { numbers: gaps.iter().map(&mut place).collect(), span: Some(start..end + after) }
    }

    fn encode(&self, codec: &dyn BlockCodec, mut out: Vec<u8>) -> Result<Vec<u8>, String> {
        let encode = || match self.span.clone() {
            Some(span) => codec.encode_docs(&self.numbers, span, &mut out),
            None => codec.encode_values(&self.numbers, &mut out),
        };
        catch_unwind(AssertUnwindSafe(encode)).map(|()| out).map_err(|_| "the encoder panics".to_owned())
    }

    fn decode(&self, codec: &dyn BlockCodec, bytes: &[u8], stale: u32) -> Result<Result<Vec<u32>, Malformed>, String> {
        let mut out = vec![stale; self.numbers.len()];
        let decode = || match self.span.clone() {
            Some(span) => codec.decode_docs(bytes, span, &mut out),
            None => codec.decode_values(bytes, &mut out),
        };
        let outcome = catch_unwind(AssertUnwindSafe(decode));
        outcome
            .map(|decoded| decoded.map(|()| out))
            .map_err(|_| format!("the decoder panics on the bytes {bytes:02x?}"))
    }

    fn check(&self, codec: &dyn BlockCodec, random: &mut Rng) -> Result<(), String> {
        let bytes = self.encode(codec, Vec::new())?;
        for stale in [0, u32::MAX] {
            match self.decode(codec, &bytes, stale)? {
                Ok(decoded) if decoded == self.numbers => {}
                Ok(decoded) => return Err(format!("the decoder gives {decoded:?} in an output that held {stale}")),
                Err(Malformed) => return Err("the decoder refuses the encoder's bytes".to_owned()),
            }
        }
        if self.encode(codec, EARLIER.to_vec())?.strip_prefix(&EARLIER) != Some(&bytes) {
            return Err("the encoder does not append the same bytes to a buffer that holds others".to_owned());
        }
        damaged(&bytes, random).iter().try_for_each(|bytes| self.decode(codec, bytes, 0).map(drop))
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.span {
            Some(span) => write!(formatter, "the documents {:?} in the span {span:?}", self.numbers),
            None => write!(formatter, "the values {:?}", self.numbers),
        }
    }
}

/// The bytes cut short, made longer, with one changed, with the first changed, and replaced.
fn damaged(bytes: &[u8], random: &mut Rng) -> [Vec<u8>; 6] {
    let (cut, fill, noise) = (random.usize(..=bytes.len()), [0, 0xff][random.usize(..2)], random.u8(1..));
    let changed = |at: usize| {
        let mut bytes = bytes.to_vec();
        bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= noise);
        bytes
    };
    let longer = [bytes, &[noise; 9]].concat();
    let any = (0..random.usize(..bytes.len() + 16)).map(|_| random.u8(..)).collect();
    [bytes[..cut].to_vec(), longer, changed(cut), changed(0), vec![fill; cut + 12], any]
}

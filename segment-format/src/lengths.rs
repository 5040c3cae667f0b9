//! Field lengths: rounded to one byte for scoring, with what the rounding took off in a column.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Result;
use crate::column::{Column, ColumnLayout, Visit, is_sparse};
use crate::container::{Container, ContainerWriter};
use crate::encoding::{Reader, write_range};

const SECTION: &str = "lengths";
/// Lengths below this are their own code.
const EXACT_BELOW: u32 = 24;

/// The one-byte code of a length: exact below 24, then the four highest bits of the excess. It rounds down.
#[inline]
pub fn length_code(length: u32) -> u8 {
    let Some(excess) = length.min(i32::MAX as u32).checked_sub(EXACT_BELOW) else { return length as u8 };
    let shift = (32 - excess.leading_zeros()).saturating_sub(4);
    (EXACT_BELOW + 8 * shift + (excess >> shift)) as u8
}

/// The smallest length that has this code.
#[inline(always)]
pub const fn length_of_code(code: u8) -> u32 {
    let code = code as u32;
    if code < EXACT_BELOW + 16 { code } else { EXACT_BELOW + ((8 + code % 8) << ((code - EXACT_BELOW) / 8 - 1)) }
}

#[derive(Debug, Default)]
pub(crate) struct LengthsLayout {
    /// Empty for a sparse field. Its column has whole lengths, and its codes are derived on first use.
    codes: Range<usize>,
    derived_codes: OnceLock<Vec<u8>>,
    rest: ColumnLayout,
}

impl LengthsLayout {
    /// `replay` visits the lengths that are not 0, of which there are `count`, and `codes` has a code a document.
    pub fn write(
        out: &mut ContainerWriter,
        codes: &[u8],
        count: u64,
        replay: &dyn Fn(Visit) -> Result<()>,
    ) -> Result<Self> {
        let doc_count = codes.len() as u32;
        if is_sparse(count, doc_count) {
            return Ok(Self { rest: ColumnLayout::write(out, doc_count, replay)?, ..Self::default() });
        }
        let rest = ColumnLayout::write(out, doc_count, &|visit| {
            let mut next = 0;
            replay(&mut |doc, length| {
                (std::mem::replace(&mut next, doc + 1)..doc).try_for_each(|empty| visit(empty, 0))?;
                visit(doc, length - u64::from(length_of_code(codes[doc as usize])))
            })?;
            (next..doc_count).try_for_each(|empty| visit(empty, 0))
        })?;
        Ok(Self { codes: out.write(codes)?, rest, ..Self::default() })
    }

    pub fn describe(&self, directory: &mut Vec<u8>) {
        write_range(directory, &self.codes);
        self.rest.describe(directory);
    }

    pub fn parse(directory: &mut Reader, doc_count: u32) -> Option<Self> {
        let codes = directory.range().filter(|codes| codes.is_empty() || codes.len() == doc_count as usize)?;
        Some(Self { codes, rest: ColumnLayout::parse(directory, doc_count)?, ..Self::default() })
    }

    pub fn byte_len(&self) -> usize {
        self.codes.len() + self.rest.byte_len()
    }

    pub fn exact<'a>(&self, file: &'a Container, doc_count: u32) -> Result<Lengths<'a>> {
        Ok(Lengths { codes: file.read(SECTION, self.codes.clone())?, rest: self.rest.open(file, doc_count)? })
    }

    pub fn codes<'a>(&'a self, file: &'a Container, doc_count: u32) -> Result<&'a [u8]> {
        if !self.codes.is_empty() {
            return file.read(SECTION, self.codes.clone());
        }
        if let Some(codes) = self.derived_codes.get() {
            return Ok(codes);
        }
        let mut codes = vec![0; doc_count as usize];
        self.rest.open(file, doc_count)?.try_for_each(|doc, length| {
            codes[doc as usize] = length_code(length as u32);
            Ok(())
        })?;
        Ok(self.derived_codes.get_or_init(|| codes))
    }
}

/// How many tokens each document of a segment has in one text field. The default has 0 for all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lengths<'a> {
    codes: &'a [u8],
    rest: Column<'a>,
}

impl Lengths<'_> {
    /// The length of `doc`: 0 if it lacks the field.
    #[inline(always)]
    pub fn exact(&self, doc: u32) -> u32 {
        self.completed(doc, self.rest.values(doc).next().unwrap_or(0))
    }

    #[inline(always)]
    fn completed(&self, doc: u32, rest: u64) -> u32 {
        self.codes.get(doc as usize).map_or(0, |&code| length_of_code(code)).saturating_add(rest as u32)
    }

    /// Visits each `(document, length)`, in order. A document without the field has 0, or is left out.
    pub(crate) fn try_for_each(&self, mut visit: impl FnMut(u32, u64) -> Result<()>) -> Result<()> {
        self.rest.try_for_each(|doc, rest| visit(doc, self.completed(doc, rest).into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_round_down_to_four_bits() {
        for (length, rounded) in [(0, 0), (23, 23), (39, 39), (40, 40), (41, 40), (100, 96), (u32::MAX, 2_013_265_944)]
        {
            assert_eq!(length_of_code(length_code(length)), rounded);
        }
        for code in 1..=255 {
            assert_eq!(length_code(length_of_code(code)), code);
            assert_eq!(length_code(length_of_code(code) - 1), code - 1);
        }
    }
}

//! Variable-length and bit-packed integers. All are little-endian, lowest bits first.

use std::ops::Range;

/// Appends `value` seven bits a byte; the top bit says that more follow.
#[inline]
pub fn write_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Takes a number that [`write_varint`] wrote off the front of `bytes`.
#[inline]
pub fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut reader = Reader(bytes);
    let value = reader.varint()?;
    *bytes = reader.0;
    Some(value)
}

/// Appends `bytes` after their length.
pub(crate) fn write_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    write_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Appends what `write` appends, after its length as a varint.
#[inline]
pub fn write_delimited(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.push(0);
    write(out);
    let length = out.len() - start - 1;
    if length < 0x80 {
        out[start] = length as u8;
    } else {
        let mut prefix = Vec::new();
        write_varint(&mut prefix, length as u64);
        out.splice(start..=start, prefix);
    }
}

pub(crate) fn write_range(out: &mut Vec<u8>, range: &Range<usize>) {
    write_varint(out, range.start as u64);
    write_varint(out, range.len() as u64);
}

/// Takes values off the front of a slice. `None` means that the bytes are malformed.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    #[inline]
    pub fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// A size or offset, small enough that sums and small multiples of it cannot overflow.
    #[inline]
    pub fn size(&mut self) -> Option<usize> {
        self.varint().filter(|&size| size < 1 << 48)?.try_into().ok()
    }

    #[inline]
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let count = self.size()?;
        self.take(count)
    }

    pub fn range(&mut self) -> Option<Range<usize>> {
        let start = self.size()?;
        Some(start..start + self.size()?)
    }
}

/// The `N` bytes at `at`, or zeros if they are not all there: a forged offset reads nothing out of bounds.
#[inline(always)]
pub(crate) fn window<const N: usize>(bytes: &[u8], at: usize) -> &[u8; N] {
    match bytes.get(at..at.wrapping_add(N)).and_then(<[u8]>::first_chunk) {
        Some(window) => window,
        None => const { &[0; N] },
    }
}

/// At least 57 bits, starting at bit `bit`.
#[inline(always)]
pub(crate) fn bits_from(bytes: &[u8], bit: usize) -> u64 {
    u64::from_le_bytes(*window(bytes, bit / 8)) >> (bit % 8)
}

/// The `width` bits at bit `bit`, for a width of at most 57.
#[inline(always)]
pub(crate) fn read_bits(bytes: &[u8], bit: usize, width: usize) -> u64 {
    bits_from(bytes, bit) & ((1 << (width & 63)) - 1)
}

/// The bits that the largest of `values` needs.
#[inline(always)]
pub(crate) fn width_of(values: &[u32]) -> usize {
    32 - values.iter().fold(0, |all, value| all | value).leading_zeros() as usize
}

/// Appends `values` at `width` bits each (at most 56), padded to a whole byte.
#[inline(always)]
pub(crate) fn pack<T: Copy + Into<u64>>(values: &[T], width: usize, out: &mut Vec<u8>) {
    let start = out.len();
    let end = start + (values.len() * width).div_ceil(8);
    out.resize(end + 8, 0);
    let (mut at, mut pending, mut fill) = (start, 0u64, 0);
    let mut put = |bits: u64, count: usize| {
        pending |= bits << fill;
        fill += count;
        out[at..at + 8].copy_from_slice(&pending.to_le_bytes());
        at += fill / 8;
        pending >>= fill & !7;
        fill &= 7;
    };
    let (fours, rest) = if width <= 14 { values.as_chunks::<4>() } else { (&[][..], values) };
    for &[a, b, c, d] in fours {
        put(a.into() | b.into() << width | (c.into() | d.into() << width) << (2 * width), 4 * width);
    }
    for &value in rest {
        put(value.into(), width);
    }
    out.truncate(end);
}

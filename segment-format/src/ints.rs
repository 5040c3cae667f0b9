//! Arrays of integers, each as its distance from the smallest, in 0, 1, 2, 4 or 8 bytes.

use std::ops::{Range, RangeInclusive};

use crate::Result;
use crate::container::{Container, ContainerWriter};
use crate::encoding::{Reader, write_varint};

/// Where an array is in its file.
#[derive(Clone, Debug, Default)]
pub(crate) struct IntsLayout {
    start: usize,
    len: usize,
    width: usize,
    min: u64,
}

/// Streams an array whose smallest and largest values are known.
pub(crate) struct IntsWriter<'w, 'a> {
    out: &'w mut ContainerWriter<'a>,
    layout: IntsLayout,
    buffer: Vec<u8>,
}

impl<'w, 'a> IntsWriter<'w, 'a> {
    pub fn new(out: &'w mut ContainerWriter<'a>, min: u64, max: u64) -> Self {
        let bytes = (64 - max.saturating_sub(min).leading_zeros() as usize).div_ceil(8);
        let width = if bytes == 0 { 0 } else { bytes.next_power_of_two() };
        Self { layout: IntsLayout { start: out.position(), len: 0, width, min }, out, buffer: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, value: u64) -> Result<()> {
        let end = self.buffer.len() + self.layout.width;
        self.buffer.extend_from_slice(&(value - self.layout.min).to_le_bytes());
        self.buffer.truncate(end);
        self.layout.len += 1;
        if end >= 1 << 16 {
            self.out.write(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<IntsLayout> {
        self.out.write(&self.buffer)?;
        Ok(self.layout)
    }
}

impl IntsLayout {
    pub fn write_all(out: &mut ContainerWriter, values: &[u64]) -> Result<Self> {
        let (min, max) = (values.iter().min().unwrap_or(&0), values.iter().max().unwrap_or(&0));
        let mut writer = IntsWriter::new(out, *min, *max);
        values.iter().try_for_each(|&value| writer.push(value))?;
        writer.finish()
    }

    pub fn describe(&self, directory: &mut Vec<u8>) {
        for number in [self.start as u64, self.len as u64, self.width as u64, self.min] {
            write_varint(directory, number);
        }
    }

    pub fn parse(directory: &mut Reader) -> Option<Self> {
        let layout = Self {
            start: directory.size()?,
            len: directory.size()?,
            width: directory.size()?,
            min: directory.varint()?,
        };
        matches!(layout.width, 0 | 1 | 2 | 4 | 8).then_some(layout)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn byte_len(&self) -> usize {
        self.len * self.width
    }

    /// The whole array, verified.
    pub fn open<'a>(&self, file: &'a Container, section: &'static str) -> Result<Ints<'a>> {
        self.open_part(file, section, 0..self.len)
    }

    /// One value, verifying only its page.
    #[inline]
    pub fn get(&self, file: &Container, section: &'static str, index: usize) -> Result<u64> {
        Ok(self.open_part(file, section, index..index.saturating_add(1))?.get(0))
    }

    /// The index of the first value over `value` in an ascending array, verifying only the pages on the way. It is
    /// quickest if the values are evenly spread.
    pub fn first_over(&self, file: &Container, section: &'static str, value: u64) -> Result<usize> {
        let (mut low, mut high) = (0, self.len);
        if let Some(last) = self.len.checked_sub(1) {
            let share =
                value.saturating_sub(self.min) as f64 / self.get(file, section, last)?.wrapping_sub(self.min) as f64;
            let (mut at, mut step) = (((share * last as f64) as usize).min(last), 1);
            // Steps away from the guess double, until the answer is between two of them.
            while (low..high).contains(&at) {
                if self.get(file, section, at)? <= value {
                    (low, at) = (at + 1, at + step);
                } else {
                    (high, at) = (at, at.wrapping_sub(step));
                }
                step *= 2;
            }
        }
        while low < high {
            let middle = low.midpoint(high);
            if self.get(file, section, middle)? <= value { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    #[inline]
    fn open_part<'a>(&self, file: &'a Container, section: &'static str, part: Range<usize>) -> Result<Ints<'a>> {
        if part.end > self.len {
            return Err(file.corrupt(section, self.start));
        }
        let bytes = file.read(section, self.start + part.start * self.width..self.start + part.end * self.width)?;
        Ok(Ints { bytes, len: part.len(), width: self.width, min: self.min })
    }
}

/// A verified array.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ints<'a> {
    bytes: &'a [u8],
    len: usize,
    width: usize,
    min: u64,
}

/// Runs `$body` with `$W` as the constant width of `$ints`, so that its loops are compiled for each width.
macro_rules! with_width {
    ($ints:expr, $W:ident => $body:expr, zero => $zero:expr) => {
        match $ints.width {
            0 => $zero,
            1 => with_width!(@as 1, $W, $body),
            2 => with_width!(@as 2, $W, $body),
            4 => with_width!(@as 4, $W, $body),
            _ => with_width!(@as 8, $W, $body),
        }
    };
    (@as $width:literal, $W:ident, $body:expr) => {{
        const $W: usize = $width;
        $body
    }};
}

#[inline(always)]
fn widen<const W: usize>(bytes: &[u8; W]) -> u64 {
    let mut wide = [0; 8];
    wide[..W].copy_from_slice(bytes);
    u64::from_le_bytes(wide)
}

impl Ints<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn get_as<const W: usize>(&self, index: usize) -> u64 {
        self.min.wrapping_add(self.bytes.as_chunks::<W>().0.get(index).map_or(0, widen))
    }

    /// The value at `index`; past the end, the smallest value.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        with_width!(self, W => self.get_as::<W>(index), zero => self.min)
    }

    /// The values at `indexes`.
    #[inline]
    pub fn gather(&self, indexes: &[u32], out: &mut [u64]) {
        with_width!(self, W => for (value, &index) in out.iter_mut().zip(indexes) {
            *value = self.get_as::<W>(index as usize);
        }, zero => out.fill(self.min))
    }

    /// The index of the first value that is not under `value`, in an ascending array.
    pub fn first_at_least(&self, value: u64) -> usize {
        with_width!(self, W => {
            self.bytes.as_chunks::<W>().0.partition_point(|bytes| self.min.wrapping_add(widen(bytes)) < value)
        }, zero => if self.min < value { self.len } else { 0 })
    }

    /// A bit for each of the 64 values from `start` on, set if it is within `range`.
    #[inline(always)]
    pub fn within(&self, start: usize, range: &RangeInclusive<u64>) -> u64 {
        let count = self.len.saturating_sub(start).min(64);
        let low = range.start().saturating_sub(self.min);
        let largest = u64::MAX.checked_shr(64 - 8 * self.width as u32).unwrap_or(0);
        let Some(span) = range.end().checked_sub(self.min).and_then(|high| high.min(largest).checked_sub(low)) else {
            return 0;
        };
        // Comparing in the stored width puts the most values in a vector.
        macro_rules! compare {
            ($int:ty) => {{
                let inside = |bytes| <$int>::from_le_bytes(bytes).wrapping_sub(low as $int) <= span as $int;
                let values = self.bytes.as_chunks().0.get(start..).unwrap_or_default();
                let mut flags = [0u8; 64];
                match values.first_chunk::<64>() {
                    Some(all) => (0..64).for_each(|lane| flags[lane] = u8::from(inside(all[lane]))),
                    None => flags.iter_mut().zip(values).for_each(|(flag, &value)| *flag = u8::from(inside(value))),
                }
                let to_bits = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                flags.as_chunks().0.iter().rev().fold(0, |bits, &eight| bits << 8 | to_bits(eight))
            }};
        }
        match self.width {
            0 => u64::MAX.checked_shr(64 - count as u32).unwrap_or(0),
            1 => compare!(u8),
            2 => compare!(u16),
            4 => compare!(u32),
            _ => compare!(u64),
        }
    }
}

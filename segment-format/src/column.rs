//! Columns: the values of one field by document, as numbers.

use std::ops::{Range, RangeInclusive};

use fearless_simd::dispatch;

use crate::Result;
use crate::container::{Container, ContainerWriter};
use crate::doc_set::{DocSet, ones};
use crate::encoding::Reader;
use crate::ints::{Ints, IntsLayout, IntsWriter};
use crate::simd::simd_level;

const SECTION: &str = "column";
/// Most documents have no more values than this in a field.
const FEW_VALUES: usize = 4;
/// Stepping over this many owners is quicker than a search of all.
const NEAR: usize = 16;

/// Is called with each `(document, value)` of a column, in document order.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(u32, u64) -> Result<()>;

/// How values are tied to documents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Shape {
    /// Each document has one value.
    Full = 0,
    /// The index holds where each document's values start, and their end.
    Starts = 1,
    /// The index holds each value's document. For fields that few documents have.
    #[default]
    Owners = 2,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnLayout {
    shape: Shape,
    index: IntsLayout,
    values: IntsLayout,
}

/// Whether so few of a segment's documents have a field that it should not take room for each of them.
pub(crate) fn is_sparse(count: u64, doc_count: u32) -> bool {
    count * 8 < u64::from(doc_count)
}

impl ColumnLayout {
    /// Writes the values that `replay` visits. It is called up to three times, so nothing is held in memory.
    pub fn write(out: &mut ContainerWriter, doc_count: u32, replay: &dyn Fn(Visit) -> Result<()>) -> Result<Self> {
        let (mut count, mut min, mut max, mut one_each) = (0, u64::MAX, 0, true);
        replay(&mut |doc, value| {
            one_each &= u64::from(doc) == count;
            (count, min, max) = (count + 1, min.min(value), max.max(value));
            Ok(())
        })?;
        let (shape, index) = if one_each && count == u64::from(doc_count) {
            (Shape::Full, IntsLayout::default())
        } else if is_sparse(count, doc_count) {
            let mut owners = IntsWriter::new(out, 0, doc_count.into());
            replay(&mut |doc, _| owners.push(doc.into()))?;
            (Shape::Owners, owners.finish()?)
        } else {
            let mut starts = IntsWriter::new(out, 0, count);
            let (mut next_doc, mut seen) = (0, 0);
            replay(&mut |doc, _| {
                (next_doc..=doc).try_for_each(|_| starts.push(seen))?;
                (next_doc, seen) = (doc + 1, seen + 1);
                Ok(())
            })?;
            (next_doc..=doc_count).try_for_each(|_| starts.push(count))?;
            (Shape::Starts, starts.finish()?)
        };
        let mut values = IntsWriter::new(out, min.min(max), max);
        replay(&mut |_, value| values.push(value))?;
        Ok(Self { shape, index, values: values.finish()? })
    }

    pub fn describe(&self, directory: &mut Vec<u8>) {
        directory.push(self.shape as u8);
        self.index.describe(directory);
        self.values.describe(directory);
    }

    pub fn parse(directory: &mut Reader, doc_count: u32) -> Option<Self> {
        let shape = *[Shape::Full, Shape::Starts, Shape::Owners].get(usize::from(directory.byte()?))?;
        let (index, values) = (IntsLayout::parse(directory)?, IntsLayout::parse(directory)?);
        let sound = match shape {
            Shape::Full => values.len() == doc_count as usize,
            Shape::Starts => index.len() == doc_count as usize + 1 && values.len() <= u32::MAX as usize,
            Shape::Owners => index.len() == values.len() && values.len() <= doc_count as usize,
        };
        sound.then_some(Self { shape, index, values })
    }

    pub fn byte_len(&self) -> usize {
        self.index.byte_len() + self.values.byte_len()
    }

    pub fn open<'a>(&self, file: &'a Container, doc_count: u32) -> Result<Column<'a>> {
        let (index, values) = (self.index.open(file, SECTION)?, self.values.open(file, SECTION)?);
        Ok(Column { shape: self.shape, index, values, doc_count })
    }

    /// The last value of `doc`, verifying only the pages that lead to it.
    pub fn last_value(&self, file: &Container, doc: u32) -> Result<Option<u64>> {
        let index = |at| self.index.get(file, SECTION, at);
        let at = doc as usize;
        let place = match self.shape {
            Shape::Full => Some(at),
            Shape::Starts => (index(at)? as usize..index(at + 1)? as usize).next_back(),
            Shape::Owners => match self.index.first_over(file, SECTION, doc.into())?.checked_sub(1) {
                Some(place) if index(place)? == u64::from(doc) => Some(place),
                _ => None,
            },
        };
        place.map(|place| self.values.get(file, SECTION, place)).transpose()
    }
}

/// The values of one field in one segment: keys that sort as their numbers do, or the ordinals of a keyword's
/// terms, which are distinct and ascending within a document. The default has no values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Column<'a> {
    shape: Shape,
    index: Ints<'a>,
    values: Ints<'a>,
    doc_count: u32,
}

/// The values of some documents, from [`Column::gather`]. It is a buffer, to be used again.
#[derive(Debug, Default)]
pub struct Gathered {
    values: Vec<u64>,
    /// Where each document's values end.
    ends: Vec<usize>,
    places: Vec<u32>,
}

impl Gathered {
    /// All values, one document's after another's.
    pub fn values(&self) -> &[u64] {
        &self.values
    }

    /// The values of each document.
    pub fn by_document(&self) -> impl Iterator<Item = &[u64]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.values[std::mem::replace(start, end)..end]))
    }
}

impl Column<'_> {
    #[inline(always)]
    fn places(&self, doc: u32) -> Range<usize> {
        let at = doc as usize;
        let (start, end) = match self.shape {
            Shape::Full => (at, at + 1),
            Shape::Starts => (self.index.get(at) as usize, self.index.get(at + 1) as usize),
            Shape::Owners => (self.index.first_at_least(doc.into()), self.index.first_at_least(u64::from(doc) + 1)),
        };
        start..end.min(self.values.len())
    }

    /// The values of `doc`.
    #[inline(always)]
    pub fn values(&self, doc: u32) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator {
        self.places(doc).map(|place| self.values.get(place))
    }

    /// How many values all documents have together.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// If every document of the segment has exactly one value, puts those of `docs` in `out` and gives true.
    #[inline]
    #[doc(hidden)]
    pub fn gather_single(&self, docs: &[u32], out: &mut [u64]) -> bool {
        if self.shape == Shape::Full {
            self.values.gather(docs, out);
        }
        self.shape == Shape::Full
    }

    /// Puts the values of `docs`, which ascend, in `out`.
    #[doc(hidden)]
    pub fn gather(&self, docs: &[u32], out: &mut Gathered) {
        let Gathered { values, ends, places } = out;
        let (mut count, mut next) = (0, 0);
        ends.clear();
        for &doc in docs {
            let own = if self.shape == Shape::Owners { self.owned_from(&mut next, doc) } else { self.places(doc) };
            if places.len() < count + own.len() + FEW_VALUES {
                places.resize(2 * (count + own.len() + FEW_VALUES), 0);
            }
            // The first few are written whether or not the document has them, which saves a branch that is hard to guess.
            let (first, room) = (own.start as u32, &mut places[count..]);
            room[..FEW_VALUES]
                .copy_from_slice(&std::array::from_fn::<_, FEW_VALUES, _>(|at| first.wrapping_add(at as u32)));
            (FEW_VALUES..own.len()).for_each(|at| room[at] = first + at as u32);
            count += own.len();
            ends.push(count);
        }
        values.resize(count, 0);
        self.values.gather(&places[..count], values);
    }

    /// As [`places`](Self::places), searching the owners from `next` on, and moving that past those of `doc`.
    #[inline(always)]
    fn owned_from(&self, next: &mut usize, doc: u32) -> Range<usize> {
        let is_under = |place: usize, doc: u64| place < self.index.len() && self.index.get(place) < doc;
        if is_under(*next + NEAR, doc.into()) {
            *next = self.index.first_at_least(doc.into());
        }
        let mut pass = |doc: u64| {
            while is_under(*next, doc) {
                *next += 1;
            }
            *next
        };
        pass(doc.into())..pass(u64::from(doc) + 1)
    }

    /// Visits each `(document, value)`, in document order.
    pub(crate) fn try_for_each(&self, mut visit: impl FnMut(u32, u64) -> Result<()>) -> Result<()> {
        let mut owner = 0;
        for place in 0..self.values.len() {
            self.advance_to_owner(&mut owner, place);
            visit(owner, self.values.get(place))?;
        }
        Ok(())
    }

    /// Moves `doc` on to the document that has the value at `place`. It never moves back, nor past the last one.
    #[inline(always)]
    fn advance_to_owner(&self, doc: &mut u32, place: usize) {
        let last = self.doc_count.saturating_sub(1);
        match self.shape {
            Shape::Full => *doc = place as u32,
            Shape::Owners => *doc = (self.index.get(place) as u32).clamp(*doc, last),
            Shape::Starts => {
                while *doc < last && self.index.get(*doc as usize + 1) <= place as u64 {
                    *doc += 1;
                }
            }
        }
    }

    /// Adds to `docs` every document with a value in `range`.
    pub fn select(&self, range: &RangeInclusive<u64>, docs: &mut DocSet) {
        if self.shape == Shape::Starts && *range == (0..=u64::MAX) {
            let has_value = |doc: u32| u64::from(!self.places(doc).is_empty()) << (doc % 64);
            for (first, word) in (0..self.doc_count).step_by(64).zip(docs.words_mut()) {
                *word |= (first..self.doc_count.min(first + 64)).map(has_value).sum::<u64>();
            }
            return;
        }
        dispatch!(simd_level(), _ => {
            let mut owner = 0;
            for word in 0..self.values.len().div_ceil(64) {
                let found = self.values.within(word * 64, range);
                if self.shape == Shape::Full {
                    docs.words_mut()[word] |= found;
                    continue;
                }
                for bit in ones(found) {
                    self.advance_to_owner(&mut owner, word * 64 + bit);
                    docs.insert(owner);
                }
            }
        })
    }
}

//! Reads a column a batch of matches at a time.

use trommel_segment_format::{Column, FieldReader, Gathered, Segment, TermCursor};

use crate::SegmentView;
use crate::error::Result;
use crate::model::FieldId;

/// One field of one segment: keys for numbers, and ordinals for keywords.
#[derive(Clone, Copy)]
pub(super) struct SegmentValues<'s> {
    pub column: Column<'s>,
    field: FieldReader<'s>,
    segment: &'s Segment,
}

impl<'s> SegmentValues<'s> {
    pub fn open(segment: &'s SegmentView, field: FieldId) -> Result<Self> {
        let segment = segment.segment();
        let field = segment.field(field);
        Ok(Self { column: field.column()?, field, segment })
    }

    pub fn term_count(&self) -> usize {
        self.field.term_count()
    }

    pub fn terms(&self) -> TermCursor<'s> {
        self.field.terms()
    }

    /// Moves `terms` to an ordinal that the column gave.
    pub fn seek(&self, terms: &mut TermCursor, ordinal: u64) -> Result<()> {
        if terms.seek_ordinal(ordinal as usize)? { Ok(()) } else { Err(self.segment.corrupt("column").into()) }
    }
}

/// A buffer for the values of a batch of documents.
#[derive(Default)]
pub(super) struct Batch {
    values: Vec<u64>,
    gathered: Gathered,
    of_one: Vec<u64>,
}

impl Batch {
    /// One value for each document, if that is what every document of the segment has.
    fn single(&mut self, values: &SegmentValues, docs: &[u32]) -> Option<&mut [u64]> {
        self.values.resize(docs.len(), 0);
        values.column.gather_single(docs, &mut self.values).then_some(&mut self.values)
    }

    pub fn filled(&mut self, values: impl Iterator<Item = u64>) -> &[u64] {
        self.values.clear();
        self.values.extend(values);
        &self.values
    }

    /// For each document, the least `rank` among its values, or `u64::MAX` if it has none.
    #[inline(always)]
    pub fn least(&mut self, values: &SegmentValues, docs: &[u32], rank: impl Fn(u64) -> u64) -> &[u64] {
        let Some(single) = self.single(values, docs) else {
            values.column.gather(docs, &mut self.gathered);
            let least = |own: &[u64]| own.iter().map(|&value| rank(value)).fold(u64::MAX, u64::min);
            self.values.clear();
            self.values.extend(self.gathered.by_document().map(least));
            return &self.values;
        };
        single.iter_mut().for_each(|value| *value = rank(*value));
        &self.values
    }

    /// Every value of the documents.
    pub fn all(&mut self, values: &SegmentValues, docs: &[u32]) -> &[u64] {
        if self.single(values, docs).is_some() {
            return &self.values;
        }
        values.column.gather(docs, &mut self.gathered);
        self.gathered.values()
    }

    /// The groups that the documents' values fall in, each once for a document.
    pub fn distinct(&mut self, values: &SegmentValues, docs: &[u32], mut group: impl FnMut(u64) -> u64) -> &[u64] {
        if let Some(single) = self.single(values, docs) {
            single.iter_mut().for_each(|value| *value = group(*value));
            return &self.values;
        }
        self.values.clear();
        values.column.gather(docs, &mut self.gathered);
        for own in self.gathered.by_document() {
            self.of_one.clear();
            self.of_one.extend(own.iter().map(|&value| group(value)));
            self.of_one.sort_unstable();
            self.values.extend(self.of_one.chunk_by(u64::eq).map(|run| run[0]));
        }
        &self.values
    }
}

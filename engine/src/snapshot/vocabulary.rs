//! Terms and their document frequencies, across segments.

use trommel_segment_format::{TermCursor, TermInfo};

use super::segment::SegmentView;
use super::state::Snapshot;
use crate::Result;
use crate::model::FieldId;

/// A term of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TermEntry {
    /// The term, as it is indexed.
    pub term: String,
    /// How many documents have it, as scoring counts them. See [`Snapshot::doc_freq`].
    pub doc_freq: u64,
    /// How many documents a search for it finds.
    pub live_doc_freq: u64,
}

impl Snapshot {
    /// How many documents have a term, as scoring counts them: deleted ones count until a merge, except in a view.
    pub fn doc_freq(&self, field: &str, term: &str) -> Result<u64> {
        self.total_over_segments(field, term, |segment, field, term| self.doc_freq_in(segment, field, term))
    }

    /// How many documents a search for a term finds.
    pub fn live_doc_freq(&self, field: &str, term: &str) -> Result<u64> {
        self.total_over_segments(field, term, SegmentView::visible_doc_freq)
    }

    fn total_over_segments(
        &self,
        field: &str,
        term: &str,
        count: impl Fn(&SegmentView, FieldId, &TermInfo) -> Result<u32>,
    ) -> Result<u64> {
        let (field, mut total) = (self.schema().lookup(field)?.0, 0);
        for segment in self.segments() {
            if let Some(term) = segment.segment().field(field).term(term.as_bytes())? {
                total += u64::from(count(segment, field, &term)?);
            }
        }
        Ok(total)
    }

    /// One segment's share of [`doc_freq`](Self::doc_freq).
    #[inline]
    pub(crate) fn doc_freq_in(&self, segment: &SegmentView, field: FieldId, term: &TermInfo) -> Result<u32> {
        if self.is_view { segment.visible_doc_freq(field, term) } else { Ok(term.doc_freq) }
    }

    /// The terms of a field, ascending by their bytes. A term that only deleted documents have is listed until a merge,
    /// except by a view.
    pub fn terms(&self, field: &str) -> Result<impl Iterator<Item = Result<TermEntry>> + use<'_>> {
        let mut merged = MergedTerms { snapshot: self, field: self.schema().lookup(field)?.0, cursors: Vec::new() };
        for segment in self.segments() {
            let mut cursor = segment.terms(field)?;
            if cursor.advance()? {
                merged.cursors.push((segment, cursor));
            }
        }
        let entries = std::iter::from_fn(move || merged.next().inspect_err(|_| merged.cursors.clear()).transpose());
        Ok(entries.filter(|entry| !matches!(entry, Ok(TermEntry { doc_freq: 0, .. }))))
    }
}

struct MergedTerms<'s> {
    snapshot: &'s Snapshot,
    field: FieldId,
    /// Each is on a term.
    cursors: Vec<(&'s SegmentView, TermCursor<'s>)>,
}

impl MergedTerms<'_> {
    fn next(&mut self) -> Result<Option<TermEntry>> {
        let Some(least) = self.cursors.iter().map(|(_, cursor)| cursor).min_by_key(|cursor| cursor.term()) else {
            return Ok(None);
        };
        let mut entry = TermEntry { term: least.text()?.to_owned(), doc_freq: 0, live_doc_freq: 0 };
        for at in (0..self.cursors.len()).rev() {
            let (segment, cursor) = &mut self.cursors[at];
            if cursor.term() == entry.term.as_bytes() {
                let term = cursor.info()?;
                let visible = segment.visible_doc_freq(self.field, &term)?;
                entry.live_doc_freq += u64::from(visible);
                entry.doc_freq += u64::from(if self.snapshot.is_view { visible } else { term.doc_freq });
                if !cursor.advance()? {
                    self.cursors.swap_remove(at);
                }
            }
        }
        Ok(Some(entry))
    }
}

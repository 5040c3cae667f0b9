//! A snapshot, and the ways to make one from another.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use trommel_segment_format::{DocSet, FieldStatistics};

use super::scoring::{Bm25, FieldScoring, TermScore};
use super::segment::{OpenSegment, SegmentView};
use crate::Result;
use crate::deadline::Deadline;
use crate::model::{FieldId, Schema};

/// A document's number in one snapshot and its views. Numbers rise in the order of adding.
pub type DocId = u32;

/// An index as one commit left it. It never changes, and is cheap to clone and to share between threads.
///
/// Deleted documents never match, but count in its statistics until a merge. A *view*, which
/// [`within`](Self::within) makes, is a snapshot of some of the live documents, with the statistics and vocabulary of
/// an index that holds nothing else.
#[derive(Clone)]
pub struct Snapshot {
    schema: Arc<Schema>,
    segments: Arc<[SegmentView]>,
    /// Whether statistics come from the visible documents alone.
    pub(super) is_view: bool,
    scoring: Bm25,
    /// By field number, for these documents and settings.
    field_scoring: Arc<[OnceLock<Arc<FieldScoring>>]>,
    deadline: Deadline,
}

impl Snapshot {
    pub(crate) fn new(schema: Arc<Schema>, segments: impl IntoIterator<Item = Arc<OpenSegment>>) -> Self {
        let mut end = 0;
        let view = |open| {
            let view = SegmentView::new(open, schema.clone(), end);
            end += view.max_doc();
            view
        };
        let segments = segments.into_iter().map(view).collect();
        let (scoring, deadline) = Default::default();
        Self { schema, segments, is_view: false, scoring, field_scoring: Arc::default(), deadline }.scored_afresh()
    }

    fn scored_afresh(self) -> Self {
        Self { field_scoring: self.schema.fields().map(|_| OnceLock::new()).collect(), ..self }
    }

    /// The fields.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The segments, in the order of their documents.
    pub fn segments(&self) -> &[SegmentView] {
        &self.segments
    }

    /// How many documents can match.
    pub fn doc_count(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.doc_count())).sum()
    }

    /// One more than the highest document number. Deleted documents, and those outside a view, keep their numbers.
    pub fn max_doc(&self) -> u32 {
        self.segments.last().map_or(0, |last| last.base() + last.max_doc())
    }

    /// The documents that can match, in the order of adding.
    pub fn docs(&self) -> impl Iterator<Item = DocId> {
        self.segments.iter().flat_map(|segment| segment.docs().map(|doc| segment.base() + doc))
    }

    /// The place of a visible document's segment, and its number there.
    pub(crate) fn locate(&self, doc: DocId) -> Option<(usize, u32)> {
        let at = self.segments.partition_point(|segment| segment.base() <= doc).checked_sub(1)?;
        let local = doc - self.segments[at].base();
        self.segments[at].is_visible(local).then_some((at, local))
    }

    /// The view of those of `docs` that can match here.
    pub fn within_docs(&self, docs: impl IntoIterator<Item = DocId>) -> Self {
        let mut sets: Vec<_> = self.segments.iter().map(|segment| DocSet::empty(segment.max_doc())).collect();
        docs.into_iter().filter_map(|doc| self.locate(doc)).for_each(|(at, local)| sets[at].insert(local));
        self.narrow(sets)
    }

    /// The view of one set of visible documents for each segment.
    pub(crate) fn narrow(&self, sets: Vec<DocSet>) -> Self {
        let segments = self.segments.iter().zip(sets).map(|(segment, docs)| segment.narrow(docs)).collect();
        Self { segments, is_view: true, ..self.clone() }.scored_afresh()
    }

    /// The view of every document that can match here. Its scores are what a merge would make them.
    pub fn live(&self) -> Self {
        Self { is_view: true, ..self.clone() }.scored_afresh()
    }

    /// The same documents, with the statistics and vocabulary of the whole index, deleted documents included.
    pub fn with_snapshot_statistics(&self) -> Self {
        Self { is_view: false, ..self.clone() }.scored_afresh()
    }

    /// The same documents, scored with other settings.
    pub fn with_scoring(&self, scoring: Bm25) -> Result<Self> {
        scoring.check()?;
        Ok(Self { scoring, ..self.clone() }.scored_afresh())
    }

    /// The settings of the scoring formula.
    pub fn scoring(&self) -> Bm25 {
        self.scoring
    }

    /// The same documents, for searches that give [`Error::TimedOut`](crate::Error::TimedOut) if they are still running
    /// at `deadline`.
    pub fn with_deadline(&self, deadline: Instant) -> Self {
        Self { deadline: self.deadline.no_later_than(deadline), ..self.clone() }
    }

    pub(crate) fn deadline(&self) -> Deadline {
        self.deadline
    }

    pub(crate) fn check_deadline(&self) -> Result<()> {
        self.deadline.check()
    }

    /// How many documents have a field, and how many words or values they have in it, as scoring counts them.
    pub fn field_statistics(&self, field: &str) -> Result<FieldStatistics> {
        Ok(self.field_scoring(self.schema.lookup(field)?.0)?.statistics)
    }

    /// The scores of a term of `field` that `doc_freq` documents have.
    pub fn term_score(&self, field: &str, doc_freq: u64) -> Result<TermScore> {
        let field = self.field_scoring(self.schema.lookup(field)?.0)?.clone();
        Ok(TermScore { idf: field.idf(doc_freq), field })
    }

    pub(crate) fn field_scoring(&self, field: FieldId) -> Result<&Arc<FieldScoring>> {
        let cell = &self.field_scoring[field as usize];
        if let Some(known) = cell.get() {
            return Ok(known);
        }
        let mut total = FieldStatistics::default();
        for segment in self.segments() {
            let part = if self.is_view {
                segment.visible_statistics(field)?
            } else {
                segment.segment().field(field).statistics()
            };
            total.doc_count = total.doc_count.saturating_add(part.doc_count);
            total.token_count = total.token_count.saturating_add(part.token_count);
        }
        Ok(cell.get_or_init(|| Arc::new(FieldScoring::new(self.scoring, total))))
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("segments", &self.segments).field("scoring", &self.scoring).finish()
    }
}

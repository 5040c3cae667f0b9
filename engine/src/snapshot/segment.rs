//! One segment, as a commit holds it and as a snapshot sees it.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use trommel_segment_format::{
    Column, Deletions, DocSet, FieldReader, FieldStatistics, Lengths, Postings, Segment, TermCursor, TermInfo,
};

use super::visible::{Visible, lock};
use crate::model::{FieldId, Schema};
use crate::{Error, Result};

/// How many views a segment remembers its derived data for.
const REMEMBERED_VIEWS: usize = 32;

/// A segment with its deletions. It holds what views derive from it, so snapshots share it while both are unchanged.
pub(crate) struct OpenSegment {
    segment: Arc<Segment>,
    deletions: Option<Arc<Deletions>>,
    live: OnceLock<Visible>,
    /// The most recently used first.
    views: Mutex<VecDeque<Arc<Visible>>>,
}

impl OpenSegment {
    pub fn new(segment: Arc<Segment>, deletions: Option<Arc<Deletions>>) -> Arc<Self> {
        Arc::new(Self { segment, deletions, live: OnceLock::new(), views: Mutex::default() })
    }

    pub fn segment(&self) -> &Arc<Segment> {
        &self.segment
    }

    pub fn deletions(&self) -> Option<&Arc<Deletions>> {
        self.deletions.as_ref()
    }

    fn deleted_count(&self) -> u32 {
        self.deletions().map_or(0, |deletions| deletions.count())
    }

    fn live(&self) -> &Visible {
        self.live.get_or_init(|| match self.deletions().filter(|deletions| deletions.count() > 0) {
            None => Visible::all(&self.segment),
            Some(deletions) => {
                let doc_count = self.segment.doc_count();
                Visible::some(&self.segment, deletions.live_docs(doc_count), doc_count - deletions.count())
            }
        })
    }

    /// The state for some of the live documents, or `None` for all of them. Equal sets share one, however they were
    /// chosen.
    fn view(&self, docs: DocSet) -> Option<Arc<Visible>> {
        let count = docs.count();
        if count == self.live().count {
            return None;
        }
        let mut views = lock(&self.views);
        let known = views.iter().position(|view| view.count == count && view.docs.as_ref() == Some(&docs));
        let view = known.and_then(|at| views.remove(at));
        let view = view.unwrap_or_else(|| Arc::new(Visible::some(&self.segment, docs, count)));
        views.push_front(view.clone());
        views.truncate(REMEMBERED_VIEWS);
        Some(view)
    }
}

/// One segment of a snapshot or view. Its documents are numbered from 0, and only the visible ones match.
///
/// Terms, postings, lengths and columns are the segment's own, so they include documents that are not visible.
#[derive(Clone)]
pub struct SegmentView {
    open: Arc<OpenSegment>,
    /// `None` if all live documents are visible.
    narrowed: Option<Arc<Visible>>,
    pub(super) schema: Arc<Schema>,
    base: u32,
}

impl SegmentView {
    pub(super) fn new(open: Arc<OpenSegment>, schema: Arc<Schema>, base: u32) -> Self {
        Self { open, narrowed: None, schema, base }
    }

    /// Shows only `docs`, all of which are visible now.
    pub(super) fn narrow(&self, docs: DocSet) -> Self {
        Self { narrowed: self.open.view(docs), ..self.clone() }
    }

    fn shown(&self) -> &Visible {
        self.narrowed.as_deref().unwrap_or_else(|| self.open.live())
    }

    /// What to add to a document's number here for its number in the snapshot.
    pub fn base(&self) -> u32 {
        self.base
    }

    /// How many documents the segment holds, visible or not.
    pub fn max_doc(&self) -> u32 {
        self.segment().doc_count()
    }

    /// How many documents are visible.
    pub fn doc_count(&self) -> u32 {
        self.narrowed.as_ref().map_or_else(|| self.max_doc() - self.deleted_count(), |narrowed| narrowed.count)
    }

    /// How many documents are deleted and wait for a merge.
    pub fn deleted_count(&self) -> u32 {
        self.open.deleted_count()
    }

    /// The visible documents, or `None` if all are.
    #[inline]
    pub fn visible(&self) -> Option<&DocSet> {
        self.shown().docs.as_ref()
    }

    /// Whether `doc` is live and within the view.
    #[inline]
    pub fn is_visible(&self, doc: u32) -> bool {
        self.visible().map_or(doc < self.max_doc(), |docs| docs.contains(doc))
    }

    /// The visible documents, ascending.
    pub fn docs(&self) -> impl Iterator<Item = u32> {
        let all = 0..if self.visible().is_none() { self.max_doc() } else { 0 };
        all.chain(self.visible().into_iter().flat_map(DocSet::iter))
    }

    /// The segment's file.
    pub fn segment(&self) -> &Arc<Segment> {
        self.open.segment()
    }

    /// All that the segment holds of one field.
    pub fn field(&self, name: &str) -> Result<FieldReader<'_>> {
        Ok(self.segment().field(self.schema.lookup(name)?.0))
    }

    /// The postings of a term, if some document has it.
    pub fn postings(&self, field: &str, term: &str) -> Result<Option<Postings<'_>>> {
        let field = self.field(field)?;
        Ok(field.term(term.as_bytes())?.map(|term| field.postings(&term)).transpose()?)
    }

    /// A cursor before the first term of a field.
    pub fn terms(&self, field: &str) -> Result<TermCursor<'_>> {
        Ok(self.field(field)?.terms())
    }

    /// The number of words in a text field, by document.
    pub fn lengths(&self, field: &str) -> Result<Lengths<'_>> {
        Ok(self.field(field)?.lengths()?)
    }

    /// The values of a field that is not text, by document: ordinals for [`term_at`](Self::term_at) if it is a keyword,
    /// and otherwise keys for [`Kind::value_of_key`](crate::Kind::value_of_key).
    pub fn column(&self, field: &str) -> Result<Column<'_>> {
        Ok(self.field(field)?.column()?)
    }

    /// The term with this place in the field's dictionary.
    pub fn term_at(&self, field: &str, ordinal: u64) -> Result<String> {
        let mut terms = self.terms(field)?;
        if !terms.seek_ordinal(ordinal as usize)? {
            return Err(Error::field(field, format!("the segment has no term number {ordinal}")));
        }
        Ok(terms.text()?.to_owned())
    }

    /// Gives what `derive` made under `key` for these visible documents, calling it if need be. The value is kept with
    /// the segment, so later snapshots and equal views reuse it.
    pub fn derived<T: Any + Send + Sync, E>(
        &self,
        key: &str,
        derive: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.shown().derived(key, derive)
    }

    pub(super) fn visible_statistics(&self, field: FieldId) -> Result<FieldStatistics> {
        self.shown().statistics(self.segment(), field)
    }

    pub(super) fn visible_doc_freq(&self, field: FieldId, term: &TermInfo) -> Result<u32> {
        self.shown().doc_freq(self.segment(), field, term)
    }
}

impl std::fmt::Debug for SegmentView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut view = f.debug_struct("SegmentView");
        view.field("path", &self.segment().path()).field("max_doc", &self.max_doc());
        view.field("doc_count", &self.doc_count()).finish()
    }
}

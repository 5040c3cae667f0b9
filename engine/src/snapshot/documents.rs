//! Reads ids and stored documents.

use trommel_segment_format::{StoredReader, TermCursor};

use super::segment::SegmentView;
use super::state::{DocId, Snapshot};
use crate::model::{Document, Schema};
use crate::{Error, Result};

impl Snapshot {
    /// The stored document with this id, if it is live and within the view.
    pub fn get(&self, id: &str) -> Result<Option<Document>> {
        self.doc_of(id)?.map(|doc| self.document(doc)).transpose()
    }

    /// The number of the document with this id, if it is live and within the view.
    pub fn doc_of(&self, id: &str) -> Result<Option<DocId>> {
        self.schema().exact("id", "finding a document by its id")?;
        for segment in self.segments().iter().rev() {
            let (ids, mut found) = (segment.segment().field(0), None);
            if let Some(term) = ids.term(id.as_bytes())? {
                ids.postings(&term)?.for_each(|doc, _| found = found.or(segment.is_visible(doc).then_some(doc)))?;
            }
            if let Some(doc) = found {
                return Ok(Some(segment.base() + doc));
            }
        }
        Ok(None)
    }

    /// The id and stored fields of a document that can match here.
    pub fn document(&self, doc: DocId) -> Result<Document> {
        let (mut reader, local) = self.reader_of(doc)?;
        reader.document(local)
    }

    /// The id of a document that can match here, if it has one.
    pub fn id(&self, doc: DocId) -> Result<Option<String>> {
        let (mut reader, local) = self.reader_of(doc)?;
        reader.id(local)
    }

    /// The [`id`](Self::id) of each of `docs`. It is much quicker than asking for each, if they ascend.
    pub fn ids(&self, docs: impl IntoIterator<Item = DocId>) -> Result<Vec<Option<String>>> {
        let mut last: Option<DocumentReader> = None;
        let id = |doc: DocId| {
            let shows_doc = |reader: &DocumentReader| {
                doc.checked_sub(reader.segment.base())
                    .is_some_and(|local| local < reader.segment.max_doc() && reader.segment.is_visible(local))
            };
            let reader = match last.take().filter(shows_doc) {
                Some(reader) => last.insert(reader),
                None => last.insert(self.reader_of(doc)?.0),
            };
            reader.id(doc - reader.segment.base())
        };
        docs.into_iter().map(id).collect()
    }

    fn reader_of(&self, doc: DocId) -> Result<(DocumentReader<'_>, u32)> {
        let (at, local) =
            self.locate(doc).ok_or_else(|| Error::Invalid(format!("the snapshot has no document {doc}")))?;
        Ok((DocumentReader::new(&self.segments()[at]), local))
    }
}

impl SegmentView {
    /// Visits the number and the stored fields of each visible document, in order.
    pub fn for_each_document(&self, mut visit: impl FnMut(u32, Document) -> Result<()>) -> Result<()> {
        self.documents().try_for_each(|(doc, document)| visit(doc, document?))
    }

    /// Each visible document with its number. It carries on past those that cannot be read.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (u32, Result<Document>)> {
        let mut reader = DocumentReader::new(self);
        self.docs().map(move |doc| (doc, reader.document(doc)))
    }
}

/// Ids that can be looked up are kept in the term dictionary, and not again among the stored fields.
fn has_indexed_ids(schema: &Schema) -> bool {
    schema.by_id(0).is_some_and(|ids| ids.is_indexed())
}

struct DocumentReader<'s> {
    segment: &'s SegmentView,
    stored: StoredReader<'s>,
    ids: TermCursor<'s>,
}

impl<'s> DocumentReader<'s> {
    fn new(segment: &'s SegmentView) -> Self {
        Self { segment, stored: segment.segment().stored(), ids: segment.segment().field(0).terms() }
    }

    fn document(&mut self, doc: u32) -> Result<Document> {
        let mut document = self.stored.read(doc, |bytes| self.segment.schema.read_stored(bytes))?;
        if let Some(id) = self.indexed_id(doc)? {
            document.set_id(id);
        }
        Ok(document)
    }

    fn id(&mut self, doc: u32) -> Result<Option<String>> {
        if has_indexed_ids(&self.segment.schema) {
            self.indexed_id(doc)
        } else {
            Ok(self.document(doc)?.id().map(str::to_owned))
        }
    }

    fn indexed_id(&mut self, doc: u32) -> Result<Option<String>> {
        let segment = self.segment.segment();
        let Some(ordinal) = segment.field(0).last_value(doc)? else { return Ok(None) };
        if !self.ids.seek_ordinal(ordinal as usize)? {
            return Err(segment.corrupt("column").into());
        }
        Ok(Some(self.ids.text()?.to_owned()))
    }
}

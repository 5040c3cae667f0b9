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

    /// The [`document`](Self::document) of each of `docs`. It is quicker than asking for each.
    pub fn documents(&self, docs: impl IntoIterator<Item = DocId>) -> Result<Vec<Document>> {
        self.read_each(docs, DocumentReader::document)
    }

    /// The [`id`](Self::id) of each of `docs`. It is quicker than asking for each.
    pub fn ids(&self, docs: impl IntoIterator<Item = DocId>) -> Result<Vec<Option<String>>> {
        self.read_each(docs, DocumentReader::id)
    }

    /// Reads in the order of adding, since neighbours share a block, and gives the results in the order of `docs`.
    fn read_each<'s, T: Default>(
        &'s self,
        docs: impl IntoIterator<Item = DocId>,
        read: impl Fn(&mut DocumentReader<'s>, u32) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut wanted: Vec<(DocId, usize)> = docs.into_iter().zip(0..).collect();
        wanted.sort_unstable();
        let mut results: Vec<T> = wanted.iter().map(|_| T::default()).collect();
        let mut last: Option<DocumentReader> = None;
        for (doc, place) in wanted {
            self.check_deadline()?;
            let reader = match last.take().filter(|reader| reader.segment.is_visible(doc - reader.segment.base())) {
                Some(reader) => last.insert(reader),
                None => last.insert(self.reader_of(doc)?.0),
            };
            results[place] = read(reader, doc - reader.segment.base())?;
        }
        Ok(results)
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

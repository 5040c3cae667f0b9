//! Adds documents that another engine has analysed and inverted.

use trommel_segment_format::{DocSet, Run, RunBuilder, Spool, SpoolWriter, new_identity};

use super::draft::{Draft, Failure, Outcome};
use super::files::{FileName, Files};
use super::ids::BufferedIds;
use super::writer::Writer;
use crate::model::FieldId;
use crate::{Document, Error, Field, Kind, Result, Schema, limits};

/// Few enough that the longest ids fit in a run.
const RUN_DOCS: u32 = 1 << 14;

impl Writer {
    /// Starts adding `doc_count` documents as the postings and lengths of one text field, which is declared at once,
    /// without positions and not stored. Its analyser serves queries, so it should be the one that made the terms.
    ///
    /// ```
    /// use trommel_engine::{Field, Index};
    ///
    /// let index = Index::in_memory()?;
    /// let writer = index.writer()?;
    /// let mut documents = writer.add_inverted(Field::text("body"), 2)?;
    /// documents.add_term("water", &[0, 1], &[1, 3])?;
    /// documents.add_document(Some("n1"), 4)?;
    /// documents.add_document(Some("n2"), 4)?;
    /// documents.finish()?;
    /// writer.commit()?;
    /// assert_eq!(index.search("water", 1)?[0].id, "n2");
    /// # Ok::<(), trommel_engine::Error>(())
    /// ```
    pub fn add_inverted(&self, field: Field, doc_count: u32) -> Result<InvertedDocuments<'_>> {
        if field.kind() != Kind::Text || !field.is_indexed() {
            return Err(Error::field(field.name(), "inverted documents need a field of indexed text"));
        }
        let name = field.name().to_owned();
        let (schema, number) = self.change(|draft| {
            draft.check_room(doc_count as usize)?;
            draft.declare(field.without_positions().not_stored())?;
            Ok((draft.schema.clone(), draft.schema.lookup(&name)?.0))
        })?;
        let (files, identity) = (self.files(), new_identity());
        let scratch = Scratch { files, name: FileName::Temporary(identity) };
        let spool = SpoolWriter::create(&*files.storage, &scratch.name.text(), identity)?;
        let documents = Documents { schema, field: number, expected: doc_count, ..Documents::default() };
        Ok(InvertedDocuments {
            writer: self,
            spool: Some(spool),
            has_terms: DocSet::empty(doc_count),
            documents,
            scratch,
        })
    }
}

/// Documents that are given term by term, from [`Writer::add_inverted`]. They are numbered from 0, and nothing is added
/// before [`finish`](Self::finish).
///
/// Postings wait in a scratch file of the index, so only terms, ids and lengths take memory.
pub struct InvertedDocuments<'w> {
    writer: &'w Writer,
    /// `None` after a failure to write.
    spool: Option<SpoolWriter<'w>>,
    /// Its pages take no memory until they are written, so a false count of documents costs nothing.
    has_terms: DocSet,
    documents: Documents,
    /// Last, so that the file is closed before it is removed.
    scratch: Scratch<'w>,
}

#[derive(Default)]
struct Documents {
    schema: std::sync::Arc<Schema>,
    field: FieldId,
    expected: u32,
    count: u32,
    ids: BufferedIds,
    builder: RunBuilder,
    runs: Vec<Run>,
}

struct Scratch<'w> {
    files: &'w Files,
    name: FileName,
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        // The next writer removes a file that stays.
        self.files.remove(self.name);
    }
}

impl InvertedDocuments<'_> {
    /// Adds a term with the documents that have it, strictly ascending, and its frequency in each. Terms may come in any
    /// order, each once, and all before the first document.
    pub fn add_term(&mut self, term: &str, docs: &[u32], freqs: &[u32]) -> Result<()> {
        Error::check_limit("the length in bytes of a term", term.len(), limits::KEYWORD_BYTES)?;
        if let Some(fault) = self.fault_of(docs, freqs) {
            return Err(Error::Invalid(format!("the term {term:?} {fault}")));
        }
        if docs.is_empty() {
            return Ok(());
        }
        let mut spool = self.spool.take().ok_or_else(spool_failed)?;
        spool.add(term.as_bytes(), docs, freqs)?;
        self.spool = Some(spool);
        docs.iter().for_each(|&doc| self.has_terms.insert(doc));
        Ok(())
    }

    fn fault_of(&self, docs: &[u32], freqs: &[u32]) -> Option<String> {
        let expected = self.documents.expected;
        if self.documents.count > 0 {
            return Some("comes after a document".to_owned());
        }
        if docs.len() != freqs.len() {
            return Some(format!("has {} documents and {} frequencies", docs.len(), freqs.len()));
        }
        if let Some(doc) = docs.last().filter(|&&last| last >= expected) {
            return Some(format!("is in document {doc}, but there are only {expected}, numbered from 0"));
        }
        if let Some(pair) = docs.windows(2).find(|pair| pair[0] >= pair[1]) {
            return Some(format!("has document {} after {}", pair[1], pair[0]));
        }
        let at = freqs.iter().position(|&freq| freq.cast_signed() <= 0)?;
        Some(format!("has the frequency {} in document {}", freqs[at], docs[at]))
    }

    /// Adds the next document, with its number of tokens. It replaces any of the index that has the same id, but no two
    /// of these documents may share one.
    pub fn add_document(&mut self, id: Option<&str>, length: u32) -> Result<()> {
        let Documents { schema, field, expected, count, ids, builder, runs } = &mut self.documents;
        if count == expected {
            return Err(Error::Invalid(format!("more documents were given than the {expected} that were announced")));
        }
        Error::check_limit("the length of a document", length as usize, i32::MAX as usize)?;
        if length == 0 && self.has_terms.contains(*count) {
            return Err(Error::Invalid(format!("document {count} has terms, but a length of 0")));
        }
        let document = id.into_iter().fold(Document::new(), Document::with_id);
        let mut stored = Vec::new();
        Schema::admit(schema, &document)?.write_stored(&mut stored);
        if let Some(id) = id.filter(|_| schema.by_id(0).is_some_and(Field::is_indexed)) {
            if let Some(first) = ids.insert(id.as_bytes(), *count) {
                ids.insert(id.as_bytes(), first);
                return Err(Error::Invalid(format!("documents {first} and {count} have the same id, {id:?}")));
            }
            builder.field(0).add_keyword(id.as_bytes());
        }
        builder.field(*field).set_length(length);
        builder.end_document(&stored);
        *count += 1;
        if count.is_multiple_of(RUN_DOCS) || count == expected {
            runs.push(builder.finish());
        }
        Ok(())
    }

    /// Writes the documents as one segment, which the next commit makes visible.
    pub fn finish(self) -> Result<()> {
        let Self { writer, scratch: _scratch, spool, documents, .. } = self;
        let Documents { expected, count, .. } = documents;
        if count != expected {
            return Err(Error::Invalid(format!("{expected} documents were announced, and {count} given")));
        }
        let spool = spool.ok_or_else(spool_failed)?.finish()?;
        if let Some(term) = spool.repeated_term() {
            return Err(Error::Invalid(format!("the term {:?} is given twice", String::from_utf8_lossy(term))));
        }
        writer.change(|draft| append(draft, &documents, &spool))
    }
}

fn append(draft: &mut Draft, documents: &Documents, spool: &Spool) -> Outcome {
    let is_declared = |number| draft.schema.by_id(number) == documents.schema.by_id(number);
    if !is_declared(documents.field) {
        let reason = "the field of the inverted documents was rolled back or recoded while they were given";
        return Err(Failure::Refused(Error::Invalid(reason.to_owned())));
    }
    draft.check_room(documents.count as usize)?;
    draft.flush()?;
    let mut writer = draft.segment_writer();
    writer.add_spool(documents.field, spool);
    documents.runs.iter().for_each(|run| writer.add_run(run));
    Ok(draft.append(&writer)?)
}

fn spool_failed() -> Error {
    Error::Invalid("an earlier term could not be written".to_owned())
}

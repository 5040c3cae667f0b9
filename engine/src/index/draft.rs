//! The next commit, as the writer's operations have shaped it so far.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use foldhash::HashSet;
use trommel_segment_format::{Run, SegmentWriter};

use super::buffer::Buffer;
use super::commit::{Commit, SegmentEntry, max_doc, snapshot_of};
use super::files::{FileName, Files};
use super::handle::Index;
use super::ids::SavedIds;
use super::options::WriterOptions;
use super::reconcile::with_saved_codec;
use crate::{Document, Error, Field, Query, Result, Schema, limits};

/// Why an operation did not succeed.
pub(super) enum Failure {
    /// It changed nothing, and the writer carries on.
    Refused(Error),
    /// The draft or its files can no longer be trusted.
    Fatal(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) type Outcome<T = ()> = Result<T, Failure>;

pub(super) struct Draft {
    index: Index,
    pub options: WriterOptions,
    pub schema: Arc<Schema>,
    pub segments: Vec<SegmentEntry>,
    pub buffer: Buffer,
    pub saved_ids: SavedIds,
    /// Whether the caller has changed anything since the last commit.
    pub is_dirty: bool,
    /// Whether the merge policy has something new to look at.
    pub may_merge: bool,
    /// A writer that was killed may have left a manifest that is not durable, so our first commit is never skipped.
    has_committed: bool,
    /// Files to remove, unless the last commit needs them.
    replaced: Vec<FileName>,
}

impl Draft {
    /// Starts from the latest commit, and removes what earlier writers have left.
    pub fn open(index: Index, options: WriterOptions) -> Result<Self> {
        let (latest, files) = (index.latest(), index.files());
        files.check_codecs(&latest.schema)?;
        let needed: HashSet<FileName> = latest.file_names().collect();
        let mut leftovers = files.list()?;
        leftovers.retain(|name| !needed.contains(name));
        if !leftovers.is_empty() || latest.segments.is_empty() {
            // Until the manifest's name is durable, a power cut can bring back the one that needs the leftovers. If it
            // is the first, a cut can leave our segments with no manifest at all, which looks like damage.
            files.sync_folder()?;
        }
        let mut draft = Self {
            index,
            options,
            schema: latest.schema.clone(),
            segments: latest.segments.clone(),
            buffer: Buffer::new(&options),
            saved_ids: SavedIds::new(options.memory_budget / 4),
            is_dirty: false,
            may_merge: false,
            has_committed: false,
            replaced: leftovers,
        };
        draft.remove_replaced();
        Ok(draft)
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    fn files(&self) -> &Files {
        self.index.files()
    }

    pub fn add(&mut self, document: &Document) -> Outcome {
        self.check_room(1)?;
        Error::check_limit("the number of values in one document", document.iter().len(), limits::VALUES)
            .map_err(Failure::Refused)?;
        let admitted = Schema::admit(&mut self.schema, document).map_err(Failure::Refused)?;
        let id = admitted.id.filter(|_| self.has_indexed_ids());
        self.is_dirty = true;
        if let (false, Some(id)) = (self.buffer.add(&self.schema, id, &admitted)?, id) {
            self.saved_ids.delete(&mut self.segments, id.as_bytes())?;
        }
        if self.buffer.is_full(self.saved_ids.memory()) {
            self.flush()?;
        }
        Ok(())
    }

    pub fn check_room(&self, more: usize) -> Outcome {
        let documents = max_doc(&self.segments) + self.buffer.doc_count() as usize + more;
        Error::check_limit("the number of documents", documents, limits::DOCUMENTS).map_err(Failure::Refused)
    }

    fn has_indexed_ids(&self) -> bool {
        self.schema.by_id(0).is_some_and(Field::is_indexed)
    }

    pub fn declare(&mut self, field: Field) -> Outcome {
        self.files().codec(field.codec()).map_err(Failure::Refused)?;
        let field = if field.codec().is_none() { with_saved_codec(&self.schema, &field) } else { field };
        let known = self.schema.fields().len();
        Arc::make_mut(&mut self.schema).declare(field).map_err(Failure::Refused)?;
        self.is_dirty |= self.schema.fields().len() > known;
        Ok(())
    }

    pub fn set_schema(&mut self, schema: Schema) {
        if schema != *self.schema {
            (self.schema, self.is_dirty) = (Arc::new(schema), true);
        }
    }

    pub fn delete(&mut self, id: &str) -> Outcome<bool> {
        self.schema.exact("id", "deleting by id").map_err(Failure::Refused)?;
        let was_live = self.buffer.delete(id) || self.saved_ids.delete(&mut self.segments, id.as_bytes())?;
        self.is_dirty |= was_live;
        Ok(was_live)
    }

    pub fn delete_matching(&mut self, query: &Query) -> Outcome<u64> {
        self.flush()?;
        let matches = snapshot_of(&self.schema, &self.segments).matching(query).map_err(Failure::Refused)?;
        let mut deleted = 0;
        for (entry, docs) in self.segments.iter_mut().zip(matches) {
            deleted += docs.iter().filter(|&doc| entry.delete(doc)).count() as u64;
        }
        self.is_dirty |= deleted > 0;
        Ok(deleted)
    }

    /// Empties the buffer into a new segment. Its deleted documents linger there like any others.
    pub fn flush(&mut self) -> Result<()> {
        let (runs, deleted) = self.take_buffer()?;
        let mut writer = self.segment_writer();
        runs.iter().for_each(|run| writer.add_run(run));
        if let Some(mut entry) = self.write_segment(&writer)? {
            deleted.into_iter().for_each(|doc| _ = entry.delete(doc));
            self.segments.push(entry);
            self.may_merge = true;
        }
        Ok(())
    }

    pub fn take_buffer(&mut self) -> Result<(Vec<Run>, Vec<u32>)> {
        std::mem::replace(&mut self.buffer, Buffer::new(&self.options)).finish(&self.schema)
    }

    pub fn segment_writer<'a>(&self) -> SegmentWriter<'a> {
        static NEVER_CANCELLED: AtomicBool = AtomicBool::new(false);
        SegmentWriter::new(self.options.threads, &NEVER_CANCELLED)
    }

    pub fn write_segment(&self, writer: &SegmentWriter) -> Result<Option<SegmentEntry>> {
        SegmentEntry::write(self.files(), writer, &self.schema)
    }

    /// Puts `new` in the place of some segments.
    pub fn replace(&mut self, old: std::ops::Range<usize>, new: Option<SegmentEntry>) {
        self.replaced.extend(self.segments.splice(old, new).flat_map(|entry| entry.file_names()));
        self.saved_ids.retain(&self.segments);
        self.may_merge = true;
        self.remove_replaced();
    }

    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        if self.is_dirty || !self.has_committed { self.save() } else { Ok(()) }
    }

    /// Commits the segments. The buffer must be empty.
    pub fn save(&mut self) -> Result<()> {
        let commit = Commit::save(self.index.files(), &self.schema, &mut self.segments)?;
        self.replaced.extend(self.index.latest().file_names());
        self.index.publish(commit);
        (self.is_dirty, self.has_committed, self.may_merge) = (false, true, true);
        self.remove_replaced();
        Ok(())
    }

    /// Goes back to the last commit.
    pub fn rollback(&mut self) {
        let latest = self.index.latest();
        self.buffer = Buffer::new(&self.options);
        self.schema = latest.schema.clone();
        let dropped = std::mem::replace(&mut self.segments, latest.segments.clone());
        self.replaced.extend(dropped.into_iter().flat_map(|entry| entry.file_names()));
        self.saved_ids.retain(&self.segments);
        self.is_dirty = false;
        self.remove_replaced();
    }

    /// Forgets the files of the last commit, which the next one comes back to. A file that will not go is tried next time.
    fn remove_replaced(&mut self) {
        let needed: HashSet<FileName> = self.index.latest().file_names().collect();
        self.replaced.retain(|name| !needed.contains(name) && !self.index.files().remove(*name));
    }
}

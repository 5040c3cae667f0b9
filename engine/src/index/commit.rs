//! A commit with its files open.

use std::sync::{Arc, OnceLock};

use trommel_segment_format::{self as format, Deletions, DocSet, Segment, SegmentWriter, new_identity};

use super::files::{FileName, Files, content_of};
use super::manifest::{Manifest, SegmentRecord};
use crate::snapshot::OpenSegment;
use crate::{Result, Schema, Snapshot, limits};

/// A segment, and what is deleted of it.
#[derive(Clone)]
pub(super) struct SegmentEntry {
    pub identity: u64,
    pub segment: Arc<Segment>,
    deletions: Option<Arc<Deletions>>,
    /// The file that holds exactly `deletions`, once there is one.
    deletions_identity: Option<u64>,
    /// Shared by snapshots until the deletions change.
    open: OnceLock<Arc<OpenSegment>>,
}

impl SegmentEntry {
    pub fn new(identity: u64, segment: Arc<Segment>) -> Self {
        Self { identity, segment, deletions: None, deletions_identity: None, open: OnceLock::new() }
    }

    /// Writes, syncs and opens a segment, unless it would have no documents.
    pub fn write(files: &Files, writer: &SegmentWriter, schema: &Schema) -> Result<Option<Self>> {
        if writer.doc_count() == 0 {
            return Ok(None);
        }
        let (identity, layouts) = (new_identity(), files.layouts(schema)?);
        let segment = files.write(FileName::Segment(identity), |name| {
            writer.write(&*files.storage, name, identity, &layouts)?;
            Segment::open(&*files.storage, name, identity, &files.codecs)
        })?;
        Ok(Some(Self::new(identity, Arc::new(segment))))
    }

    /// Opens the files of `record`, but for those that `known` has open.
    fn load(files: &Files, record: &SegmentRecord, schema: &Schema, known: &[Self]) -> Result<Self> {
        match known.iter().find(|entry| entry.identity == record.identity) {
            Some(entry) if entry.deletions_identity == record.deletions => Ok(entry.clone()),
            Some(entry) => entry.with_deletions(files, record),
            None => Self::open(files, record, schema)?.with_deletions(files, record),
        }
    }

    /// Opens the segment of `record`, without its deletions.
    pub fn open(files: &Files, record: &SegmentRecord, schema: &Schema) -> Result<Self> {
        let name = FileName::Segment(record.identity).text();
        let segment = Segment::open(&*files.storage, &name, record.identity, &files.codecs)?;
        if segment.byte_len() != record.bytes {
            let offset = segment.byte_len().min(record.bytes);
            return Err(format::Error::Corrupt { file: segment.path().to_owned(), section: "footer", offset }.into());
        }
        if !segment.fields().all(|field| schema.by_id(field.number).and_then(content_of) == Some(field.content)) {
            return Err(segment.corrupt("directory").into());
        }
        Ok(Self::new(record.identity, Arc::new(segment)))
    }

    /// The same segment, with the deletions of `record`.
    pub fn with_deletions(&self, files: &Files, record: &SegmentRecord) -> Result<Self> {
        let (storage, doc_count) = (&*files.storage, self.segment.doc_count());
        let read = |identity| Deletions::read(storage, &FileName::Deletions(identity).text(), identity, doc_count);
        let deletions = record.deletions.map(read).transpose()?.map(Arc::new);
        Ok(Self { deletions, deletions_identity: record.deletions, ..Self::new(self.identity, self.segment.clone()) })
    }

    pub fn is_deleted(&self, doc: u32) -> bool {
        self.deletions.as_ref().is_some_and(|deletions| deletions.contains(doc))
    }

    /// Deletes `doc`, and says whether it was live.
    pub fn delete(&mut self, doc: u32) -> bool {
        if self.is_deleted(doc) {
            return false;
        }
        self.open.take();
        self.deletions_identity = None;
        Arc::make_mut(self.deletions.get_or_insert_default()).insert(doc)
    }

    pub fn deleted(&self) -> impl Iterator<Item = u32> {
        self.deletions.iter().flat_map(|deletions| deletions.iter())
    }

    pub fn deleted_count(&self) -> u32 {
        self.deletions.as_ref().map_or(0, |deletions| deletions.count())
    }

    pub fn live_count(&self) -> u32 {
        self.segment.doc_count() - self.deleted_count()
    }

    /// The live documents, unless all are.
    pub fn live_docs(&self) -> Option<DocSet> {
        self.deletions.as_ref().map(|deletions| deletions.live_docs(self.segment.doc_count()))
    }

    pub fn file_names(&self) -> impl Iterator<Item = FileName> + use<> {
        [FileName::Segment(self.identity)].into_iter().chain(self.deletions_identity.map(FileName::Deletions))
    }

    /// Writes the deletions if no file holds them yet.
    fn save(&mut self, files: &Files) -> Result<SegmentRecord> {
        if let (Some(deletions), None) = (&self.deletions, self.deletions_identity) {
            let identity = new_identity();
            files.write(FileName::Deletions(identity), |name| deletions.write(&*files.storage, name, identity))?;
            self.deletions_identity = Some(identity);
        }
        Ok(SegmentRecord {
            identity: self.identity,
            bytes: self.segment.byte_len(),
            live: self.live_count(),
            deletions: self.deletions_identity,
        })
    }
}

/// How many documents `segments` hold, deleted or not.
pub(super) fn max_doc(segments: &[SegmentEntry]) -> usize {
    segments.iter().map(|entry| entry.segment.doc_count() as usize).sum()
}

pub(super) fn snapshot_of(schema: &Arc<Schema>, segments: &[SegmentEntry]) -> Snapshot {
    let open = |entry: &SegmentEntry| {
        entry.open.get_or_init(|| OpenSegment::new(entry.segment.clone(), entry.deletions.clone())).clone()
    };
    Snapshot::new(schema.clone(), segments.iter().map(open))
}

/// The state of the index that one manifest describes.
pub(super) struct Commit {
    /// The manifest's bytes, which tell cheaply whether there is a newer commit.
    pub manifest: Vec<u8>,
    pub schema: Arc<Schema>,
    pub segments: Vec<SegmentEntry>,
    pub snapshot: Snapshot,
}

impl Commit {
    fn new(manifest: Vec<u8>, schema: Arc<Schema>, segments: Vec<SegmentEntry>) -> Arc<Self> {
        Arc::new(Self { snapshot: snapshot_of(&schema, &segments), manifest, schema, segments })
    }

    /// Opens the commit of the manifest in `bytes`, with the schema that `prepare` makes of the saved one.
    pub fn load(
        files: &Files,
        bytes: &[u8],
        known: &[SegmentEntry],
        prepare: impl FnOnce(Schema) -> Result<Schema>,
    ) -> Result<Arc<Self>> {
        let manifest = Manifest::parse(files, bytes)?;
        let schema = Arc::new(prepare(manifest.schema)?);
        let segments = manifest.segments.iter().map(|record| SegmentEntry::load(files, record, &schema, known));
        let segments = segments.collect::<Result<Vec<_>>>()?;
        if max_doc(&segments) > limits::DOCUMENTS {
            return Err(Manifest::corrupt(files));
        }
        Ok(Self::new(bytes.to_vec(), schema, segments))
    }

    /// Makes `segments` the index, durably. The caller holds the writer's lock.
    pub fn save(files: &Files, schema: &Arc<Schema>, segments: &mut [SegmentEntry]) -> Result<Arc<Self>> {
        let records = segments.iter_mut().map(|entry| entry.save(files)).collect::<Result<_>>()?;
        let manifest = Manifest { schema: Schema::clone(schema), segments: records }.install(files)?;
        Ok(Self::new(manifest, schema.clone(), segments.to_vec()))
    }

    pub fn file_names(&self) -> impl Iterator<Item = FileName> {
        self.segments.iter().flat_map(SegmentEntry::file_names)
    }
}

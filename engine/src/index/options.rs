//! The settings for opening an index and a writer.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use trommel_segment_format::{self as format, BlockCodec, FolderStorage, Storage, threads_or_cores};

use super::files::Files;
use super::reconcile::analyzers_of;
use crate::{Analyzer, Error, Result, Schema};

/// How to open an [`Index`](super::Index).
///
/// ```
/// # use trommel_engine::{Field, IndexOptions, Schema};
/// let schema = Schema::new().with(Field::keyword("team")).with(Field::integer("priority"));
/// let index = IndexOptions::new().schema(schema).in_memory()?;
/// # Ok::<(), trommel_engine::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct IndexOptions {
    pub(super) schema: Option<Schema>,
    analyzers: Vec<Analyzer>,
    codecs: Vec<Arc<dyn BlockCodec>>,
}

impl IndexOptions {
    /// No declared fields, and only the built-in analysers and codec.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares fields. An existing index gains those that it lacks, and opening it fails if it has one of them with
    /// other settings.
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Supplies a [custom analyser](Analyzer::custom) that the index names. Those in the schema need not be repeated.
    pub fn analyzer(mut self, custom: Analyzer) -> Self {
        self.analyzers.push(custom);
        self
    }

    /// Supplies a block codec that fields or segments may name.
    pub fn codec(mut self, codec: Arc<dyn BlockCodec>) -> Self {
        self.codecs.push(codec);
        self
    }

    /// A saved schema whose custom analysers have their code back, from these options or from `previous`.
    pub(super) fn bound(&self, mut saved: Schema, previous: Option<&Schema>) -> Result<Schema> {
        let of_schemas = self.schema.iter().chain(previous).flat_map(analyzers_of);
        saved.bind_analyzers(&self.analyzers.iter().cloned().chain(of_schemas).collect::<Vec<_>>())?;
        Ok(saved)
    }

    pub(super) fn files(&self, storage: Arc<dyn Storage>) -> Files {
        Files { storage, codecs: self.codecs.clone() }
    }
}

pub(super) fn folder_storage(path: &Path) -> Result<Arc<dyn Storage>> {
    Ok(Arc::new(FolderStorage::new(path).map_err(failed("open", path))?))
}

/// Makes the folder if it is missing.
pub(super) fn new_folder_storage(path: &Path) -> Result<Arc<dyn Storage>> {
    Ok(Arc::new(FolderStorage::create(path).map_err(failed("create", path))?))
}

fn failed(action: &'static str, folder: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| format::Error::Io { action, file: folder.to_owned(), cause }.into()
}

impl fmt::Debug for IndexOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let codecs: Vec<&str> = self.codecs.iter().map(|codec| codec.name()).collect();
        let mut options = f.debug_struct("IndexOptions");
        options.field("schema", &self.schema).field("analyzers", &self.analyzers).field("codecs", &codecs).finish()
    }
}

/// How a [`Writer`](super::Writer) works. None of it changes the order of documents.
#[derive(Clone, Copy, Debug)]
pub struct WriterOptions {
    pub(super) threads: usize,
    pub(super) memory_budget: usize,
    pub(super) auto_merge: bool,
    pub(super) lock_wait: Duration,
}

impl WriterOptions {
    /// All cores, 512 MiB, automatic merges, and no waiting for another writer.
    pub fn new() -> Self {
        Self { threads: threads_or_cores(0), memory_budget: 512 << 20, auto_merge: true, lock_wait: Duration::ZERO }
    }

    /// How many threads index, from 1 to 256. With 1, everything happens on the caller's thread, merges included.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, 256), ..self }
    }

    /// About the most bytes to hold. The writer takes only what it needs, and writes a segment when they run out.
    pub fn memory_budget(self, bytes: usize) -> Self {
        Self { memory_budget: bytes, ..self }
    }

    /// Whether to merge segments as they pile up, and when over a third of one is deleted.
    pub fn auto_merge(self, auto_merge: bool) -> Self {
        Self { auto_merge, ..self }
    }

    /// How long to wait for another writer to close before giving up with [`Error::Locked`].
    pub fn wait_for_lock(self, lock_wait: Duration) -> Self {
        Self { lock_wait, ..self }
    }
}

impl Default for WriterOptions {
    fn default() -> Self {
        Self::new()
    }
}

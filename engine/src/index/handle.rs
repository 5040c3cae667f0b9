//! An open index, which follows its latest commit.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use trommel_segment_format::{MemoryStorage, Storage};

use super::commit::Commit;
use super::files::Files;
use super::manifest::Manifest;
use super::options::{IndexOptions, folder_storage, new_folder_storage};
use super::reconcile::with_declared;
use crate::{Error, Hit, Query, Result, Schema, Snapshot};

const LOCK_RETRY: Duration = Duration::from_millis(5);
/// How long to wait for another process that is making the same index.
const CREATION_WAIT: Duration = Duration::from_secs(10);

/// A search index in a folder or in memory. Clones share it.
///
/// Its files are mapped into memory. Other programs may copy or remove them, but must not rewrite or truncate them.
///
/// ```
/// # use trommel_engine::Index;
/// let index = Index::in_memory()?;
/// let writer = index.writer()?;
/// writer.add("n1", [("title", "Tide tables"), ("body", "Low water at noon")])?;
/// writer.commit()?;
/// assert_eq!(index.search("water", 10)?[0].id, "n1");
/// # Ok::<(), trommel_engine::Error>(())
/// ```
#[derive(Clone)]
pub struct Index(Arc<Shared>);

struct Shared {
    files: Files,
    options: IndexOptions,
    latest: RwLock<Arc<Commit>>,
    /// Held from reading a manifest to publishing it, so that an older commit never replaces a newer one.
    loading: Mutex<()>,
    /// While our own writer is open nobody else can commit, and it publishes what it commits.
    has_writer: AtomicBool,
}

impl IndexOptions {
    /// Opens the index in a folder, writing nothing.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Index> {
        self.open_in(folder_storage(path.as_ref())?)
    }

    /// Opens the index in a folder, after making an empty one if there is none.
    pub fn open_or_create(&self, path: impl AsRef<Path>) -> Result<Index> {
        self.check_schema()?;
        self.open_or_create_in(new_folder_storage(path.as_ref())?)
    }

    /// Makes an empty index that lasts as long as the program holds it.
    pub fn in_memory(&self) -> Result<Index> {
        self.open_or_create_in(Arc::new(MemoryStorage::default()))
    }

    /// As [`open`](Self::open), in any storage.
    pub fn open_in(&self, storage: Arc<dyn Storage>) -> Result<Index> {
        self.check_schema()?;
        Index::load(self.files(storage), self.clone())
    }

    /// As [`open_or_create`](Self::open_or_create), in any storage.
    pub fn open_or_create_in(&self, storage: Arc<dyn Storage>) -> Result<Index> {
        self.check_schema()?;
        Index::load_or_create(self.files(storage), self.clone())
    }

    fn check_schema(&self) -> Result<()> {
        self.schema.iter().try_for_each(Schema::check)
    }
}

impl Index {
    /// Opens the index in a folder, writing nothing. [`IndexOptions`] has more settings.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        IndexOptions::new().open(path)
    }

    /// Opens the index in a folder, after making an empty one if there is none.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self> {
        IndexOptions::new().open_or_create(path)
    }

    /// Makes an empty index that lasts as long as the program holds it.
    pub fn in_memory() -> Result<Self> {
        IndexOptions::new().in_memory()
    }

    /// The latest commit. If another process has made one that cannot be read, this is the one before;
    /// [`refresh`](Self::refresh) gives the error.
    pub fn snapshot(&self) -> Snapshot {
        self.refresh().unwrap_or_else(|_| self.latest().snapshot.clone())
    }

    /// The latest commit, whichever process made it.
    pub fn refresh(&self) -> Result<Snapshot> {
        let is_current = self.0.has_writer.load(Ordering::Acquire)
            || Manifest::read(self.files())?.is_some_and(|bytes| bytes == self.latest().manifest);
        if !is_current {
            self.reload(false)?;
        }
        Ok(self.latest().snapshot.clone())
    }

    /// The best `k` hits in the latest commit. A string is taken as what a person typed.
    pub fn search(&self, query: impl Into<Query>, k: usize) -> Result<Vec<Hit>> {
        self.refresh()?.search(query, k)
    }

    /// Takes the lock, and catches up with the latest commit.
    pub(super) fn lock(&self, patience: Duration) -> Result<WriterLock> {
        let started = Instant::now();
        let guard = loop {
            match try_lock(self.files())? {
                Some(guard) => break guard,
                None => pause(self.files(), started, patience)?,
            }
        };
        let lock = WriterLock { index: self.clone(), _guard: guard };
        self.reload(true)?;
        Ok(lock)
    }

    fn load(files: Files, options: IndexOptions) -> Result<Self> {
        let commit = load_latest(&files, &options, None)?;
        Ok(Self::new(files, options, commit))
    }

    fn load_or_create(files: Files, options: IndexOptions) -> Result<Self> {
        let started = Instant::now();
        while Manifest::read(&files)?.is_none() {
            let Some(_guard) = try_lock(&files)? else {
                pause(&files, started, CREATION_WAIT)?;
                continue;
            };
            if Manifest::read(&files)?.is_none() {
                let schema = Arc::new(options.schema.clone().unwrap_or_default());
                files.check_codecs(&schema)?;
                let commit = Commit::save(&files, &schema, &mut [])?;
                return Ok(Self::new(files, options, commit));
            }
        }
        Self::load(files, options)
    }

    fn new(files: Files, options: IndexOptions, commit: Arc<Commit>) -> Self {
        let (loading, has_writer) = Default::default();
        Self(Arc::new(Shared { files, options, latest: RwLock::new(commit), loading, has_writer }))
    }

    pub(super) fn files(&self) -> &Files {
        &self.0.files
    }

    pub(super) fn latest(&self) -> Arc<Commit> {
        self.0.latest.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn publish(&self, commit: Arc<Commit>) {
        // The old commit may unmap files, which readers should not wait for.
        let _old = std::mem::replace(&mut *self.0.latest.write().unwrap_or_else(PoisonError::into_inner), commit);
    }

    fn reload(&self, for_writer: bool) -> Result<()> {
        let _loading = self.0.loading.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.0.has_writer.load(Ordering::Acquire) {
            self.publish(load_latest(self.files(), &self.0.options, Some(&self.latest()))?);
            self.0.has_writer.store(for_writer, Ordering::Release);
        }
        Ok(())
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Index").field(&self.files().folder()).finish()
    }
}

/// The right to change an index, until it is dropped.
pub(super) struct WriterLock {
    pub index: Index,
    _guard: Box<dyn Send + Sync>,
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        self.index.0.has_writer.store(false, Ordering::Release);
    }
}

fn try_lock(files: &Files) -> Result<Option<Box<dyn Send + Sync>>> {
    Ok(files.storage.try_lock().map_err(files.storage.failed("lock", ""))?)
}

/// Waits before the next try for the lock, unless the time is up.
fn pause(files: &Files, started: Instant, patience: Duration) -> Result<()> {
    let left = patience.checked_sub(started.elapsed()).ok_or_else(|| Error::Locked(files.folder()))?;
    std::thread::sleep(left.min(LOCK_RETRY));
    Ok(())
}

/// Opens the latest commit, keeping what it shares with `previous`.
fn load_latest(files: &Files, options: &IndexOptions, previous: Option<&Arc<Commit>>) -> Result<Arc<Commit>> {
    let prepare = |saved| {
        let bound = options.bound(saved, previous.map(|commit| &*commit.schema))?;
        options.schema.iter().try_fold(bound, with_declared)
    };
    let mut bytes = Manifest::read_existing(files)?;
    if let Some(previous) = previous.filter(|previous| previous.manifest == bytes) {
        return Ok(previous.clone());
    }
    loop {
        let error = match Commit::load(files, &bytes, previous.map_or(&[], |commit| &commit.segments), prepare) {
            Ok(commit) => return Ok(commit),
            Err(error) => error,
        };
        // A writer removes files only after it has replaced the manifest that names them.
        if !Manifest::reread(files, &mut bytes)? {
            return Err(error);
        }
    }
}

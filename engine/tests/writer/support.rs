//! Documents, summaries of an index, and a storage that can be watched.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use trommel_engine::format::{FileBytes, MemoryStorage, Storage, StorageFile};
use trommel_engine::{Document, Index, IndexOptions, Snapshot, Writer, WriterOptions};

pub fn text(id: impl ToString, body: &str) -> Document {
    Document::new().with_id(id.to_string()).with("body", body)
}

/// Words of which a few are common and most are rare.
pub fn prose(random: &mut fastrand::Rng, words: usize) -> String {
    let word = |_| {
        let bits = random.u32(1..14);
        format!("w{} ", random.u32(..1 << bits))
    };
    (0..words).map(word).collect()
}

pub fn manual_writer(index: &Index) -> Writer {
    index.writer_with(WriterOptions::new().auto_merge(false)).unwrap()
}

/// Commits a segment of these ids.
pub fn commit_ids(writer: &Writer, ids: impl IntoIterator<Item: ToString>) {
    ids.into_iter().for_each(|id| writer.add_document(&text(id, "word")).unwrap());
    writer.commit().unwrap();
}

pub fn ids(snapshot: &Snapshot) -> Vec<String> {
    snapshot.docs().map(|doc| snapshot.id(doc).unwrap().unwrap()).collect()
}

pub fn documents(snapshot: &Snapshot) -> Vec<Document> {
    snapshot.docs().map(|doc| snapshot.document(doc).unwrap()).collect()
}

/// Each term of a field, with how many documents have it.
pub fn vocabulary(snapshot: &Snapshot, field: &str) -> Vec<(String, u64)> {
    snapshot.terms(field).unwrap().map(Result::unwrap).map(|entry| (entry.term, entry.doc_freq)).collect()
}

type Hook = Arc<dyn Fn(&str, &str) -> io::Result<()> + Send + Sync>;

/// Memory that shows each call and its file's name to a hook first, which may wait or fail it.
#[derive(Clone, Default)]
pub struct Watched {
    pub memory: MemoryStorage,
    hook: Arc<Mutex<Option<Hook>>>,
}

impl Watched {
    pub fn open(&self) -> Index {
        IndexOptions::new().open_or_create_in(Arc::new(self.clone())).unwrap()
    }

    pub fn watch(&self, hook: impl Fn(&str, &str) -> io::Result<()> + Send + Sync + 'static) {
        *self.hook.lock().unwrap() = Some(Arc::new(hook));
    }

    pub fn unwatch(&self) {
        *self.hook.lock().unwrap() = None;
    }

    /// The extension of each file, in order.
    pub fn kinds(&self) -> Vec<String> {
        let mut kinds: Vec<String> = self.memory.list().unwrap().iter().map(|name| kind(name).to_owned()).collect();
        kinds.sort();
        kinds
    }

    fn before(&self, call: &str, name: &str) -> io::Result<()> {
        let hook = self.hook.lock().unwrap().clone();
        hook.map_or(Ok(()), |hook| hook(call, kind(name)))
    }
}

fn kind(name: &str) -> &str {
    name.rsplit_once('.').map_or("folder", |(_, extension)| extension)
}

pub fn on_merge_thread() -> bool {
    std::thread::current().name() == Some("trommel-merge")
}

impl std::fmt::Debug for Watched {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.memory.fmt(f)
    }
}

impl Storage for Watched {
    fn path(&self, name: &str) -> PathBuf {
        self.memory.path(name)
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn StorageFile>> {
        self.before("create", name)?;
        Ok(Box::new(WatchedFile { file: self.memory.create(name)?, storage: self.clone(), name: name.to_owned() }))
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.before("read", name).and_then(|()| self.memory.read(name))
    }

    fn map(&self, name: &str) -> io::Result<FileBytes> {
        self.before("map", name).and_then(|()| self.memory.map(name))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.before("rename", from).and_then(|()| self.memory.rename(from, to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.before("remove", name).and_then(|()| self.memory.remove(name))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        self.memory.list()
    }

    fn sync_folder(&self) -> io::Result<()> {
        self.before("sync", "")
    }

    fn try_lock(&self) -> io::Result<Option<Box<dyn Send + Sync>>> {
        self.memory.try_lock()
    }
}

struct WatchedFile {
    file: Box<dyn StorageFile>,
    storage: Watched,
    name: String,
}

impl io::Write for WatchedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl StorageFile for WatchedFile {
    fn sync(&mut self) -> io::Result<()> {
        self.storage.before("sync", &self.name)
    }
}

//! Adds to an index, or makes one, so that a failure or Ctrl-C leaves the folder as it was.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use anyhow::{Context, Result};
use trommel::format::{FileBytes, FolderStorage, Storage, StorageFile};
use trommel::{Error, Index, Schema, Snapshot, Writer, WriterOptions};

use crate::interrupt::on_interrupt;
use crate::open;
use crate::output::Progress;

const MANIFEST: &str = "trommel.manifest";
/// Marks an index whose first run has not committed.
const UNFINISHED: &str = "trommel.unfinished";
/// The files of an index at the start of its first run.
const NEW_INDEX: [&str; 3] = [UNFINISHED, "trommel.lock", MANIFEST];

/// Runs `add` on the writer and the index so far, and commits. A new index starts with `first_schema`; `schema` joins
/// an index only with the commit.
pub fn add_or_undo<T>(
    path: &Path,
    [first_schema, schema]: [Schema; 2],
    options: WriterOptions,
    add: impl FnOnce(&Writer, &Snapshot) -> Result<T>,
) -> Result<(Index, T)> {
    discard_unfinished(path, &first_schema)?;
    let (had_folder, had_index) = (path.exists(), !matches!(open::options().open(path), Err(Error::NoIndex(_))));
    open::options().schema(first_schema).open_or_create(path)?;
    let files = FolderStorage::new(path).with_context(|| format!("cannot open {}", path.display()))?;
    let folder = Arc::new(UndoableFolder { files, made: Mutex::default() });
    let index = open::options().schema(schema).open_in(folder.clone())?;
    let writer = index.writer_with(options)?;
    let before = index.refresh()?;
    let mark = path.join(UNFINISHED);
    // Another run may have filled the index before this one had the lock.
    if !had_index && before.max_doc() == 0 {
        *folder.made() = Made { names: NEW_INDEX.map(String::from).to_vec(), folder: !had_folder };
        fs::write(&mark, []).with_context(|| format!("cannot create {}", mark.display()))?;
    }
    let interrupted = folder.clone();
    // The lock is kept, so that no thread makes a file or commits while the process ends.
    on_interrupt(move || std::mem::forget(interrupted.undo()));
    let outcome = add(&writer, &before).and_then(|added| {
        let _progress = Progress::spinner("Writing");
        writer.commit()?;
        Ok(added)
    });
    if outcome.is_err() {
        // What matters to the user is why the run failed, and not whether files are left.
        let _ = writer.rollback();
        drop(folder.undo());
    }
    let added = outcome?;
    // Most runs have no mark to remove.
    let _ = fs::remove_file(mark);
    let _progress = Progress::spinner("Merging");
    open::commit_and_close(writer)?;
    Ok((index, added))
}

/// A first run that is killed leaves an index with nothing in it but how it keeps ids, which cannot change. It gives way
/// to a run that keeps them otherwise.
fn discard_unfinished(path: &Path, first_schema: &Schema) -> Result<()> {
    let Some(index) = open::index_if_any(path)?.filter(|_| path.join(UNFINISHED).exists()) else { return Ok(()) };
    let is_in_the_way = |snapshot: Snapshot| {
        let schema = snapshot.schema();
        let is_bare = Schema::from_iter(schema.fields().take(1).cloned()) == *schema;
        snapshot.max_doc() == 0 && is_bare && schema != first_schema
    };
    if is_in_the_way(index.refresh()?) {
        // A writer keeps other runs out, and clears away the segments that were never committed.
        let _writer = index.writer()?;
        if is_in_the_way(index.refresh()?) {
            let manifest = path.join(MANIFEST);
            fs::remove_file(&manifest).with_context(|| format!("cannot remove {}", manifest.display()))?;
        }
    }
    Ok(())
}

/// An index's folder, which knows what has been made in it since the last commit.
#[derive(Debug)]
struct UndoableFolder {
    files: FolderStorage,
    made: Mutex<Made>,
}

#[derive(Debug, Default)]
struct Made {
    names: Vec<String>,
    folder: bool,
}

impl UndoableFolder {
    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Goes backwards and stops at a file that stays, since segments without a manifest look like a damaged index.
    fn undo(&self) -> MutexGuard<'_, Made> {
        let mut made = self.made();
        let is_gone =
            |name: &String| self.files.remove(name).err().is_none_or(|error| error.kind() == io::ErrorKind::NotFound);
        if std::mem::take(&mut made.names).iter().rev().all(is_gone) && made.folder {
            let _ = fs::remove_dir(self.files.path(""));
        }
        made
    }
}

impl Storage for UndoableFolder {
    fn create(&self, name: &str) -> io::Result<Box<dyn StorageFile>> {
        let mut made = self.made();
        self.files.create(name).inspect(|_| made.names.push(name.to_owned()))
    }

    /// Only a commit renames a file.
    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut made = self.made();
        *made = Made::default();
        self.files.rename(from, to)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.files.path(name)
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.files.read(name)
    }

    fn map(&self, name: &str) -> io::Result<FileBytes> {
        self.files.map(name)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.files.remove(name)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        self.files.list()
    }

    fn sync_folder(&self) -> io::Result<()> {
        self.files.sync_folder()
    }

    fn try_lock(&self) -> io::Result<Option<Box<dyn Send + Sync>>> {
        self.files.try_lock()
    }
}

//! Storage in a folder of the file system.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::{FileBytes, Storage, StorageFile};

/// Never removed: a second writer could lock a new file of the same name while the first holds the old one.
const LOCK_FILE: &str = "trommel.lock";

/// Files in a folder.
#[derive(Debug)]
pub struct FolderStorage {
    folder: PathBuf,
}

impl FolderStorage {
    /// Uses `folder`, without touching it. A later change of the working directory does not move it.
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { folder: std::path::absolute(folder)? })
    }

    /// Uses `folder`, after making it and its parents durably if they are missing.
    pub fn create(folder: &Path) -> io::Result<Self> {
        let storage = Self::new(folder)?;
        let missing: Vec<&Path> = storage.folder.ancestors().take_while(|path| !path.exists()).collect();
        fs::create_dir_all(&storage.folder)?;
        missing.iter().filter_map(|path| path.parent()).try_for_each(sync_folder)?;
        if missing.is_empty() && fs::read_dir(&storage.folder)?.next().is_none() {
            // Whoever made it may not have synced its name. Its parent need not be ours to open.
            let _ = storage.folder.parent().map(sync_folder);
        }
        Ok(storage)
    }
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows has no call for this; NTFS journals changes of names.
    if cfg!(windows) { Ok(()) } else { File::open(folder)?.sync_all() }
}

impl Storage for FolderStorage {
    fn path(&self, name: &str) -> PathBuf {
        if name.is_empty() { self.folder.clone() } else { self.folder.join(name) }
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn StorageFile>> {
        Ok(Box::new(File::create_new(self.path(name))?))
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.path(name))
    }

    fn map(&self, name: &str) -> io::Result<FileBytes> {
        FileBytes::map(&File::open(self.path(name))?)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path(from), self.path(to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path(name))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn sync_folder(&self) -> io::Result<()> {
        sync_folder(&self.folder)
    }

    fn try_lock(&self) -> io::Result<Option<Box<dyn Send + Sync>>> {
        let file = File::options().create(true).truncate(false).write(true).open(self.path(LOCK_FILE))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Box::new(Lock(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl StorageFile for File {
    fn sync(&mut self) -> io::Result<()> {
        self.sync_all()
    }
}

struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone keeps the lock while a child process that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}

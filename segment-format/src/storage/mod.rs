//! Where an index's files live.

mod folder;
mod mapping;
mod memory;

use std::fmt::Debug;
use std::io::{self, Write};
use std::path::PathBuf;

pub use folder::FolderStorage;
pub use mapping::FileBytes;
pub use memory::MemoryStorage;

use crate::{Error, Result};

/// A flat folder of files that are written once and never changed.
///
/// A file's bytes are durable after [`StorageFile::sync`]. Its name, and any rename or removal, is durable after
/// [`Storage::sync_folder`].
pub trait Storage: Debug + Send + Sync {
    /// The file's name in error messages. The empty name stands for the folder.
    fn path(&self, name: &str) -> PathBuf;
    /// Makes a new file. Fails if the name is taken.
    fn create(&self, name: &str) -> io::Result<Box<dyn StorageFile>>;
    /// A copy of a small file.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;
    /// A finished file's bytes, which stay readable after it is removed. A scratch file is flushed first, and not synced.
    fn map(&self, name: &str) -> io::Result<FileBytes>;
    /// Gives a file the name `to` in one atomic step, replacing any file of that name.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    /// Removes a file.
    fn remove(&self, name: &str) -> io::Result<()>;
    /// The names of all files.
    fn list(&self) -> io::Result<Vec<String>>;
    /// Makes the present names durable.
    fn sync_folder(&self) -> io::Result<()>;
    /// Takes the writer's lock until the guard is dropped, or gives `None` if it is held.
    fn try_lock(&self) -> io::Result<Option<Box<dyn Send + Sync>>>;
}

/// A file that is being written.
pub trait StorageFile: Write + Send {
    /// Makes all that was written durable. After a failure the file must be given up: a retry proves nothing.
    fn sync(&mut self) -> io::Result<()>;
}

impl dyn Storage + '_ {
    /// Turns the failure of a call on the file `name` into an error that names it.
    #[doc(hidden)]
    pub fn failed<'a>(&'a self, action: &'static str, name: &'a str) -> impl Fn(io::Error) -> Error + 'a {
        move |cause| Error::Io { action, file: self.path(name), cause }
    }

    /// Writes and syncs a small new file.
    #[doc(hidden)]
    pub fn write_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut file = self.create(name).map_err(self.failed("create", name))?;
        file.write_all(bytes).map_err(self.failed("write", name))?;
        file.sync().map_err(self.failed("sync", name))
    }
}

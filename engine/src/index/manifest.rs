//! The file that names a commit's files, as docs/format-manifest.md lays it out.

use std::io::{self, ErrorKind};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use trommel_segment_format::{self as format, new_identity, seal, unseal};

use super::files::{FileName, Files};
use crate::{Error, Result, Schema};

const NAME: &str = "trommel.manifest";
const MAGIC: &[u8; 8] = b"TROMMAN\n";
/// An index has one manifest, so there is nothing to tell it from.
const IDENTITY: u64 = 0;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub schema: Schema,
    /// In the order of their documents.
    pub segments: Vec<SegmentRecord>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SegmentRecord {
    pub identity: u64,
    pub bytes: u64,
    /// How many documents are not deleted, which says what is lost if a file is.
    pub live: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletions: Option<u64>,
}

impl Manifest {
    /// The manifest's bytes, or `None` if there is no index. An index that has lost its manifest is an error.
    pub fn read(files: &Files) -> Result<Option<Vec<u8>>> {
        let is_absent = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let storage = &*files.storage;
        let mut read = storage.read(NAME);
        if read.as_ref().is_err_and(is_absent) {
            let names = match files.list() {
                Err(Error::Format(format::Error::Io { cause, .. })) if is_absent(&cause) => Vec::new(),
                listed => listed?,
            };
            if names.iter().all(|name| matches!(name, FileName::Temporary(_))) {
                return Ok(None);
            }
            // A manifest is made before any segment, so another process may have made both just now.
            read = storage.read(NAME);
        }
        Ok(Some(read.map_err(storage.failed("read", NAME))?))
    }

    pub fn read_existing(files: &Files) -> Result<Vec<u8>> {
        Self::read(files)?.ok_or_else(|| Error::NoIndex(files.folder()))
    }

    /// Reads the manifest into `bytes` again, and says whether it has changed.
    pub fn reread(files: &Files, bytes: &mut Vec<u8>) -> Result<bool> {
        Ok(std::mem::replace(bytes, Self::read_existing(files)?) != *bytes)
    }

    pub fn parse(files: &Files, bytes: &[u8]) -> Result<Self> {
        let json = unseal(&files.storage.path(NAME), MAGIC, IDENTITY, bytes)?;
        let manifest: Self = serde_json::from_slice(json).map_err(|_| Self::corrupt(files))?;
        let identities: HashSet<u64> = manifest.segments.iter().map(|record| record.identity).collect();
        if identities.len() == manifest.segments.len() { Ok(manifest) } else { Err(Self::corrupt(files)) }
    }

    pub fn corrupt(files: &Files) -> Error {
        format::Error::Corrupt { file: files.storage.path(NAME), section: "contents", offset: 0 }.into()
    }

    /// Makes this the index's manifest, durably, and gives its bytes. The files that it names must be synced.
    pub fn install(&self, files: &Files) -> Result<Vec<u8>> {
        let json = serde_json::to_vec(self).expect("a manifest has only strings as keys");
        let bytes = seal(MAGIC, IDENTITY, &json);
        let (storage, temporary) = (&*files.storage, FileName::Temporary(new_identity()));
        files.write(temporary, |name| {
            storage.write_file(name, &bytes)?;
            // The names of the new files must not be lost while the manifest that needs them survives.
            storage.sync_folder().map_err(storage.failed("sync", ""))
        })?;
        let renamed = storage.rename(&temporary.text(), NAME).map_err(storage.failed("replace", NAME));
        let durable = renamed.map_err(Error::from).and_then(|()| files.sync_folder());
        durable.map_err(|error| Error::CommitUncertain(Box::new(error)))?;
        Ok(bytes)
    }
}

//! Puts a file in place in one durable step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use trommel_segment_format::{FolderStorage, Storage};

/// Afterwards `path` holds `bytes`, even if the power is cut. A link to a file is followed, and a file keeps its
/// permissions.
pub(super) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_file_with(path, bytes, |folder| FolderStorage::new(folder)?.sync_folder())
}

fn replace_file_with(path: &Path, bytes: &[u8], sync_folder: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let path = if existing.is_some() { fs::canonicalize(path) } else { std::path::absolute(path) }?;
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    sync_folder(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_is_synced_once_the_file_has_its_name_and_a_failure_is_told() {
        let folder = tempfile::tempdir().unwrap();
        let outcome = replace_file_with(&folder.path().join("model"), b"new", |synced| {
            assert_eq!(fs::read(synced.join("model"))?, b"new");
            Err(io::Error::other("no sync"))
        });
        assert_eq!(outcome.unwrap_err().to_string(), "no sync");
    }
}

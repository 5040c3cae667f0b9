//! Opens indexes, with every codec that the command knows, and closes their writers.

use std::path::Path;

use anyhow::{Result, bail};
use trommel::{Error, Index, IndexOptions, Snapshot, Writer};

/// The options that every index is opened or created with.
pub fn options() -> IndexOptions {
    trommel::lab::codecs().into_iter().fold(IndexOptions::new(), IndexOptions::codec)
}

/// Opens the index in the folder `path`.
pub fn index(path: &Path) -> Result<Index> {
    Ok(options().open(path)?)
}

/// The latest commit of the index in the folder `path`.
pub fn snapshot(path: &Path) -> Result<Snapshot> {
    Ok(index(path)?.snapshot())
}

/// As [`index`], for a path that may just as well be a file or a folder of files.
pub fn index_if_any(path: &Path) -> Result<Option<Index>> {
    match path.is_dir().then(|| options().open(path)) {
        None | Some(Err(Error::NoIndex(_))) => Ok(None),
        Some(opened) => Ok(Some(opened?)),
    }
}

/// Commits, and waits for the automatic merges, whose failure a writer that is only dropped would not report.
pub fn commit_and_close(writer: Writer) -> Result<()> {
    writer.commit()?;
    match writer.wait_for_merges() {
        Err(Error::WriterStopped(cause)) => bail!("the changes are committed, but a merge after them failed: {cause}"),
        outcome => Ok(outcome?),
    }
}

//! Opens indexes, with every codec that the command knows.

use std::path::Path;

use anyhow::Result;
use trommel::{Index, IndexOptions};

/// The options that every index is opened or created with.
pub fn options() -> IndexOptions {
    trommel::lab::codecs().into_iter().fold(IndexOptions::new(), IndexOptions::codec)
}

/// Opens the index in the folder `path`.
pub fn index(path: &Path) -> Result<Index> {
    Ok(options().open(path)?)
}

/// As [`index`], for a path that may just as well be a file or a folder of files.
pub fn index_if_any(path: &Path) -> Result<Option<Index>> {
    match path.is_dir().then(|| options().open(path)) {
        None | Some(Err(trommel::Error::NoIndex(_))) => Ok(None),
        Some(opened) => Ok(Some(opened?)),
    }
}

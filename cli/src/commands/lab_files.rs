//! Hands files to the readers and writers of `trommel::lab`, and names them in errors.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use trommel::lab;

use crate::input::{name_of, open_text};
use crate::output::{Progress, write_file};

/// What `parse` makes of the text of the file at `path`.
pub fn read<T>(path: &Path, parse: impl FnOnce(&mut dyn Read) -> lab::Result<T>) -> Result<T> {
    let progress = Arc::new(Progress::bytes(&format!("Reading {}", name_of(path)), None));
    let parsed = open_text(path, None, &progress).and_then(|mut text| Ok(parse(&mut text)?));
    parsed.with_context(|| name_of(path))
}

/// Writes the file at `path` whole or not at all.
pub fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> lab::Result<()>) -> Result<()> {
    write_file(path, |out| match write(out) {
        Err(lab::Error::Io(cause)) => Err(cause).with_context(|| format!("cannot write {}", path.display())),
        outcome => Ok(outcome?),
    })
}

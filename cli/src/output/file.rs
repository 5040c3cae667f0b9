//! Files that a command writes.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::streams::{is_standard_stream, print};
use crate::interrupt::on_interrupt;

/// Writes the file at `path` whole or not at all, so that a failure or Ctrl-C never leaves half of one. `-` is
/// standard output.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if is_standard_stream(path) {
        return print(|out| write(out));
    }
    let cannot_write = || format!("cannot write {}", path.display());
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush().with_context(cannot_write)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe must not be replaced.
        return fill(&File::create(path).with_context(cannot_write)?);
    }
    // A link is written through, not replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().prefix(".trommel-").make_in(folder, |draft| File::create_new(draft));
    let draft = draft.with_context(cannot_write)?;
    let unfinished = draft.path().to_owned();
    on_interrupt(move || _ = fs::remove_file(unfinished));
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions()).with_context(cannot_write)?;
    }
    fill(draft.as_file())?;
    draft.persist(target).with_context(cannot_write)?;
    Ok(())
}

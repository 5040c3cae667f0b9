//! The files that the arguments stand for, and the format of each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::fields::Fields;
use super::layout;
use super::options::Format;
use super::text::is_label;
use super::window::Window;
use crate::open;
use crate::output::is_standard_stream;

pub struct File {
    pub path: PathBuf,
    /// Unknown for a pipe.
    pub bytes: Option<u64>,
    /// Its path from the folder that it was found in, with that folder's name first.
    in_folder: Option<Vec<String>>,
}

/// Puts the files of each folder, in order of name and without hidden ones or indexes, in the folder's place.
pub fn list(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        let metadata = (!is_standard_stream(path)).then(|| path.metadata()).transpose();
        match metadata.with_context(|| format!("cannot read {}", path.display()))? {
            Some(metadata) if metadata.is_dir() => list_folder(path, &mut files)?,
            metadata => {
                let bytes = metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
                files.push(File { path: path.clone(), bytes, in_folder: None });
            }
        }
    }
    Ok(files)
}

fn list_folder(folder: &Path, files: &mut Vec<File>) -> Result<()> {
    let is_wanted = |entry: &DirEntry| {
        let is_index = || entry.file_type().is_dir() && !matches!(open::index_if_any(entry.path()), Ok(None));
        entry.depth() == 0 || !(is_hidden(entry.path()) || is_index())
    };
    let whole_path = folder.canonicalize()?;
    // The paths of one folder's entries sort as their names do, and need not be taken apart.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    for entry in WalkDir::new(folder).follow_links(true).sort_by(by_name).into_iter().filter_entry(is_wanted) {
        let entry = match entry {
            // An editor's lock is a hidden link to nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
            entry => entry?,
        };
        if entry.file_type().is_file() {
            let steps =
                [whole_path.file_name().unwrap_or_default()].into_iter().chain(entry.path().strip_prefix(folder)?);
            let in_folder = Some(steps.map(|step| step.to_string_lossy().into_owned()).collect());
            files.push(File { bytes: Some(entry.metadata()?.len()), path: entry.into_path(), in_folder });
        }
    }
    Ok(())
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || ["Thumbs.db", "desktop.ini", "__MACOSX"].contains(&&*name)
}

impl File {
    /// Whether it was found in a folder, and not named.
    pub fn is_in_folder(&self) -> bool {
        self.in_folder.is_some()
    }

    /// The id of the document that is this whole file: its path.
    pub fn id(&self) -> Option<String> {
        let as_given = || (!is_standard_stream(&self.path)).then(|| self.path.display().to_string());
        self.in_folder.as_ref().map(|steps| steps.join("/")).or_else(as_given)
    }

    /// The label of the document that is this whole file: the first sub-folder on its path.
    pub fn label(&self) -> Option<String> {
        self.in_folder.as_ref().filter(|steps| steps.len() > 2).map(|steps| steps[1].clone())
    }

    /// The format that the name gives, or else the first bytes. `is_table` is whether a flag says that it is one.
    pub fn format(&self, window: &Window, fields: &Fields, plain_lines: bool, is_table: bool) -> Result<Format> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = [".gz", ".zst", ".zstd"].iter().find_map(|packed| name.strip_suffix(packed)).unwrap_or(&name);
        let start = window.unread().trim_ascii_start();
        Ok(match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("json" | "jsonl" | "ndjson") => Format::Json,
            Some("csv" | "tsv") if !is_table && first_line(start).next().is_some_and(is_plain_label) => {
                Format::Fasttext
            }
            Some("csv") => Format::Csv,
            Some("tsv" | "tab") => Format::Tsv,
            _ if self.is_in_folder() => Format::Text,
            _ if start.is_empty() || looks_like_json(start) => Format::Json,
            _ if is_table => Format::Csv,
            _ if first_line(start).any(is_plain_label) => Format::Fasttext,
            _ if first_line(start).next().is_some_and(is_label) => {
                bail!("it may be fastText's lines or a table with no header; pass --format fasttext, or --columns")
            }
            _ => {
                let rows = layout::sample(window, layout::find_separator(window, b',', true, None), true);
                match rows.first() {
                    Some(header) if header.iter().any(|heading| fields.expects(heading)) => Format::Csv,
                    _ if plain_lines => Format::Lines,
                    Some(header) if header.len() > 1 => Format::Csv,
                    _ => bail!("the format is not clear; pass --format with csv, tsv, json, fasttext, lines or text"),
                }
            }
        })
    }
}

fn looks_like_json(start: &[u8]) -> bool {
    let after = |bytes: &[u8], first: &[u8], second: &[u8]| {
        bytes
            .strip_prefix(first)
            .and_then(|rest| rest.trim_ascii_start().first())
            .is_some_and(|next| second.contains(next))
    };
    after(start, b"{", b"\"}") || after(start, b"[", b"{]")
}

/// The words of the first line.
fn first_line(start: &[u8]) -> impl Iterator<Item = &[u8]> {
    start.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default().split(u8::is_ascii_whitespace)
}

/// In `__label__a,some text` the label may be a table's cell.
fn is_plain_label(word: &[u8]) -> bool {
    is_label(word) && !word.iter().any(|byte| b",;|".contains(byte))
}

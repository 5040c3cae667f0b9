//! Reads files of any format as one stream of documents.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::bytes::{self, name_of};
use super::fields::{Expected, Fields};
use super::files::{self, File};
use super::json::Json;
use super::options::{Format, ReadOptions};
use super::records::{Record, Records};
use super::table::Table;
use super::text::{Lines, WholeFile};
use super::window::Window;
use crate::output::Progress;

/// Reads users' files. What one file shows about spellings holds for the next.
pub struct Reader<'o> {
    options: &'o ReadOptions,
    plain_lines: bool,
    fields: Fields,
}

impl<'o> Reader<'o> {
    pub fn new(options: &'o ReadOptions, expected: Expected) -> Self {
        Self { options, plain_lines: expected.plain_lines, fields: Fields::new(options, expected) }
    }

    /// Hands each record of the files and folders to `take`, and gives their number. Any error, also one from `take`,
    /// names the file and the line. `doing` is shown with the progress, if there should be any.
    pub fn read(
        &mut self,
        paths: &[PathBuf],
        doing: Option<&str>,
        mut take: impl FnMut(Record) -> Result<()>,
    ) -> Result<u64> {
        let files = files::list(paths)?;
        let total = files.iter().map(|file| file.bytes).sum();
        let progress = Arc::new(doing.map_or_else(Progress::hidden, |doing| Progress::bytes(doing, total)));
        let mut count = 0;
        for file in &files {
            let mut records = self.open(file, &progress).with_context(|| name_of(&file.path))?;
            let mut take_all = || -> Result<()> {
                while let Some(record) = records.next(&mut self.fields)? {
                    take(record)?;
                    count += 1;
                }
                Ok(())
            };
            take_all().with_context(|| match records.line() {
                Some(line) => format!("{}, line {line}", name_of(&file.path)),
                None => name_of(&file.path),
            })?;
        }
        Ok(count)
    }

    /// The fields that the files have had so far.
    pub fn field_names(&self) -> Vec<&str> {
        self.fields.names()
    }

    fn open(&self, file: &File, progress: &Arc<Progress>) -> Result<Box<dyn Records + 'o>> {
        let options = self.options;
        let window = Window::new(bytes::open_text(&file.path, options.encoding, progress)?)?;
        let is_table = options.separator.is_some() || options.header_line.is_some() || !options.columns.is_empty();
        let format = match (options.format, file.format(&window, &self.fields, self.plain_lines)) {
            (Some(format), _) => format,
            (None, Err(_) | Ok(Format::Lines | Format::Fasttext)) if is_table => Format::Csv,
            (None, found) => found?,
        };
        Ok(match format {
            Format::Json => Box::new(Json::new(window)),
            Format::Csv => Box::new(Table::new(window, b',', options)),
            Format::Tsv => Box::new(Table::new(window, b'\t', options)),
            Format::Fasttext => Box::new(Lines::new(window, true)),
            Format::Lines => Box::new(Lines::new(window, false)),
            Format::Text => Box::new(WholeFile::new(window, file.id(), file.label())),
        })
    }
}

//! Reads files of any format as one stream of documents.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use trommel::Document;

use super::bytes::{self, NotText, name_of};
use super::expected::Expected;
use super::fields::Fields;
use super::files::{self, File};
use super::json::Json;
use super::options::{Format, ReadOptions};
use super::records::{Record, Records};
use super::table::Table;
use super::text::{Lines, WholeFile};
use super::window::Window;
use crate::output::{self, Progress, units};

const RECORDS_AHEAD: usize = 1000;
const DOUBTS_SHOWN: usize = 10;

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
        let (mut count, mut doubts, mut left_out) = (0, Vec::new(), Vec::new());
        for file in &files {
            let mut records = match self.open(file, &progress) {
                Err(error) if error.is::<NotText>() && file.is_in_folder() => {
                    left_out.push(&file.path);
                    continue;
                }
                opened => opened.with_context(|| name_of(&file.path))?,
            };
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
            doubts.extend(records.doubt().map(|doubt| format!("{}, {doubt}", name_of(&file.path))));
            doubts.extend(self.fields.take_doubtful_label().map(|label| {
                format!("{}: {label:?} was read as a label; if it stands for none, leave it empty", name_of(&file.path))
            }));
        }
        drop(progress);
        doubts.iter().take(DOUBTS_SHOWN).for_each(|doubt| output::note(doubt));
        if let Some(first) = left_out.first() {
            let files = units::counted(left_out.len() as u64, "binary file");
            output::note(&format!(
                "left out {files}, starting with {}; for UTF-16 text, pass --encoding",
                name_of(first)
            ));
        }
        Ok(count)
    }

    /// The fields that the files have had so far.
    pub fn field_names(&self) -> Vec<&str> {
        self.fields.names()
    }

    fn open(&mut self, file: &File, progress: &Arc<Progress>) -> Result<Box<dyn Records + 'o>> {
        let options = self.options;
        let window = Window::new(bytes::open_text(&file.path, options.encoding, progress)?)?;
        bytes::check_is_text(window.unread())?;
        let is_table = options.separator.is_some() || options.header_line.is_some() || !options.columns.is_empty();
        let format =
            options.format.map_or_else(|| file.format(&window, &self.fields, self.plain_lines, is_table), Ok)?;
        let records = |window| -> Box<dyn Records + 'o> {
            match format {
                Format::Json => Box::new(Json::new(window, options)),
                Format::Csv => Box::new(Table::new(window, b',', options)),
                Format::Tsv => Box::new(Table::new(window, b'\t', options)),
                Format::Fasttext => Box::new(Lines::new(window, true)),
                Format::Lines => Box::new(Lines::new(window, false)),
                Format::Text => Box::new(WholeFile::new(window, file.id(), file.label())),
            }
        };
        if self.fields.has_numbers_or_dates() && matches!(format, Format::Json | Format::Csv | Format::Tsv) {
            self.look_ahead(&mut *records(window.preview()));
        }
        Ok(records(window))
    }

    /// Lets a 31/01/2026 further down settle a 01/02/2026 at the top. Real errors come again in the real reading.
    fn look_ahead(&mut self, records: &mut dyn Records) {
        for _ in 0..RECORDS_AHEAD {
            if let Ok(None) = records.next(&mut self.fields) {
                break;
            }
        }
        // Drops what a refused record left to be joined.
        self.fields.finish(&mut Document::new());
    }
}

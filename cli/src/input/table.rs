//! CSV and TSV.

use anyhow::{Result, bail, ensure};
use trommel::Document;

use super::cells::Cells;
use super::fields::{Fields, Slot};
use super::layout;
use super::options::ReadOptions;
use super::records::{Record, Records};
use super::window::Window;
use crate::output::shortened;

pub struct Table<'o> {
    window: Window,
    options: &'o ReadOptions,
    separator: u8,
    /// Empty until the header has been read.
    headings: Vec<String>,
    /// A column with no heading has none.
    slots: Vec<Option<Slot>>,
    header_line: u64,
    cells: Cells,
    line: u64,
    /// The line of the latest row, if that starts like a row of totals.
    totals_line: Option<u64>,
}

impl<'o> Table<'o> {
    /// `usual` is the separator that the file's name suggests.
    pub fn new(window: Window, usual: u8, options: &'o ReadOptions) -> Self {
        let (headings, slots, cells) = Default::default();
        Self { window, options, separator: usual, headings, slots, header_line: 0, cells, line: 1, totals_line: None }
    }

    fn read_header(&mut self, fields: &mut Fields) -> Result<()> {
        let options = self.options;
        while options.header_line.is_some_and(|line| self.window.line() < line.get()) {
            ensure!(self.window.next_line()?.is_some(), "the file ends before the line that --header-line names");
        }
        let columns = Some(options.columns.len()).filter(|&count| count > 0);
        let stated = self.take_separator_line()?;
        self.separator = (options.separator.or(stated))
            .unwrap_or_else(|| layout::find_separator(&self.window, self.separator, !options.no_quoting, columns));
        if columns.is_some() {
            self.headings = options.columns.iter().map(|name| name.trim().to_owned()).collect();
        } else {
            let sample = layout::sample(&self.window, self.separator, !options.no_quoting);
            if !self.next_row()? {
                return Ok(());
            }
            self.header_line = self.line;
            self.headings = self.cells.iter().map(str::to_owned).collect();
            let is_certain = options.header_line.is_some() || self.headings.iter().any(|name| fields.expects(name));
            if let Some(value) = layout::value_among_headings(&sample).filter(|_| !is_certain) {
                bail!(
                    "\"{}\" looks like a value and not a column's name; name the columns, as in --columns \
                     label,text, or pass --header-line {} if this is the header",
                    shortened(value, 60),
                    self.line
                );
            }
        }
        let named = self.headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1);
        self.headings.truncate(named);
        self.slots = self.headings.iter().map(|name| (!name.is_empty()).then(|| fields.column(name))).collect();
        Ok(())
    }

    /// Excel reads a first line such as `sep=;` as the name of the separator.
    fn take_separator_line(&mut self) -> Result<Option<u8>> {
        let &[b's', b'e', b'p', b'=', separator @ ..0x80, b'\r' | b'\n', ..] = self.window.unread() else {
            return Ok(None);
        };
        self.window.next_line()?;
        Ok(Some(separator))
    }

    /// Moves to the next row that is not blank.
    fn next_row(&mut self) -> Result<bool> {
        loop {
            self.line = self.window.line();
            let found = self.cells.read(&mut self.window, self.separator, !self.options.no_quoting)?;
            if !found || !self.cells.is_blank() {
                return Ok(found);
            }
        }
    }

    /// As in files that were put end to end.
    fn repeats_header(&self) -> bool {
        self.header_line > 0
            && self.headings.len() > 1
            && self.cells.iter().take(self.headings.len()).eq(&self.headings)
    }

    fn unnamed_cell(&self, column: usize) -> anyhow::Error {
        let (cell, separator, header) = (column + 1, self.separator as char, self.header_line);
        if header == 0 {
            return anyhow::anyhow!(
                "cell {cell} has no name in --columns; put quotes around cells that hold {separator:?}"
            );
        }
        anyhow::anyhow!(
            "cell {cell} has no name in the header on line {header}; if that line is a title, give the header's \
             line with --header-line N, and otherwise name the column or put quotes around cells that hold {separator:?}"
        )
    }
}

impl Records for Table<'_> {
    fn next(&mut self, fields: &mut Fields) -> Result<Option<Record<'_>>> {
        if self.headings.is_empty() {
            self.read_header(fields)?;
        }
        loop {
            if !self.next_row()? {
                return Ok(None);
            }
            if !self.repeats_header() {
                break;
            }
        }
        let (found, wanted) = (self.cells.len(), self.slots.len());
        ensure!(
            found >= wanted || self.options.short_rows,
            "the row has {found} of the table's {wanted} cells; put quotes around cells that hold a line break, \
             or pass --short-rows if the others are just empty"
        );
        let is_total =
            |cell: &str| ["total", "totals", "grand total", "sum"].iter().any(|word| word.eq_ignore_ascii_case(cell));
        self.totals_line = self.cells.iter().find(|cell| !cell.is_empty()).is_some_and(is_total).then_some(self.line);
        let mut document = Document::new();
        for (column, cell) in self.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            match self.slots.get(column) {
                Some(&Some(slot)) => fields.push(&mut document, slot, cell)?,
                // R and pandas number the rows in a first column that has no heading.
                Some(None) if column == 0 && cell.bytes().all(|byte| byte.is_ascii_digit()) => {}
                _ => return Err(self.unnamed_cell(column)),
            }
        }
        fields.finish(&mut document);
        Ok(Some(Record { document, row: Some((&self.headings, &self.cells)) }))
    }

    fn line(&self) -> Option<u64> {
        Some(self.line)
    }

    fn doubt(&self) -> Option<String> {
        self.totals_line.map(|line| format!("line {line}: this looks like a row of totals, and was read as a document"))
    }
}

//! CSV and TSV.

use anyhow::{Result, anyhow, bail, ensure};
use trommel::Document;

use super::cells::Cells;
use super::fields::{Fields, Slot};
use super::layout;
use super::options::ReadOptions;
use super::records::{Record, Records};
use super::window::Window;
use crate::output::shortened;

/// The most rows that a title is taken to have.
const TITLE_ROWS: usize = 5;

pub struct Table<'o> {
    window: Window,
    options: &'o ReadOptions,
    separator: u8,
    /// Empty until the header has been read.
    headings: Vec<String>,
    /// A column with no heading has none.
    slots: Vec<Option<Slot>>,
    header_line: u64,
    /// How many more rows may turn out to be the header, below a title that was taken for it.
    doubtful_rows: usize,
    cells: Cells,
    line: u64,
    /// The line of the latest row, if that starts like a row of totals.
    totals_line: Option<u64>,
}

impl<'o> Table<'o> {
    /// `usual` is the separator that the file's name suggests.
    pub fn new(window: Window, usual: u8, options: &'o ReadOptions) -> Self {
        let (headings, slots, cells) = Default::default();
        Self {
            window,
            options,
            separator: usual,
            headings,
            slots,
            header_line: 0,
            doubtful_rows: 0,
            cells,
            line: 1,
            totals_line: None,
        }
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
            self.doubtful_rows = if is_certain { 0 } else { TITLE_ROWS };
            if !is_certain && let Some(value) = layout::value_among_headings(&sample) {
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

    /// As in files that were put end to end, or one that has the header which `--columns` gives another.
    fn repeats_header(&self) -> Result<bool> {
        let cells = || self.cells.iter().take(self.headings.len());
        let alike = |cell: &str, heading: &String| cell.eq_ignore_ascii_case(heading);
        if self.headings.len() < 2 || self.cells.len() < self.headings.len() {
            return Ok(false);
        }
        if cells().zip(&self.headings).all(|(cell, heading)| alike(cell, heading)) {
            return Ok(true);
        }
        let is_reordered = cells().all(|cell| self.headings.iter().any(|heading| alike(cell, heading)))
            && self.headings.iter().all(|heading| cells().any(|cell| alike(cell, heading)));
        ensure!(!is_reordered, "this is the header in another order; give each table as a file of its own");
        Ok(false)
    }

    /// A title may have as many cells as the header. Then only the names in a row below it give it away.
    fn check_for_title(&mut self, fields: &Fields) -> Result<()> {
        let Some(left) = self.doubtful_rows.checked_sub(1) else { return Ok(()) };
        self.doubtful_rows = left;
        let mut names = self.cells.iter().filter(|cell| fields.expects(cell));
        let (line, title) = (self.line, self.header_line);
        ensure!(
            names.next().is_none_or(|first| names.all(|other| other == first)),
            "this looks like the header, and line {title} like a title; pass --header-line {line}, or else --header-line {title}"
        );
        Ok(())
    }

    fn unnamed_cell(&self, column: usize) -> anyhow::Error {
        let (cell, separator, header) = (column + 1, self.separator as char, self.header_line);
        if header == 0 {
            return anyhow!("cell {cell} has no name in --columns; put quotes around cells that hold {separator:?}");
        }
        anyhow!(
            "cell {cell} has no name in the header on line {header}; if that line is a title, give the header's \
             line with --header-line N, and otherwise name the column, which may be a first one of row \
             names, or put quotes around cells that hold {separator:?}"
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
            if !self.repeats_header()? {
                break;
            }
        }
        self.check_for_title(fields)?;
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

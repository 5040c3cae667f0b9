//! Aligned columns.

use std::fmt;

use console::{measure_text_width, style, truncate_str};

/// Where a cell sits in its column.
#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

/// Rows in aligned columns under a bold heading, which is left out if it is all empty.
///
/// Cells may be styled, so they are printed as they are: pass users' text through `printable` first.
pub struct Table {
    aligns: Vec<Align>,
    rows: Vec<Vec<String>>,
    width: usize,
}

impl Table {
    pub fn new<'h>(columns: impl IntoIterator<Item = (&'h str, Align)>) -> Self {
        let (headings, aligns): (Vec<_>, _) = columns.into_iter().unzip();
        let mut table = Self { aligns, rows: Vec::new(), width: usize::MAX };
        if headings.iter().any(|heading| !heading.is_empty()) {
            table.row(headings.into_iter().map(|heading| style(heading).bold()));
        }
        table
    }

    /// Cuts each line at `width` columns.
    pub fn within(self, width: usize) -> Self {
        Self { width, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |column| {
            self.rows.iter().filter_map(|row| row.get(column).map(|cell: &String| measure_text_width(cell))).max()
        };
        let widths: Vec<usize> = (0..self.aligns.len()).map(|column| widest(column).unwrap_or(0)).collect();
        for row in &self.rows {
            let mut line = String::new();
            for ((cell, align), width) in row.iter().zip(&self.aligns).zip(&widths) {
                let padding = " ".repeat(width - measure_text_width(cell));
                match align {
                    Align::Left => line.extend([cell, &padding, "  "]),
                    Align::Right => line.extend([&padding, cell, "  "]),
                }
            }
            writeln!(f, "{}", truncate_str(line.trim_end(), self.width, "…"))?;
        }
        Ok(())
    }
}

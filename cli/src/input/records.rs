//! What every format gives.

use anyhow::Result;
use trommel::Document;

use super::cells::Cells;
use super::fields::Fields;

/// One document of a file.
pub struct Record<'r> {
    pub document: Document,
    /// If the file is a table: its headings, and this row as it was written.
    pub row: Option<(&'r [String], &'r Cells)>,
}

impl From<Document> for Record<'_> {
    fn from(document: Document) -> Self {
        Self { document, row: None }
    }
}

/// A file in some format, as a series of records.
pub trait Records {
    /// The next record, until the file ends.
    fn next(&mut self, fields: &mut Fields) -> Result<Option<Record<'_>>>;

    /// The line on which the latest record, or the latest failure, started. A file that is one text has none.
    fn line(&self) -> Option<u64>;

    /// Once the file has ended: a place where it may not have been read as it was meant.
    fn doubt(&self) -> Option<String> {
        None
    }
}

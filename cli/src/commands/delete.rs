//! `trommel delete`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use trommel::{Query, WriterOptions};

use crate::arguments::parse_query;
use crate::output::{self, units};
use crate::{open, spelling};

/// Delete the documents that match a query
#[derive(clap::Args)]
#[command(after_help = output::examples(&[
    "trommel delete tickets.idx --id T-17,T-18",
    "trommel delete tickets.idx 'opened:<2026-01-01' --dry-run",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// In Lucene's syntax. Put -- before one that starts with a minus
    #[arg(required_unless_present = "id")]
    query: Option<String>,
    /// The ids to delete, in place of a query
    #[arg(long, value_name = "ID,..", value_delimiter = ',', conflicts_with = "query")]
    id: Vec<String>,
    /// Only say how many would be deleted
    #[arg(long)]
    dry_run: bool,
    /// Leave the deleted documents in their segments, however many they are
    #[arg(long)]
    no_merge: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let query = self.query.as_deref().map_or_else(|| Ok(Query::one_of("id", &self.id)), parse_query)?;
        let index = open::index(&self.index)?;
        let snapshot = index.refresh()?;
        let query = spelling::respelt_query(&snapshot, query);
        let (deleted, left) = if self.dry_run {
            let matches = snapshot.count(&query)?;
            (matches, snapshot.doc_count() - matches)
        } else {
            // It would keep the files of merged segments mapped.
            drop(snapshot);
            let writer = index.writer_with(WriterOptions::new().auto_merge(!self.no_merge))?;
            let deleted = writer.delete_matching(&query)?;
            open::commit_and_close(writer)?;
            (deleted, index.refresh()?.doc_count())
        };
        output::print(|out| {
            if self.json {
                return Ok(output::json_line(
                    out,
                    &json!({"deleted": deleted, "total": left, "dry_run": self.dry_run}),
                )?);
            }
            let done = if self.dry_run { "Would delete" } else { "Deleted" };
            Ok(writeln!(out, "{done} {}, leaving {}.", units::counted(deleted, "document"), units::count(left))?)
        })
    }
}

//! `trommel merge`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use crate::arguments::Threads;
use crate::open;
use crate::output::{self, Progress, units};

/// Merge an index into one segment, and drop what deleted documents have left
#[derive(clap::Args)]
#[command(after_help = output::examples(&["trommel merge tickets.idx"]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    #[command(flatten)]
    threads: Threads,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let started = Instant::now();
        let index = open::index(&self.index)?;
        let writer = index.writer_with(self.threads.writer())?;
        let before = index.refresh()?;
        let (segments, total) = (before.segments().len() as u64, before.doc_count());
        let dropped = u64::from(before.max_doc()) - total;
        // Some systems cannot remove a segment that is still mapped.
        drop(before);
        let progress = Progress::spinner("Merging");
        writer.merge()?;
        drop(progress);
        output::print(|out| {
            if self.json {
                return Ok(output::json_line(out, &json!({"merged": segments, "dropped": dropped, "total": total}))?);
            }
            let (merged, elapsed) = (units::counted(segments, "segment"), units::duration(started.elapsed()));
            let (kept, dropped) = (units::counted(total, "document"), units::count(dropped));
            Ok(writeln!(out, "Merged {merged} in {elapsed}: kept {kept} and dropped {dropped}.")?)
        })
    }
}

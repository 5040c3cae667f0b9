//! `trommel index`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde_json::json;
use trommel::{Snapshot, Writer};

use crate::arguments::Threads;
use crate::declarations::{Declarations, Kinds, Layout};
use crate::exit::Usage;
use crate::ingest::Ingest;
use crate::input::{LABEL, ReadOptions};
use crate::output::{self, Progress, printable, units};
use crate::{open, spelling, undo};

/// Make an index of files, or add them to one
#[derive(clap::Args)]
#[command(after_help = output::examples(&[
    "trommel index tickets.idx tickets.csv --keyword status --date opened",
    "trommel index scifact.idx corpus.jsonl.gz --analyzer english --join contents=title,text",
    "trommel index notes.idx notes/",
    "trommel index all.idx january.idx february.idx",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// JSON Lines, CSV or TSV, perhaps as .gz or .zst; a folder of files; another index; or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The field that holds labels, which is a keyword
    #[arg(long, value_name = "F", default_value = LABEL)]
    label: String,
    #[command(flatten)]
    threads: Threads,
    /// About the most memory to index in
    #[arg(long, value_name = "MIB")]
    memory: Option<u32>,
    /// Leave the segments as they are, with their deleted documents
    #[arg(long)]
    no_merge: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    kinds: Kinds,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let started = Instant::now();
        if self.index.is_file() {
            bail!(Usage(format!("{} is a file; name the index's folder first, then the files", self.index.display())));
        }
        let folder = self.index.canonicalize().ok();
        if folder.is_some() && self.files.iter().any(|path| path.canonicalize().ok() == folder) {
            bail!(Usage(format!(
                "{} cannot be added to itself; give the index a folder of its own",
                self.index.display()
            )));
        }
        if let Some(index) = open::index_if_any(&self.index)? {
            let flagged = self.kinds.names_mut().chain(self.layout.names_mut()).chain(self.reading.names_mut());
            spelling::respell(index.refresh()?.schema(), flagged.chain([&mut self.label]));
        }
        let declarations = Declarations { kinds: &self.kinds, layout: &self.layout, label: &self.label };
        declarations.check()?;
        let mut options = self.threads.writer().auto_merge(!self.no_merge);
        if let Some(mebibytes) = self.memory {
            options = options.memory_budget((mebibytes as usize).saturating_mul(1 << 20));
        }
        let schemas = [declarations.first_schema(), declarations.schema()];
        let (index, (added, before)) = undo::add_or_undo(&self.index, schemas, options, |writer, before| {
            Ok((self.add_all(writer, before, &declarations)?, before.clone()))
        })?;
        self.report(added, &before, &index.refresh()?, started)
    }

    fn add_all(&self, writer: &Writer, before: &Snapshot, declarations: &Declarations) -> Result<u64> {
        let mut ingest = Ingest::new(writer, before, declarations, &self.reading, &[])?;
        let (mut added, mut waiting) = (0, Vec::new());
        for path in &self.files {
            let Some(other) = open::index_if_any(path)? else {
                waiting.push(path.clone());
                continue;
            };
            added += ingest.add(&std::mem::take(&mut waiting))?;
            let (other, _progress) = (other.refresh()?, Progress::spinner("Absorbing"));
            writer.absorb(&other).with_context(|| path.display().to_string())?;
            added += other.doc_count();
        }
        added += ingest.add(&waiting)?;
        ingest.finish()?;
        Ok(added)
    }

    fn report(&self, added: u64, before: &Snapshot, after: &Snapshot, started: Instant) -> Result<()> {
        let (total, elapsed) = (after.doc_count(), started.elapsed());
        let replaced = (before.doc_count() + added).saturating_sub(total);
        output::print(|out| {
            if self.json {
                let outcome =
                    json!({"added": added, "replaced": replaced, "total": total, "seconds": elapsed.as_secs_f64()});
                return Ok(output::json_line(out, &outcome)?);
            }
            write!(out, "Indexed {} in {}", units::counted(added, "document"), units::duration(elapsed))?;
            if replaced > 0 {
                write!(out, "; {} replaced an earlier one with the same id", units::count(replaced))?;
            }
            writeln!(out, ". {} holds {}.", printable(&self.index.to_string_lossy()), units::count(total))?;
            let new_fields = after.schema().fields().skip(before.schema().fields().len());
            let described: Vec<String> =
                new_fields.map(|field| format!("{} ({})", field.name(), field.kind())).collect();
            if !described.is_empty() {
                writeln!(out, "New fields: {}", output::shortened(&described.join(", "), 600))?;
            }
            Ok(())
        })
    }
}

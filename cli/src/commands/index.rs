//! `trommel index`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde_json::json;
use trommel::{Snapshot, Writer};

use crate::arguments::Threads;
use crate::declarations::{Declarations, Kinds, Layout};
use crate::exit::Usage;
use crate::ingest::Ingest;
use crate::input::{LABEL, ReadOptions};
use crate::open;
use crate::output::{self, Progress, printable, units};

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
    pub fn run(self) -> Result<()> {
        let started = Instant::now();
        let declarations = Declarations { kinds: &self.kinds, layout: &self.layout, label: &self.label };
        declarations.check()?;
        if self.index.is_file() {
            bail!(Usage(format!("{} is a file; name the index's folder first, then the files", self.index.display())));
        }
        let existed = self.index.exists();
        let was_vacant = !existed || fs::read_dir(&self.index).is_ok_and(|mut entries| entries.next().is_none());
        // The flags' settings join the index only with the commit, so a run that is killed leaves none behind.
        open::options().schema(declarations.first_schema()).open_or_create(&self.index)?;
        let index = open::options().schema(declarations.schema()).open(&self.index)?;
        let mut options = self.threads.writer().auto_merge(!self.no_merge);
        if let Some(mebibytes) = self.memory {
            options = options.memory_budget((mebibytes as usize).saturating_mul(1 << 20));
        }
        let writer = index.writer_with(options)?;
        let before = index.refresh()?;
        let added = match self.add_all(&writer, &before, &declarations) {
            Ok(added) => added,
            Err(error) => {
                if was_vacant && before.max_doc() == 0 {
                    // What matters to the user is why the run failed, and not whether an empty index is left.
                    let _ = vacate(writer, &self.index, existed);
                }
                return Err(error);
            }
        };
        let progress = Progress::spinner("Writing");
        open::commit_and_close(writer)?;
        drop(progress);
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

/// Takes back the making of an empty index. The writer's lock keeps another run from filling it meanwhile.
fn vacate(writer: Writer, folder: &Path, keep_folder: bool) -> std::io::Result<()> {
    // Segments without a manifest would look like a damaged index. A writer that has stopped removes its own below.
    let _ = writer.rollback();
    for name in ["trommel.manifest", "trommel.lock"] {
        fs::remove_file(folder.join(name))?;
    }
    drop(writer);
    if keep_folder { Ok(()) } else { fs::remove_dir(folder) }
}

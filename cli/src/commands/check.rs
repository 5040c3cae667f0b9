//! `trommel check`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use console::style;
use serde_json::{Value, json};
use trommel::{Error, Loss};

use crate::open;
use crate::output::{self, Out, Progress, printable, units};

/// Verify every byte of an index, or copy what is intact of it to a new one
///
/// The exit status is 1 if damage is found, unless --salvage has made the new index.
#[derive(clap::Args)]
#[command(after_help = output::examples(&["trommel check tickets.idx", "trommel check tickets.idx --salvage saved.idx"]))]
pub struct Args {
    /// The index's folder, which is never changed
    index: PathBuf,
    /// Copy the documents that can be read to a new index in this folder, and say what is lost
    #[arg(long, value_name = "NEW_INDEX")]
    salvage: Option<PathBuf>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match &self.salvage {
            Some(to) => self.salvage(to),
            None => self.check(),
        }
    }

    fn check(&self) -> Result<()> {
        let (started, progress) = (Instant::now(), Progress::spinner("Checking"));
        let report = open::options().check(&self.index)?;
        drop(progress);
        let printed = output::print(|out| {
            if self.json {
                let outcome = json!({
                    "sound": report.is_sound(),
                    "documents": report.documents,
                    "segments": report.segments,
                    "bytes": report.bytes,
                    "faults": messages(&report.faults),
                });
                return Ok(output::json_line(out, &outcome)?);
            }
            if !report.is_sound() {
                return write_faults(out, &report.faults);
            }
            Ok(writeln!(
                out,
                "{} is {}: {} in {}, {}, checked in {}.",
                printable(&self.index.to_string_lossy()),
                style("sound").green(),
                units::counted(report.documents, "document"),
                units::counted(report.segments as u64, "segment"),
                units::bytes(report.bytes),
                units::duration(started.elapsed()),
            )?)
        });
        // The status tells of damage even if nobody reads the output.
        if !report.is_sound() {
            let remedy = match report.segments {
                0 => "without its manifest it has to be restored from a copy, or built again",
                _ => "--salvage NEW_INDEX copies what is intact",
            };
            bail!("{} is damaged; {remedy}", self.index.display());
        }
        printed
    }

    fn salvage(&self, to: &Path) -> Result<()> {
        let progress = Progress::spinner("Salvaging");
        let report = open::options().salvage(&self.index, to);
        let report = report.with_context(|| format!("cannot salvage {}", self.index.display()))?;
        drop(progress);
        let lost: u64 = report.losses.iter().map(|loss| loss.documents).sum();
        output::print(|out| {
            if self.json {
                let losses: Vec<Value> = report.losses.iter().map(loss_as_json).collect();
                let outcome = json!({"copied": report.documents, "lost": lost, "losses": losses});
                return Ok(output::json_line(out, &outcome)?);
            }
            report.losses.iter().try_for_each(|loss| write_loss(out, loss))?;
            let (copied, lost) = (units::counted(report.documents, "document"), units::count(lost));
            Ok(writeln!(out, "Copied {copied} to {}, and lost {lost}.", printable(&to.to_string_lossy()))?)
        })
    }
}

fn messages(faults: &[Error]) -> Vec<String> {
    faults.iter().map(Error::to_string).collect()
}

fn loss_as_json(loss: &Loss) -> Value {
    let Loss { faults, documents, ids, fields, deletions, .. } = loss;
    json!({"faults": messages(faults), "documents": documents, "ids": ids, "fields": fields, "deletions": deletions})
}

fn write_faults(out: &mut Out, faults: &[Error]) -> Result<()> {
    Ok(messages(faults).iter().try_for_each(|fault| writeln!(out, "{} {}", style("fault:").red(), printable(fault)))?)
}

fn write_loss(out: &mut Out, loss: &Loss) -> Result<()> {
    write_faults(out, &loss.faults)?;
    if loss.documents > 0 {
        writeln!(out, "  Lost {}.", units::counted(loss.documents, "document"))?;
    }
    if !loss.ids.is_empty() {
        writeln!(
            out,
            "  Their ids (--json lists all that are known): {}",
            output::shortened(&loss.ids.join(", "), 200)
        )?;
    }
    if !loss.fields.is_empty() {
        let fields = loss.fields.join(", ");
        writeln!(out, "  Its documents have lost the fields that are not stored: {}", printable(&fields))?;
    }
    if loss.deletions > 0 {
        let deletions = units::counted(loss.deletions, "deletion");
        writeln!(out, "  Lost {deletions}: deleted documents are back, unless a later one has their id.")?;
    }
    Ok(())
}

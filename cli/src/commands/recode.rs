//! `trommel recode`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use trommel::Snapshot;

use crate::arguments::{Threads, codec_names};
use crate::open;
use crate::output::{Progress, examples, print, printable, units};
use crate::spelling::respell;

/// Rewrite an index's postings in another codec, without analysing it again
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "trommel recode wiki.idx --codec elias-fano",
    "trommel recode wiki.idx --codec packed --fields title",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// The new codec; an index starts with packed
    #[arg(long, value_name = "NAME", value_parser = codec_names())]
    codec: String,
    /// The fields to recode [default: all text and keywords]
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    fields: Vec<String>,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let (start, index) = (Instant::now(), open::index(&self.index)?);
        // A merge would drop deleted documents, and so change scores.
        let writer = index.writer_with(self.threads.writer().auto_merge(false))?;
        respell(&writer.schema(), &mut self.fields);
        let before = size(&index.snapshot());
        let progress = Progress::spinner("Recoding");
        writer.recode(&self.fields.iter().map(String::as_str).collect::<Vec<_>>(), &self.codec)?;
        drop(progress);
        let (after, time) = (size(&index.snapshot()), units::duration(start.elapsed()));
        let codec = printable(&self.codec);
        print(|out| Ok(writeln!(out, "Recoded with {codec} in {time}: {before} before, {after} now")?))
    }
}

fn size(snapshot: &Snapshot) -> String {
    units::bytes(snapshot.segments().iter().map(|view| view.segment().byte_len()).sum())
}

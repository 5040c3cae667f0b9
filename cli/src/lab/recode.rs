//! `trommel recode`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use trommel::{Snapshot, WriterOptions};

use super::codec_name::check_codec_name;
use crate::names::respell;
use crate::open;
use crate::output::{Progress, examples, print, printable, units};

/// Rewrite an index's postings in another codec, without analysing it again
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "trommel recode wiki.idx --codec elias-fano",
    "trommel recode wiki.idx --codec packed --fields title",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// packed (the default one), vbyte, pfor, elias-fano or interpolative
    #[arg(long, value_name = "NAME")]
    codec: String,
    /// The fields to recode [default: all text and keywords]
    #[arg(long, visible_alias = "field", value_name = "F,..", value_delimiter = ',')]
    fields: Vec<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        check_codec_name(&self.codec)?;
        let (start, index) = (Instant::now(), open::index(&self.index)?);
        // A merge would drop deleted documents, and so change scores.
        let options = self.threads.into_iter().fold(WriterOptions::new().auto_merge(false), WriterOptions::threads);
        let writer = index.writer_with(options)?;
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

//! `trommel export`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use trommel::lab::export_ciff;
use trommel::{Field, Schema};

use super::lab_files;
use crate::arguments::Threads;
use crate::exit::Usage;
use crate::open;
use crate::output::{Progress, examples, is_standard_stream, print, printable, units};
use crate::spelling::field_name;

/// Write one text field as CIFF, for PISA, Anserini and other engines
#[derive(clap::Args)]
#[command(after_help = examples(&["trommel export wiki.idx wiki.ciff", "trommel export papers.idx titles.ciff.gz --field title"]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// The file to write, compressed if it ends in .gz, or - for standard output
    #[arg(value_name = "FILE.ciff")]
    file: PathBuf,
    /// The field to write, if the index has several text fields
    #[arg(long, value_name = "F")]
    field: Option<String>,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let extension = self.file.extension().unwrap_or_default();
        if extension == "zst" {
            bail!(Usage("only gzip is written: name the file .gz, or write to - and pipe it to zstd".to_owned()));
        }
        let (start, snapshot) = (Instant::now(), open::snapshot(&self.index)?);
        let field = self.field.as_deref().map_or_else(|| only_text_field(snapshot.schema()), Ok)?;
        let field = &field_name(snapshot.schema(), field);
        let (progress, mut header) = (Progress::bytes("Exporting", None), Default::default());
        let mut export = |out: &mut dyn Write| {
            let written = export_ciff(&snapshot, field, self.threads.count(), out, |bytes| progress.advance(bytes));
            written.map(|written| header = written)
        };
        lab_files::write(&self.file, |out| {
            if extension != "gz" {
                return export(out);
            }
            let mut compressed = GzEncoder::new(out, Compression::fast());
            export(&mut compressed)?;
            Ok(compressed.try_finish()?)
        })?;
        drop(progress);
        if is_standard_stream(&self.file) {
            return Ok(());
        }
        let docs = units::counted(header.doc_count.into(), "document");
        let (terms, time) = (units::counted(header.term_count.into(), "term"), units::duration(start.elapsed()));
        print(|out| Ok(writeln!(out, "Exported {docs} and {terms} of the field {} in {time}", printable(field))?))
    }
}

fn only_text_field(schema: &Schema) -> Result<&str> {
    match schema.text_fields().map(Field::name).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!("the index has no text field to export"),
        ref several => bail!(Usage(format!("CIFF holds one field; choose with --field among: {}", several.join(", ")))),
    }
}

//! `trommel import`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use trommel::lab::{CiffHeader, CiffReader};
use trommel::{Analyzer, Field, Schema};

use crate::arguments::{Threads, codec_names};
use crate::input::{self, TEXT, name_of};
use crate::output::{Progress, examples, note, print, printable, units};
use crate::{spelling, undo};

/// Create an index from a CIFF file, or add the file's documents to one
#[derive(clap::Args)]
#[command(after_help = examples(&["trommel import robust04.idx robust04.ciff.gz --analyzer english"]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// The file, optionally .gz or .zst, or - for standard input
    #[arg(value_name = "FILE.ciff")]
    file: PathBuf,
    /// The field to fill [default: the one that Trommel exported, or text]
    #[arg(long, value_name = "F")]
    field: Option<String>,
    /// The analyser for queries, which should be the one that made the terms; whitespace takes queries as they are
    /// [default: the one that Trommel exported, or default]
    #[arg(long, value_name = "A", alias = "analyser")]
    analyzer: Option<Analyzer>,
    /// The codec of the postings [default: packed]
    #[arg(long, value_name = "NAME", value_parser = codec_names())]
    codec: Option<String>,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (start, name) = (Instant::now(), || name_of(&self.file));
        let file = CiffReader::new(input::open(&self.file)?).with_context(name)?;
        let header = file.header().clone();
        let options = self.threads.writer();
        let (_, field_name) = undo::add_or_undo(&self.index, Default::default(), options, |writer, _| {
            let field = self.field(&header, &writer.schema());
            writer
                .declare(field.clone())
                .context("cannot import into this index; choose another, or another --field")?;
            let (_progress, field_name) = (Progress::spinner("Importing"), printable(field.name()).into_owned());
            file.import(writer, field).with_context(name)?;
            Ok(field_name)
        })?;
        let docs = units::counted(header.doc_count.into(), "document");
        let (terms, time) = (units::counted(header.term_count.into(), "term"), units::duration(start.elapsed()));
        print(|out| Ok(writeln!(out, "Imported {docs} and {terms} into the field {field_name} in {time}")?))
    }

    fn field(&self, header: &CiffHeader, schema: &Schema) -> Field {
        let exported = header.field();
        let name = self.field.as_deref().or(exported.as_ref().map(Field::name)).unwrap_or(TEXT);
        let name = &spelling::field_name(schema, name);
        let known = exported.as_ref().or(schema.field(name).ok());
        let analyzer = self.analyzer.clone().or_else(|| known.map(|field| field.analyzer().clone())).unwrap_or_else(|| {
            note("the file does not name its analyser, so queries will use the default one; Anserini's is --analyzer english");
            Analyzer::default()
        });
        let field = Field::text(name).with_analyzer(analyzer).without_positions().not_stored();
        self.codec.iter().fold(field, Field::with_codec)
    }
}

//! `trommel game`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use trommel::{Field, Query, Schema, Search, Snapshot, Sort};

use crate::arguments::Threads;
use crate::input::{Expected, Format, ReadOptions, Reader};
use crate::{open, output};

const SORT_FIELD: &str = "sort_field";

/// Take part in search-benchmark-game
#[derive(clap::Args)]
#[command(after_help = output::examples(&[
    "trommel game index wiki.idx < corpus.jsonl",
    "printf 'TOP_10_COUNT\\t+griffith +observatory\\n' | trommel game serve wiki.idx",
]))]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Index the game's corpus, from standard input, as one segment
    Index {
        /// The index's folder
        index: PathBuf,
        #[command(flatten)]
        threads: Threads,
    },
    /// Answer each line of standard input: COUNT, TOP_k, TOP_k_COUNT or TOP_k_FF, then a tab and a query
    Serve {
        /// The index's folder
        index: PathBuf,
    },
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.step {
            Step::Index { index: path, threads } => index(&path, &threads),
            Step::Serve { index } => serve(&open::snapshot(&index)?),
        }
    }
}

/// The fields are laid out as the other engines' are.
fn index(path: &Path, threads: &Threads) -> Result<()> {
    let schema = Schema::new()
        .with(Field::keyword("id").stored_only())
        .with(Field::text("text").not_stored())
        .with(Field::integer(SORT_FIELD).not_stored());
    let index = open::options().schema(schema).open_or_create(path)?;
    let writer = index.writer_with(threads.writer().auto_merge(false))?;
    // Ids that are only stored replace nothing, so a second run would double every count.
    ensure!(index.refresh()?.max_doc() == 0, "{} has documents already; remove it first", path.display());
    let options = ReadOptions { format: Some(Format::Json), ..ReadOptions::default() };
    let mut reader = Reader::new(&options, Expected::default());
    reader.read(&["-".into()], Some("Indexing"), |record| Ok(writer.add_document(&record.document)?))?;
    Ok(writer.merge()?)
}

fn serve(snapshot: &Snapshot) -> Result<()> {
    let mut requests = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut line = String::new();
    output::print(|out| {
        for number in 1u64.. {
            line.clear();
            // The game waits for an answer before it asks again, unless it has asked already.
            if !requests.buffer().contains(&b'\n') {
                out.flush()?;
            }
            let place = || format!("standard input, line {number}");
            if requests.read_line(&mut line).with_context(place)? == 0 {
                break;
            }
            let (command, query) = line.split_once('\t').unwrap_or_default();
            match Command::named(command) {
                Some(command) => writeln!(out, "{}", command.answer(snapshot, query.trim_end()).with_context(place)?)?,
                None => out.write_all(b"UNSUPPORTED\n")?,
            }
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
enum Command {
    Count,
    Top(usize),
    TopAndCount(usize),
    TopByField(usize),
}

impl Command {
    fn named(name: &str) -> Option<Self> {
        let Some(rest) = name.strip_prefix("TOP_") else { return (name == "COUNT").then_some(Self::Count) };
        match rest.split_once('_') {
            None => rest.parse().ok().map(Self::Top),
            Some((k, "COUNT")) => k.parse().ok().map(Self::TopAndCount),
            Some((k, "FF")) => k.parse().ok().map(Self::TopByField),
            Some(_) => None,
        }
    }

    /// The count, or 1 where the game asks for none. `black_box` keeps the compiler from dropping unprinted hits.
    fn answer(self, snapshot: &Snapshot, query: &str) -> trommel::Result<u64> {
        use std::hint::black_box;
        let query = Query::parse(query)?;
        match self {
            Self::Count => snapshot.count(&query),
            Self::Top(k) => black_box(snapshot.top_docs(&query, k)).map(|_| 1),
            Self::TopAndCount(k) => black_box(snapshot.top_docs_and_count(&query, k)).map(|(_, count)| count),
            Self::TopByField(k) => {
                let search = Search::new(query).sort(Sort::descending(SORT_FIELD)).limit(k);
                black_box(snapshot.find(&search.without_total().without_ids())).map(|_| 1)
            }
        }
    }
}

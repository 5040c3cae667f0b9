//! Times Trommel beside its peers, checks that their answers agree, and writes a table and a chart.

mod chart;
mod corpus;
mod indexes;
mod measure;
mod process;
mod queries;
mod table;
mod trommel;
mod workloads;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use contender::Result;

use corpus::Corpus;
use measure::Bench;
use process::{Name, Process};
use queries::Queries;

/// Times Trommel beside tantivy, Lucene and SQLite.
#[derive(Parser)]
struct Options {
    /// Runs only the rows whose "group/name" contains one of these, such as `race`, `features` or `fuzzy`
    rows: Vec<String>,
    /// JSON Lines with `id`, `text` and `sort_field`, as in search-benchmark-game [default: a generated corpus]
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,
    /// JSON Lines with `query` and `tags`, as in the game [default: drawn from the corpus]
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Adds Lucene: a folder with its core, queryparser, analysis-common, highlighter, queries and memory jars,
    /// and jackson-core
    #[arg(long, value_name = "FOLDER")]
    lucene: Option<PathBuf>,
    /// The `java` of a JDK, version 21 or later
    #[arg(long, default_value = "java")]
    java: PathBuf,
    /// Leaves these engines out
    #[arg(long, value_name = "ENGINE,..", value_delimiter = ',')]
    without: Vec<Name>,
    /// Keeps the indexes, tantivy's build and the results
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/target/work"))]
    work: PathBuf,
    /// Builds Trommel's indexes again, as a change of format needs
    #[arg(long)]
    rebuild: bool,
    /// A figure is the best of this many rounds; writing takes a quarter as many
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Answers the contenders' protocol with Trommel
    #[arg(long, hide = true)]
    serve: bool,
}

fn start_engines(options: &Options, needs_sqlite: bool) -> Result<Vec<Process>> {
    let wanted = |name| !options.without.contains(&name);
    let mut engines = vec![Process::trommel()?];
    if wanted(Name::Tantivy) {
        engines.push(Process::tantivy(&options.work)?);
    }
    if let Some(jars) = options.lucene.as_ref().filter(|_| wanted(Name::Lucene)) {
        engines.push(Process::lucene(&options.java, jars)?);
    }
    if needs_sqlite && wanted(Name::Sqlite) {
        engines.extend(Process::sqlite().inspect_err(|error| eprintln!("leaving SQLite out: {error}")).ok());
    }
    Ok(engines)
}

fn compare(options: &Options) -> Result<()> {
    std::fs::create_dir_all(&options.work)?;
    let corpus = match &options.corpus {
        Some(path) => Corpus::open(path)?,
        None => Corpus::generate(&options.work.join("generated.jsonl"))?,
    };
    let mut workloads = workloads::all(&corpus, &Queries::new(options.queries.as_deref(), &corpus)?);
    let names: Vec<String> = workloads.iter().map(|workload| workload.full_name()).collect();
    workloads.retain(|each| options.rows.is_empty() || options.rows.iter().any(|row| each.full_name().contains(row)));
    if workloads.is_empty() {
        return Err(format!("no row has such a name; the rows are:\n{}", names.join("\n")).into());
    }
    let engines = start_engines(options, workloads.iter().any(|workload| workload.engines.contains(&Name::Sqlite)))?;
    let folder = options.work.join(corpus.fingerprint()?);
    if options.rebuild {
        indexes::remove(&folder.join(Name::Trommel.to_string()))?;
    }
    let rows = Bench { engines, corpus: &corpus, folder, rounds: options.rounds }.run(&workloads)?;

    let table = table::markdown(&rows, &corpus);
    print!("{table}");
    std::fs::write(options.work.join("results.md"), table)?;
    std::fs::write(options.work.join("results.svg"), chart::svg(&rows))?;
    eprintln!("wrote results.md and results.svg in {}", options.work.display());
    match rows.iter().map(|row| row.disagreements).sum() {
        0_usize => Ok(()),
        count => Err(format!("{count} answers differ between the engines").into()),
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = if options.serve { contender::serve::<trommel::Trommel>() } else { compare(&options) };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

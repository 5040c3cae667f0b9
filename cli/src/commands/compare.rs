//! `trommel compare`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use serde_json::json;
use trommel::Query;
use trommel::lab::{CodecReport, CompareOptions, codecs, compare_codecs, comparison_svg, read_query_texts};

use super::lab_files;
use crate::arguments::{check_not_read, codec_names};
use crate::input::name_of;
use crate::open;
use crate::output::Align::{Left, Right};
use crate::output::{Progress, Table, examples, is_standard_stream, json_line, print, units};
use crate::spelling::{respell, respelt_query};

/// Measure the size and speed of each postings codec on a copy of an index
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "trommel compare wiki.idx --queries queries.txt --svg codecs.svg",
    "trommel compare wiki.idx --codecs pfor,elias-fano --json",
]))]
pub struct Args {
    /// The index's folder, which is not changed
    index: PathBuf,
    /// Queries to time: one a line, JSON Lines, TSV or TREC topics. They are typed text, with +, - and "phrases"
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Read the queries in Lucene's syntax
    #[arg(long, requires = "queries")]
    syntax: bool,
    /// How many documents each query ranks
    #[arg(short = 'k', long, value_name = "N", default_value_t = CompareOptions::default().k)]
    depth: usize,
    /// The codecs to set beside packed [default: all]
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', value_parser = codec_names())]
    codecs: Vec<String>,
    /// The fields to recode and measure [default: all text fields]
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    fields: Vec<String>,
    /// Draw size against speed
    #[arg(long, value_name = "FILE.svg")]
    svg: Option<PathBuf>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        check_not_read(self.svg.as_ref(), &self.queries)?;
        let snapshot = open::snapshot(&self.index)?;
        respell(snapshot.schema(), &mut self.fields);
        let queries = self.queries()?.into_iter().map(|query| respelt_query(&snapshot, query)).collect();
        let mut options = CompareOptions { codecs: codecs(), fields: self.fields.clone(), queries, k: self.depth };
        if !self.codecs.is_empty() {
            options.codecs.retain(|codec| self.codecs.iter().any(|name| name == codec.name()));
        }
        let progress = Progress::items("Comparing codecs", 1 + options.codecs.len() as u64);
        let reports = compare_codecs(&snapshot, &options, |_| progress.advance(1))?;
        drop(progress);
        if !self.svg.as_deref().is_some_and(is_standard_stream) {
            print(|out| {
                Ok(if self.json { json_line(out, &json!({"codecs": reports})) } else { show(out, &reports) }?)
            })?;
        }
        let Some(path) = &self.svg else { return Ok(()) };
        let name = self.index.file_name().unwrap_or(self.index.as_os_str()).to_string_lossy();
        let svg = comparison_svg(&format!("Postings codecs on {name}"), &reports);
        lab_files::write(path, |out| Ok(out.write_all(svg.as_bytes())?))
    }

    fn queries(&self) -> Result<Vec<Query>> {
        let Some(path) = &self.queries else { return Ok(Vec::new()) };
        let query = |(text, number): (String, usize)| match self.syntax {
            true => Query::parse(&text).with_context(|| format!("{}: query {number}", name_of(path))),
            false => Ok(text.into()),
        };
        lab_files::read(path, |text| read_query_texts(text))?.into_iter().zip(1..).map(query).collect()
    }
}

/// A heading, a codec's figure, and how to print it.
type Column = (&'static str, fn(&CodecReport) -> Option<f64>, fn(f64) -> String);

const BITS: fn(f64) -> String = |bits| format!("{bits:.2}");
/// Speeds are held as times, so that the least is the best in every column.
const RATE: fn(f64) -> String = |seconds| format!("{} M", units::count((1e-6 / seconds).round() as u64));
const COLUMNS: [Column; 7] = [
    ("postings", |report| Some(report.postings_bytes as f64), |bytes| units::bytes(bytes as u64)),
    ("bits/doc", |report| Some(report.bits_per_doc), BITS),
    ("bits/freq", |report| Some(report.bits_per_freq), BITS),
    ("bits/position", |report| report.bits_per_position, BITS),
    ("postings/s", |report| Some(report.postings_per_second.recip()), RATE),
    ("positions/s", |report| report.positions_per_second.filter(|&rate| rate > 0.0).map(f64::recip), RATE),
    ("query", |report| report.query_seconds, |seconds| units::duration(Duration::from_secs_f64(seconds))),
];

fn show(out: &mut impl Write, reports: &[CodecReport]) -> std::io::Result<()> {
    let columns: Vec<_> =
        COLUMNS.iter().filter(|(_, figure, _)| reports.iter().any(|report| figure(report).is_some())).collect();
    let mut table =
        Table::new([("codec", Left)].into_iter().chain(columns.iter().map(|&&(heading, ..)| (heading, Right))));
    for report in reports {
        let cells = columns.iter().map(|(_, figure, print)| {
            let is_best = reports.iter().all(|other| figure(report) <= figure(other));
            let cell = style(figure(report).map(print).unwrap_or_default());
            if is_best { cell.green().bold() } else { cell }
        });
        table.row([style(report.codec.clone())].into_iter().chain(cells));
    }
    write!(out, "{table}")
}

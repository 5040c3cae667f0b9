//! `trommel run`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use console::style;
use serde_json::{Map, Value, json};
use trommel::lab::{Evaluation, Judgments, Measure, Run, RunOptions, Topic, read_topics};

use super::lab_files;
use crate::arguments::{Boosted, Scoring, Threads, check_not_read};
use crate::exit::Usage;
use crate::input::name_of;
use crate::open;
use crate::output::Align::{Left, Right};
use crate::output::{Progress, Table, examples, is_standard_stream, json_line, note, print, printable, units};
use crate::spelling::field_name;

const PERCENTILES: [(&str, f64); 5] = [("p50", 50.0), ("p90", 90.0), ("p95", 95.0), ("p99", 99.0), ("max", 100.0)];

/// Run the queries of a retrieval benchmark, and score them as trec_eval does
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "trommel run scifact.idx --queries queries.jsonl --qrels qrels/test.tsv --k1 0.9 --b 0.4",
    "trommel run robust04.idx --queries topics.txt --query-fields title,desc --output bm25.run",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// BEIR JSON Lines, TSV (id, tab, text) or TREC topics. Each query is a bag of words
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// Judgments in BEIR or TREC form. Only the queries that they name are run
    #[arg(long, value_name = "FILE")]
    qrels: Option<PathBuf>,
    /// Write a TREC run file, or to standard output for -
    #[arg(short, long, value_name = "RUN")]
    output: Option<PathBuf>,
    /// The name of the run, for the file's last column
    #[arg(long, value_name = "NAME", default_value = "trommel")]
    tag: String,
    /// How many documents to rank for each query [default: 1000, or the deepest cutoff of --measures if that is more]
    #[arg(short = 'k', long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// The fields to search, as in title^2,text [default: all text fields]
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    fields: Vec<Boosted>,
    /// The keys, columns or tags of a query that make its text, as in title,desc [default: text, query or title]
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    query_fields: Vec<String>,
    /// Leave out the document that has the query's own id, as is usual for ArguAna and Quora
    #[arg(long)]
    skip_own_id: bool,
    #[command(flatten)]
    threads: Threads,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    scoring: Scoring,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Evaluation")]
struct Judging {
    /// Any of ndcg, map, mrr, precision and recall, each with an optional cutoff
    /// [default: ndcg@10,map,mrr,mrr@10,precision@10,recall@100,recall@1000]
    #[arg(short, long, value_name = "M,..", value_delimiter = ',', requires = "qrels")]
    measures: Vec<Measure>,
    /// The lowest grade that counts as relevant, as trec_eval's -l
    #[arg(long, value_name = "GRADE", default_value_t = 1, requires = "qrels")]
    relevant_from: i32,
    /// Report each query's measures too
    #[arg(long, requires = "qrels")]
    per_query: bool,
    /// Run the queries that have no judgments too
    #[arg(long, requires = "qrels")]
    all_queries: bool,
}

/// What there is to report.
struct Outcome {
    run: Run,
    time: Duration,
    evaluation: Option<Evaluation>,
    per_query: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        check_not_read(self.output.as_ref(), self.qrels.iter().chain([&self.queries]))?;
        let (depth, measures) = self.depth_and_measures()?;
        let snapshot = open::snapshot(&self.index)?.with_scoring(self.scoring.bm25())?;
        let (topics, judgments) = self.collection()?;
        let fields =
            self.fields.iter().map(|field| (field_name(snapshot.schema(), &field.name), field.boost)).collect();
        let options = RunOptions { depth, fields, skip_own_id: self.skip_own_id, threads: self.threads.count() };

        let (start, progress) = (Instant::now(), Progress::items("Searching", topics.len() as u64));
        let run = Run::new(&snapshot, &topics, &options, |done| progress.advance(done))?;
        let time = start.elapsed();
        drop(progress);
        if let Some(path) = &self.output {
            lab_files::write(path, |out| run.write_trec(&self.tag, out))?;
        }
        let evaluate = |judgments| Evaluation::new(&run, &judgments, &measures, self.judging.relevant_from);
        let evaluation = judgments.map(evaluate).transpose()?;
        if evaluation.as_ref().is_some_and(|evaluation| evaluation.means().all(|(_, mean)| mean == 0.0)) {
            note("no relevant document was found; check that the judgments use the ids of this index");
        }
        let outcome = Outcome { run, time, evaluation, per_query: self.judging.per_query };
        let report =
            |mut out: &mut dyn Write| if self.json { json_line(&mut out, &outcome.json()) } else { outcome.show(out) };
        if self.output.as_deref().is_some_and(is_standard_stream) {
            return Ok(report(&mut io::stderr())?);
        }
        print(|out| Ok(report(out)?))
    }

    /// No measure looks deeper than the ranking goes, since it would not be what its name says.
    fn depth_and_measures(&self) -> Result<(usize, Vec<Measure>)> {
        let asked = &self.judging.measures;
        let deepest = asked.iter().filter_map(|measure| measure.cutoff()).max().unwrap_or(0);
        let depth = self.depth.map_or(deepest.max(RunOptions::default().depth), NonZeroUsize::get);
        if deepest > depth {
            bail!(Usage(format!("a measure looks at {deepest} documents, but -k ranks only {depth}")));
        }
        let usual = Measure::USUAL.into_iter().filter(|measure| measure.cutoff() <= Some(depth));
        Ok((depth, if asked.is_empty() { usual.collect() } else { asked.clone() }))
    }

    /// The queries to run, and their judgments.
    fn collection(&self) -> Result<(Vec<Topic>, Option<Judgments>)> {
        let parts: Vec<_> = self.query_fields.iter().map(String::as_str).collect();
        let mut topics = lab_files::read(&self.queries, |text| read_topics(text, &parts))?;
        let Some(qrels) = &self.qrels else { return Ok((topics, None)) };
        let judgments = lab_files::read(qrels, |text| Judgments::read(text))?;
        let (queries, qrels) = (name_of(&self.queries), name_of(qrels));
        let judged = topics.iter().filter(|topic| judgments.has_query(&topic.id)).count();
        if judged == 0 {
            bail!("{qrels} judges none of the queries in {queries}, whose first has the id {:?}", topics[0].id);
        }
        if let missing @ 1.. = judgments.query_count() - judged {
            note(&format!("{queries} lacks {missing} of the queries that {qrels} judges; the means leave them out"));
        }
        topics.retain(|topic| self.judging.all_queries || judgments.has_query(&topic.id));
        Ok((topics, Some(judgments)))
    }
}

impl Outcome {
    fn latencies(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        let percentiles = PERCENTILES.map(|(name, percent)| (name, self.run.latency_percentile(percent)));
        [("mean", self.run.mean_latency())].into_iter().chain(percentiles)
    }

    fn json(&self) -> Value {
        let latencies: Map<_, _> =
            self.latencies().map(|(name, time)| (name.into(), json!(time.as_secs_f64() * 1e3))).collect();
        let mut report =
            json!({"queries": self.run.rankings().len(), "seconds": self.time.as_secs_f64(), "latency_ms": latencies});
        let Some(evaluation) = &self.evaluation else { return report };
        report["judged_queries"] = evaluation.queries.len().into();
        evaluation.means().for_each(|(measure, mean)| report[measure.to_string()] = mean.into());
        for (id, values) in evaluation.queries.iter().filter(|_| self.per_query) {
            report["per_query"][id] =
                evaluation.measures.iter().map(Measure::to_string).zip(values.iter().copied()).collect();
        }
        report
    }

    fn show(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(evaluation) = &self.evaluation {
            if self.per_query {
                writeln!(out, "{}", by_query(evaluation))?;
            }
            let mut table = Table::new([("", Left), ("", Right)]);
            evaluation.means().for_each(|(measure, mean)| {
                table.row([style(measure.to_string()), style(format!("{mean:.4}")).bold()])
            });
            writeln!(out, "{table}")?;
        }
        let count = self.run.rankings().len() as u64;
        let rate = units::count((count as f64 / self.time.as_secs_f64()) as u64);
        let (noun, time) = (if count == 1 { "query" } else { "queries" }, units::duration(self.time));
        writeln!(out, "{} {noun} in {time}, {rate} a second", units::count(count))?;
        let latencies: Vec<_> =
            self.latencies().map(|(name, time)| format!("{name} {}", units::duration(time))).collect();
        writeln!(out, "Latency: {}", latencies.join(", "))
    }
}

fn by_query(evaluation: &Evaluation) -> Table {
    let names: Vec<_> = evaluation.measures.iter().map(Measure::to_string).collect();
    let mut table = Table::new([("query", Left)].into_iter().chain(names.iter().map(|name| (&**name, Right))));
    for (id, values) in &evaluation.queries {
        table.row([printable(id).into_owned()].into_iter().chain(values.iter().map(|value| format!("{value:.4}"))));
    }
    table
}

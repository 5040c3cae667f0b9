//! Searches for every query of a test collection.

use std::fmt::Write as _;
use std::io::Write;
use std::time::{Duration, Instant};

use trommel_engine::{Query, ScoredDoc, Snapshot};
use trommel_segment_format::{in_batches, map_in_order, threads_or_cores};

use super::Topic;
use super::ids::Ids;
use crate::{Error, Result};

/// How to run queries. BM25's parameters are those of the snapshot.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// How many documents to rank for each query. The default is 1,000.
    pub depth: usize,
    /// The fields to search, each with its boost. Their scores add up. With none, it is every text field.
    pub fields: Vec<(String, f32)>,
    /// Whether to leave out the document whose id is the query's, for collections whose queries are documents.
    pub skip_own_id: bool,
    /// The default, 0, is one for each core. The rankings do not depend on it.
    pub threads: usize,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { depth: 1000, fields: Vec::new(), skip_own_id: false, threads: 0 }
    }
}

/// The documents that each query found, in the order of the queries.
#[derive(Clone, Debug)]
pub struct Run {
    answers: Vec<Answer>,
    ids: Ids,
    threads: usize,
}

#[derive(Clone, Debug)]
struct Answer {
    query: String,
    /// In a finished run, each `doc` is a place among its ids.
    docs: Vec<ScoredDoc>,
    latency: Duration,
}

/// What one query of a [`Run`] found.
#[derive(Clone, Copy)]
pub struct Ranking<'r> {
    answer: &'r Answer,
    ids: &'r Ids,
}

impl<'r> Ranking<'r> {
    /// The query's id.
    pub fn query(&self) -> &'r str {
        &self.answer.query
    }

    /// Each document's id and score, best first.
    pub fn hits(&self) -> impl ExactSizeIterator<Item = (&'r str, f32)> + use<'r> {
        let ids = self.ids;
        self.answer.docs.iter().map(move |hit| (ids.get(hit.doc), hit.score))
    }
}

impl Run {
    /// Searches for each topic as a bag of words: no character is special, and a repeated word counts again.
    /// `progress` is told how many more queries are done.
    pub fn new(
        snapshot: &Snapshot,
        topics: &[Topic],
        options: &RunOptions,
        mut progress: impl FnMut(u64),
    ) -> Result<Self> {
        let (threads, mut fields) = (threads_or_cores(options.threads), options.fields.clone());
        if fields.is_empty() {
            fields.extend(snapshot.schema().text_fields().map(|field| (field.name().to_owned(), 1.0)));
        }
        if fields.is_empty() {
            return Err(Error::Invalid("the index has no text field to search".to_owned()));
        }
        fields.iter().try_for_each(|(name, _)| snapshot.schema().field(name).map(drop))?;

        let mut answers: Vec<Answer> = Vec::with_capacity(topics.len());
        let search = |topic: &Topic| {
            answer(snapshot, topic, &fields, options).map_err(|cause| Error::Query { id: topic.id.clone(), cause })
        };
        in_batches(threads, topics, search, |batch| {
            progress(batch.len() as u64);
            answers.extend(batch);
        })?;
        let mut docs: Vec<_> = answers.iter_mut().map(|answer| &mut answer.docs[..]).collect();
        Ok(Self { ids: Ids::read(snapshot, &mut docs, threads)?, answers, threads })
    }

    /// What each query found.
    pub fn rankings(&self) -> impl ExactSizeIterator<Item = Ranking<'_>> {
        self.answers.iter().map(|answer| Ranking { answer, ids: &self.ids })
    }

    /// The time within which `percent` of the queries went from text to ranked documents. Reading ids is left out.
    pub fn latency_percentile(&self, percent: f64) -> Duration {
        let mut latencies: Vec<_> = self.answers.iter().map(|answer| answer.latency).collect();
        latencies.sort_unstable();
        let rank = (percent * latencies.len() as f64 / 100.0).ceil() as usize;
        latencies.get(rank.saturating_sub(1)).or(latencies.last()).copied().unwrap_or_default()
    }

    /// The mean of the same times.
    pub fn mean_latency(&self) -> Duration {
        self.answers.iter().map(|answer| answer.latency).sum::<Duration>() / self.answers.len().max(1) as u32
    }

    /// Writes a TREC run file, whose last column is `tag`. Scores have all their digits, so that an evaluator sees the
    /// same ties. The format cannot hold an id or tag with a space in it.
    pub fn write_trec(&self, tag: &str, mut out: impl Write) -> Result<()> {
        let names = self.ids.iter().chain(self.answers.iter().map(|answer| answer.query.as_str()));
        if let Some(name) = names.chain([tag]).find(|name| name.is_empty() || name.contains(char::is_whitespace)) {
            return Err(Error::Invalid(format!("a run file cannot hold {name:?}, since spaces part its columns")));
        }
        let batches: Vec<_> = self.answers.chunks(8).collect();
        let lines = |_: &mut (), batch: usize| {
            let mut lines = String::new();
            for answer in batches[batch] {
                // Finding all ids first lets their cache misses overlap.
                let hits: Vec<_> = Ranking { answer, ids: &self.ids }.hits().collect();
                for (rank, (id, score)) in (1u32..).zip(hits) {
                    lines.extend([&answer.query, " Q0 ", id]);
                    write!(lines, " {rank} {score} ").expect("a string takes any text");
                    lines.extend([tag, "\n"]);
                }
            }
            Ok(lines)
        };
        map_in_order(self.threads, batches.len(), || (), lines, |lines| out.write_all(lines.as_bytes()))?;
        Ok(out.flush()?)
    }
}

fn answer(
    snapshot: &Snapshot,
    topic: &Topic,
    fields: &[(String, f32)],
    options: &RunOptions,
) -> trommel_engine::Result<Answer> {
    let own = if options.skip_own_id { snapshot.doc_of(&topic.id)? } else { None };
    let start = Instant::now();
    let query = Query::any_of(fields.iter().map(|(field, boost)| Query::words(field, &topic.text).boost(*boost)));
    let mut docs = snapshot.top_docs(&query, options.depth.saturating_add(own.is_some().into()))?;
    let latency = start.elapsed();
    docs.retain(|hit| Some(hit.doc) != own);
    docs.truncate(options.depth);
    Ok(Answer { query: topic.id.clone(), docs, latency })
}

//! Writes a copy of an index in one codec after another, and measures each.

use std::sync::Arc;
use std::time::{Duration, Instant};

use trommel_engine::format::{BlockCodec, Codec};
use trommel_engine::{IndexOptions, Query, ScoredDoc, Snapshot};

use super::decoding::Sample;
use super::report::CodecReport;
use super::timing::repeat;
use crate::{Error, FieldReport, Result, check_codec, inspect};

/// What to compare, and on what.
#[derive(Clone)]
pub struct CompareOptions {
    /// The codecs to set beside the default one. At first they are [this crate's](crate::codecs()).
    pub codecs: Vec<Arc<dyn BlockCodec>>,
    /// The fields to recode and measure. With none, it is every text field.
    pub fields: Vec<String>,
    /// The queries to time, if any.
    pub queries: Vec<Query>,
    /// How many documents each query ranks. The default is 10.
    pub k: usize,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { codecs: crate::codecs(), fields: Vec::new(), queries: Vec::new(), k: 10 }
    }
}

/// Measures the default codec and then each of the others, on a copy of the snapshot's documents in one segment. The
/// copy is in the system's temporary folder, and the index is not changed. `progress` is given each report in turn.
///
/// A codec that fails [`check_codec`], or changes a posting or the answer to a query, is an error.
pub fn compare_codecs(
    snapshot: &Snapshot,
    options: &CompareOptions,
    mut progress: impl FnMut(&CodecReport),
) -> Result<Vec<CodecReport>> {
    let names: Vec<_> =
        [Codec::DEFAULT_NAME].into_iter().chain(options.codecs.iter().map(|codec| codec.name())).collect();
    options.codecs.iter().try_for_each(|codec| check_codec(&**codec))?;
    if let Some(at) = (1..names.len()).find(|&at| names[..at].contains(&names[at])) {
        return Err(Error::Invalid(format!("two of the codecs are called \"{}\"", names[at])));
    }
    let fields = compared_fields(snapshot, &options.fields)?;
    // A faulty query should not wait for the copy.
    answer(snapshot, options, &mut vec![Duration::MAX; options.queries.len()])?;

    let (mut reports, mut expected) = (Vec::new(), None);
    for codec in names {
        let folder = tempfile::tempdir()?;
        let index = index_options(snapshot, &options.codecs).open_or_create(folder.path())?;
        let writer = index.writer()?;
        writer.recode(&fields, codec)?;
        writer.absorb(snapshot)?;
        writer.commit()?;
        let (report, answers) = measure(&index.snapshot().with_scoring(snapshot.scoring())?, codec, &fields, options)?;
        if *expected.get_or_insert_with(|| answers.clone()) != answers {
            let reason = "it gives other hits than the default codec on this index".to_owned();
            return Err(Error::Codec { codec: codec.to_owned(), reason });
        }
        progress(&report);
        reports.push(report);
    }
    Ok(reports)
}

fn compared_fields<'s>(snapshot: &'s Snapshot, named: &[String]) -> Result<Vec<&'s str>> {
    let schema = snapshot.schema();
    let mut fields: Vec<_> = named.iter().map(|name| schema.field(name)).collect::<Result<_, _>>()?;
    if fields.is_empty() {
        fields.extend(schema.text_fields());
    }
    let (live, mut has_terms) = (snapshot.live(), false);
    for field in &fields {
        has_terms |= live.terms(field.name())?.next().transpose()?.is_some();
    }
    if !has_terms {
        return Err(Error::Invalid(
            "there are no postings to compare: no document has a term in the fields".to_owned(),
        ));
    }
    let mut names: Vec<_> = fields.iter().map(|field| field.name()).collect();
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

/// The copy starts with the snapshot's schema, so it needs the codecs and analysers of that too.
fn index_options(snapshot: &Snapshot, codecs: &[Arc<dyn BlockCodec>]) -> IndexOptions {
    let layouts = snapshot.segments().iter().flat_map(|view| view.segment().fields());
    let mut all = codecs.to_vec();
    for layout in layouts {
        match &layout.codec {
            Codec::Custom(codec) if all.iter().all(|known| known.name() != codec.name()) => all.push(codec.clone()),
            _ => {}
        }
    }
    all.into_iter().fold(IndexOptions::new().schema(snapshot.schema().clone()), IndexOptions::codec)
}

/// Each query's hits, which no codec may change.
type Answers = Vec<Vec<ScoredDoc>>;

fn measure(copy: &Snapshot, codec: &str, fields: &[&str], options: &CompareOptions) -> Result<(CodecReport, Answers)> {
    let (segments, mut total) = (inspect(copy)?, FieldReport::default());
    let reports = segments.iter().flat_map(|segment| &segment.fields);
    reports.filter(|field| fields.contains(&&*field.name)).for_each(|field| total += field);
    let bits = |bytes: u64, count: u64| 8.0 * bytes as f64 / count as f64;

    let sample = Sample::new(copy, fields)?;
    let (mut best, mut answers) = (vec![Duration::MAX; options.queries.len()], Vec::new());
    if !best.is_empty() {
        repeat(|| answer(copy, options, &mut best).map(|found| answers = found))?;
    }
    let report = CodecReport {
        codec: codec.to_owned(),
        postings_bytes: total.bytes.postings(),
        index_bytes: segments.iter().map(|segment| segment.bytes).sum(),
        bits_per_doc: bits(total.bytes.docs, total.postings),
        bits_per_freq: bits(total.bytes.freqs, total.postings),
        bits_per_position: (total.positions > 0).then(|| bits(total.bytes.positions, total.positions)),
        postings_per_second: sample.speed(false)?,
        positions_per_second: (total.positions > 0).then(|| sample.speed(true)).transpose()?,
        query_seconds: (!best.is_empty()).then(|| best.iter().sum::<Duration>().as_secs_f64() / best.len() as f64),
    };
    Ok((report, answers))
}

/// Runs each query once, and lowers its time in `best` if it was quicker.
fn answer(snapshot: &Snapshot, options: &CompareOptions, best: &mut [Duration]) -> Result<Answers> {
    let timed = |((query, best), number): ((&Query, &mut Duration), usize)| {
        let start = Instant::now();
        let docs = snapshot.top_docs(query, options.k);
        *best = start.elapsed().min(*best);
        docs.map_err(|cause| Error::Query { id: number.to_string(), cause })
    };
    options.queries.iter().zip(best).zip(1..).map(timed).collect()
}

//! Writes one field of a snapshot as CIFF.

use std::io::Write;

use trommel_engine::format::TermCursor;
use trommel_engine::{Kind, SegmentView, Snapshot};
use trommel_segment_format::{DocMap, map_in_order, threads_or_cores};

use super::messages::{CiffHeader, DocRecord, PostingsList};
use crate::{Error, Result};

/// About how many postings, and how many document records, a thread encodes at a time.
const POSTINGS_IN_JOB: u64 = 1 << 17;
const RECORDS_IN_JOB: usize = 1 << 13;

/// Writes the terms, frequencies, exact lengths and ids of a text field, on `threads` threads (0 is one for each core).
/// CIFF has no positions and no stored fields.
///
/// Only the documents that can match are written, numbered afresh, so the file scores as
/// [`snapshot.live()`](Snapshot::live) does. `progress` is told how many more bytes are written.
pub fn export_ciff(
    snapshot: &Snapshot,
    field: &str,
    threads: usize,
    mut out: impl Write,
    mut progress: impl FnMut(u64),
) -> Result<CiffHeader> {
    let declared = snapshot.schema().field(field)?;
    if declared.kind() != Kind::Text || !declared.is_indexed() {
        return Err(Error::Invalid(format!("CIFF holds indexed text, which the field \"{field}\" is not")));
    }
    let (live, threads) = (snapshot.live(), threads_or_cores(threads));
    let (firsts, term_count) = split_terms(&live, field)?;
    let header = CiffHeader {
        term_count,
        doc_count: live.doc_count() as u32,
        token_count: live.field_statistics(field)?.token_count,
        description: CiffHeader::describe(declared),
    };
    let mut write = |bytes: Vec<u8>| {
        progress(bytes.len() as u64);
        Ok::<_, Error>(out.write_all(&bytes)?)
    };
    let mut bytes = Vec::new();
    header.write(&mut bytes);
    write(bytes)?;

    let (mut sources, mut base) = (Vec::new(), 0);
    for segment in live.segments() {
        sources.push(Source { segment, numbers: DocMap::new(base, segment.max_doc(), segment.visible()) });
        base += segment.doc_count();
    }
    let lists = |list: &mut _, job: usize| postings_lists(&sources, field, &firsts[job], firsts.get(job + 1), list);
    map_in_order(threads, firsts.len(), PostingsList::default, lists, &mut write)?;
    for source in &sources {
        let jobs = (source.segment.max_doc() as usize).div_ceil(RECORDS_IN_JOB);
        map_in_order(threads, jobs, || (), |(), job| doc_records(&live, source, field, job), &mut write)?;
    }
    out.flush()?;
    Ok(header)
}

struct Source<'s> {
    segment: &'s SegmentView,
    numbers: DocMap<'s>,
}

/// The first term of each job, and the number of all terms.
fn split_terms(live: &Snapshot, field: &str) -> Result<(Vec<String>, u32)> {
    let (mut firsts, mut count, mut postings) = (Vec::new(), 0u64, POSTINGS_IN_JOB);
    for entry in live.terms(field)? {
        let entry = entry?;
        if postings >= POSTINGS_IN_JOB {
            firsts.push(entry.term);
            postings = 0;
        }
        postings += entry.live_doc_freq + 8;
        count += 1;
    }
    let count = i32::try_from(count).map_err(|_| Error::Invalid(format!("CIFF cannot hold {count} terms")))?;
    Ok((firsts, count.cast_unsigned()))
}

/// Encodes the terms from `first` up to `end`.
fn postings_lists(
    sources: &[Source],
    field: &str,
    first: &str,
    end: Option<&String>,
    list: &mut PostingsList,
) -> Result<Vec<u8>> {
    let mut cursors: Vec<(TermCursor, &DocMap)> = Vec::new();
    for Source { segment, numbers } in sources {
        let mut cursor = segment.terms(field)?;
        if cursor.seek(first.as_bytes())? {
            cursors.push((cursor, numbers));
        }
    }
    let (mut out, mut term) = (Vec::with_capacity(8 * POSTINGS_IN_JOB as usize), String::new());
    while let Some((least, _)) = cursors.iter().min_by_key(|(cursor, _)| cursor.term()) {
        least.text()?.clone_into(&mut term);
        if end.is_some_and(|end| term >= *end) {
            break;
        }
        list.clear();
        let mut at = 0;
        while let Some((cursor, numbers)) = cursors.get_mut(at) {
            if cursor.term() == term.as_bytes() {
                cursor.postings()?.for_each(|doc, freq| {
                    if let Some(doc) = numbers.get(doc) {
                        list.docs.push(doc);
                        list.freqs.push(freq);
                    }
                })?;
                if !cursor.advance()? {
                    cursors.remove(at);
                    continue;
                }
            }
            at += 1;
        }
        if !list.docs.is_empty() {
            list.write(&term, &mut out);
        }
    }
    Ok(out)
}

fn doc_records(live: &Snapshot, Source { segment, numbers }: &Source, field: &str, job: usize) -> Result<Vec<u8>> {
    let (lengths, mut out) = (segment.lengths(field)?, Vec::new());
    let docs = ((job * RECORDS_IN_JOB) as u32..segment.max_doc()).take(RECORDS_IN_JOB);
    let docs: Vec<_> = docs.filter_map(|local| Some((local, numbers.get(local)?))).collect();
    let ids = live.ids(docs.iter().map(|(local, _)| segment.base() + local))?;
    for ((local, doc), id) in docs.into_iter().zip(ids) {
        DocRecord { doc, id: id.as_deref().unwrap_or_default(), length: lengths.exact(local) }.write(&mut out);
    }
    Ok(out)
}

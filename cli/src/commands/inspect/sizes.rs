//! Prints where an index's bytes go.

use std::io::Write;

use anyhow::Result;
use console::style;
use serde_json::json;
use trommel::Snapshot;
use trommel::lab::{FieldReport, SegmentReport, inspect};

use crate::output::Align::{Left, Right};
use crate::output::{Progress, Table, json_line, printable, units};

pub fn show_sizes(out: &mut impl Write, snapshot: &Snapshot, json: bool) -> Result<()> {
    let progress = Progress::spinner("Reading every term");
    let segments = inspect(snapshot)?;
    drop(progress);
    let (live, bytes) = (snapshot.doc_count(), segments.iter().map(|segment| segment.bytes).sum());
    let deleted = u64::from(snapshot.max_doc()) - live;
    if json {
        let report = json!({"live_docs": live, "deleted_docs": deleted, "bytes": bytes, "segments": segments});
        return Ok(json_line(out, &report)?);
    }
    let (parts, size) = (units::counted(segments.len() as u64, "segment"), units::bytes(bytes));
    writeln!(out, "{} in {parts}, {size}", documents(live, deleted))?;
    for segment in &segments {
        let docs = documents(segment.live_docs.into(), segment.deleted_docs.into());
        writeln!(out, "\n{}: {docs}, {}", style(printable(&segment.file)).cyan().bold(), units::bytes(segment.bytes))?;
        write!(out, "{}", sections(segment))?;
    }
    Ok(())
}

fn documents(live: u64, deleted: u64) -> String {
    format!("{} and {} deleted", units::counted(live, "live document"), units::count(deleted))
}

fn sections(segment: &SegmentReport) -> Table {
    let mut table = Table::new([("", Left), ("size", Right), ("share", Right), ("", Left)]);
    let mut row = |name: String, bytes: u64, remark: String| {
        let share = units::percent(bytes as f64 / segment.bytes as f64);
        table.row([name, units::bytes(bytes), share, style(remark).dim().to_string()]);
    };
    for field in &segment.fields {
        row(style(printable(&field.name)).bold().to_string(), field.bytes.total(), summary(field));
        let FieldReport { bytes, terms, postings, positions, .. } = *field;
        let docs = u64::from(segment.live_docs + segment.deleted_docs);
        let sections = [
            ("dictionary", bytes.dictionary, terms, "term"),
            ("documents", bytes.docs, postings, "posting"),
            ("frequencies", bytes.freqs, postings, "posting"),
            ("positions", bytes.positions, positions, "position"),
            ("tables", bytes.tables, postings, "posting"),
            ("lengths", bytes.lengths, docs, "document"),
            ("column", bytes.column, docs, "document"),
        ];
        for (name, bytes, count, item) in sections.into_iter().filter(|&(_, bytes, count, _)| bytes > 0 && count > 0) {
            row(format!("  {name}"), bytes, format!("{:.2} bits a {item}", 8.0 * bytes as f64 / count as f64));
        }
    }
    row("stored documents".to_owned(), segment.stored_bytes, String::new());
    row("checksums, directory".to_owned(), segment.other_bytes, String::new());
    table
}

fn summary(field: &FieldReport) -> String {
    let counts = [(field.terms, "term"), (field.postings, "posting"), (field.positions, "position")];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| units::counted(count, noun));
    let codec = (field.terms > 0).then(|| format!("codec {}", printable(&field.codec)));
    counts.chain(codec).collect::<Vec<_>>().join(", ")
}

//! The results as Markdown.

use std::collections::BTreeSet;

use crate::corpus::Corpus;
use crate::measure::Row;
use crate::process::Name;
use crate::workloads::Measure;

/// The rows of each group.
pub fn groups<'r, 'w>(rows: &'r [Row<'w>]) -> impl Iterator<Item = &'r [Row<'w>]> {
    rows.chunk_by(|a, b| a.workload.group == b.workload.group)
}

pub fn markdown(rows: &[Row], corpus: &Corpus) -> String {
    let mut text = format!(
        "{} passages. CPU time for one operation, unless the row says otherwise. \
         The lead is the better of tantivy's and Lucene's figures over Trommel's.\n",
        corpus.passages
    );
    for rows in groups(rows) {
        let engines: BTreeSet<Name> = rows.iter().flat_map(|row| row.figures.keys().copied()).collect();
        let names: String = engines.iter().map(|name| format!(" {name} |")).collect();
        text += &format!("\n| {} |{names} lead |\n|---|{}--:|\n", rows[0].workload.group, "--:|".repeat(engines.len()));
        for row in rows {
            let cell =
                |name| row.figures.get(name).map_or(String::new(), |&figure| amount(figure, row.workload.measure));
            let cells: String = engines.iter().map(|name| format!(" {} |", cell(name))).collect();
            let lead = row.lead().map_or(String::new(), |lead| format!("{lead:.2}x"));
            text += &format!("| {} |{cells} {lead} |\n", row.workload.name);
        }
        text += &summary(rows);
    }
    text
}

fn summary(rows: &[Row]) -> String {
    let mean_over = |peers: &[Name]| geometric_mean(rows.iter().filter_map(|row| row.lead_over(peers)));
    let peers = [Name::Tantivy, Name::Lucene];
    let Some(mean) = mean_over(&peers) else { return String::new() };
    let each: Vec<_> =
        peers.iter().filter_map(|&peer| Some(format!("{:.2}x over {peer}", mean_over(&[peer])?))).collect();
    let least = rows.iter().filter_map(Row::lead).fold(f64::INFINITY, f64::min);
    format!("\nGeometric mean {mean:.2}x ({}); least lead {least:.2}x.\n", each.join(", "))
}

pub fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = ratios.map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

fn amount(figure: f64, measure: Measure) -> String {
    match figure {
        _ if measure == Measure::Bytes => format!("{:.1} MB", figure / 1e6),
        ..1e-5 => format!("{:.2} µs", figure * 1e6),
        ..1e-3 => format!("{:.1} µs", figure * 1e6),
        ..1.0 => format!("{:.2} ms", figure * 1e3),
        _ => format!("{figure:.2} s"),
    }
}

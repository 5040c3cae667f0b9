//! Answers as the rows that were asked about, with two more columns.

use std::borrow::Cow;
use std::io::Write;

use anyhow::{Result, ensure};
use trommel::Document;

use super::answer::{Answer, Sink};
use crate::input::ID;
use crate::output;

const NEW_COLUMNS: [&str; 2] = ["predicted_label", "predicted_score"];

pub struct Rows {
    separator: u8,
    /// Whether the rows go to a terminal, which would obey their control characters.
    for_terminal: bool,
    /// Settled by the first answers.
    columns: Option<Vec<String>>,
    has_left_out_a_field: bool,
}

impl Rows {
    pub fn new(separator: u8, for_terminal: bool) -> Self {
        Self { separator, for_terminal, columns: None, has_left_out_a_field: false }
    }
}

impl Sink for Rows {
    fn write(&mut self, out: &mut dyn Write, headings: &[String], answers: &[Answer]) -> Result<()> {
        let mut rows = csv::WriterBuilder::new().delimiter(self.separator).from_writer(Vec::new());
        let is_first = self.columns.is_none();
        let columns = self
            .columns
            .get_or_insert_with(|| if headings.is_empty() { fields_of(answers) } else { headings.to_vec() });
        ensure!(
            headings.is_empty() || headings == *columns,
            "the input's tables have different columns, so they cannot be written as one"
        );
        // The answers of an earlier run give way to the new ones.
        let kept: Vec<usize> = (0..columns.len()).filter(|&column| !NEW_COLUMNS.contains(&&*columns[column])).collect();
        if is_first {
            let names = kept.iter().map(|&column| &*columns[column]).chain(NEW_COLUMNS);
            rows.write_record(names.map(|name| as_text(name).into_owned()))?;
        }
        for Answer { question, prediction, .. } in answers {
            for &column in &kept {
                let cell = match &question.cells {
                    Some(cells) => Cow::Borrowed(cells.get(column).map_or("", String::as_str)),
                    None => question
                        .document
                        .values(&columns[column])
                        .map(|value| value.to_text())
                        .collect::<Vec<_>>()
                        .join(", ")
                        .into(),
                };
                rows.write_field(&*as_text(&cell))?;
            }
            let (label, score) =
                prediction.best().map(|best| (best.label, format!("{:.4}", best.score))).unwrap_or_default();
            rows.write_record([&*as_text(label), &score])?;
            if question.cells.is_none()
                && !self.has_left_out_a_field
                && let Some(name) =
                    names_of(&question.document).find(|name| !columns.iter().any(|column| column == name))
            {
                output::note(&format!("fields that the first documents lacked, such as \"{name}\", have no column"));
                self.has_left_out_a_field = true;
            }
        }
        let text = String::from_utf8(rows.into_inner()?)?;
        Ok(out
            .write_all(if self.for_terminal { output::printable_lines(&text) } else { Cow::from(&text) }.as_bytes())?)
    }
}

fn names_of(document: &Document) -> impl Iterator<Item = &str> {
    document.id().map(|_| ID).into_iter().chain(document.iter().map(|(name, _)| name))
}

/// In order of appearance.
fn fields_of(answers: &[Answer]) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    let names = answers.iter().flat_map(|answer| names_of(&answer.question.document));
    names.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. A signed number is none.
fn as_text(cell: &str) -> Cow<'_, str> {
    let is_number = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) || cell.starts_with(['\t', '\r']);
    if is_formula && !cell.strip_prefix(['+', '-']).is_some_and(is_number) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

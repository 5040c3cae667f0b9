//! Questions, their answers, and where those go.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use trommel::Document;
use trommel::classify::{Evidence, Input, LabelScore, Prediction, TrainingSet};

use crate::input::{Record, TEXT};
use crate::output;

/// One thing to classify.
pub struct Question {
    pub document: Document,
    /// If it is a row of a table: its cells as they were written.
    pub cells: Option<Vec<String>>,
}

impl Question {
    pub fn of_text(text: &str) -> Self {
        Self { document: Document::new().with(TEXT, text), cells: None }
    }

    pub fn of_record(record: Record) -> Self {
        let cells = record.row.map(|(headings, cells)| cells.iter().take(headings.len()).map(str::to_owned).collect());
        Self { document: record.document, cells }
    }

    /// Whether it has anything that the classifier reads.
    pub fn has_text(&self, fields: &[&str]) -> bool {
        self.document.iter().any(|(name, _)| name == TEXT || fields.contains(&name))
    }

    /// A `text` that comes alone, or without any of the training fields, is compared with all of them.
    pub fn input(&self, training: &TrainingSet, fields: &[&str]) -> Input<'_> {
        let mut values = self.document.iter();
        let is_bare = (values.len() == 1 && self.cells.is_none()) || !values.any(|(name, _)| fields.contains(&name));
        let text = self.document.get(TEXT).and_then(|text| text.as_str()).filter(|_| is_bare);
        text.map_or_else(|| training.input(&self.document), Input::Text)
    }
}

pub struct Answer {
    pub question: Question,
    pub prediction: Prediction,
    pub evidence: Option<Evidence>,
}

/// A form in which answers are written.
pub trait Sink {
    /// Writes the next answers. `headings` are those of the table that they came from, if they did.
    fn write(&mut self, out: &mut dyn Write, headings: &[String], answers: &[Answer]) -> Result<()>;
}

/// A line of JSON for each answer.
pub struct JsonLines;

#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    label: Option<&'a str>,
    labels: &'a [LabelScore<'a>],
    #[serde(flatten)]
    evidence: Option<&'a Evidence>,
}

impl Sink for JsonLines {
    fn write(&mut self, mut out: &mut dyn Write, _: &[String], answers: &[Answer]) -> Result<()> {
        for Answer { question, prediction, evidence } in answers {
            let labels = &prediction.ranked();
            let label = labels.first().map(|best| best.label);
            output::json_line(
                &mut out,
                &Line { id: question.document.id(), label, labels, evidence: evidence.as_ref() },
            )?;
        }
        Ok(())
    }
}

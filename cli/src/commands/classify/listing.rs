//! Answers for people.

use std::io::Write;

use anyhow::Result;
use console::{Alignment, measure_text_width, pad_str, style};
use trommel::classify::{Evidence, Neighbour};
use trommel::{Document, Snapshot};

use super::answer::{Answer, Sink};
use crate::input::TEXT;
use crate::output::{self, Align, Table, printable, shortened, units};

const LABEL_WIDTH: usize = 48;
const ID_WIDTH: usize = 24;
const BAR_WIDTH: usize = 24;
const NO_ANSWER: &str = "(no answer)";

pub struct Listing<'a> {
    /// Where neighbours are looked up.
    pub snapshot: &'a Snapshot,
    /// The fields whose text stands for a document.
    pub fields: &'a [&'a str],
    /// How many labels each answer's paragraph has. Without a number, an answer is one line.
    pub labels: Option<usize>,
}

impl Sink for Listing<'_> {
    fn write(&mut self, out: &mut dyn Write, _: &[String], answers: &[Answer]) -> Result<()> {
        match self.labels {
            Some(count) => answers.iter().try_for_each(|answer| self.write_paragraph(out, answer, count)),
            None => self.write_lines(out, answers),
        }
    }
}

impl Listing<'_> {
    fn write_lines(&self, out: &mut dyn Write, answers: &[Answer]) -> Result<()> {
        let starts: Vec<[String; 3]> = answers
            .iter()
            .map(|answer| {
                let id = shortened(answer.question.document.id().unwrap_or(""), ID_WIDTH);
                let best = answer.prediction.best();
                let score = best.map_or(String::new(), |best| format!("{:.3}", best.score));
                [id, shortened(best.map_or(NO_ANSWER, |best| best.label), LABEL_WIDTH), score]
            })
            .collect();
        let widest = |column: usize| starts.iter().map(|start| measure_text_width(&start[column])).max().unwrap_or(0);
        let (id_width, label_width) = (widest(0), widest(1));
        let id_width = if id_width > 0 { id_width + 2 } else { 0 };
        let text_width = output::width().saturating_sub(id_width + label_width + 9).max(20);
        for ([id, label, score], answer) in starts.iter().zip(answers) {
            let (id, label) =
                (pad_str(id, id_width, Alignment::Left, None), pad_str(label, label_width, Alignment::Left, None));
            let label = if score.is_empty() { style(label).yellow() } else { style(label).green().bold() };
            writeln!(
                out,
                "{id}{label}  {score:5}  {}",
                style(self.excerpt(&answer.question.document, text_width)).dim()
            )?;
        }
        Ok(())
    }

    fn write_paragraph(&self, out: &mut dyn Write, answer: &Answer, count: usize) -> Result<()> {
        let document = &answer.question.document;
        let id = document.id().map_or(String::new(), |id| shortened(id, ID_WIDTH) + "  ");
        let excerpt = self.excerpt(document, output::width().saturating_sub(measure_text_width(&id)));
        writeln!(out, "{}{}", style(id).dim(), style(excerpt).bold())?;
        let mut table = indented([Align::Left, Align::Right, Align::Left]);
        for (rank, entry) in answer.prediction.top(count).into_iter().enumerate() {
            let (label, bar) = (style(printable(entry.label)), style(units::bar(entry.score, BAR_WIDTH)));
            let (label, bar) = if rank == 0 { (label.green().bold(), bar.green()) } else { (label, bar.dim()) };
            table.row([String::new(), label.to_string(), format!("{:.3}", entry.score), bar.to_string()]);
        }
        if answer.prediction.is_empty() {
            table.row([String::new(), style(NO_ANSWER).yellow().to_string()]);
        }
        write!(out, "{table}")?;
        match &answer.evidence {
            Some(Evidence::Words(words)) if !words.is_empty() => {
                let mut table = indented([Align::Right, Align::Left]);
                for word in words {
                    let weight = style(format!("{:+.3}", word.weight));
                    let weight = if word.weight > 0.0 { weight.green() } else { weight.red() };
                    table.row([String::new(), weight.to_string(), printable(&word.text).into_owned()]);
                }
                write!(out, "  {}\n{table}", style("Words for the best label, against the next:").dim())?;
            }
            Some(Evidence::Neighbours(neighbours)) if !neighbours.is_empty() => {
                write!(out, "  {}\n{}", style("Nearest documents:").dim(), self.neighbours_table(neighbours)?)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn neighbours_table(&self, neighbours: &[Neighbour]) -> Result<Table> {
        let mut table = indented([Align::Right, Align::Left, Align::Left, Align::Left]).within(output::width());
        for Neighbour { doc, id, labels, similarity } in neighbours {
            let id = id.as_ref().map_or_else(|| format!("#{doc}"), |id| shortened(id, ID_WIDTH));
            let text = style(self.excerpt(&self.snapshot.document(*doc)?, output::width())).dim().to_string();
            table.row([
                String::new(),
                format!("{similarity:.3}"),
                id,
                shortened(&labels.join(", "), LABEL_WIDTH),
                text,
            ]);
        }
        Ok(table)
    }

    fn excerpt(&self, document: &Document, width: usize) -> String {
        let read = document.iter().filter(|(name, _)| *name == TEXT || self.fields.contains(name));
        shortened(&read.map(|(_, value)| shortened(&value.to_text(), width)).collect::<Vec<_>>().join(" · "), width)
    }
}

/// A table with no heading, whose rows start with an empty cell.
fn indented(aligns: impl IntoIterator<Item = Align>) -> Table {
    Table::new([Align::Left].into_iter().chain(aligns).map(|align| ("", align)))
}

//! What the trials showed, for people and as JSON.

use std::io::Write;

use anyhow::Result;
use console::style;
use serde::Serialize;
use trommel::classify::{Confusion, LabelFigures};

use super::trial::Trial;
use crate::output::{self, Align, Out, Table, printable, shortened, units};

/// With more labels than this, only the weakest are shown unless all are asked for.
const MOST_LABELS: usize = 20;
const WEAKEST_LABELS: usize = 8;
const CONFUSED_PAIRS: usize = 5;
const LABEL_WIDTH: usize = 48;

#[derive(Serialize)]
struct Line<'t> {
    classifier: &'t str,
    accuracy: f64,
    macro_f1: f64,
    macro_precision: f64,
    macro_recall: f64,
    calibration_error: f64,
    total: u64,
    correct: u64,
    unanswered: u64,
    train_seconds: f64,
    classify_seconds: f64,
    labels: Vec<LabelFigures>,
    /// Every wrong cell of the confusion matrix, the fullest first.
    confused: Vec<Confusion>,
}

pub fn write_json(out: &mut Out, trials: &[Trial]) -> Result<()> {
    for Trial { name, evaluation, training, classifying } in trials {
        let line = Line {
            classifier: name,
            accuracy: evaluation.accuracy(),
            macro_f1: evaluation.macro_f1(),
            macro_precision: evaluation.macro_precision(),
            macro_recall: evaluation.macro_recall(),
            calibration_error: evaluation.calibration_error(),
            total: evaluation.total(),
            correct: evaluation.correct(),
            unanswered: evaluation.unanswered(),
            train_seconds: training.as_secs_f64(),
            classify_seconds: classifying.as_secs_f64(),
            labels: evaluation.per_label(),
            confused: evaluation.most_confused(usize::MAX),
        };
        output::json_line(out, &line)?;
    }
    Ok(())
}

/// The classifiers side by side, then the labels and the mistakes of the most accurate one.
pub fn write_tables(out: &mut Out, protocol: &str, trials: &[Trial], every_label: bool) -> Result<()> {
    let Some(best) = trials.iter().rev().max_by_key(|trial| trial.evaluation.correct()) else { return Ok(()) };
    let (first, rest) = protocol.split_at(1);
    write!(out, "{}{rest}\n\n{}", first.to_uppercase(), summary(trials, best))?;
    let of_best = if trials.len() > 1 { format!(" for {}", best.name) } else { String::new() };
    let mut labels = best.evaluation.per_label();
    let heading = if every_label || labels.len() <= MOST_LABELS {
        format!("Each label{of_best}")
    } else {
        let heading =
            format!("The weakest of {} labels{of_best}; --per-label shows all", units::count(labels.len() as u64));
        labels.sort_by(|a, b| a.f1.total_cmp(&b.f1));
        labels.truncate(WEAKEST_LABELS);
        heading
    };
    write!(out, "\n{}\n{}", style(heading).dim(), per_label(&labels))?;
    let confused = best.evaluation.most_confused(CONFUSED_PAIRS);
    if !confused.is_empty() {
        let mut table = Table::new([("label", Align::Left), ("taken for", Align::Left), ("times", Align::Right)]);
        for Confusion { actual, predicted, count } in &confused {
            table.row([shortened(actual, LABEL_WIDTH), shortened(predicted, LABEL_WIDTH), units::count(*count)]);
        }
        write!(out, "\n{}\n{table}", style(format!("Most confused{of_best}")).dim())?;
    }
    Ok(())
}

fn table(first: &str, figures: &[&str]) -> Table {
    Table::new([(first, Align::Left)].into_iter().chain(figures.iter().map(|&name| (name, Align::Right))))
}

fn summary(trials: &[Trial], best: &Trial) -> Table {
    let mut table = table("classifier", &["accuracy", "macro F1", "unanswered", "training", "per text"]);
    for trial @ Trial { name, evaluation, training, classifying } in trials {
        let accuracy = style(units::percent(evaluation.accuracy()));
        table.row([
            printable(name).into_owned(),
            if std::ptr::eq(trial, best) { accuracy.green().bold() } else { accuracy }.to_string(),
            units::percent(evaluation.macro_f1()),
            units::count(evaluation.unanswered()),
            units::duration(*training),
            units::duration(classifying.div_f64(evaluation.total().max(1) as f64)),
        ]);
    }
    table
}

fn per_label(labels: &[LabelFigures]) -> Table {
    let mut table = table("label", &["texts", "precision", "recall", "F1"]);
    for figures in labels {
        let shares = [figures.precision, figures.recall, figures.f1].map(units::percent);
        table.row([shortened(&figures.label, LABEL_WIDTH), units::count(figures.support)].into_iter().chain(shares));
    }
    table
}

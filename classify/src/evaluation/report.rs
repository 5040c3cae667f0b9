//! One HTML page about one or more evaluations. It has no scripts and loads nothing.

use std::fmt::{self, Display, Formatter, Write};

use super::examples::shortened;
use super::figures::{Evaluation, LabelFigures};

/// The most labels in a heat map, and in a table. Beyond these, the labels with the most misses are shown.
const MAPPED_LABELS: usize = 100;
const LISTED_LABELS: usize = 1000;
const AXIS_LABEL_CHARS: usize = 32;
const CONFUSED_PAIRS: usize = 10;
/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// A self-contained page that compares named evaluations, and gives each one's confusion heat map, figures per label
/// and worst mistakes. All text is escaped.
pub fn html_report(title: &str, evaluations: &[(&str, &Evaluation)]) -> String {
    Page { title, evaluations }.to_string()
}

struct Page<'a> {
    title: &'a str,
    evaluations: &'a [(&'a str, &'a Evaluation)],
}

/// Text that is safe inside an element or a quoted attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(out, "&#{};", u32::from(c)),
            c if c.is_control() && !c.is_whitespace() => out.write_char(char::REPLACEMENT_CHARACTER),
            c => out.write_char(c),
        })
    }
}

enum Cell<'a> {
    Name(&'a str),
    Text(&'a str),
    Count(u64),
    Percent(f64),
    Score(f64),
}

impl Cell<'_> {
    fn class(&self) -> &'static str {
        match self {
            Self::Name(_) => "name",
            Self::Text(_) => "text",
            _ => "number",
        }
    }
}

fn table<'a, const N: usize>(
    out: &mut Formatter,
    headings: [&str; N],
    rows: impl Iterator<Item = [Cell<'a>; N]>,
) -> fmt::Result {
    let mut rows = rows.peekable();
    let Some(first) = rows.peek() else { return writeln!(out, "<p>None.</p>") };
    write!(out, "<div class=\"scroll\"><table><tr>")?;
    for (heading, cell) in headings.iter().zip(first) {
        write!(out, "<th class=\"{}\">{heading}</th>", cell.class())?;
    }
    for row in rows {
        write!(out, "</tr>\n<tr>")?;
        for cell in row {
            write!(out, "<td class=\"{}\">", cell.class())?;
            match cell {
                Cell::Name(text) | Cell::Text(text) => write!(out, "{}</td>", Escaped(text)),
                Cell::Count(count) => write!(out, "{count}</td>"),
                Cell::Percent(share) => write!(out, "{:.1}%</td>", 100.0 * share),
                Cell::Score(score) => write!(out, "{score:.3}</td>"),
            }?;
        }
    }
    writeln!(out, "</tr></table></div>")
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let title = Escaped(self.title);
        writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">")?;
        writeln!(
            out,
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        )?;
        writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(
            out,
            "<title>{title}</title><style>\n{}</style></head><body>\n<h1>{title}</h1>",
            include_str!("report.css")
        )?;
        let headings = [
            "Classifier",
            "Examples",
            "Accuracy",
            "Macro precision",
            "Macro recall",
            "Macro F1",
            "Unanswered",
            "Calibration error",
        ];
        let rows = self.evaluations.iter().map(|(name, evaluation)| {
            [
                Cell::Name(name),
                Cell::Count(evaluation.total()),
                Cell::Percent(evaluation.accuracy()),
                Cell::Percent(evaluation.macro_precision()),
                Cell::Percent(evaluation.macro_recall()),
                Cell::Percent(evaluation.macro_f1()),
                Cell::Count(evaluation.unanswered()),
                Cell::Score(evaluation.calibration_error()),
            ]
        });
        table(out, headings, rows)?;
        self.curves(out)?;
        self.evaluations.iter().try_for_each(|(name, evaluation)| details(out, name, evaluation))?;
        writeln!(out, "</body></html>")
    }
}

impl Page<'_> {
    fn curves(&self, out: &mut Formatter) -> fmt::Result {
        let curves: Vec<_> = self.evaluations.iter().map(|(name, evaluation)| (name, evaluation.coverage())).collect();
        let lowest = curves.iter().flat_map(|(_, points)| points).fold(0.95_f64, |low, point| low.min(point.accuracy));
        let floor = (lowest * 20.0).floor() / 20.0;
        let x = |answered: f64| 50.0 + 540.0 * answered;
        let y = |accuracy: f64| 10.0 + 270.0 * (1.0 - accuracy) / (1.0 - floor);
        writeln!(out, "<h2>Accuracy against share answered</h2>")?;
        writeln!(out, "<p>A higher threshold answers fewer inputs. Point at a dot for its threshold.</p>")?;
        writeln!(out, "<svg class=\"curves\" width=\"780\" height=\"325\" viewBox=\"0 0 780 325\" role=\"img\">")?;
        for step in (0..=5).map(|step| f64::from(step) / 5.0) {
            let accuracy = floor + step * (1.0 - floor);
            let (x, y) = (x(step), y(accuracy));
            write!(out, "<path class=\"grid\" d=\"M50 {y:.1}H590M{x:.1} 10V280\"/>")?;
            write!(out, "<text x=\"44\" y=\"{y:.1}\" dy=\"4\" text-anchor=\"end\">{:.0}%</text>", 100.0 * accuracy)?;
            writeln!(out, "<text x=\"{x:.1}\" y=\"298\" text-anchor=\"middle\">{:.0}%</text>", 100.0 * step)?;
        }
        writeln!(out, "<text x=\"320\" y=\"320\" text-anchor=\"middle\">share answered</text>")?;
        for (at, ((name, points), colour)) in curves.iter().zip(COLOURS.iter().cycle()).enumerate() {
            write!(out, "<g fill=\"{colour}\"><polyline stroke=\"{colour}\" points=\"")?;
            points.iter().try_for_each(|point| write!(out, "{:.1},{:.1} ", x(point.answered), y(point.accuracy)))?;
            writeln!(out, "\"/>")?;
            for point in points {
                write!(out, "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"2.5\">", x(point.answered), y(point.accuracy))?;
                write!(out, "<title>threshold {:.3}: {:.1}% answered, ", point.threshold, 100.0 * point.answered)?;
                writeln!(out, "{:.1}% right</title></circle>", 100.0 * point.accuracy)?;
            }
            let row = 20 + 20 * at;
            writeln!(
                out,
                "<circle cx=\"615\" cy=\"{row}\" r=\"5\"/><text x=\"626\" y=\"{row}\" dy=\"4\">{}</text></g>",
                Escaped(name)
            )?;
        }
        writeln!(out, "</svg>")
    }
}

fn details(out: &mut Formatter, name: &str, evaluation: &Evaluation) -> fmt::Result {
    let labels = evaluation.per_label();
    writeln!(out, "<h2>{}</h2>\n<h3>Confusion</h3>", Escaped(name))?;
    let mapped = most_missed(out, &labels, MAPPED_LABELS)?;
    heat_map(out, evaluation, &mapped)?;

    writeln!(out, "<h3>Most confused pairs</h3>")?;
    let pairs = evaluation.most_confused(CONFUSED_PAIRS);
    let rows =
        pairs.iter().map(|pair| [Cell::Name(&pair.actual), Cell::Name(&pair.predicted), Cell::Count(pair.count)]);
    table(out, ["Label", "Taken for", "Times"], rows)?;

    writeln!(out, "<h3>Labels, weakest first</h3>")?;
    let mut listed = most_missed(out, &labels, LISTED_LABELS)?;
    listed.sort_by(|a, b| a.f1.total_cmp(&b.f1));
    let rows = listed.iter().map(|label| {
        let [precision, recall, f1] = [label.precision, label.recall, label.f1].map(Cell::Percent);
        [Cell::Name(&label.label), Cell::Count(label.support), precision, recall, f1]
    });
    table(out, ["Label", "Examples", "Precision", "Recall", "F1"], rows)?;

    writeln!(
        out,
        "<h3>Worst mistakes</h3>\n<p>The wrong answers with the highest scores. Some may be wrong labels.</p>"
    )?;
    let rows = evaluation.worst_mistakes().iter().map(|mistake| {
        let [id, actual, predicted] =
            [mistake.id.as_deref().unwrap_or(""), &mistake.actual, &mistake.predicted].map(Cell::Name);
        [id, Cell::Text(&mistake.text), actual, predicted, Cell::Score(mistake.score)]
    });
    table(out, ["Id", "Text", "Label", "Taken for", "Score"], rows)
}

/// At most `most` labels, in ascending order. Says so if some are left out.
fn most_missed<'a>(
    out: &mut Formatter,
    labels: &'a [LabelFigures],
    most: usize,
) -> Result<Vec<&'a LabelFigures>, fmt::Error> {
    let mut shown: Vec<_> = labels.iter().collect();
    if labels.len() > most {
        writeln!(out, "<p>Of {} labels, these are the {most} in the most mistakes.</p>", labels.len())?;
        shown.sort_by_key(|label| std::cmp::Reverse(label.support + label.predicted - 2 * label.correct));
        shown.truncate(most);
        shown.sort_by_key(|label| &label.label);
    }
    Ok(shown)
}

fn heat_map(out: &mut Formatter, evaluation: &Evaluation, labels: &[&LabelFigures]) -> fmt::Result {
    const NO_ANSWER: &str = "(no answer)";
    let mut columns: Vec<_> = labels.iter().map(|label| Some(label.label.as_str())).collect();
    columns.extend((evaluation.unanswered() > 0).then_some(None));
    let shorten = |label: &str| shortened(label, AXIS_LABEL_CHARS);
    let cell = (880 / columns.len().max(1)).clamp(11, 44);
    let font = cell.min(13) - 1;
    let longest = columns.iter().map(|label| shorten(label.unwrap_or(NO_ANSWER)).chars().count()).max().unwrap_or(0);
    let margin = 12 + longest * font * 2 / 3;
    let (across, down) = (cell * columns.len(), cell * labels.len());
    let middle = |at: usize| margin + at * cell + cell / 2;

    writeln!(
        out,
        "<p>A row per label and a column per answer, shaded by share of the row. Point at a cell for its count.</p>"
    )?;
    write!(
        out,
        "<div class=\"scroll\"><svg width=\"{}\" height=\"{}\" role=\"img\" ",
        margin + across + 1,
        margin + down + 1
    )?;
    writeln!(out, "style=\"font-size:{font}px\" dominant-baseline=\"central\">")?;
    writeln!(out, "<rect class=\"grid\" x=\"{margin}\" y=\"{margin}\" width=\"{across}\" height=\"{down}\"/>")?;
    for (at, column) in columns.iter().enumerate() {
        let name = shorten(column.unwrap_or(NO_ANSWER));
        writeln!(
            out,
            "<text transform=\"translate({} {}) rotate(-90)\">{}</text>",
            middle(at),
            margin - 6,
            Escaped(&name)
        )?;
    }
    for (row, actual) in labels.iter().enumerate() {
        let name = shorten(&actual.label);
        writeln!(
            out,
            "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>",
            margin - 6,
            middle(row),
            Escaped(&name)
        )?;
        for (at, &predicted) in columns.iter().enumerate() {
            let count = evaluation.count(&actual.label, predicted);
            if count == 0 {
                continue;
            }
            // The square root keeps rare mistakes visible, and the cap keeps counts legible.
            let opacity = 0.05 + 0.65 * (count as f64 / actual.support as f64).sqrt();
            let (class, x, y) = (if row == at { "right" } else { "wrong" }, margin + at * cell, margin + row * cell);
            write!(
                out,
                "<rect class=\"{class}\" x=\"{x}\" y=\"{y}\" width=\"{cell}\" height=\"{cell}\" opacity=\"{opacity:.2}\">"
            )?;
            let (from, to) = (Escaped(&actual.label), Escaped(predicted.unwrap_or(NO_ANSWER)));
            writeln!(out, "<title>{from} → {to}: {count} of {}</title></rect>", actual.support)?;
            if cell >= 24 {
                writeln!(out, "<text class=\"count\" x=\"{}\" y=\"{}\">{count}</text>", middle(at), middle(row))?;
            }
        }
    }
    writeln!(out, "</svg></div>")
}

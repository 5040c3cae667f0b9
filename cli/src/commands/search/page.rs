//! Results for people.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use console::{measure_text_width, pad_str, style};
use foldhash::HashMap;
use trommel::{Count, Found, Results, Snippet, Value};

use crate::output::{self, Align, Out, Table, printable, printable_lines, shortened, units};

const NAME_WIDTH: usize = 24;
const VALUE_WIDTH: usize = 40;
const BAR_WIDTH: usize = 24;

pub struct Page<'r> {
    pub results: &'r Results,
    /// The fields to show of each hit.
    pub shown: &'r [&'r str],
    pub elapsed: Duration,
}

impl Page<'_> {
    pub fn write(&self, out: &mut Out) -> Result<()> {
        let Results { hits, facets, histograms, .. } = self.results;
        let width = output::width();
        for hit in hits {
            self.write_hit(out, hit, width)?;
        }
        for (field, counts) in facets.iter().chain(histograms) {
            writeln!(out, "{}", counts_table(field, counts))?;
        }
        if !self.results.statistics.is_empty() {
            writeln!(out, "{}", self.statistics_table())?;
        }
        let total = self.results.total.unwrap_or(0);
        let shown = if (hits.len() as u64) < total {
            format!(", {} shown", units::count(hits.len() as u64))
        } else {
            String::new()
        };
        writeln!(
            out,
            "{}{shown} {}",
            units::counted(total, "hit"),
            style(format!("({})", units::duration(self.elapsed))).dim()
        )?;
        if let Some(next) = &self.results.next {
            writeln!(out, "{}", style(format!("Next page: --after {next}")).dim())?;
        }
        Ok(())
    }

    /// The id, the score and the fields that have no excerpt, then a paragraph for each excerpt.
    fn write_hit(&self, out: &mut Out, hit: &Found, width: usize) -> Result<()> {
        let id = if hit.id.is_empty() { format!("#{}", hit.doc) } else { printable(&hit.id).into_owned() };
        let mut heading = vec![style(id).green().bold().to_string()];
        heading.extend(hit.score.map(|score| format!(" {}", style(format!("{score:.3}")).cyan())));
        let mut plain: HashMap<&str, Vec<&Value>> = HashMap::default();
        hit.document.iter().for_each(|(name, value)| plain.entry(name).or_default().push(value));
        hit.snippets.iter().for_each(|snippet| _ = plain.remove(snippet.field.as_str()));
        for (name, values) in self.shown.iter().filter_map(|name| plain.get_key_value(name)) {
            let values: Vec<String> = values.iter().copied().map(shown_value).collect();
            let name = style(format!("{}:", printable(name))).dim();
            heading.push(format!(" {name} {}", shortened(&values.join(", "), VALUE_WIDTH)));
        }
        writeln!(out, "{}", wrapped(heading, 0, width))?;
        let snippets = || hit.snippets.iter().filter(|snippet| !snippet.fragments.is_empty());
        let name_of = |snippet: &Snippet| shortened(&snippet.field, NAME_WIDTH);
        let name_width = snippets().map(|snippet| measure_text_width(&name_of(snippet))).max().unwrap_or(0);
        for snippet in snippets() {
            let name = pad_str(&name_of(snippet), name_width, console::Alignment::Left, None).into_owned();
            let text = highlighted(snippet);
            writeln!(out, "  {}  {}", style(name).dim(), wrapped(text.split_whitespace(), name_width + 4, width))?;
        }
        if let Some(explanation) = &hit.explanation {
            for line in printable_lines(&explanation.to_string()).lines() {
                writeln!(out, "  {}", style(line).dim())?;
            }
        }
        Ok(writeln!(out)?)
    }

    fn statistics_table(&self) -> Table {
        let figures = ["count", "min", "max", "sum", "mean"].map(|name| (name, Align::Right));
        let mut table = Table::new([("field", Align::Left)].into_iter().chain(figures));
        for (field, statistics) in &self.results.statistics {
            let [min, max] =
                [&statistics.min, &statistics.max].map(|value| value.as_ref().map_or("-".into(), shown_value));
            let is_date = matches!(statistics.min, Some(Value::Date(_)));
            let number = |number: f64| Value::Float(format!("{number:.9e}").parse().unwrap_or(number));
            let date = |seconds: f64| {
                trommel::Date::from_unix_micros(seconds.round() as i64 * 1_000_000).ok().map(Value::Date)
            };
            let sum = (!is_date).then(|| number(statistics.sum));
            let mean = statistics.mean.and_then(|mean| if is_date { date(mean) } else { Some(number(mean)) });
            let [sum, mean] = [sum, mean].map(|value| value.as_ref().map_or("-".into(), shown_value));
            table.row([printable(field).into_owned(), units::count(statistics.count), min, max, sum, mean]);
        }
        table
    }
}

fn counts_table(field: &str, counts: &[Count]) -> Table {
    let mut table = Table::new([(&*printable(field), Align::Left), ("hits", Align::Right), ("", Align::Left)]);
    let most = counts.iter().map(|count| count.count).max().unwrap_or(1);
    for Count { value, count } in counts {
        let bar = style(units::bar(*count as f64 / most as f64, BAR_WIDTH)).cyan().to_string();
        table.row([shortened(&shown_value(value), VALUE_WIDTH), units::count(*count), bar]);
    }
    table
}

/// A date at midnight is shown as the day.
fn shown_value(value: &Value) -> String {
    let text = value.to_string();
    text.strip_suffix("T00:00:00Z").filter(|_| value.as_date().is_some()).map(str::to_owned).unwrap_or(text)
}

/// The snippet with its matches in colour, and nothing else that a terminal would obey.
fn highlighted(snippet: &Snippet) -> String {
    let mut line = String::new();
    for fragment in &snippet.fragments {
        line += if !line.is_empty() || fragment.cut_before { " … " } else { "" };
        let mut done = 0;
        for matched in &fragment.highlights {
            line += &printable(&fragment.text[done..matched.start]);
            line += &style(printable(&fragment.text[matched.clone()])).yellow().bold().to_string();
            done = matched.end;
        }
        line += &printable(&fragment.text[done..]);
    }
    line + if snippet.fragments.last().is_some_and(|last| last.cut_after) { " …" } else { "" }
}

/// Words in lines that start at the column `indent`. Lines are broken only for a terminal, so `grep` finds phrases.
fn wrapped(words: impl IntoIterator<Item: AsRef<str>>, indent: usize, width: usize) -> String {
    let (mut text, mut column) = (String::new(), indent);
    for word in words {
        let length = measure_text_width(word.as_ref());
        if !text.is_empty() && column + 1 + length > width && output::is_terminal() {
            text += &format!("\n{:indent$}", "");
            column = indent;
        } else if !text.is_empty() {
            text.push(' ');
            column += 1;
        }
        text += word.as_ref();
        column += length;
    }
    text
}

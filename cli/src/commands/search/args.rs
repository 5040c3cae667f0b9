//! From the flags to a search.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use jiff::SignedDuration;
use trommel::{Cursor, Facet, Highlight, Interval, Kind, Query, Schema, Search, Snapshot, Sort, Typed};

use super::json;
use super::page::Page;
use crate::arguments::{Boosted, Scoring, parse_query};
use crate::spelling::{field_name, respell, respelt_query, respelt_value};
use crate::{open, output};

/// Search an index
#[derive(clap::Args)]
#[command(after_help = output::examples(&[
    "trommel search tickets.idx '+refund \"charged twice\" -paypal' --facet label",
    "trommel search tickets.idx 'pasword rese' --typos --prefix",
    "trommel search tickets.idx 'opened:>=2026-03-01' --sort -opened --histogram opened=week",
    "trommel search tickets.idx crash --within tenant:acme --fields subject^2,body --json",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// In Lucene's syntax, over all text fields unless it names one; *:* is everything
    #[arg(allow_hyphen_values = true)]
    query: String,
    /// How many hits to show
    #[arg(short = 'k', long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Take the query as typed in a search box: it never fails and names no field
    #[arg(long)]
    text: bool,
    /// As --text, and match words with a typo or two
    #[arg(long)]
    typos: bool,
    /// As --text, and match words that start with the last one
    #[arg(long)]
    prefix: bool,
    /// The fields to search where the query names none, with boosts as in title^2
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    fields: Vec<Boosted>,
    /// Keep only the hits that match this too; their scores do not change
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    filter: Vec<String>,
    /// Search as if the index held nothing but what matches this
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    within: Vec<String>,
    /// Order by these keys: F, -F for descending, or _score
    #[arg(long, value_name = "F,..", value_delimiter = ',', allow_hyphen_values = true)]
    sort: Vec<Sort>,
    /// Start after the page that printed this cursor
    #[arg(long, value_name = "CURSOR")]
    after: Option<Cursor>,
    /// Fail if the search takes longer, such as 50ms or 2s
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// The stored fields to show [default: all]
    #[arg(long, value_name = "F,..", value_delimiter = ',', help_heading = "Each hit")]
    show: Vec<String>,
    /// The fields to excerpt around the matches [default: those shown, but none with --json]
    #[arg(long, value_name = "F,..", value_delimiter = ',', help_heading = "Each hit")]
    snippet: Vec<String>,
    /// About how many characters an excerpt has
    #[arg(long, value_name = "N", default_value_t = 150, help_heading = "Each hit")]
    snippet_length: usize,
    /// The most excerpts of one field
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Each hit")]
    fragments: usize,
    /// Show how each score came about
    #[arg(long, help_heading = "Each hit")]
    explain: bool,

    /// Count the matches by the values of these fields
    #[arg(long, value_name = "F,..", value_delimiter = ',', help_heading = "All matches")]
    facet: Vec<String>,
    /// The most values of a facet
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = "All matches")]
    facet_limit: usize,
    /// Narrow the search to a facet's value, while its counts still show the others
    #[arg(long, value_name = "F=VALUE", value_parser = selection, help_heading = "All matches")]
    select: Vec<(String, String)>,
    /// The count, minimum, maximum, sum and mean of these fields
    #[arg(long, value_name = "F,..", value_delimiter = ',', help_heading = "All matches")]
    stats: Vec<String>,
    /// Count the matches by interval: a number, a time such as 6h, or day, week, month or year
    #[arg(long, value_name = "F=INTERVAL", value_parser = histogram, help_heading = "All matches")]
    histogram: Vec<(String, Interval)>,

    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let mut snapshot = open::snapshot(&self.index)?;
        self.respell_flags(&snapshot)?;
        let started = Instant::now();
        if let Some(deadline) = self.time_limit.and_then(|limit| started.checked_add(limit)) {
            snapshot = snapshot.with_deadline(deadline);
        }
        for within in &self.within {
            snapshot = snapshot.within(&respelt_query(&snapshot, parse_query(within)?))?;
        }
        let shown = self.shown_fields(snapshot.schema())?;
        let results = snapshot.find(&self.search(&snapshot, &shown)?)?;
        let elapsed = started.elapsed();
        output::print(|out| {
            if self.json {
                json::write(out, &results, Some(&shown[..]).filter(|_| !self.show.is_empty()))
            } else {
                Page { results: &results, shown: &shown, elapsed }.write(out)
            }
        })
    }

    fn respell_flags(&mut self, snapshot: &Snapshot) -> Result<()> {
        let schema = snapshot.schema();
        respell(schema, [&mut self.show, &mut self.snippet, &mut self.facet, &mut self.stats].into_iter().flatten());
        for (field, value) in &mut self.select {
            *field = field_name(schema, field);
            *value = respelt_value(snapshot, field, value);
        }
        respell(schema, self.histogram.iter_mut().map(|(field, _)| field));
        for sort in &mut self.sort {
            let written = sort.to_string();
            let (sign, name) = written.split_at(usize::from(written.starts_with('-')));
            *sort = format!("{sign}{}", field_name(schema, name)).parse()?;
        }
        Ok(())
    }

    fn shown_fields<'s>(&self, schema: &'s Schema) -> Result<Vec<&'s str>> {
        if self.show.is_empty() {
            return Ok(schema.fields().skip(1).filter(|field| field.is_stored()).map(|field| field.name()).collect());
        }
        let stored = |name: &String| match schema.field(name)? {
            field if field.is_stored() => Ok(field.name()),
            _ => Err(anyhow!("field \"{name}\": it is not stored, so it cannot be shown")),
        };
        self.show.iter().map(stored).collect()
    }

    fn query(&self) -> Result<Query> {
        let query = if self.text || self.typos || self.prefix {
            let typed = Typed::new(&self.query);
            let typed = if self.typos { typed.typos() } else { typed };
            if self.prefix { typed.prefix() } else { typed }.into()
        } else {
            parse_query(&self.query)
                .map_err(|error| anyhow!("{error}\nTo search for the words as they are, pass --text."))?
        };
        let fields = self.fields.iter().map(|field| (&field.name, field.boost));
        Ok(if self.fields.is_empty() { query } else { query.in_fields(fields) })
    }

    fn search(&self, snapshot: &Snapshot, shown: &[&str]) -> Result<Search> {
        let mut search = Search::new(respelt_query(snapshot, self.query()?))
            .limit(self.limit)
            .scoring(self.scoring.bm25())
            .after(self.after.clone());
        for filter in &self.filter {
            search = search.filter(respelt_query(snapshot, parse_query(filter)?));
        }
        search = self.sort.iter().cloned().fold(search, Search::sort);
        search = self.highlights(snapshot.schema(), shown).into_iter().fold(search, Search::snippet);
        search = self.facets().into_iter().fold(search, Search::facet);
        search = self.stats.iter().fold(search, Search::statistics);
        search = self.histogram.iter().fold(search, |search, (field, interval)| search.histogram(field, *interval));
        Ok(if self.explain { search.explain() } else { search })
    }

    fn highlights(&self, schema: &Schema, shown: &[&str]) -> Vec<Highlight> {
        let mut fields: Vec<&str> = self.snippet.iter().map(String::as_str).collect();
        if fields.is_empty() && !self.json {
            fields.extend(shown.iter().filter(|name| schema.field(name).is_ok_and(|field| field.kind() == Kind::Text)));
        }
        let highlight = |field| Highlight::new(field).length(self.snippet_length).fragments(self.fragments);
        fields.into_iter().map(highlight).collect()
    }

    fn facets(&self) -> Vec<Facet> {
        let mut fields: Vec<&String> = self.facet.iter().chain(self.select.iter().map(|(field, _)| field)).collect();
        fields.sort();
        fields.dedup();
        let selected = |field| self.select.iter().filter(move |(other, _)| other == field).map(|(_, value)| value);
        fields.into_iter().map(|field| Facet::new(field).limit(self.facet_limit).select(selected(field))).collect()
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    duration.ok_or("give a time with its unit, such as 50ms, 2s, 15m or 6h")
}

fn selection(text: &str) -> Result<(String, String), &'static str> {
    let (field, value) = text.split_once('=').ok_or("give a field and a value, as in status=open")?;
    Ok((field.to_owned(), value.to_owned()))
}

fn histogram(text: &str) -> Result<(String, Interval), &'static str> {
    let advice = "give a field and an interval, as in price=10, opened=6h or opened=month";
    let (field, interval) = text.rsplit_once(['=', ':']).ok_or(advice)?;
    let interval = match interval {
        "day" => Interval::Day,
        "week" => Interval::Week,
        "month" => Interval::Month,
        "year" => Interval::Year,
        other => other.parse().map(Interval::Width).or(duration(other).map(Interval::Duration)).or(Err(advice))?,
    };
    Ok((field.to_owned(), interval))
}

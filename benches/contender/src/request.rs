//! The parts of a request.

use std::str::FromStr;

use crate::Result;

/// The fields of an index. Each has `id`, `text` with positions, and `sort_field` as a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// `game`: only the id is stored, and it cannot be searched for.
    Game,
    /// `shares`: the same, with the keyword `share`.
    Shares,
    /// `full`: also a stored text, an id that replaces, and the keyword `group` for facets.
    Full,
}

/// How to open a writer.
pub struct Setup {
    pub layout: Layout,
    pub threads: usize,
    /// `auto` leaves the engine's own merge policy on, and `manual` turns it off.
    pub auto_merge: bool,
}

impl Setup {
    pub(crate) fn parse(layout: &str, threads: &str, merging: &str) -> Result<Self> {
        let layout = match layout {
            "game" => Layout::Game,
            "shares" => Layout::Shares,
            "full" => Layout::Full,
            _ => return Err(format!("unknown layout {layout}").into()),
        };
        Ok(Self { layout, threads: threads.parse()?, auto_merge: merging == "auto" })
    }
}

/// What to compute for a query.
#[derive(Clone, Copy)]
pub enum Action {
    /// `COUNT` answers the number of matches.
    Count,
    /// `TOP_k` finds the best k, and answers how many there are.
    Top(usize),
    /// `TOP_k_COUNT` finds the best k, and answers the number of matches.
    TopAndCount(usize),
    /// `SORT` finds the 10 with the highest `sort_field`, and answers how many there are.
    Sort,
    /// `FACET` finds the 10 most frequent values of `group`, and answers the sum of their counts.
    Facet,
    /// `SNIPPETS` makes an HTML excerpt of 150 characters of each of the best 10, and answers how many show a match.
    Snippets,
}

impl FromStr for Action {
    type Err = Box<dyn std::error::Error>;

    fn from_str(action: &str) -> Result<Self> {
        Ok(match (action, action.strip_prefix("TOP_")) {
            ("COUNT", _) => Self::Count,
            ("SORT", _) => Self::Sort,
            ("FACET", _) => Self::Facet,
            ("SNIPPETS", _) => Self::Snippets,
            (_, Some(rest)) => match rest.strip_suffix("_COUNT") {
                Some(k) => Self::TopAndCount(k.parse()?),
                None => Self::Top(rest.parse()?),
            },
            _ => return Err(format!("unknown action {action}").into()),
        })
    }
}

/// A query, on `text` unless it says otherwise.
#[derive(Clone, Copy)]
pub enum Ask<'a> {
    /// `parse`: in Lucene's syntax.
    Parse(&'a str),
    /// `p1`, `p10` or `p90`: the same, among the passages with that `share`, which adds no score.
    Filtered { query: &'a str, share: &'a str },
    /// `fuzzy1` or `fuzzy2`: a word within that many edits, of which a swap is one.
    Fuzzy(&'a str, u8),
    /// `prefix`
    Prefix(&'a str),
    /// `wildcard`
    Wildcard(&'a str),
    /// `regex`
    Regex(&'a str),
    /// `range`: two numbers, the lowest and the highest `sort_field`.
    Range(u32, u32),
}

impl<'a> Ask<'a> {
    pub(crate) fn parse(kind: &'a str, text: &'a str) -> Result<Self> {
        Ok(match kind {
            "parse" => Self::Parse(text),
            "p1" | "p10" | "p90" => Self::Filtered { query: text, share: kind },
            "fuzzy1" => Self::Fuzzy(text, 1),
            "fuzzy2" => Self::Fuzzy(text, 2),
            "prefix" => Self::Prefix(text),
            "wildcard" => Self::Wildcard(text),
            "regex" => Self::Regex(text),
            "range" => {
                let (low, high) = text.split_once(' ').ok_or("a range is two numbers")?;
                Self::Range(low.parse()?, high.parse()?)
            }
            _ => return Err(format!("unknown kind of query {kind}").into()),
        })
    }
}

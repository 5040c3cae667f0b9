//! The flags that settle how files are read.

use std::num::NonZeroU64;
use std::str::FromStr;

use clap::ValueEnum;
use encoding_rs::Encoding;

/// How to read files, where they do not say so themselves.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading files")]
pub struct ReadOptions {
    /// The files' format [default: told from the name and the first lines]
    #[arg(long)]
    pub format: Option<Format>,
    /// The files' encoding, such as windows-1252 or shift_jis [default: UTF-8, or that of a byte-order mark]
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    pub encoding: Option<&'static Encoding>,
    /// The field that holds ids [default: id or _id]
    #[arg(long, value_name = "F")]
    pub id: Option<String>,
    /// Leave these fields out, with any that are nested in them
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Join fields into one, which takes their place
    #[arg(long, value_name = "NEW=F,..")]
    pub join: Vec<Join>,
    /// The key of the array that holds the documents, in JSON such as {"data": [...]}
    #[arg(long, value_name = "KEY")]
    pub records: Option<String>,
    /// Reads a JSON file of one object as one document, even if it is laid out like a table
    #[arg(long, conflicts_with = "records")]
    pub one_document: bool,
    /// What separates cells: one character, or "tab" [default: told from the first lines]
    #[arg(long, value_name = "CHAR", value_parser = separator_named, alias = "delimiter")]
    pub separator: Option<u8>,
    /// The line that names the columns; those above it are skipped
    #[arg(long, value_name = "N")]
    pub header_line: Option<NonZeroU64>,
    /// Names for the columns of a table that has no header
    #[arg(long, value_name = "F,..", value_delimiter = ',', conflicts_with = "header_line")]
    pub columns: Vec<String>,
    /// Take quotes in a table as text
    #[arg(long)]
    pub no_quoting: bool,
    /// Take the cells that a row lacks at its end as empty
    #[arg(long)]
    pub short_rows: bool,
    /// What comes first in a date such as 01/02/2026
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// What marks the decimals in a number such as 1,234
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// What to do with labels that differ only by case, spacing or a full stop [default: refuse them]
    #[arg(long, value_name = "ACTION")]
    pub similar_labels: Option<SimilarLabels>,
}

impl ReadOptions {
    /// The fields that the flags name.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let joined = self.join.iter_mut().flat_map(|join| join.parts.iter_mut().chain([&mut join.name]));
        self.id.iter_mut().chain(&mut self.ignore).chain(joined)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// JSON Lines, or an array of objects
    #[value(alias = "jsonl")]
    Json,
    Csv,
    Tsv,
    /// Lines of text with labels such as __label__billing
    Fasttext,
    /// A text on each line
    Lines,
    /// One text, which is the whole file
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SimilarLabels {
    /// They are one label, spelt as it first was
    Merge,
    /// They are different labels
    Keep,
}

/// A new field that is made of others.
#[derive(Clone)]
pub struct Join {
    pub name: String,
    pub parts: Vec<String>,
}

impl FromStr for Join {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, parts) = text.split_once('=').unwrap_or_default();
        let parts: Vec<String> = parts.split(',').map(|part| part.trim().to_owned()).collect();
        if name.trim().is_empty() || parts.iter().any(String::is_empty) {
            return Err("name the new field and its parts, as in contents=title,text");
        }
        Ok(Self { name: name.trim().to_owned(), parts })
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("try utf-8, utf-16, windows-1252, shift_jis or gbk")
}

fn separator_named(name: &str) -> Result<u8, &'static str> {
    match name.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[separator] if !b"\"\r\n".contains(&separator) => Ok(separator),
        _ => Err("give one ASCII character, or \"tab\""),
    }
}

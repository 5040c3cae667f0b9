//! From the flags to what is shown.

use std::path::PathBuf;

use anyhow::Result;
use trommel::Field;

use super::sizes::show_sizes;
use super::terms::Listing;
use crate::open;
use crate::output::{examples, print};
use crate::spelling::field_name;

/// Show where an index's bytes go, its terms, or one term's postings
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "trommel inspect wiki.idx",
    "trommel inspect wiki.idx --term tide --fields text",
    "trommel inspect wiki.idx --lingering",
]))]
pub struct Args {
    /// The index's folder
    index: PathBuf,
    /// Show the blocks and postings of a term, as the index holds it or else as the field analyses it
    #[arg(long, value_name = "TERM", group = "listing")]
    term: Option<String>,
    /// List the terms, each with its number of documents
    #[arg(long, group = "listing")]
    terms: bool,
    /// List the terms that only deleted documents have, and that stay until a merge
    #[arg(long, group = "listing")]
    lingering: bool,
    /// The fields to look in [default: all text and keywords but the id]
    #[arg(long, value_name = "F,..", value_delimiter = ',', requires = "listing")]
    fields: Vec<String>,
    /// The most rows of each list, or 0 for all [default: 20, and all with --json]
    #[arg(short = 'k', long, value_name = "N", requires = "listing")]
    limit: Option<usize>,
    /// Print JSON; for a list, a line for each row
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let snapshot = open::snapshot(&self.index)?;
        if self.term.is_none() && !self.terms && !self.lingering {
            return print(|out| show_sizes(out, &snapshot, self.json));
        }
        let schema = snapshot.schema();
        let mut fields: Vec<&Field> =
            self.fields.iter().map(|name| schema.field(&field_name(schema, name))).collect::<Result<_, _>>()?;
        if fields.is_empty() {
            fields.extend(schema.fields().skip(1).filter(|field| field.is_indexed()));
        }
        let limit = self.limit.or((!self.json).then_some(20)).filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let listing = Listing { snapshot: &snapshot, fields, limit, json: self.json };
        print(|out| match &self.term {
            Some(term) => listing.term(out, term),
            None => listing.terms(out, self.lingering),
        })
    }
}

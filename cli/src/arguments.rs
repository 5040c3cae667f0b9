//! Arguments that several commands share.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
use clap::builder::PossibleValuesParser;
use console::measure_text_width;
use trommel::format::Codec;
use trommel::{Bm25, Error, Query, WriterOptions};

use crate::exit::Usage;
use crate::output::printable;

/// How many threads to work on.
#[derive(clap::Args)]
pub struct Threads {
    /// How many threads to work on [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    /// The number, or 0 for one on each core.
    pub fn count(&self) -> usize {
        self.threads.map_or(0, NonZeroUsize::get)
    }

    pub fn writer(&self) -> WriterOptions {
        self.threads.map_or_else(WriterOptions::new, |threads| WriterOptions::new().threads(threads.get()))
    }
}

/// BM25's parameters.
#[derive(clap::Args)]
pub struct Scoring {
    /// How slowly repeats of a word stop counting
    #[arg(long, value_name = "X", default_value_t = Bm25::default().k1, help_heading = "Scoring")]
    k1: f32,
    /// How much a long field is held back, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = Bm25::default().b, help_heading = "Scoring")]
    b: f32,
    /// Use each field's exact length, and not Lucene's rounding of it
    #[arg(long, help_heading = "Scoring")]
    exact_lengths: bool,
}

impl Scoring {
    pub fn bm25(&self) -> Bm25 {
        Bm25 { k1: self.k1, b: self.b, exact_lengths: self.exact_lengths }
    }
}

/// A field with a weight: `title^2`, or just `title` for a weight of 1.
#[derive(Clone)]
pub struct Boosted {
    pub name: String,
    pub boost: f32,
}

impl FromStr for Boosted {
    type Err = std::convert::Infallible;

    /// What follows a `^` is part of the name unless it is a number.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let boosted = text.rsplit_once('^').and_then(|(name, boost)| Some((name, boost.trim().parse().ok()?)));
        let (name, boost) = boosted.unwrap_or((text, 1.0));
        Ok(Self { name: name.trim().to_owned(), boost })
    }
}

impl fmt::Display for Boosted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}^{}", self.name, self.boost)
    }
}

/// Takes the name of any codec in this program.
pub fn codec_names() -> PossibleValuesParser {
    static OTHERS: LazyLock<Vec<String>> =
        LazyLock::new(|| trommel::lab::codecs().iter().map(|codec| codec.name().to_owned()).collect());
    PossibleValuesParser::new([Codec::DEFAULT_NAME].into_iter().chain(OTHERS.iter().map(String::as_str)))
}

/// Reads Lucene's syntax. A mistake is shown in its place.
pub fn parse_query(text: &str) -> Result<Query> {
    const SHOWN_AROUND: usize = 36;
    Query::parse(text).map_err(|error| {
        let Error::Syntax { position, .. } = error else { return error.into() };
        let before: String = text.chars().take(position).skip(position.saturating_sub(SHOWN_AROUND)).collect();
        let after: String = text.chars().skip(position).take(SHOWN_AROUND).collect();
        let (before, after) = (printable(&before), printable(&after));
        anyhow!("{error}\n  {before}{after}\n  {}^", " ".repeat(measure_text_width(&before)))
    })
}

/// Reads a number from 0 to 1.
pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("give a number from 0 to 1, such as 0.2")
}

/// Refuses to write to a path that the same command reads.
pub fn check_not_read<'p>(written: Option<&PathBuf>, read: impl IntoIterator<Item = &'p PathBuf>) -> Result<()> {
    let real = |path: &PathBuf| path.canonicalize().ok().filter(|real| real.is_file() || real.is_dir());
    let Some(written) = written.and_then(real) else { return Ok(()) };
    if let Some(path) = read.into_iter().find(|path| real(path).as_ref() == Some(&written)) {
        bail!(Usage(format!("{} is read by this command, and would be overwritten", path.display())));
    }
    Ok(())
}

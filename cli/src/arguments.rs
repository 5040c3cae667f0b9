//! Arguments that several commands share.

use std::str::FromStr;

use trommel::Bm25;

/// BM25's parameters.
#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// How slowly repeats of a word stop counting
    #[arg(long, value_name = "X", default_value_t = Bm25::default().k1)]
    k1: f32,
    /// How much a long field is held back, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = Bm25::default().b)]
    b: f32,
    /// Use each field's exact length, and not Lucene's rounding of it
    #[arg(long)]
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
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, boost) = text.rsplit_once('^').unwrap_or((text, "1"));
        let boost = boost.trim().parse().map_err(|_| "a boost is a number, as in title^2")?;
        Ok(Self { name: name.trim().to_owned(), boost })
    }
}

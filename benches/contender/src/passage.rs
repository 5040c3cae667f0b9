//! A corpus in the form of search-benchmark-game.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;

/// One line of a corpus.
#[derive(Clone, Deserialize, Serialize)]
pub struct Passage {
    pub id: String,
    pub text: String,
    /// A random number under 2^32. The keywords are derived from it.
    pub sort_field: u32,
}

impl Passage {
    /// The values of the keyword `share`: those of `p1`, `p10` and `p90`, which that many passages in 100 have.
    pub fn shares(&self) -> impl Iterator<Item = &'static str> {
        let lot = self.sort_field % 100;
        [("p1", 1), ("p10", 10), ("p90", 90)].into_iter().filter(move |&(_, share)| lot < share).map(|(name, _)| name)
    }

    /// The value of the keyword `group`: one of 1,000.
    pub fn group(&self) -> String {
        format!("g{}", self.sort_field / 100 % 1000)
    }
}

/// Visits every `step`th passage, up to `limit` of them, and says how many there were.
pub fn for_each_passage(
    corpus: &Path,
    step: usize,
    limit: usize,
    mut visit: impl FnMut(Passage) -> Result<()>,
) -> Result<u64> {
    let file = File::open(corpus).map_err(|error| format!("{}: {error}", corpus.display()))?;
    let mut count = 0;
    for (index, line) in BufReader::with_capacity(1 << 16, file).lines().enumerate().step_by(step).take(limit) {
        let passage = serde_json::from_str(&line?);
        visit(passage.map_err(|error| format!("{}, line {}: {error}", corpus.display(), index + 1))?)?;
        count += 1;
    }
    Ok(count)
}

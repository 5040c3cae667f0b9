//! Decodes whole postings lists, to time a codec.

use std::hint::black_box;
use std::time::{Duration, Instant};

use trommel_engine::Snapshot;
use trommel_engine::format::{BLOCK, FieldReader, TermInfo};

use crate::Result;

/// Work is timed at least this often, and until this long has passed.
const LEAST_ROUNDS: usize = 3;
const LEAST_TIME: Duration = Duration::from_millis(30);
const TIMED_TOGETHER: usize = 64;

/// Calls `round` often enough for its best time to be steady.
pub fn repeat(mut round: impl FnMut() -> Result<()>) -> Result<()> {
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        round()?;
        rounds += 1;
    }
    Ok(())
}

/// Some postings lists of a snapshot.
pub struct Lists<'s>(Vec<(FieldReader<'s>, TermInfo)>);

impl<'s> Lists<'s> {
    pub fn all(snapshot: &'s Snapshot, fields: &[&str]) -> Result<Self> {
        let mut lists = Vec::new();
        for segment in snapshot.segments() {
            for name in fields {
                let field = segment.field(name)?;
                let mut terms = field.terms();
                while terms.advance()? {
                    lists.push((field, terms.info()?));
                }
            }
        }
        Ok(Self(lists))
    }

    /// Those that fill a block, if there are any: in shorter ones the time goes on opening them.
    pub fn long(mut self) -> Self {
        let is_long = |(_, term): &(FieldReader, TermInfo)| term.doc_freq as usize >= BLOCK;
        if self.0.iter().any(is_long) {
            self.0.retain(is_long);
        }
        self
    }

    /// Positions a second, or else postings a second. Each few lists have their own best time, so that a pause of the
    /// thread spoils none.
    pub fn speed(&self, of_positions: bool) -> Result<f64> {
        let (mut best, mut decoded) = (vec![Duration::MAX; self.0.len().div_ceil(TIMED_TOGETHER)], 0);
        repeat(|| {
            decoded = 0;
            for (lists, best) in self.0.chunks(TIMED_TOGETHER).zip(&mut best) {
                let start = Instant::now();
                decode(lists, of_positions, |block| {
                    decoded += black_box(block)[if of_positions { 2 } else { 0 }].len()
                })?;
                *best = start.elapsed().min(*best);
            }
            Ok(())
        })?;
        Ok(decoded as f64 / best.iter().sum::<Duration>().as_secs_f64().max(1e-9))
    }
}

/// Gives the documents, frequencies and, if asked for, positions of each block to `visit`.
fn decode(lists: &[(FieldReader, TermInfo)], with_positions: bool, mut visit: impl FnMut([&[u32]; 3])) -> Result<()> {
    let (mut docs, mut freqs, mut positions) = ([0; BLOCK], [0; BLOCK], Vec::new());
    for (field, term) in lists {
        let list = field.postings(term)?;
        for block in 0..list.block_count() {
            positions.clear();
            let count =
                list.read_whole_block(block, &mut docs, &mut freqs, with_positions.then_some(&mut positions))?;
            visit([&docs[..count], &freqs[..count], &positions]);
        }
    }
    Ok(())
}

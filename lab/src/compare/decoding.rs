//! Decodes postings lists, to time a codec.

use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use trommel_engine::Snapshot;
use trommel_engine::format::{BLOCK, FieldReader, TermInfo};

use super::timing::repeat;
use crate::Result;

/// About 34 million postings: enough to outgrow the processor's caches.
const SAMPLE_BLOCKS: usize = 1 << 18;
const STRETCH_BLOCKS: usize = 64;
const TIMED_TOGETHER: usize = 64;

/// Adjacent blocks of one term.
struct Stretch<'s> {
    field: FieldReader<'s>,
    term: TermInfo,
    blocks: Range<usize>,
}

/// The postings to time. Every codec gets the same ones.
pub struct Sample<'s>(Vec<Stretch<'s>>);

impl<'s> Sample<'s> {
    /// Evenly spaced stretches of the lists that fill a block, or of all if none does. In shorter lists the time goes
    /// on opening them.
    pub fn new(snapshot: &'s Snapshot, fields: &[&str]) -> Result<Self> {
        let mut all = stretches(snapshot, fields, BLOCK)?;
        if all.is_empty() {
            all = stretches(snapshot, fields, 1)?;
        }
        let blocks: usize = all.iter().map(|stretch| stretch.blocks.len()).sum();
        Ok(Self(all.into_iter().step_by((blocks / SAMPLE_BLOCKS).max(1)).collect()))
    }

    /// Positions a second, or else postings a second. Each few stretches have their own best time, so that a pause of
    /// the thread spoils none.
    pub fn speed(&self, of_positions: bool) -> Result<f64> {
        let (mut best, mut decoded) = (vec![Duration::MAX; self.0.len().div_ceil(TIMED_TOGETHER)], 0);
        repeat(|| {
            decoded = 0;
            for (stretches, best) in self.0.chunks(TIMED_TOGETHER).zip(&mut best) {
                let start = Instant::now();
                decoded += decode(stretches, of_positions)?;
                *best = start.elapsed().min(*best);
            }
            Ok(())
        })?;
        Ok(decoded as f64 / best.iter().sum::<Duration>().as_secs_f64().max(1e-9))
    }
}

fn stretches<'s>(snapshot: &'s Snapshot, fields: &[&str], least_doc_freq: usize) -> Result<Vec<Stretch<'s>>> {
    let mut stretches = Vec::new();
    for segment in snapshot.segments() {
        for name in fields {
            let field = segment.field(name)?;
            let mut terms = field.terms();
            while terms.advance()? {
                let term = terms.info()?;
                if term.doc_freq as usize >= least_doc_freq {
                    let end = (term.doc_freq as usize).div_ceil(BLOCK);
                    let stretch =
                        |first| Stretch { field, term: term.clone(), blocks: first..end.min(first + STRETCH_BLOCKS) };
                    stretches.extend((0..end).step_by(STRETCH_BLOCKS).map(stretch));
                }
            }
        }
    }
    Ok(stretches)
}

/// Decodes documents and frequencies, and gives their number. `with_positions` decodes those too, and gives theirs.
fn decode(stretches: &[Stretch], with_positions: bool) -> Result<usize> {
    let (mut docs, mut freqs, mut positions, mut decoded) = ([0; BLOCK], [0; BLOCK], Vec::new(), 0);
    for Stretch { field, term, blocks } in stretches {
        let list = field.postings(term)?;
        for block in blocks.clone() {
            positions.clear();
            let count =
                list.read_whole_block(block, &mut docs, &mut freqs, with_positions.then_some(&mut positions))?;
            black_box((&docs, &freqs, &positions));
            decoded += if with_positions { positions.len() } else { count };
        }
    }
    Ok(decoded)
}

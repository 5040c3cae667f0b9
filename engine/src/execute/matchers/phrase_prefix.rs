//! A phrase whose last word is a prefix. Any number of terms may complete it, so its matches are found in advance, one
//! term after another.

use fearless_simd::dispatch;
use trommel_segment_format::{
    BLOCK, Block, DocSet, FieldReader, Lanes, PositionLists, Postings, first_lanes, simd_level,
};

use super::matcher::{Matcher, Scope};
use super::phrase::Phrase;
use crate::Result;

/// A term is probed, and not read, if it has this many times the documents that the phrase may start in.
const READ_SPEED: u32 = 16;

/// The document of each occurrence of the exact phrase `start` that has a term beginning with `prefix` at `place`,
/// ascending.
pub fn completed_phrases<'s>(
    mut start: Phrase<'s>,
    (place, prefix): (u32, &str),
    field: FieldReader<'s>,
    scope: Scope,
) -> Result<Vec<u32>> {
    let mut candidates = DocSet::empty(scope.doc_count);
    start.add_candidates(&mut candidates, scope)?;
    let (count, mut listed) = (candidates.count(), None);
    let mut completer = Completer { start, place, positions: PositionLists::default(), found: Vec::new() };
    let (mut terms, mut docs) = (field.terms(), [0; BLOCK]);
    let mut is_on_term = count > 0 && terms.seek(prefix.as_bytes())?;
    while is_on_term && terms.term().starts_with(prefix.as_bytes()) {
        let mut postings = terms.postings()?;
        if postings.doc_freq() / READ_SPEED > count {
            for batch in listed.get_or_insert_with(|| Vec::from_iter(candidates.iter())).chunks(BLOCK) {
                scope.deadline.check()?;
                docs[..batch.len()].copy_from_slice(batch);
                let lanes = postings.probe(&docs, first_lanes(batch.len()))?;
                completer.complete(&mut postings, &docs, lanes)?;
            }
        } else {
            for block in 0..postings.block_count() {
                scope.deadline.check()?;
                let lanes = first_lanes(postings.read_block(block, &mut docs)?);
                completer.complete(&mut postings, &docs, candidates.bits().probe(&docs, lanes))?;
            }
        }
        is_on_term = terms.advance()?;
    }
    // This sort merges the terms' runs. Several n-grams can complete one occurrence.
    completer.found.sort();
    completer.found.dedup();
    Ok(completer.found.into_iter().map(|found| (found >> 32) as u32).collect())
}

struct Completer<'s> {
    start: Phrase<'s>,
    place: u32,
    positions: PositionLists<'s>,
    /// Each is a document above a position.
    found: Vec<u64>,
}

impl<'s> Completer<'s> {
    /// Finds the phrases that `term` ends, in `lanes` of its last batch.
    fn complete(&mut self, term: &mut Postings<'s>, docs: &Block, lanes: Lanes) -> Result<()> {
        let lanes = if lanes == 0 { 0 } else { self.start.probe(docs, lanes)? };
        if lanes == 0 {
            return Ok(());
        }
        term.locate(docs, lanes, &mut self.positions)?;
        dispatch!(simd_level(), simd => {
            let positions = self.positions.lanes();
            for start in self.start.starts() {
                let lane = start.lane as usize % BLOCK;
                if positions(lane).contains(simd, start.position.wrapping_add(self.place)) {
                    self.found.push(u64::from(docs[lane]) << 32 | u64::from(start.position));
                }
            }
        });
        Ok(())
    }
}

//! A phrase whose last word is a prefix. Any number of terms may complete it, so its matches are found in advance.

use trommel_segment_format::{BLOCK, DocSet, FieldReader, PositionLists, each_lane, first_lanes};

use super::listed::Listed;
use super::matcher::{Scope, each_batch};
use super::phrase::Phrase;
use super::term::Scorer;
use crate::Result;

/// The matches of the exact phrase `start`, with a term that begins with `prefix` at `place`.
pub fn phrase_prefix<'s>(
    mut start: Phrase,
    (place, prefix): (u32, &str),
    field: FieldReader,
    scorer: Option<Scorer<'s>>,
    scope: Scope,
) -> Result<Listed<'s>> {
    // Each document and position at which a completion would make a match, ascending.
    let mut openings: Vec<(u32, u32)> = Vec::new();
    let mut candidates = DocSet::empty(scope.doc_count);
    each_batch(&mut start, scope, |start, docs, lanes| {
        each_lane(lanes).for_each(|lane| candidates.insert(docs[lane]));
        openings
            .extend(start.starts().iter().map(|start| (docs[start.lane as usize], start.position.wrapping_add(place))));
        Ok(())
    })?;

    let mut is_filled = vec![false; openings.len()];
    let (mut terms, mut docs, mut lists) = (field.terms(), [0; BLOCK], PositionLists::default());
    let mut is_on_term = !openings.is_empty() && terms.seek(prefix.as_bytes())?;
    while is_on_term && terms.term().starts_with(prefix.as_bytes()) {
        scope.deadline.check()?;
        let mut postings = terms.postings()?;
        for block in 0..postings.block_count() {
            let lanes = first_lanes(postings.read_block(block, &mut docs)?);
            let lanes = candidates.bits().probe(&docs, lanes);
            if lanes != 0 {
                postings.locate(&docs, lanes, &mut lists)?;
            }
            for lane in each_lane(lanes) {
                for position in lists.lane(lane).iter() {
                    if let Ok(at) = openings.binary_search(&(docs[lane], position)) {
                        is_filled[at] = true;
                    }
                }
            }
        }
        is_on_term = terms.advance()?;
    }

    let matches = openings.iter().zip(is_filled).filter(|(_, is_filled)| *is_filled);
    Ok(Listed::new(matches.map(|(&(doc, _), _)| doc).collect(), scorer))
}

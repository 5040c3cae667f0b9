//! Checks that the parts of a field agree with each other, which a checksum cannot show.

use super::directory::{Content, FieldStatistics};
use super::reader::{FieldReader, Segment, TermCursor};
use crate::Result;
use crate::dictionary::Automaton;
use crate::lanes::{BLOCK, first_lanes};
use crate::lengths::length_code;
use crate::postings::{Bounds, Postings};

impl Segment {
    /// Checks that the table of stored blocks leads every document to its block, wherever a search of it starts.
    #[doc(hidden)]
    pub fn check_stored_table(&self) -> Result<()> {
        let mut docs = 0..0;
        for doc in 0..self.doc_count() {
            let block = self.directory.stored.block_of(&self.file, doc)?;
            let follows = if doc < docs.end { block.docs == docs } else { block.docs.start == doc };
            if !follows || block.docs.end > self.doc_count() {
                return Err(block.corrupt());
            }
            docs = block.docs;
        }
        Ok(())
    }
}

impl FieldReader<'_> {
    /// Reads all of the field, and gives the first part that is damaged or contradicts another.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let outcome = self.check_terms().and_then(|sums| match self.content().is_text() {
            true => self.check_lengths(&sums),
            false => self.check_column(&sums),
        });
        self.segment.file.release();
        outcome
    }

    fn require(&self, is_sound: bool, section: &'static str) -> Result<()> {
        if is_sound { Ok(()) } else { Err(self.segment.corrupt(section)) }
    }

    /// Gives for each document the sum of its frequencies if this is text, and else of its terms' ordinals plus one.
    fn check_terms(&self) -> Result<Vec<u32>> {
        let (mut sums, mut previous) = (vec![0; self.segment.doc_count() as usize], Vec::new());
        let (mut terms, mut short_terms) = (self.terms(), self.terms());
        while terms.advance()? {
            let term = terms.text()?.as_bytes();
            let is_found = self.term(term)?.is_some_and(|found| found.ordinal == terms.ordinal());
            self.require(is_found && (terms.ordinal() == 0 || *previous < *term), "term dictionary")?;
            if term.len() <= ShortTerms::MOST_BYTES {
                let is_reached = short_terms.advance_matching(&ShortTerms)?.is_some() && short_terms.term() == term;
                self.require(is_reached, "term dictionary")?;
            }
            term.clone_into(&mut previous);
            self.check_postings(&terms, &mut sums)?;
        }
        self.require(short_terms.advance_matching(&ShortTerms)?.is_none(), "term dictionary")?;
        Ok(sums)
    }

    fn check_postings(&self, term: &TermCursor, sums: &mut [u32]) -> Result<()> {
        let (mut postings, codes) = (term.postings()?, self.length_codes()?);
        let (mut docs, mut freqs, mut positions) = ([0; BLOCK], [0; BLOCK], Vec::new());
        let (mut total_freq, mut previous) = (0, None);
        for block in 0..postings.block_count() {
            positions.clear();
            let count = postings.read_whole_block(block, &mut docs, &mut freqs, Some(&mut positions))?;
            let (span, bounds) = (postings.block_span(block), [postings.bounds(), postings.block_bounds(block)]);
            let code_of = |&doc: &u32| codes.get(doc as usize).copied().unwrap_or(1);
            self.require(
                are_covered(bounds, freqs.iter().copied().zip(docs[..count].iter().map(code_of))),
                "postings",
            )?;
            self.require(!postings.has_positions() || ascend_in_each(&positions, &freqs[..count]), "positions")?;
            for (&doc, &freq) in docs[..count].iter().zip(&freqs) {
                self.require(previous.replace(doc) < Some(doc) && span.contains(&doc), "postings")?;
                let share = if self.content().is_text() { freq } else { term.ordinal() as u32 + 1 };
                sums[doc as usize] = sums[doc as usize].wrapping_add(share);
                total_freq += u64::from(freq);
            }
            if postings.block_count() > 1 {
                self.require(probing_agrees(&mut postings, &docs, &freqs, count)?, "postings")?;
            }
        }
        let has_its_bits = postings.bits().is_none_or(|bits| bits.count_common(bits) == postings.doc_freq());
        self.require(has_its_bits && total_freq == postings.total_freq(), "postings")
    }

    fn check_lengths(&self, freq_sums: &[u32]) -> Result<()> {
        let (lengths, codes, mut totals) = (self.lengths()?, self.length_codes()?, FieldStatistics::default());
        for (doc, (&sum, &code)) in (0..).zip(freq_sums.iter().zip(codes)) {
            let length = lengths.exact(doc);
            // Postings that were inverted elsewhere come with lengths of their own, and never with positions.
            let fits_postings = length == sum || self.content() == Content::TextWithoutPositions;
            self.require(fits_postings && code == length_code(length), "lengths")?;
            totals.doc_count += u64::from(length > 0);
            totals.token_count += u64::from(length);
        }
        // A merge reads the lengths in one pass, which must find the same.
        let mut in_one_pass = FieldStatistics::default();
        lengths.try_for_each(|_, length| {
            in_one_pass.doc_count += u64::from(length > 0);
            in_one_pass.token_count += length;
            Ok(())
        })?;
        self.require(in_one_pass == totals, "lengths")?;
        self.require(totals == self.statistics(), "directory")
    }

    fn check_column(&self, ordinal_sums: &[u32]) -> Result<()> {
        let (column, mut totals) = (self.column()?, FieldStatistics::default());
        for (doc, &sum) in (0..).zip(ordinal_sums) {
            let values = || column.values(doc);
            if self.content() == Content::Keywords {
                let are_terms = values().all(|ordinal| ordinal < self.term_count() as u64)
                    && values().is_sorted_by(|ordinal, next| ordinal < next);
                let own_sum = values().fold(0u32, |sum, ordinal| sum.wrapping_add(ordinal as u32).wrapping_add(1));
                self.require(are_terms && own_sum == sum, "column")?;
            }
            self.require(self.last_value(doc)? == values().next_back(), "column")?;
            totals.doc_count += u64::from(values().len() > 0);
            totals.token_count += values().len() as u64;
        }
        self.require(totals.token_count == column.value_count() as u64, "column")?;
        self.require(totals == self.statistics(), "directory")
    }
}

/// Whether each frequency with its length code is within `bounds`. Of one frequency, the shortest decides.
fn are_covered(bounds: [Bounds; 2], postings: impl Iterator<Item = (u32, u8)>) -> bool {
    let is_covered = |freq, code| bounds.iter().all(|bounds| bounds.covers(freq, code));
    let (mut shortest, mut all) = ([u16::MAX; 16], true);
    for (freq, code) in postings {
        match shortest.get_mut(freq as usize) {
            Some(shortest) => *shortest = (*shortest).min(code.into()),
            None => all &= is_covered(freq, code),
        }
    }
    all && (0..).zip(shortest).all(|(freq, code)| u8::try_from(code).ok().is_none_or(|code| is_covered(freq, code)))
}

/// Whether `positions` fall back only where the next document's start.
fn ascend_in_each(positions: &[u32], freqs: &[u32]) -> bool {
    let falls = positions.iter().zip(positions.iter().skip(1)).filter(|(before, after)| before > after).count();
    let (mut end, mut falls_between) = (0, 0);
    for &freq in freqs {
        end += freq as usize;
        falls_between +=
            usize::from(matches!(positions.get(end.wrapping_sub(1)..end + 1), Some([last, next]) if last > next));
    }
    end == positions.len() && falls == falls_between
}

/// Whether a block's documents are also found, with the same frequencies, through the skip table or the ranks.
fn probing_agrees(postings: &mut Postings, docs: &[u32; BLOCK], freqs: &[u32; BLOCK], count: usize) -> Result<bool> {
    let (lanes, mut probed) = (first_lanes(count), [0; BLOCK]);
    if postings.probe(docs, lanes)? != lanes {
        return Ok(false);
    }
    postings.freqs(docs, lanes, &mut probed)?;
    Ok(probed[..count] == freqs[..count])
}

/// Accepts terms of a few bytes. A walk with it passes over the rest by the table of shared prefixes, and so tests that.
struct ShortTerms;

impl ShortTerms {
    const MOST_BYTES: usize = 3;
}

impl Automaton for ShortTerms {
    fn start(&self) -> u32 {
        0
    }

    fn step(&self, bytes: u32, _: u8) -> Option<u32> {
        (bytes < Self::MOST_BYTES as u32).then_some(bytes + 1)
    }

    fn accepts(&self, _: u32) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::ascend_in_each;

    #[test]
    fn positions_may_fall_only_between_documents() {
        assert!(ascend_in_each(&[3, 9, 2, 2, 7], &[2, 2, 1]));
        assert!(!ascend_in_each(&[3, 9, 2, 2, 7], &[3, 1, 1]));
        assert!(!ascend_in_each(&[3, 9], &[3]));
    }
}

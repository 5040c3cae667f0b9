//! Turns ascending documents into small numbers, and back.

use std::ops::Range;

use trommel_engine::format::{BLOCK, Block, Malformed};

/// How many documents are skipped before each of `docs`, in the first lanes.
pub fn gaps(docs: &[u32], start: u32) -> Block {
    let mut gaps = [0; BLOCK];
    gaps[0] = docs[0] - start;
    gaps[1..].iter_mut().zip(docs.windows(2)).for_each(|(gap, pair)| *gap = pair[1] - pair[0] - 1);
    gaps
}

/// Undoes [`gaps`] in place.
pub fn docs_from_gaps(gaps: &mut [u32], start: u32) {
    let mut doc = start.wrapping_sub(1);
    for gap in gaps {
        doc = doc.wrapping_add(gap.wrapping_add(1));
        *gap = doc;
    }
}

/// How many documents are skipped up to each of `docs`, in all. These never descend, and end at most at [`slack`].
pub fn skipped(docs: &[u32], start: u32) -> [u64; BLOCK] {
    let mut skipped = [0; BLOCK];
    skipped.iter_mut().zip(docs).zip(start..).for_each(|((skipped, doc), least)| *skipped = (doc - least).into());
    skipped
}

/// Undoes [`skipped`] in place.
pub fn docs_from_skipped(skipped: &mut [u32], start: u32) {
    for (index, doc) in skipped.iter_mut().enumerate() {
        *doc = doc.wrapping_add(start).wrapping_add(index as u32);
    }
}

/// How many documents of `span` a block of `count` leaves out.
pub fn slack(span: &Range<u32>, count: usize) -> Result<u64, Malformed> {
    span.len().checked_sub(count).map(|slack| slack as u64).ok_or(Malformed)
}

/// The running totals of `values`, in the first lanes.
pub fn totals(values: &[u32]) -> [u64; BLOCK] {
    let (mut totals, mut sum) = ([0; BLOCK], 0);
    for (total, &value) in totals.iter_mut().zip(values) {
        sum += u64::from(value);
        *total = sum;
    }
    totals
}

/// Undoes [`totals`] in place. The low 32 bits of each total are enough.
pub fn values_from_totals(totals: &mut [u32]) {
    let mut before = 0;
    for total in totals {
        *total = total.wrapping_sub(std::mem::replace(&mut before, *total));
    }
}

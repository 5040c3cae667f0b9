//! Merges the terms of all sources, a range of terms at a time, so that threads can share the work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::sources::{Source, Terms};
use crate::Result;
use crate::postings::PostingsEncoder;
use crate::run::sort_key;

/// About how many bytes of postings a range should make.
const RANGE_BYTES: usize = 1 << 20;

/// The first term of each range, starting with the empty one.
pub(super) fn split_terms<'s>(sources: &'s [Source], field: u32) -> Result<Vec<&'s [u8]>> {
    let mut samples = Vec::new();
    for source in sources {
        source.sample_terms(field, RANGE_BYTES / sources.len(), &mut samples)?;
    }
    samples.sort_unstable();
    let (mut firsts, mut bytes) = (vec![&[][..]], 0);
    for (term, size) in samples {
        bytes += size;
        if bytes >= RANGE_BYTES && term > firsts[firsts.len() - 1] {
            firsts.push(term);
            bytes = 0;
        }
    }
    Ok(firsts)
}

/// The encoded terms of one range.
#[derive(Default)]
pub(super) struct EncodedTerms {
    terms: Vec<u8>,
    postings: Vec<u8>,
    /// Kept for keywords, whose column is made from them.
    docs: Vec<u32>,
    ends: Vec<[usize; 3]>,
}

impl EncodedTerms {
    /// Each term with its postings and, for keywords, its documents.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8], &[u32])> {
        let starts = std::iter::once(&[0; 3]).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| {
            (&self.terms[start[0]..end[0]], &self.postings[start[1]..end[1]], &self.docs[start[2]..end[2]])
        })
    }
}

/// Encodes the terms from `first` up to `end`. A term with no kept document is dropped.
pub(super) fn encode_range(
    sources: &[Source],
    field: u32,
    (first, end): (&[u8], Option<&[u8]>),
    are_keywords: bool,
    encoder: &mut PostingsEncoder,
) -> Result<EncodedTerms> {
    let mut cursors: Vec<Terms> = Vec::new();
    for source in sources {
        cursors.extend(source.terms_from(field, first)?.filter(|terms| terms.term() >= first));
    }
    // The heap compares only the first bytes of terms, and the sources that tie on those are compared in full.
    let key = |terms: &Terms, source: usize| Reverse(u128::from(sort_key(terms.term())) << 64 | source as u128);
    let mut heap: BinaryHeap<_> = cursors.iter().enumerate().map(|(source, terms)| key(terms, source)).collect();
    let (mut encoded, mut tied, mut term) = (EncodedTerms::default(), Vec::new(), Vec::new());
    while let Some(&Reverse(least)) = heap.peek() {
        while let Some(Reverse(next)) = heap.peek().filter(|next| next.0 >> 64 == least >> 64) {
            tied.push(*next as u64 as usize);
            heap.pop();
        }
        while let Some(least_term) = tied.iter().map(|&source| cursors[source].term()).min() {
            if end.is_some_and(|end| least_term >= end) {
                return Ok(encoded);
            }
            least_term.clone_into(&mut term);
            let mut still_tied = 0;
            for index in 0..tied.len() {
                let (source, terms) = (tied[index], &mut cursors[tied[index]]);
                if terms.term() == term && !terms.append_and_advance(&term, encoder)? {
                    continue;
                }
                let key = key(terms, source);
                if key.0 >> 64 == least >> 64 {
                    tied[still_tied] = source;
                    still_tied += 1;
                } else {
                    heap.push(key);
                }
            }
            tied.truncate(still_tied);
            if !encoder.docs.is_empty() {
                if are_keywords {
                    encoded.docs.extend_from_slice(&encoder.docs);
                }
                encoded.terms.extend_from_slice(&term);
                encoder.finish(&mut encoded.postings)?;
                encoded.ends.push([encoded.terms.len(), encoded.postings.len(), encoded.docs.len()]);
            }
        }
    }
    Ok(encoded)
}

//! Merges the terms of all sources, a range of terms at a time, so that threads can share the work.

use super::source_terms::Terms;
use super::sources::Source;
use crate::Result;
use crate::postings::PostingsEncoder;
use crate::run::Gatherer;
use crate::term_key::TermKey;

/// About how many bytes of postings a range makes: less for a small segment, so that each thread gets several.
const MOST_RANGE_BYTES: usize = 1 << 20;
const LEAST_RANGE_BYTES: usize = 32 << 10;
const RANGES_PER_THREAD: usize = 8;

/// The first term of each range, starting with the empty one.
pub(super) fn split_terms<'s>(sources: &'s [Source], field: u32, threads: usize) -> Result<Vec<&'s [u8]>> {
    let share = sources.iter().map(Source::byte_len).sum::<usize>() / (RANGES_PER_THREAD * threads.max(1));
    let range_bytes = share.clamp(LEAST_RANGE_BYTES, MOST_RANGE_BYTES);
    let mut samples = Vec::new();
    for source in sources {
        source.sample_terms(field, range_bytes / sources.len(), &mut samples)?;
    }
    samples.sort_unstable();
    let (mut firsts, mut bytes) = (vec![&[][..]], 0);
    for (term, size) in samples {
        bytes += size;
        if bytes >= range_bytes && term > firsts[firsts.len() - 1] {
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
        cursors.extend(Terms::starting_at(source, field, first)?.filter(|terms| terms.term() >= first));
    }
    let mut tournament = Tournament::new(&cursors);
    let (mut encoded, mut gatherer, mut term) = (EncodedTerms::default(), Gatherer::default(), Vec::new());
    while tournament.winner() != TermKey::END {
        let least = tournament.winner();
        cursors[least.tag() as usize].term().clone_into(&mut term);
        if end.is_some_and(|end| *term >= *end) {
            break;
        }
        let mut next = least;
        while next.ties_with(least) && (!least.is_long() || cursors[next.tag() as usize].term() == term) {
            let terms = &mut cursors[next.tag() as usize];
            let more = terms.append_and_advance(&term, &mut gatherer, encoder)?;
            let key = if more { terms.key().with_tag(next.tag()) } else { TermKey::END };
            next = tournament.replay(next.tag() as usize, key, &cursors);
        }
        gatherer.settle(encoder);
        if !encoder.docs.is_empty() {
            if are_keywords {
                encoded.docs.extend_from_slice(&encoder.docs);
            }
            encoded.terms.extend_from_slice(&term);
            encoder.finish(&mut encoded.postings)?;
            encoded.ends.push([encoded.terms.len(), encoded.postings.len(), encoded.docs.len()]);
        }
    }
    Ok(encoded)
}

/// Finds the least term of the sources, and the first source that has it. Unlike a heap it takes the same steps every
/// time, so it mispredicts no branch.
struct Tournament {
    /// Node `n` has the lesser of nodes `2n` and `2n + 1`. The second half has each source's key, tagged with its place.
    nodes: Vec<TermKey>,
}

impl Tournament {
    fn new(cursors: &[Terms]) -> Self {
        let mut tournament = Self { nodes: vec![TermKey::END; 2 * cursors.len().next_power_of_two()] };
        for (source, terms) in cursors.iter().enumerate() {
            tournament.replay(source, terms.key().with_tag(source as u32), cursors);
        }
        tournament
    }

    fn winner(&self) -> TermKey {
        self.nodes[1]
    }

    /// Gives `source` a new key, and gives the winner.
    #[inline(always)]
    fn replay(&mut self, source: usize, mut key: TermKey, cursors: &[Terms]) -> TermKey {
        let mut node = self.nodes.len() / 2 + source;
        while node > 1 {
            self.nodes[node] = key;
            let rival = self.nodes[node ^ 1];
            key = if rival.is_long_tie_with(key) {
                std::cmp::min_by_key(key, rival, |key| (cursors[key.tag() as usize].term(), key.tag()))
            } else {
                std::hint::select_unpredictable(rival < key, rival, key)
            };
            node /= 2;
        }
        self.nodes[1] = key;
        key
    }
}

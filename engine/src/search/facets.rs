//! Counts the matches by the values of a field.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use serde::Serialize;
use trommel_segment_format::TermCursor;

use super::values::{Batch, SegmentValues};
use crate::error::Result;
use crate::model::{Kind, Value};
use crate::query::Query;

/// Which field to count the matches by. A field's name converts to one with the defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct Facet {
    pub(super) field: String,
    pub(super) limit: usize,
    selected: Vec<Value>,
}

impl Facet {
    /// The 10 most frequent values of a field that is not text.
    pub fn new(field: impl Into<String>) -> Self {
        Self { field: field.into(), limit: 10, selected: Vec::new() }
    }

    /// Gives up to this many values. The counts are exact at any limit.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Narrows the search to any of these values, as ticking boxes does. This facet's own counts ignore the
    /// choice, so they still show what the other boxes would add. No value means no narrowing.
    pub fn select(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { selected: values.into_iter().map(Into::into).collect(), ..self }
    }

    pub(super) fn selection(&self) -> Option<Query> {
        self.has_selection().then(|| Query::one_of(&self.field, &self.selected))
    }

    pub(super) fn has_selection(&self) -> bool {
        !self.selected.is_empty()
    }
}

impl<S: Into<String>> From<S> for Facet {
    fn from(field: S) -> Self {
        Self::new(field)
    }
}

/// How many matching documents have a value. A document counts once, however often it has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Count {
    /// A facet's value, or the start of a histogram's interval.
    pub value: Value,
    /// The number of documents.
    pub count: u64,
}

/// Counts one facet. Keywords are counted by ordinal within each segment, and only the winners become strings.
pub(super) struct FacetCounter<'s> {
    kind: Kind,
    limit: usize,
    numbers: HashMap<u64, u64>,
    segments: Vec<OrdinalCounts<'s>>,
}

struct OrdinalCounts<'s> {
    values: SegmentValues<'s>,
    /// Ordinals as they come, while they are too few to pay for an array over the whole dictionary.
    few: Vec<u64>,
    by_ordinal: Vec<u32>,
}

impl<'s> FacetCounter<'s> {
    pub fn new(kind: Kind, limit: usize) -> Self {
        Self { kind, limit, numbers: HashMap::default(), segments: Vec::new() }
    }

    pub fn enter(&mut self, values: SegmentValues<'s>) {
        if self.kind == Kind::Keyword {
            self.segments.push(OrdinalCounts { values, few: Vec::new(), by_ordinal: Vec::new() });
        }
    }

    pub fn collect(&mut self, values: &SegmentValues, docs: &[u32], batch: &mut Batch) {
        match self.segments.last_mut() {
            Some(segment) => segment.add(batch.all(values, docs)),
            None => batch
                .distinct(values, docs, |key| key)
                .iter()
                .for_each(|&key| *self.numbers.entry(key).or_default() += 1),
        }
    }

    pub fn finish(self) -> Result<Vec<Count>> {
        if self.kind != Kind::Keyword {
            let counts = most_frequent(self.numbers.into_iter().collect(), self.limit);
            return Ok(counts
                .into_iter()
                .map(|(key, count)| Count { value: self.kind.value_of_key(key), count })
                .collect());
        }
        // With one segment, its counts are final, and the other terms need not even be read.
        let per_segment = if self.segments.len() == 1 { self.limit } else { usize::MAX };
        let mut streams = Vec::with_capacity(self.segments.len());
        for segment in self.segments {
            let mut stream = segment.into_stream(per_segment);
            if stream.advance()? {
                streams.push(stream);
            }
        }
        merge(streams, self.limit)
    }
}

fn most_frequent(mut counts: Vec<(u64, u64)>, limit: usize) -> Vec<(u64, u64)> {
    let order = |&(key, count): &(u64, u64)| (Reverse(count), key);
    if counts.len() > limit {
        counts.select_nth_unstable_by_key(limit, order);
        counts.truncate(limit);
    }
    counts.sort_unstable_by_key(order);
    counts
}

impl<'s> OrdinalCounts<'s> {
    fn add(&mut self, ordinals: &[u64]) {
        if self.by_ordinal.is_empty() && (self.few.len() + ordinals.len()) * 32 < self.values.term_count() {
            self.few.extend_from_slice(ordinals);
            return;
        }
        // The extra slot takes any ordinal past the dictionary, which is reported as damage when it is looked up.
        let past = self.values.term_count();
        self.by_ordinal.resize(past + 1, 0);
        for ordinals in [&std::mem::take(&mut self.few), ordinals] {
            ordinals.iter().for_each(|&ordinal| self.by_ordinal[(ordinal as usize).min(past)] += 1);
        }
    }

    fn into_stream(mut self, limit: usize) -> TermCounts<'s> {
        self.few.sort_unstable();
        let mut counts: Vec<_> = self.few.chunk_by(u64::eq).map(|run| (run[0], run.len() as u64)).collect();
        counts.extend(
            (0..)
                .zip(&self.by_ordinal)
                .filter(|(_, count)| **count > 0)
                .map(|(ordinal, &count)| (ordinal, count.into())),
        );
        if counts.len() > limit {
            counts = most_frequent(counts, limit);
            counts.sort_unstable();
        }
        TermCounts { terms: self.values.terms(), values: self.values, rest: counts.into_iter(), count: 0 }
    }
}

/// One segment's counts, in term order.
struct TermCounts<'s> {
    values: SegmentValues<'s>,
    terms: TermCursor<'s>,
    rest: std::vec::IntoIter<(u64, u64)>,
    count: u64,
}

impl TermCounts<'_> {
    fn advance(&mut self) -> Result<bool> {
        let Some((ordinal, count)) = self.rest.next() else { return Ok(false) };
        self.values.seek(&mut self.terms, ordinal)?;
        self.count = count;
        Ok(true)
    }
}

/// Adds up the segments' counts term by term, keeping the most frequent.
fn merge(mut streams: Vec<TermCounts>, limit: usize) -> Result<Vec<Count>> {
    let mut best: BinaryHeap<(Reverse<u64>, String)> = BinaryHeap::new();
    let mut term = String::new();
    while let Some(lowest) = streams.iter().min_by(|a, b| a.terms.term().cmp(b.terms.term())) {
        lowest.terms.text()?.clone_into(&mut term);
        let mut count = 0;
        for index in (0..streams.len()).rev() {
            if streams[index].terms.term() == term.as_bytes() {
                count += streams[index].count;
                if !streams[index].advance()? {
                    streams.swap_remove(index);
                }
            }
        }
        if best.len() < limit {
            best.push((Reverse(count), term.clone()));
        } else if let Some(mut worst) = best.peek_mut().filter(|worst| count > worst.0.0) {
            worst.0 = Reverse(count);
            worst.1.clone_from(&term);
        }
    }
    Ok(best.into_sorted_vec().into_iter().map(|(Reverse(count), term)| Count { value: term.into(), count }).collect())
}

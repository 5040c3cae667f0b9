//! The documents of one segment that a snapshot or view shows, and what has been worked out about them.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use trommel_segment_format::{BLOCK, Content, DocSet, FieldReader, FieldStatistics, Segment, TermInfo};

use crate::model::FieldId;
use crate::{Result, limits};

/// How many document frequencies are remembered for one field.
const REMEMBERED_TERMS: usize = 4096;

pub(super) struct Visible {
    /// `None` if it is all of them.
    pub docs: Option<DocSet>,
    pub count: u32,
    /// By field number. Empty if all documents are visible, since the segment knows its own figures.
    fields: Box<[FieldFacts]>,
    derived: Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>,
}

#[derive(Default)]
struct FieldFacts {
    statistics: OnceLock<FieldStatistics>,
    /// A cache that needs no lock: each slot is a term's ordinal plus one, above its document frequency.
    doc_freqs: OnceLock<Box<[AtomicU64]>>,
}

impl Visible {
    pub fn all(segment: &Segment) -> Self {
        Self { docs: None, count: segment.doc_count(), fields: Box::default(), derived: Mutex::default() }
    }

    pub fn some(segment: &Segment, docs: DocSet, count: u32) -> Self {
        let field_count = segment.fields().map(|field| field.number.saturating_add(1)).max().unwrap_or(0);
        let fields = (0..field_count).take(limits::FIELDS).map(|_| FieldFacts::default()).collect();
        Self { docs: Some(docs), count, fields, derived: Mutex::default() }
    }

    /// The totals of a field over these documents.
    pub fn statistics(&self, segment: &Segment, field: FieldId) -> Result<FieldStatistics> {
        let reader = segment.field(field);
        let (Some(docs), Some(facts)) = (&self.docs, self.fields.get(field as usize)) else {
            return Ok(reader.statistics());
        };
        if let Some(statistics) = facts.statistics.get() {
            return Ok(*statistics);
        }
        let statistics = if self.count <= segment.doc_count() / 2 {
            totals(reader, docs)?
        } else {
            let mut others = DocSet::full(segment.doc_count());
            others.subtract(docs.bits());
            let (all, others) = (reader.statistics(), totals(reader, &others)?);
            FieldStatistics {
                doc_count: all.doc_count.saturating_sub(others.doc_count),
                token_count: all.token_count.saturating_sub(others.token_count),
            }
        };
        Ok(*facts.statistics.get_or_init(|| statistics))
    }

    /// How many of these documents have a term.
    pub fn doc_freq(&self, segment: &Segment, field: FieldId, term: &TermInfo) -> Result<u32> {
        let (Some(docs), Some(facts)) = (&self.docs, self.fields.get(field as usize)) else { return Ok(term.doc_freq) };
        let reader = segment.field(field);
        let count = || reader.postings(term)?.count_in(docs);
        let (Ok(key), true) = (u32::try_from(term.ordinal + 1), term.doc_freq as usize > BLOCK) else {
            return Ok(count()?);
        };
        let slots = (segment.doc_count() as usize / 4).clamp(1, REMEMBERED_TERMS);
        let slots = facts.doc_freqs.get_or_init(|| (0..slots).map(|_| AtomicU64::new(0)).collect());
        let slot = &slots[term.ordinal % slots.len()];
        let known = slot.load(Relaxed);
        if known >> 32 == u64::from(key) {
            return Ok(known as u32);
        }
        let doc_freq = count()?;
        slot.store(u64::from(key) << 32 | u64::from(doc_freq), Relaxed);
        Ok(doc_freq)
    }

    pub fn derived<T: Any + Send + Sync, E>(
        &self,
        key: &str,
        derive: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        if let Some(known) = lock(&self.derived).get(key).and_then(|known| known.clone().downcast().ok()) {
            return Ok(known);
        }
        // The lock is not held here, because one derivation may ask for another.
        let value = Arc::new(derive()?);
        lock(&self.derived).insert(key.to_owned(), value.clone());
        Ok(value)
    }
}

fn totals(field: FieldReader, docs: &DocSet) -> Result<FieldStatistics> {
    let mut totals = FieldStatistics::default();
    let mut add = |tokens: u64| {
        totals.doc_count += u64::from(tokens > 0);
        totals.token_count += tokens;
    };
    if let Content::Text | Content::TextWithoutPositions = field.content() {
        let lengths = field.lengths()?;
        docs.iter().for_each(|doc| add(lengths.exact(doc).into()));
    } else {
        let column = field.column()?;
        docs.iter().for_each(|doc| add(column.values(doc).len() as u64));
    }
    Ok(totals)
}

/// Locks a cache, which a panic elsewhere cannot have left wrong.
pub(super) fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Which training document has which labels.

use std::sync::Arc;

use trommel_engine::{SegmentView, Snapshot};

use crate::error::Result;
use crate::sparse::Rows;

/// Marks the entry of a document that has no label, or several.
const LISTED: u32 = 1 << 31;

/// The non-empty labels of one segment's visible documents, numbered in ascending order.
pub(crate) struct SegmentLabels {
    pub(crate) names: Vec<String>,
    /// Documents per label.
    pub(crate) counts: Vec<u64>,
    /// For every document of the segment, its one label, or [`LISTED`] plus its row in `lists`.
    by_doc: Vec<u32>,
    /// The first row is empty. It is that of every document that is not visible.
    lists: Rows<u32>,
}

impl SegmentLabels {
    pub(crate) fn of(segment: &SegmentView, field: &str) -> Result<Arc<Self>> {
        segment.derived(&format!("classify/labels/{field}"), || Self::read(segment, field))
    }

    fn read(segment: &SegmentView, field: &str) -> Result<Self> {
        let column = segment.column(field)?;
        let (mut by_doc, mut lists) = (vec![LISTED; segment.max_doc() as usize], Rows::new());
        lists.push_row([]);
        // The empty string sorts first, so only the first term can be it.
        let is_first_empty = column.value_count() > 0 && segment.term_at(field, 0)?.is_empty();
        let (mut counts, mut ordinals) = (Vec::new(), Vec::new());
        for doc in segment.docs() {
            ordinals.clear();
            ordinals.extend(column.values(doc).filter(|&ordinal| ordinal > 0 || !is_first_empty));
            ordinals.sort_unstable();
            ordinals.dedup();
            for &ordinal in &ordinals {
                if ordinal as usize >= counts.len() {
                    // An ordinal that no term has is refused before room is made for it.
                    segment.term_at(field, ordinal)?;
                    counts.resize(ordinal as usize + 1, 0);
                }
                counts[ordinal as usize] += 1;
            }
            if let [only] = ordinals[..] {
                by_doc[doc as usize] = only as u32;
            } else {
                by_doc[doc as usize] = LISTED + lists.len() as u32;
                lists.push_row(ordinals.iter().map(|&ordinal| ordinal as u32));
            }
        }

        let (mut names, mut numbers) = (Vec::new(), Vec::new());
        for (ordinal, &count) in (0..).zip(&counts) {
            numbers.push(names.len() as u32);
            if count > 0 {
                names.push(segment.term_at(field, ordinal)?);
            }
        }
        for label in by_doc.iter_mut().filter(|label| **label < LISTED).chain(lists.entries_mut()) {
            *label = numbers[*label as usize];
        }
        counts.retain(|&count| count > 0);
        Ok(Self { names, counts, by_doc, lists })
    }

    #[inline]
    pub(crate) fn of_doc(&self, local: u32) -> impl Iterator<Item = u32> {
        let entry = &self.by_doc[local as usize];
        let labels =
            if *entry < LISTED { std::slice::from_ref(entry) } else { self.lists.row((*entry - LISTED) as usize) };
        labels.iter().copied()
    }
}

/// The labels of a whole view, numbered in ascending order.
pub(crate) struct Labels {
    pub(crate) names: Arc<[String]>,
    /// Documents per label.
    pub(crate) counts: Vec<u64>,
    segments: Vec<Renumbered>,
}

/// One segment's part of [`Labels`].
pub(crate) struct Renumbered {
    base: u32,
    labels: Arc<SegmentLabels>,
    /// The view's number for each of the segment's.
    numbers: Vec<u32>,
}

impl Labels {
    pub(crate) fn of(view: &Snapshot, field: &str) -> Result<Self> {
        let parts: Vec<_> = view.segments().iter().map(|part| SegmentLabels::of(part, field)).collect::<Result<_>>()?;
        let mut names: Vec<&String> = parts.iter().flat_map(|part| &part.names).collect();
        names.sort();
        names.dedup();
        let names: Arc<[String]> = names.into_iter().cloned().collect();
        let mut counts = vec![0; names.len()];
        let mut segments = Vec::new();
        for (segment, labels) in view.segments().iter().zip(parts) {
            let number = |name| names.partition_point(|other| other < name) as u32;
            let numbers: Vec<u32> = labels.names.iter().map(number).collect();
            numbers.iter().zip(&labels.counts).for_each(|(&label, count)| counts[label as usize] += count);
            segments.push(Renumbered { base: segment.base(), labels, numbers });
        }
        Ok(Self { names, counts, segments })
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    /// The labels of a document of the view, in ascending order.
    pub(crate) fn of_doc(&self, doc: u32) -> impl Iterator<Item = u32> {
        let segment = self.segments.partition_point(|segment| segment.base <= doc) - 1;
        self.segments[segment].of_doc(doc - self.segments[segment].base)
    }

    pub(crate) fn in_segment(&self, segment: usize) -> &Renumbered {
        &self.segments[segment]
    }
}

impl Renumbered {
    /// The view's numbers for the labels of a document of the segment. There are none if it is not in the view.
    #[inline]
    pub(crate) fn of_doc(&self, local: u32) -> impl Iterator<Item = u32> {
        self.labels.of_doc(local).map(|label| self.numbers[label as usize])
    }
}

//! Which training document has which labels.

use std::sync::Arc;

use foldhash::HashMap;
use trommel_engine::{SegmentView, Snapshot};

use crate::error::Result;
use crate::sparse::Sparse;

/// The non-empty labels of one segment's visible documents, numbered in ascending order.
pub(crate) struct SegmentLabels {
    pub(crate) names: Vec<String>,
    /// Documents per label.
    pub(crate) counts: Vec<u64>,
    /// A row for every document of the segment, empty unless it is visible.
    by_doc: Sparse,
}

impl SegmentLabels {
    pub(crate) fn of(segment: &SegmentView, field: &str) -> Result<Arc<Self>> {
        segment.derived(&format!("classify/labels/{field}"), || Self::read(segment, field))
    }

    fn read(segment: &SegmentView, field: &str) -> Result<Self> {
        let column = segment.column(field)?;
        let (mut by_doc, mut ordinals) = (Sparse::new(), Vec::new());
        let mut counts: HashMap<u32, u64> = HashMap::default();
        // The empty string sorts first, so only the first term can be it.
        let mut first_is_empty = None;
        for doc in segment.docs() {
            ordinals.clear();
            ordinals.extend(column.values(doc).map(|ordinal| ordinal as u32));
            ordinals.sort_unstable();
            ordinals.dedup();
            if ordinals.first() == Some(&0) && first_is_empty.is_none() {
                first_is_empty = Some(segment.term_at(field, 0)?.is_empty());
            }
            ordinals.retain(|&ordinal| ordinal > 0 || first_is_empty == Some(false));
            ordinals.iter().for_each(|&ordinal| *counts.entry(ordinal).or_insert(0) += 1);
            (by_doc.len()..doc as usize).for_each(|_| by_doc.push_row([]));
            by_doc.push_row(ordinals.iter().map(|&ordinal| (ordinal, ())));
        }
        (by_doc.len()..segment.max_doc() as usize).for_each(|_| by_doc.push_row([]));

        let mut used: Vec<_> = counts.into_iter().collect();
        used.sort_unstable();
        for (label, ()) in by_doc.entries_mut() {
            *label = used.partition_point(|&(ordinal, _)| ordinal < *label) as u32;
        }
        let names =
            used.iter().map(|&(ordinal, _)| segment.term_at(field, ordinal.into())).collect::<Result<_, _>>()?;
        Ok(Self { names, counts: used.iter().map(|&(_, count)| count).collect(), by_doc })
    }

    #[inline]
    pub(crate) fn of_doc(&self, local: u32) -> impl Iterator<Item = u32> {
        self.by_doc.columns(local as usize)
    }
}

/// The labels of a whole view, numbered in ascending order.
pub(crate) struct Labels {
    pub(crate) names: Arc<[String]>,
    /// Documents per label.
    pub(crate) counts: Vec<u64>,
    segments: Vec<Renumbered>,
}

struct Renumbered {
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
        self.in_segment(segment, doc - self.segments[segment].base)
    }

    /// The labels of a document of a segment. There are none if it is not in the view.
    #[inline]
    pub(crate) fn in_segment(&self, segment: usize, local: u32) -> impl Iterator<Item = u32> {
        let Renumbered { labels, numbers, .. } = &self.segments[segment];
        labels.of_doc(local).map(|label| numbers[label as usize])
    }
}

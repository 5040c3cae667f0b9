//! Automatic merges, which run beside the writer's operations.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use trommel_segment_format::{DocMap, DocSet, SegmentWriter};

use super::commit::SegmentEntry;
use super::draft::Draft;
use super::files::FileName;
use super::handle::Index;
use super::merge_policy::{Candidate, choose};
use super::rewrite::add_live;
use super::workers::panicked;
use crate::{Result, Schema};

/// One merge of neighbouring segments, as they were when it began.
pub(super) struct Merge {
    index: Index,
    schema: Arc<Schema>,
    inputs: Vec<SegmentEntry>,
    live: Vec<Option<DocSet>>,
    threads: usize,
    cancelled: AtomicBool,
}

impl Merge {
    /// The next merge that the policy asks for beside those that are `running`.
    pub fn plan(draft: &Draft, running: &[Arc<Self>]) -> Option<Arc<Self>> {
        let candidate = |entry: &SegmentEntry| Candidate {
            bytes: entry.segment.byte_len(),
            doc_count: entry.segment.doc_count(),
            deleted_count: entry.deleted_count(),
            is_merging: running.iter().flat_map(|merge| &merge.inputs).any(|input| input.identity == entry.identity),
        };
        let inputs = draft.segments[choose(&draft.segments.iter().map(candidate).collect::<Vec<_>>())?].to_vec();
        Some(Arc::new(Self {
            index: draft.index().clone(),
            schema: draft.schema.clone(),
            live: inputs.iter().map(SegmentEntry::live_docs).collect(),
            inputs,
            threads: (draft.options.threads / 4).max(1),
            cancelled: AtomicBool::new(false),
        }))
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Writes the merged segment, if any document is live. It needs no lock.
    pub fn write(&self) -> Result<Option<SegmentEntry>> {
        let mut writer = SegmentWriter::new(self.threads, &self.cancelled);
        add_live(&mut writer, &self.inputs, &self.live);
        let write = || SegmentEntry::write(self.index.files(), &writer, &self.schema);
        catch_unwind(AssertUnwindSafe(write)).unwrap_or_else(|_| Err(panicked()))
    }

    /// Puts what [`write`](Self::write) gave in the place of the inputs, and commits it if nothing else is pending.
    pub fn finish(&self, written: Result<Option<SegmentEntry>>, draft: &mut Draft) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            if let Ok(Some(entry)) = written {
                self.index.files().remove(FileName::Segment(entry.identity));
            }
            return Ok(());
        }
        let mut merged = written?;
        let start = draft.segments.iter().position(|entry| entry.identity == self.inputs[0].identity);
        let start = start.expect("whatever removes a segment cancels its merge");
        let window = start..start + self.inputs.len();
        if let Some(merged) = &mut merged {
            self.carry_deletions(&draft.segments[window.clone()], merged);
        }
        draft.replace(window, merged);
        if draft.is_dirty { Ok(()) } else { draft.save() }
    }

    /// Deletes from `merged` what has been deleted from the inputs meanwhile.
    fn carry_deletions(&self, inputs_now: &[SegmentEntry], merged: &mut SegmentEntry) {
        let mut base = 0;
        for (entry, live) in inputs_now.iter().zip(&self.live) {
            let map = DocMap::new(base, entry.segment.doc_count(), live.as_ref());
            entry.deleted().filter_map(|doc| map.get(doc)).for_each(|doc| _ = merged.delete(doc));
            base += map.count();
        }
    }
}

//! The documents that are in no segment yet.

use std::sync::Arc;

use trommel_segment_format::Run;

use super::batch::Batch;
use super::ids::BufferedIds;
use super::options::WriterOptions;
use super::workers::Workers;
use crate::model::Admitted;
use crate::{Result, Schema};

/// Larger batches repeat fewer terms between runs, and smaller ones stay in the cache.
const MOST_BATCH_BYTES: usize = 4 << 20;
const FIRST_BATCH_BYTES: usize = 256 << 10;
const LEAST_BATCH_BYTES: usize = 16 << 10;
/// The batches of one thread and its buffers for inverting them take about this many times the size of a batch.
const BATCHES_PER_THREAD: usize = 8;

pub(super) struct Buffer {
    batch: Batch,
    /// Grows up to `most_batch_bytes`, so that threads can share even a small index.
    batch_bytes: usize,
    most_batch_bytes: usize,
    workers: Workers,
    /// What runs and ids may take.
    room: usize,
    ids: BufferedIds,
    doc_count: u32,
    deleted: Vec<u32>,
}

impl Buffer {
    /// At most a quarter of the budget goes to the threads, and an eighth is left for merges.
    pub fn new(options: &WriterOptions) -> Self {
        let WriterOptions { threads, memory_budget: budget, .. } = *options;
        let batch_bytes = (budget / 4 / (BATCHES_PER_THREAD * threads)).clamp(LEAST_BATCH_BYTES, MOST_BATCH_BYTES);
        Self {
            batch: Batch::default(),
            batch_bytes: if threads > 1 { batch_bytes.min(FIRST_BATCH_BYTES) } else { batch_bytes },
            most_batch_bytes: batch_bytes,
            workers: Workers::new(threads),
            room: budget - budget / 8 - (batch_bytes * BATCHES_PER_THREAD * threads).min(budget / 4),
            ids: BufferedIds::default(),
            doc_count: 0,
            deleted: Vec::new(),
        }
    }

    pub fn doc_count(&self) -> u32 {
        self.doc_count
    }

    pub fn has_deletions(&self) -> bool {
        !self.deleted.is_empty()
    }

    /// `other_bytes` are what else the writer holds in the same room.
    pub fn is_full(&self, other_bytes: usize) -> bool {
        other_bytes + self.workers.run_bytes() + self.ids.memory() + size_of_val(&self.deleted[..]) > self.room
    }

    /// Adds a document, and says whether it replaced one of the buffer.
    pub fn add(&mut self, schema: &Arc<Schema>, indexed_id: Option<&str>, document: &Admitted) -> Result<bool> {
        let replaced = indexed_id.and_then(|id| self.ids.insert(id.as_bytes(), self.doc_count));
        self.deleted.extend(replaced);
        self.doc_count += 1;
        self.batch.push(schema, indexed_id, document);
        if self.batch.weight() >= self.batch_bytes {
            self.workers.submit(schema, &mut self.batch)?;
            self.batch_bytes = (self.batch_bytes + self.batch_bytes / 4).min(self.most_batch_bytes);
        }
        Ok(replaced.is_some())
    }

    /// Says whether a live document of the buffer had this id.
    pub fn delete(&mut self, id: &str) -> bool {
        self.ids.remove(id.as_bytes()).map(|doc| self.deleted.push(doc)).is_some()
    }

    /// The runs in order, and which of their documents are deleted.
    pub fn finish(self, schema: &Arc<Schema>) -> Result<(Vec<Run>, Vec<u32>)> {
        Ok((self.workers.finish(schema, self.batch)?, self.deleted))
    }
}

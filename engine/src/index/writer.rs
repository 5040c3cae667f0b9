//! The writer: it applies one operation at a time to the draft, keeps merges going, and stops for good on a failure.

use std::fmt;
use std::sync::{Arc, Condvar, LockResult, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::commit::SegmentEntry;
use super::draft::{Draft, Failure, Outcome};
use super::files::Files;
use super::handle::{Index, WriterLock};
use super::merges::Merge;
use super::options::WriterOptions;
use super::workers::panicked;
use crate::{Document, Error, Field, Query, Result, Schema, Snapshot};

const MOST_MERGES: usize = 2;
/// With this many segments, operations wait for the running merges.
const MOST_SEGMENTS: usize = 64;

/// Changes an [`Index`]. Threads can share it, and operations apply in the order of their calls.
///
/// Nothing is visible or durable before [`commit`](Self::commit), and dropping the writer discards what is not
/// committed. If all is, dropping waits for the running merges.
///
/// A document or query that is refused changes nothing. A failure to read or write stops the writer: later calls give
/// [`Error::WriterStopped`], and a new writer carries on from the last commit.
pub struct Writer {
    shared: Arc<Shared>,
    lock: WriterLock,
}

struct Shared {
    state: Mutex<State>,
    merge_ended: Condvar,
}

struct State {
    draft: Draft,
    /// The merges that are running, and not cancelled.
    merges: Vec<Arc<Merge>>,
    threads: Vec<JoinHandle<()>>,
    stopped_by: Option<Arc<Error>>,
    /// Whether the manifest may name the draft's files though its commit failed.
    is_uncertain: bool,
}

impl Index {
    /// The index's one writer, with default settings. Threads can share it.
    pub fn writer(&self) -> Result<Writer> {
        self.writer_with(WriterOptions::new())
    }

    /// The index's one writer.
    pub fn writer_with(&self, options: WriterOptions) -> Result<Writer> {
        Writer::open(self.lock(options.lock_wait)?, options)
    }
}

impl Writer {
    fn open(lock: WriterLock, options: WriterOptions) -> Result<Self> {
        let draft = Draft::open(lock.index.clone(), options)?;
        let state = State { draft, merges: Vec::new(), threads: Vec::new(), stopped_by: None, is_uncertain: false };
        Ok(Self { shared: Arc::new(Shared { state: Mutex::new(state), merge_ended: Condvar::new() }), lock })
    }

    /// Adds a document under `id`, whatever id it had, in place of any that has the same.
    pub fn add(&self, id: impl Into<String>, document: impl Into<Document>) -> Result<()> {
        self.add_document(&document.into().with_id(id))
    }

    /// Adds a document. If it has an id, it replaces any that has the same, unless ids are declared as only stored.
    pub fn add_document(&self, document: &Document) -> Result<()> {
        self.apply(|state| state.draft.add(document))
    }

    /// Adds a field to the schema. Declaring it again is harmless, and changing it is an error.
    pub fn declare(&self, field: Field) -> Result<()> {
        self.apply(|state| state.draft.declare(field))
    }

    /// The schema, with the fields that are not committed yet.
    pub fn schema(&self) -> Arc<Schema> {
        self.shared.lock().draft.schema.clone()
    }

    /// Deletes the document with this id, and says whether there was one.
    pub fn delete(&self, id: &str) -> Result<bool> {
        self.apply(|state| state.draft.delete(id))
    }

    /// Deletes the documents that match, committed or not, and says how many there were.
    pub fn delete_matching(&self, query: &Query) -> Result<u64> {
        self.apply(|state| state.draft.delete_matching(query))
    }

    /// Makes all changes so far durable and visible, in one step.
    pub fn commit(&self) -> Result<()> {
        self.apply(|state| Ok(state.draft.commit()?))
    }

    /// Discards all changes since the last commit.
    pub fn rollback(&self) -> Result<()> {
        self.apply(|state| {
            if state.draft.is_dirty {
                state.cancel_merges();
                state.draft.rollback();
            }
            Ok(())
        })
    }

    /// Merges everything into one segment without deleted documents, and commits.
    pub fn merge(&self) -> Result<()> {
        self.apply(|state| {
            state.cancel_merges();
            Ok(state.draft.merge_all()?)
        })
    }

    /// Waits until no automatic merge is running, and reports one that has failed.
    pub fn wait_for_merges(&self) -> Result<()> {
        self.shared.lock_when(|state| state.merges.is_empty()).check_running()
    }

    /// Adds the visible documents of a snapshot or view of any index, without analysing them again. They replace
    /// documents with the same ids. A field that both indexes have must be declared alike, but for its codec.
    pub fn absorb(&self, other: &Snapshot) -> Result<()> {
        self.apply(|state| state.draft.absorb(other))
    }

    /// Sets the block codec of `fields`, or of all text and keywords if none is named, writes every segment again,
    /// and commits. No result changes.
    pub fn recode(&self, fields: &[&str], codec: &str) -> Result<()> {
        self.apply(|state| {
            let schema = state.draft.recoded_schema(fields, codec).map_err(Failure::Refused)?;
            state.cancel_merges();
            Ok(state.draft.recode(schema)?)
        })
    }

    pub(super) fn files(&self) -> &Files {
        self.lock.index.files()
    }

    pub(super) fn change<T>(&self, operation: impl FnOnce(&mut Draft) -> Outcome<T>) -> Result<T> {
        self.apply(|state| operation(&mut state.draft))
    }

    fn apply<T>(&self, operation: impl FnOnce(&mut State) -> Outcome<T>) -> Result<T> {
        let mut state =
            self.shared.lock_when(|state| state.draft.segments.len() < MOST_SEGMENTS || state.merges.is_empty());
        state.check_running()?;
        let outcome = operation(&mut state).map_err(|failure| match failure {
            Failure::Refused(error) => error,
            Failure::Fatal(error) => {
                // The caller gets the error itself, and later callers its words.
                state.stop(Error::Invalid(error.to_string()), matches!(error, Error::CommitUncertain(_)));
                error
            }
        });
        self.shared.start_merges(&mut state);
        outcome
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let mut state = self.shared.lock_when(|state| state.draft.is_dirty || state.merges.is_empty());
        state.cancel_merges();
        state.draft.options.auto_merge = false;
        if !state.is_uncertain {
            state.draft.rollback();
        }
        let threads = std::mem::take(&mut state.threads);
        drop(state);
        for thread in threads {
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Writer").field(&self.lock.index).finish()
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        stop_if_poisoned(self.state.lock())
    }

    fn lock_when(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        while !is_ready(&state) {
            state = stop_if_poisoned(self.merge_ended.wait(state));
        }
        state
    }

    /// Starts what the policy asks for: each merge on a thread of its own if there may be one, and else right here.
    fn start_merges(self: &Arc<Self>, state: &mut State) {
        while state.draft.may_merge && state.draft.options.auto_merge && state.stopped_by.is_none() {
            let planned = (state.merges.len() < MOST_MERGES).then(|| Merge::plan(&state.draft, &state.merges));
            let Some(merge) = planned.flatten() else {
                state.draft.may_merge = false;
                return;
            };
            state.merges.push(merge.clone());
            state.threads.retain(|thread| !thread.is_finished());
            match (state.draft.options.threads > 1).then(|| self.spawn(merge.clone())).flatten() {
                Some(thread) => state.threads.push(thread),
                None => state.end_merge(&merge, merge.write()),
            }
        }
    }

    fn spawn(self: &Arc<Self>, merge: Arc<Merge>) -> Option<JoinHandle<()>> {
        let shared = self.clone();
        let work = move || {
            let written = merge.write();
            let mut state = shared.lock();
            // Those who wait wake once the lock is free, even if a panic frees it.
            shared.merge_ended.notify_all();
            state.end_merge(&merge, written);
            shared.start_merges(&mut state);
        };
        thread::Builder::new().name("trommel-merge".to_owned()).spawn(work).ok()
    }
}

/// A panic in an operation may have left the draft, or a commit, half made.
fn stop_if_poisoned(lock: LockResult<MutexGuard<'_, State>>) -> MutexGuard<'_, State> {
    lock.unwrap_or_else(|poisoned| {
        let mut state = PoisonError::into_inner(poisoned);
        state.stop(panicked(), true);
        state
    })
}

impl State {
    fn check_running(&self) -> Result<()> {
        self.stopped_by.clone().map_or(Ok(()), |cause| Err(Error::WriterStopped(cause)))
    }

    fn stop(&mut self, cause: Error, is_uncertain: bool) {
        self.stopped_by.get_or_insert_with(|| Arc::new(cause));
        self.is_uncertain |= is_uncertain;
        self.cancel_merges();
    }

    fn cancel_merges(&mut self) {
        self.merges.drain(..).for_each(|merge| merge.cancel());
    }

    fn end_merge(&mut self, merge: &Arc<Merge>, written: Result<Option<SegmentEntry>>) {
        self.merges.retain(|other| !Arc::ptr_eq(other, merge));
        if let Err(error) = merge.finish(written, &mut self.draft) {
            let is_uncertain = matches!(error, Error::CommitUncertain(_));
            self.stop(error, is_uncertain);
        }
    }
}

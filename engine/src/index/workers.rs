//! Threads that invert batches. The thread that adds documents is one of them whenever the others fall behind.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, TrySendError, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use trommel_segment_format::Run;

use super::batch::{Batch, Inverter};
use crate::{Error, Result, Schema};

/// Batches that may wait for each helper, so that it has work while the caller inverts one itself.
const QUEUED_PER_HELPER: usize = 2;

/// Batches that may be out for each thread. A slow one must not let those behind it pile up.
const OUT_PER_THREAD: usize = 4;

struct Job {
    schema: Arc<Schema>,
    batch: Batch,
    /// The emptied batch goes back too, to be filled again.
    reply: SyncSender<(Run, Batch)>,
}

impl Job {
    fn run(mut self, inverter: &mut Inverter) {
        let run = inverter.invert(&self.schema, &mut self.batch);
        // Nobody listens after a rollback.
        let _ = self.reply.send((run, self.batch));
    }
}

/// Gives runs back in the order of their batches. Threads start only when there is work for them.
pub(super) struct Workers {
    inverter: Inverter,
    most_helpers: usize,
    helpers: Vec<JoinHandle<()>>,
    /// Dropped to send the helpers home.
    sender: Option<SyncSender<Job>>,
    queue: Arc<Mutex<Receiver<Job>>>,
    replies: VecDeque<Receiver<(Run, Batch)>>,
    spare_batches: Vec<Batch>,
    runs: Vec<Run>,
    run_bytes: usize,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        let (sender, queue) = sync_channel((threads - 1) * QUEUED_PER_HELPER);
        Self {
            inverter: Inverter::default(),
            most_helpers: threads - 1,
            helpers: Vec::new(),
            sender: Some(sender),
            queue: Arc::new(Mutex::new(queue)),
            replies: VecDeque::new(),
            spare_batches: Vec::new(),
            runs: Vec::new(),
            run_bytes: 0,
        }
    }

    /// The memory of the runs that have come back.
    pub fn run_bytes(&self) -> usize {
        self.run_bytes
    }

    /// Has `batch` inverted, and leaves an empty one in its place.
    pub fn submit(&mut self, schema: &Arc<Schema>, batch: &mut Batch) -> Result<()> {
        if self.helpers.len() < self.most_helpers {
            self.start_helper();
        }
        let job = self.job(schema, std::mem::take(batch));
        let refused = match self.sender.as_ref().filter(|_| !self.helpers.is_empty()) {
            Some(sender) => sender.try_send(job).err(),
            None => Some(TrySendError::Full(job)),
        };
        if let Some(TrySendError::Full(job) | TrySendError::Disconnected(job)) = refused {
            job.run(&mut self.inverter);
        }
        while let Some(reply) = self.replies.front() {
            match reply.try_recv() {
                Ok(reply) => self.take_reply(reply),
                Err(TryRecvError::Empty) if self.replies.len() < OUT_PER_THREAD * (self.most_helpers + 1) => break,
                Err(TryRecvError::Empty) => self.take_reply(reply.recv().map_err(|_| panicked())?),
                Err(TryRecvError::Disconnected) => return Err(panicked()),
            }
        }
        *batch = self.spare_batches.pop().unwrap_or_default();
        Ok(())
    }

    /// All runs, with that of `last` at the end.
    pub fn finish(mut self, schema: &Arc<Schema>, last: Batch) -> Result<Vec<Run>> {
        self.sender = None;
        if last.weight() > 0 {
            self.job(schema, last).run(&mut self.inverter);
        }
        while let Some(job) = next_job(&self.queue) {
            job.run(&mut self.inverter);
        }
        while let Some(reply) = self.replies.front() {
            self.take_reply(reply.recv().map_err(|_| panicked())?);
        }
        Ok(std::mem::take(&mut self.runs))
    }

    fn job(&mut self, schema: &Arc<Schema>, batch: Batch) -> Job {
        let (reply, receiver) = sync_channel(1);
        self.replies.push_back(receiver);
        Job { schema: schema.clone(), batch, reply }
    }

    fn take_reply(&mut self, (run, batch): (Run, Batch)) {
        self.replies.pop_front();
        self.run_bytes += run.memory();
        self.runs.push(run);
        self.spare_batches.push(batch);
    }

    /// If the system has no thread to give, the others do the work.
    fn start_helper(&mut self) {
        let queue = self.queue.clone();
        let helper = thread::Builder::new().name("trommel-index".to_owned()).spawn(move || {
            let mut inverter = Inverter::default();
            while let Some(job) = next_job(&queue) {
                job.run(&mut inverter);
            }
        });
        self.helpers.extend(helper);
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.sender = None;
        while next_job(&self.queue).is_some() {}
        for helper in self.helpers.drain(..) {
            // A panic has shown as a missing run, if the runs were wanted.
            let _ = helper.join();
        }
    }
}

fn next_job(queue: &Mutex<Receiver<Job>>) -> Option<Job> {
    queue.lock().ok()?.recv().ok()
}

pub(super) fn panicked() -> Error {
    Error::Invalid("an analyser or codec panicked while indexing".to_owned())
}

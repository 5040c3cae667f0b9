//! Runs jobs on several threads and takes their results in order.

use std::convert::Infallible;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// How many results a thread may be ahead of `consume`, which bounds the memory that they take.
const AHEAD: usize = 2;

/// `threads`, but at most one for each core, which is also what 0 means.
pub fn threads_or_cores(threads: usize) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    if threads == 0 { *CORES } else { threads.min(*CORES) }
}

/// What `work` makes of each item, in order. See [`threads_or_cores`] for `threads`.
pub fn map_all<I: Sync, T: Send>(threads: usize, items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let mut results = Vec::with_capacity(items.len());
    let Ok(()) = in_batches(threads, items, |item| Ok::<_, Infallible>(work(item)), |batch| results.extend(batch));
    results
}

/// Does `work` on each item, and gives the results to `consume` in order, some at a time. See [`threads_or_cores`] for
/// `threads`.
pub fn in_batches<I: Sync, T: Send, E: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&I) -> Result<T, E> + Sync,
    mut consume: impl FnMut(Vec<T>),
) -> Result<(), E> {
    let threads = threads_or_cores(threads);
    let batches: Vec<_> = items.chunks((items.len() / threads / 32).clamp(1, 1024)).collect();
    let consume = |results| {
        consume(results);
        Ok(())
    };
    map_in_order(threads, batches.len(), || (), |(), batch| batches[batch].iter().map(&work).collect(), consume)
}

/// Calls `work` for each job in `0..jobs`, with a state that `new_state` makes for each thread, and gives the results
/// to `consume` in job order on the calling thread. That thread does the work too if no other does.
pub fn map_in_order<S, T: Send, E: Send>(
    threads: usize,
    jobs: usize,
    new_state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, usize) -> Result<T, E> + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let threads = Some(threads.min(jobs)).filter(|&threads| threads > 1).unwrap_or(0);
    let next_job = AtomicUsize::new(0);
    let turn = std::sync::Mutex::new(());
    std::thread::scope(|scope| {
        // A thread queues the receiver of its result as it takes a job, so the queue is in job order.
        let (queue, results): (SyncSender<Receiver<Result<T, E>>>, _) = sync_channel(threads * AHEAD);
        let spawn = |_| {
            let (queue, next_job, turn, new_state, work) = (queue.clone(), &next_job, &turn, &new_state, &work);
            // If the system has no thread to give, the others do the work.
            let spawned = std::thread::Builder::new().spawn_scoped(scope, move || {
                let mut state = new_state();
                loop {
                    let (sender, receiver) = sync_channel(1);
                    let guard = turn.lock();
                    let job = next_job.fetch_add(1, Ordering::Relaxed);
                    if job >= jobs || queue.send(receiver).is_err() {
                        return;
                    }
                    drop(guard);
                    // The receiver is gone only if an earlier job has failed.
                    let _ = sender.send(work(&mut state, job));
                }
            });
            spawned.ok()
        };
        let workers: Vec<_> = (0..threads).filter_map(spawn).collect();
        drop(queue);
        let outcome = results.into_iter().flatten().try_for_each(|result| consume(result?));
        // The caller gets a worker's own panic, as it would with no threads.
        workers.into_iter().for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        outcome
    })?;
    if next_job.into_inner() == 0 {
        let mut state = new_state();
        (0..jobs).try_for_each(|job| consume(work(&mut state, job)?))?;
    }
    Ok(())
}

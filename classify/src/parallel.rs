//! Spreads independent jobs over threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Runs `job` on each of `0..jobs` and returns the results in that order. Zero `threads` means one per core.
pub(crate) fn map<T: Send>(jobs: usize, threads: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if jobs <= 1 || threads == 1 {
        return (0..jobs).map(job).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = if threads == 0 { cores } else { threads.min(cores) };
    let next = AtomicUsize::new(0);
    let work = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.take_while(|&at| at < jobs).map(|at| (at, job(at))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others take its share.
        let helpers: Vec<_> =
            (1..threads.min(jobs)).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Like [`map`], for jobs so small that threads should claim several at a time.
pub(crate) fn map_items<I: Sync, T: Send>(items: &[I], threads: usize, job: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let chunks: Vec<_> = items.chunks((items.len() / 64).clamp(1, 256)).collect();
    map(chunks.len(), threads, |at| chunks[at].iter().map(&job).collect::<Vec<_>>()).into_iter().flatten().collect()
}

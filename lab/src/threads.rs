//! Shares work among threads.

use trommel_segment_format::map_in_order;

use crate::Result;

/// `threads`, but at most one for each core, which is also what 0 means.
pub fn threads_or_cores(threads: usize) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if threads == 0 { cores } else { threads.min(cores) }
}

/// Does `work` on each item, and gives the results to `consume` in order, some at a time.
pub fn in_batches<I: Sync, T: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
    mut consume: impl FnMut(Vec<T>),
) -> Result<()> {
    let batches: Vec<_> = items.chunks((items.len() / threads / 32).clamp(1, 1024)).collect();
    let consume = |results| {
        consume(results);
        Ok(())
    };
    map_in_order(threads, batches.len(), || (), |(), batch| batches[batch].iter().map(&work).collect(), consume)
}

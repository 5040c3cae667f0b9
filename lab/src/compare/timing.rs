//! Repeats work to time it.

use std::time::{Duration, Instant};

use crate::Result;

/// Work is timed at least this often, and until this long has passed.
const LEAST_ROUNDS: usize = 3;
const LEAST_TIME: Duration = Duration::from_millis(30);

/// Calls `round` often enough for its best time to be steady.
pub fn repeat(mut round: impl FnMut() -> Result<()>) -> Result<()> {
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        round()?;
        rounds += 1;
    }
    Ok(())
}

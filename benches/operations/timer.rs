//! Runs an operation, and prints its row of a Markdown table.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::Result;

/// An operation is repeated for this long, and its best run counts.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Timer<'r> {
    rows: &'r [String],
}

impl<'r> Timer<'r> {
    pub fn new(rows: &'r [String]) -> Self {
        Self { rows }
    }

    pub fn start_table(&self, name: &str) {
        println!("\n| {name} | Elapsed | CPU | Items | CPU for each |\n|---|--:|--:|--:|--:|");
    }

    /// `operation` gives the number of items that it had to deal with: matches, documents, terms or bytes.
    pub fn row(&self, name: &str, mut operation: impl FnMut() -> Result<u64>) -> Result {
        self.prepared_row(name, || Ok(()), |()| operation())
    }

    /// Times `operation` on each of `inputs`, and prints the mean.
    pub fn mean_row<I>(&self, name: &str, inputs: &[I], mut operation: impl FnMut(&I) -> Result<u64>) -> Result {
        self.measure(name, inputs.len() as u32, || Ok(()), |()| inputs.iter().map(&mut operation).sum())
    }

    /// As [`row`](Self::row), with a state that is made afresh for each run, outside the time.
    pub fn prepared_row<S>(
        &self,
        name: &str,
        prepare: impl FnMut() -> Result<S>,
        operation: impl FnMut(&mut S) -> Result<u64>,
    ) -> Result {
        self.measure(name, 1, prepare, operation)
    }

    fn measure<S>(
        &self,
        name: &str,
        calls: u32,
        mut prepare: impl FnMut() -> Result<S>,
        mut operation: impl FnMut(&mut S) -> Result<u64>,
    ) -> Result {
        if !self.rows.is_empty() && !self.rows.iter().any(|row| name.contains(row)) {
            return Ok(());
        }
        let (began, mut elapsed, mut cpu, mut items) = (Instant::now(), Duration::MAX, Duration::MAX, 0);
        while began.elapsed() < PATIENCE {
            let mut state = prepare()?;
            let clocks = (Instant::now(), ProcessTime::now());
            items = black_box(operation(&mut state)?);
            (cpu, elapsed) = (cpu.min(clocks.1.elapsed()), elapsed.min(clocks.0.elapsed()));
        }
        let each = cpu.as_secs_f64() * 1e9 / items.max(1) as f64;
        let (elapsed, cpu, items) = (elapsed / calls, cpu / calls, items / u64::from(calls));
        println!("| {name} | {elapsed:.1?} | {cpu:.1?} | {items} | {each:.1} ns |");
        Ok(())
    }
}

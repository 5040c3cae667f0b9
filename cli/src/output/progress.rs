//! Progress of long work, on standard error.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use super::text::printable;
use super::units;

/// Work that ends sooner shows no progress.
const DELAY: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(100);

/// A line that shows on a terminal once the work has taken a moment, and vanishes when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// Dropping the sender stops the thread that draws.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// For work of unknown length.
    pub fn spinner(doing: &str) -> Self {
        Self::new(doing, None, "{spinner:.cyan} {msg} {elapsed:.dim}")
    }

    /// For `total` items.
    pub fn items(doing: &str, total: u64) -> Self {
        Self::new(doing, Some(total), "{msg} {wide_bar:.cyan/dim} {human_pos}/{human_len}  {rate}  {eta} left")
    }

    /// For reading bytes, `total` of them if that is known.
    pub fn bytes(doing: &str, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{msg} {wide_bar:.cyan/dim} {percent:>3}%  {binary_bytes_per_sec}  {eta} left",
            None => "{spinner:.cyan} {msg}  {binary_bytes}  {binary_bytes_per_sec}",
        };
        Self::new(doing, total, template)
    }

    /// For work whose own output shows that it is going on.
    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), painter: None }
    }

    /// Counts items or bytes as done. Any thread may call it.
    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
    }

    fn new(doing: &str, total: Option<u64>, template: &str) -> Self {
        if !io::stderr().is_terminal() {
            return Self::hidden();
        }
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let _ = write!(out, "{}/s", units::count(state.per_sec() as u64));
        };
        let style = ProgressStyle::with_template(template).expect("the templates above are valid");
        bar.set_style(style.with_key("rate", rate).progress_chars("━╸─"));
        bar.set_message(printable(doing).into_owned());
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let painter = thread::spawn(move || {
            if stopped.recv_timeout(DELAY) == Err(RecvTimeoutError::Timeout) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                while stopped.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                    shown.tick();
                }
                shown.finish_and_clear();
            }
        });
        Self { bar, painter: Some((stop, painter)) }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            // The line must be gone before anything else is printed.
            let _ = painter.join();
        }
    }
}

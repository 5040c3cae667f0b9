//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use console::style;

use super::text::printable;

/// Standard output, buffered.
pub type Out = BufWriter<StdoutLock<'static>>;

/// Runs `write` on standard output and flushes it. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(write: impl FnOnce(&mut Out) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Tells the user something on standard error, where it does not mix with results.
pub fn note(message: &str) {
    // A note that cannot be shown is no reason to stop.
    let _ = writeln!(io::stderr(), "{} {}", style("note:").for_stderr().cyan().bold(), printable(message));
}

/// Whether `path` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether a person is reading standard output.
pub fn is_terminal() -> bool {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    *IS_TERMINAL
}

/// The columns that a line of standard output may fill.
pub fn width() -> usize {
    console::Term::stdout().size_checked().map_or(120, |(_, columns)| usize::from(columns).max(40))
}

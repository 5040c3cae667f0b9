//! Printing for people and for programs. Colours come from `console::style`, which honours `NO_COLOR` and pipes.

mod file;
mod json;
mod progress;
mod table;
mod text;
pub mod units;

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::LazyLock;

use anyhow::Result;
use clap::builder::StyledStr;
use clap::builder::styling::AnsiColor;
use console::style;

pub use file::write_file;
pub use json::json_line;
pub use progress::Progress;
pub use table::{Align, Table};
pub use text::{printable, printable_lines, shortened};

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

/// Whether a person is reading standard output.
pub fn is_terminal() -> bool {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    *IS_TERMINAL
}

/// The columns that a line of standard output may fill.
pub fn width() -> usize {
    console::Term::stdout().size_checked().map_or(120, |(_, columns)| usize::from(columns).max(40))
}

/// A bar that is `share` of `width` columns long.
pub fn bar(share: f64, width: usize) -> String {
    let halves = (share.clamp(0.0, 1.0) * 2.0 * width as f64).round() as usize;
    "━".repeat(halves / 2) + if halves % 2 == 1 { "╸" } else { "" }
}

/// The examples that end a command's help.
pub fn examples(commands: &[&str]) -> StyledStr {
    let heading = AnsiColor::Green.on_default().bold();
    format!("{heading}Examples:{heading:#}\n  {}", commands.join("\n  ")).into()
}

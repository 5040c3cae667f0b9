//! Printing for people and for programs. Colours come from `console::style`, which honours `NO_COLOR` and pipes.

mod file;
mod help;
mod json;
mod progress;
mod streams;
mod table;
mod text;
pub mod units;

pub use file::write_file;
pub use help::{HELP_STYLES, examples};
pub use json::json_line;
pub use progress::Progress;
pub use streams::{Out, is_standard_stream, is_terminal, note, print, width};
pub use table::{Align, Table};
pub use text::{listed, printable, printable_lines, shortened};

//! The `trommel` command: file formats, arguments and printing around the library.

mod arguments;
mod commands;
mod declarations;
mod exit;
mod ingest;
mod input;
mod interrupt;
mod open;
mod output;
mod source;
mod spelling;
mod undo;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    exit::status_of(commands::Cli::parse().run())
}

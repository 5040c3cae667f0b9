//! The `trommel` command: file formats, arguments and printing around the library.

mod commands;
mod exit;
mod input;
mod output;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    exit::status_of(commands::Cli::parse().run())
}

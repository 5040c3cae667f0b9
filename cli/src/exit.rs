//! How the process ends: one plain message, and a status.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use console::style;

use crate::output::printable_lines;

/// Arguments that make no sense together, where the argument parser cannot tell.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Reports a failure on standard error. The status is 2 for wrong usage, 1 for any other failure, and 0 when the
/// reader of the output has merely gone away.
pub fn status_of(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    let heading = style("error:").for_stderr().red().bold();
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "{heading} {}", printable_lines(&message(&error)));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// The place and its causes, without those that an outer error has already spelt out.
fn message(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.ends_with(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

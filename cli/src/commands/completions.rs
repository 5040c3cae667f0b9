//! `trommel completions`.

use std::io::Write;

use anyhow::Result;
use clap_complete::Shell;

use crate::output;

/// Print the script that lets a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = output::examples(&[
    "trommel completions bash > ~/.local/share/bash-completion/completions/trommel",
    "trommel completions fish > ~/.config/fish/completions/trommel.fish",
]))]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, mut command: clap::Command) -> Result<()> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "trommel", &mut script);
        output::print(|out| Ok(out.write_all(&script)?))
    }
}

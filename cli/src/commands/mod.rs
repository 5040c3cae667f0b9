//! The commands. Each module has an `Args` that holds its arguments and runs it.

mod completions;

use anyhow::Result;
use clap::builder::Styles;
use clap::builder::styling::AnsiColor;
use clap::{CommandFactory, Parser};

const STYLES: Styles = Styles::styled()
    .header(AnsiColor::Green.on_default().bold())
    .usage(AnsiColor::Green.on_default().bold())
    .literal(AnsiColor::Cyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

/// Index, search and classify files of text
#[derive(Parser)]
#[command(name = "trommel", version, styles = STYLES, max_term_width = 110)]
pub enum Cli {
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Completions(args) => args.run(Self::command()),
        }
    }
}

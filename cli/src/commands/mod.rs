//! The commands. Each command's module has an `Args` that holds its arguments and runs it.

mod check;
mod classify;
mod compare;
mod completions;
mod delete;
mod evaluate;
mod export;
mod game;
mod import;
mod index;
mod inspect;
mod lab_files;
mod merge;
mod recode;
mod run;
mod search;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::output::HELP_STYLES;

/// Index, search and classify files of text
#[derive(Parser)]
#[command(name = "trommel", version, styles = HELP_STYLES, max_term_width = 110)]
pub enum Cli {
    Index(index::Args),
    Search(search::Args),
    Classify(classify::Args),
    Evaluate(evaluate::Args),
    Delete(delete::Args),
    Merge(merge::Args),
    Check(check::Args),
    Run(run::Args),
    Inspect(inspect::Args),
    Recode(recode::Args),
    Compare(compare::Args),
    Export(export::Args),
    Import(import::Args),
    Game(game::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Index(args) => args.run(),
            Self::Search(args) => args.run(),
            Self::Classify(args) => args.run(),
            Self::Evaluate(args) => args.run(),
            Self::Delete(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Recode(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Game(args) => args.run(),
            Self::Completions(args) => args.run(Self::command()),
        }
    }
}

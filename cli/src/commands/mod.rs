//! The commands. Each module has an `Args` that holds its arguments and runs it.

mod check;
mod classify;
mod completions;
mod delete;
mod evaluate;
mod game;
mod index;
mod merge;
mod search;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::lab;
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
    Run(lab::run::Args),
    Inspect(lab::inspect::Args),
    Recode(lab::recode::Args),
    Compare(lab::compare::Args),
    Export(lab::export::Args),
    Import(lab::import::Args),
    Game(game::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Run(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Recode(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Index(args) => args.run(),
            Self::Search(args) => args.run(),
            Self::Classify(args) => args.run(),
            Self::Evaluate(args) => args.run(),
            Self::Delete(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Game(args) => args.run(),
            Self::Completions(args) => args.run(Self::command()),
        }
    }
}

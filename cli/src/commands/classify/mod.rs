//! `trommel classify`.

mod answer;
mod args;
mod asker;
mod listing;
mod rows;

pub use args::Args;

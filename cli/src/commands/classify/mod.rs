//! `trommel classify`.

mod answer;
mod args;
mod listing;
mod rows;

pub use args::Args;

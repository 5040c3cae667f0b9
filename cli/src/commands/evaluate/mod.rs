//! `trommel evaluate`.

mod args;
mod figures;

pub use args::Args;

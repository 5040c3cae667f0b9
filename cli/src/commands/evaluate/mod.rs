//! `trommel evaluate`.

mod args;
mod figures;
mod trial;

pub use args::Args;

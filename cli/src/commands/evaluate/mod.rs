//! `trommel evaluate`.

mod args;
mod figures;
mod protocol;
mod trial;

pub use args::Args;

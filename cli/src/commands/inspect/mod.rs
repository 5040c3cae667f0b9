//! `trommel inspect`.

mod args;
mod sizes;
mod terms;

pub use args::Args;

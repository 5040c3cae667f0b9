//! `trommel search`.

mod args;
mod json;
mod page;

pub use args::Args;

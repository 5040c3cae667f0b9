//! The index and its writer, through the public API.

mod commits;
mod copying;
mod merging;
mod operations;
mod support;

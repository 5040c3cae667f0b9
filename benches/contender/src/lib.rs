//! The line protocol that every engine in the comparison speaks, and its server for engines in Rust.
//!
//! A request is a line of words parted by tabs. Its answer is a number.
//!
//! | Request | Does | Answer |
//! |---|---|---|
//! | `CLOCK` | | nanoseconds of CPU time so far |
//! | `WRITE folder layout threads merging` | opens or creates a writer; see [`Setup`] | 0 |
//! | `ADD corpus n` | adds a corpus, committing after every `n` passages | passages |
//! | `LOAD corpus n step` | keeps every `step`th passage in memory, up to `n` | passages |
//! | `REPLACE n` | replaces the loaded passages by id, committing after every `n` | passages |
//! | `DELETE share` | deletes one of the [`Passage::shares`], and commits | 0 |
//! | `MERGE` | merges into one segment, and commits | 0 |
//! | `CLOSE` | closes the writer and the reader | 0 |
//! | `ANALYZE plain` or `stems` | analyses the loaded passages | tokens |
//! | `OPEN folder` | opens a reader | live documents |
//! | `FETCH doc,doc,..` | reads stored documents | how many have a text |
//! | `action kind text` | searches; see [`Action`] and [`Ask`] | depends on the action |

mod passage;
mod request;
mod server;

pub use passage::{Passage, for_each_passage};
pub use request::{Action, Ask, Layout, Setup};
pub use server::{Engine, Reader, Writer, serve};

/// Any failure ends the benchmark, so only its message matters.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

//! An index as it changes: its files, its commits and its one writer.
//!
//! `manifest` names the files of a `commit`. The `writer` keeps a `draft` of the next one: segments, and a `buffer` of
//! documents that threads invert a `batch` at a time. `merges` join the segments that `merge_policy` picks.
//! `check` looks for damage, and `salvage` copies what it has spared.

mod batch;
mod buffer;
mod check;
mod commit;
mod draft;
mod files;
mod handle;
mod ids;
mod inverted;
mod manifest;
mod merge_policy;
mod merges;
mod options;
mod reconcile;
mod rewrite;
mod salvage;
mod sieve;
mod workers;
mod writer;

pub use check::CheckReport;
pub use handle::Index;
pub use inverted::InvertedDocuments;
pub use options::{IndexOptions, WriterOptions};
pub use salvage::{Loss, SalvageReport};
pub use writer::Writer;

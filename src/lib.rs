//! An embedded search engine whose index is also a text classifier.
//!
//! An [`Index`] has one [`Writer`], and gives [`Snapshot`]s to search. A [`Query`] says what to find, and a [`Search`]
//! what to return. [`classify`] learns labels from a snapshot, and [`lab`] is for experiments with formats and ranking.
//!
//! ```
//! let index = trommel::Index::in_memory()?;
//! let writer = index.writer()?;
//! writer.add("n1", [("title", "Tide tables"), ("body", "Low water at noon")])?;
//! writer.commit()?;
//! assert_eq!(index.search("water", 10)?[0].id, "n1");
//! # Ok::<(), trommel::Error>(())
//! ```

#[doc(inline)]
pub use trommel_classify as classify;
pub use trommel_engine::*;
#[doc(inline)]
pub use trommel_lab as lab;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/benchmark-runs.md")]
struct BenchmarkRuns;

#[cfg(doctest)]
#[doc = include_str!("../docs/classification.md")]
struct Classification;

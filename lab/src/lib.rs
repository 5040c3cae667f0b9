//! Tools for experiments with storage formats and for retrieval benchmarks.

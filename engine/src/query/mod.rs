//! Queries as data, and the ways to write them.

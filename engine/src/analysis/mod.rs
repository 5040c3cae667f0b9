//! Turns text into terms.

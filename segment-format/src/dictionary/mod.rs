//! The term dictionary: front-coded blocks of 32 terms, under an FST that finds the block of any term.
//!
//! An FST of every term would cost a fifth of indexing time, and would have to be verified whole before the first
//! look-up. This one has a key a block, and the blocks are verified as they are touched.

mod block;
mod cursor;
mod layout;
mod walk;
mod writer;

pub(crate) use cursor::DictionaryCursor;
pub(crate) use layout::{DictionaryLayout, Entry};
pub use walk::Automaton;
pub(crate) use writer::DictionaryWriter;

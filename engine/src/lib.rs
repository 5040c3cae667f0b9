//! Trommel's search engine.

mod analysis;
mod error;
pub mod limits;
mod model;
mod query;

pub use analysis::*;
pub use error::{Error, Result};
pub use model::*;
pub use query::*;

//! A linear classifier with calibrated probabilities.

mod calibration;
mod corpus;
mod file;
mod model;
mod shortlist;
mod solver;
mod tf_idf;
mod train;

pub use model::{Linear, LinearOptions};

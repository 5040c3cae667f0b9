//! A linear classifier with calibrated probabilities.

mod calibration;
mod corpus;
mod file;
mod model;
mod replace;
mod shortlist;
mod solver;
mod tf_idf;
mod train;
mod vectors;

pub use model::{Linear, LinearOptions};

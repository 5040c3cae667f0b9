//! The classifiers and their evaluation, through the public API.

mod contract;
mod corrected_faults;
mod evaluation;
mod formulas;
mod invariance;
mod linear;
mod lucene_cases;
mod splits;
mod support;

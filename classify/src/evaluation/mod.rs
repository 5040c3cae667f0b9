//! Measures a classifier on labelled documents.

mod cross_validation;
mod examples;
mod figures;
mod report;

pub use cross_validation::cross_validate;
pub use examples::Examples;
pub use figures::{Confusion, Coverage, Evaluation, LabelFigures, Mistake};
pub use report::html_report;

//! Measures a classifier on labelled documents.

mod examples;
mod figures;
mod report;

pub use examples::Examples;
pub use figures::{Confusion, Coverage, Evaluation, LabelFigures, Mistake, cross_validate};
pub use report::html_report;

//! Retrieval benchmarks in the manner of TREC and BEIR: queries, judgments, runs and measures.

mod entry;
mod evaluation;
mod grades;
mod ids;
mod judgments;
mod lines;
mod markup;
mod measures;
mod run;
mod tagged;
mod topics;

pub use evaluation::Evaluation;
pub use judgments::Judgments;
pub use measures::Measure;
pub use run::{Ranking, Run, RunOptions};
pub use topics::{Topic, read_query_texts, read_topics};

//! What all classifiers do.

use trommel_engine::Document;
use trommel_segment_format::map_all;

use crate::error::Result;
use crate::explanation::Explanation;
use crate::fields::Input;
use crate::prediction::Prediction;

/// Offers labels for texts and documents. The same input always gets the same answer, on any thread.
pub trait Classifier: Send + Sync {
    /// The labels that it can give, in ascending order.
    fn labels(&self) -> &[String];

    /// Answers for a text or a document. An input with no known word gets an empty answer.
    fn predict(&self, input: Input) -> Result<Prediction>;

    /// Answers, and gives the grounds.
    fn explain(&self, input: Input) -> Result<Explanation>;

    /// Answers for a text.
    fn classify(&self, text: &str) -> Result<Prediction> {
        self.predict(Input::Text(text))
    }

    /// Answers for a document. Fields that the training set does not list are ignored.
    fn classify_document(&self, document: &Document) -> Result<Prediction> {
        self.predict(Input::Document(document))
    }

    /// Answers for each input, in order, on up to `threads` threads. Zero means one per core.
    fn classify_batch(&self, inputs: &[Input], threads: usize) -> Result<Vec<Prediction>> {
        map_all(threads, inputs, |&input| self.predict(input)).into_iter().collect()
    }

    /// The answer that is right for a document with this label. It is the label itself, except where a classifier
    /// treats several labels as one.
    fn expected_answer<'a>(&'a self, label: &'a str) -> &'a str {
        label
    }
}

//! Trims the answers of another classifier.

use crate::classifier::Classifier;
use crate::error::Result;
use crate::explanation::Explanation;
use crate::fields::Input;
use crate::prediction::Prediction;

pub(crate) struct Limited {
    pub(crate) classifier: Box<dyn Classifier>,
    pub(crate) threshold: Option<f64>,
    pub(crate) max_labels: Option<usize>,
}

impl Limited {
    fn trim(&self, mut prediction: Prediction) -> Prediction {
        if let Some(threshold) = self.threshold {
            prediction = prediction.at_least(threshold);
        }
        if let Some(count) = self.max_labels {
            prediction = prediction.truncated(count);
        }
        prediction
    }
}

impl Classifier for Limited {
    fn labels(&self) -> &[String] {
        self.classifier.labels()
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        Ok(self.trim(self.classifier.predict(input)?))
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        let Explanation { prediction, evidence } = self.classifier.explain(input)?;
        Ok(Explanation { prediction: self.trim(prediction), evidence })
    }

    fn expected_answer<'a>(&'a self, label: &'a str) -> &'a str {
        self.classifier.expected_answer(label)
    }
}

//! The confusion matrix, and the figures that follow from it.

use std::collections::BTreeMap;

use serde::Serialize;
use trommel_segment_format::map_all;

use super::examples::{Example, Examples};
use crate::classifier::Classifier;
use crate::error::{Result, require};

const MOST_MISTAKES: usize = 25;
const CALIBRATION_BINS: usize = 15;
const COVERAGE_POINTS: usize = 100;

/// How a classifier did on at least one example. An example with no answer counts as a miss.
///
/// An answer is right if it is any of the example's labels. A miss is counted against the lowest of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// By actual label, and then by answer.
    matrix: BTreeMap<String, Row>,
    /// The score of each answer, and whether it was right.
    answers: Vec<(f64, bool)>,
    mistakes: Vec<Mistake>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    answers: BTreeMap<String, u64>,
    unanswered: u64,
}

/// The figures of one label. A share with nothing to divide by is 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelFigures {
    /// The label.
    pub label: String,
    /// The examples that have it.
    pub support: u64,
    /// The examples that were given it.
    pub predicted: u64,
    /// The examples that have it and were given it.
    pub correct: u64,
    /// `correct / predicted`
    pub precision: f64,
    /// `correct / support`
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
}

/// One label taken for another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confusion {
    /// The right label.
    pub actual: String,
    /// The answer.
    pub predicted: String,
    /// How often.
    pub count: u64,
}

/// What abstaining below a threshold would give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Coverage {
    /// The lowest score that is answered.
    pub threshold: f64,
    /// The share of all examples that are answered.
    pub answered: f64,
    /// The share of those answers that are right.
    pub accuracy: f64,
}

/// A wrong answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// The document's id, if it has one.
    pub id: Option<String>,
    /// The start of its text.
    pub text: String,
    /// The right label.
    pub actual: String,
    /// The answer.
    pub predicted: String,
    /// The answer's score.
    pub score: f64,
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Like `entry(..).or_default()`, but copies the key only if it is new.
fn slot<'a, V: Default>(map: &'a mut BTreeMap<String, V>, key: &str) -> &'a mut V {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), V::default());
    }
    map.get_mut(key).expect("it was just inserted")
}

impl Evaluation {
    /// Classifies every example, on up to `threads` threads. Zero means one per core.
    pub fn of(classifier: &dyn Classifier, examples: &Examples, threads: usize) -> Result<Self> {
        require(!examples.is_empty(), "there is no labelled document to evaluate on")?;
        let answer = |example: &Example| -> Result<Option<(String, f64)>> {
            Ok(classifier.predict(examples.input(example))?.best().map(|best| (best.label.to_owned(), best.score)))
        };
        let mut evaluation = Self::empty();
        let mut wrong = Vec::new();
        for (example, answer) in examples.examples.iter().zip(map_all(threads, &examples.examples, answer)) {
            let lowest = classifier.expected_answer(&example.labels[0]);
            let Some((predicted, score)) = answer? else {
                slot(&mut evaluation.matrix, lowest).unanswered += 1;
                continue;
            };
            let is_right = example.labels.iter().any(|label| classifier.expected_answer(label) == predicted);
            let row = slot(&mut evaluation.matrix, if is_right { &predicted } else { lowest });
            *slot(&mut row.answers, &predicted) += 1;
            evaluation.answers.push((score, is_right));
            if !is_right {
                wrong.push((score, example, lowest, predicted));
            }
        }
        wrong.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (score, example, actual, predicted) in wrong.into_iter().take(MOST_MISTAKES) {
            let (id, text) = (example.document.id().map(str::to_owned), examples.excerpt(example));
            evaluation.mistakes.push(Mistake { id, text, actual: actual.to_owned(), predicted, score });
        }
        Ok(evaluation)
    }

    pub(super) fn empty() -> Self {
        Self { matrix: BTreeMap::new(), answers: Vec::new(), mistakes: Vec::new() }
    }

    /// Pools the results of another set of examples, such as the next fold.
    pub fn merge(&mut self, other: Self) {
        for (actual, row) in other.matrix {
            let own = self.matrix.entry(actual).or_default();
            own.unanswered += row.unanswered;
            row.answers.into_iter().for_each(|(predicted, count)| *own.answers.entry(predicted).or_default() += count);
        }
        self.answers.extend(other.answers);
        self.mistakes.extend(other.mistakes);
        self.mistakes.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.mistakes.truncate(MOST_MISTAKES);
    }

    /// The number of examples.
    pub fn total(&self) -> u64 {
        self.answers.len() as u64 + self.unanswered()
    }

    /// The number of right answers.
    pub fn correct(&self) -> u64 {
        self.answers.iter().filter(|&&(_, is_right)| is_right).count() as u64
    }

    /// The number of examples with no answer.
    pub fn unanswered(&self) -> u64 {
        self.matrix.values().map(|row| row.unanswered).sum()
    }

    /// The share of all examples that got a right answer.
    pub fn accuracy(&self) -> f64 {
        share(self.correct(), self.total())
    }

    /// The mean precision of the labels that some example has.
    pub fn macro_precision(&self) -> f64 {
        self.mean(|label| label.precision)
    }

    /// The mean recall of the labels that some example has.
    pub fn macro_recall(&self) -> f64 {
        self.mean(|label| label.recall)
    }

    /// The mean F1 of the labels that some example has.
    pub fn macro_f1(&self) -> f64 {
        self.mean(|label| label.f1)
    }

    fn mean(&self, figure: impl Fn(&LabelFigures) -> f64) -> f64 {
        self.per_label().iter().filter(|label| label.support > 0).map(figure).sum::<f64>() / self.matrix.len() as f64
    }

    /// The expected calibration error: how far the answers' scores are from the share that are right, averaged over 15
    /// equal ranges of score and weighted by the answers in each.
    pub fn calibration_error(&self) -> f64 {
        let mut gaps = [0.0; CALIBRATION_BINS];
        for &(score, is_right) in &self.answers {
            let bin = ((score * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
            gaps[bin] += score - f64::from(u8::from(is_right));
        }
        gaps.iter().map(|gap| gap.abs()).sum::<f64>() / self.answers.len().max(1) as f64
    }

    /// A cell of the confusion matrix: the examples of label `actual` that were given `predicted`, or no answer.
    pub fn count(&self, actual: &str, predicted: Option<&str>) -> u64 {
        let cell = |row: &Row| predicted.map_or(Some(row.unanswered), |label| row.answers.get(label).copied());
        self.matrix.get(actual).and_then(cell).unwrap_or(0)
    }

    /// Every label that an example has or was given, in ascending order.
    pub fn per_label(&self) -> Vec<LabelFigures> {
        let mut sums: BTreeMap<&str, (u64, u64)> = BTreeMap::new();
        for (actual, row) in &self.matrix {
            sums.entry(actual).or_default().0 = row.unanswered + row.answers.values().sum::<u64>();
            row.answers.iter().for_each(|(predicted, count)| sums.entry(predicted).or_default().1 += count);
        }
        let figures = |(label, (support, predicted)): (&str, (u64, u64))| {
            let correct = self.count(label, Some(label));
            let (precision, recall) = (share(correct, predicted), share(correct, support));
            let f1 = share(2 * correct, support + predicted);
            LabelFigures { label: label.to_owned(), support, predicted, correct, precision, recall, f1 }
        };
        sums.into_iter().map(figures).collect()
    }

    /// The `count` most frequent wrong cells of the confusion matrix.
    pub fn most_confused(&self, count: usize) -> Vec<Confusion> {
        let mut cells = Vec::new();
        for (actual, row) in &self.matrix {
            let wrong = row.answers.iter().filter(|(predicted, _)| *predicted != actual);
            cells.extend(wrong.map(|(predicted, &count)| (actual, predicted, count)));
        }
        cells.sort_by_key(|&(.., count)| std::cmp::Reverse(count));
        let confusion = |(actual, predicted, count): (&String, &String, u64)| Confusion {
            actual: actual.clone(),
            predicted: predicted.clone(),
            count,
        };
        cells.into_iter().take(count).map(confusion).collect()
    }

    /// Accuracy against the share answered, at up to 100 thresholds from the highest down.
    pub fn coverage(&self) -> Vec<Coverage> {
        let mut answers = self.answers.clone();
        answers.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut points, total) = (Vec::new(), self.total());
        let (mut answered, mut correct) = (0, 0);
        let step = |answered: usize| answered * COVERAGE_POINTS / answers.len();
        for tied in answers.chunk_by(|a, b| a.0 == b.0) {
            answered += tied.len();
            correct += tied.iter().filter(|&&(_, is_right)| is_right).count() as u64;
            if step(answered) > step(answered - tied.len()) {
                let answered = answered as u64;
                points.push(Coverage {
                    threshold: tied[0].0,
                    answered: share(answered, total),
                    accuracy: share(correct, answered),
                });
            }
        }
        points
    }

    /// The 25 wrong answers with the highest scores. Some will be wrong labels in the data.
    pub fn worst_mistakes(&self) -> &[Mistake] {
        &self.mistakes
    }
}

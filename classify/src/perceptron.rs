//! Lucene's perceptron, for two classes.

use std::sync::Arc;

use crate::classifier::Classifier;
use crate::error::{Error, Result, require};
use crate::explanation::Explanation;
use crate::features::{UNKNOWN, Word, WordMap};
use crate::fields::{Input, TextFields};
use crate::prediction::Prediction;
use crate::sparse::Rows;
use crate::training::TrainingSet;

/// How a [`Perceptron`] is trained.
#[derive(Clone, Debug, PartialEq)]
pub struct PerceptronOptions {
    /// The label that counts as true. If unset, it is "true" in any letter case.
    pub positive: Option<String>,
    /// The sum of weights at which a text becomes true. If unset, it is the mean length of a training document.
    pub bias: Option<f64>,
    /// Weights change after every this many documents, and at the end of a pass.
    pub batch_size: usize,
    /// The most passes over the training documents. Training stops after one with no mistake.
    pub passes: usize,
}

impl Default for PerceptronOptions {
    /// Up to ten passes.
    fn default() -> Self {
        Self { passes: 10, ..Self::lucene() }
    }
}

impl PerceptronOptions {
    /// One pass.
    pub fn lucene() -> Self {
        Self { positive: None, bias: None, batch_size: 1, passes: 1 }
    }
}

/// Tells one label from all others by a sum of whole-number word weights. It reads all its fields as one text.
///
/// It gives one label. The other side is named by its label if it has only one, and otherwise "false" or, where the
/// true label was named, "not" and that name.
pub struct Perceptron {
    fields: TextFields,
    sides: Sides,
    terms: WordMap,
    weights: Vec<u64>,
    bias: f64,
}

/// The two classes.
struct Sides {
    positive: Option<String>,
    /// The names of the sides that have training documents, in ascending order.
    names: Arc<[String]>,
    /// The places in `names` of the false side and the true side.
    places: [Option<u32>; 2],
}

fn is_true(positive: Option<&str>, label: &str) -> bool {
    positive.map_or_else(|| label.eq_ignore_ascii_case("true"), |positive| label == positive)
}

impl Sides {
    fn new(labels: &[String], positive: Option<&str>) -> Result<Self> {
        let (trues, falses): (Vec<_>, Vec<_>) = labels.iter().partition(|label| is_true(positive, label));
        if let (None, Some(example)) = (trues.first(), falses.first()) {
            if let Some(positive) = positive {
                return Err(Error::Invalid(format!("no training document has the positive label \"{positive}\"")));
            }
            require(
                falses.iter().all(|label| label.eq_ignore_ascii_case("false")),
                format_args!("no label is \"true\": name the perceptron's positive label, such as \"{example}\""),
            )?;
        }
        let name = |side: &[&String], collective: String| match side {
            [] => None,
            [only] => Some(only.to_string()),
            _ => Some(collective),
        };
        let rest = positive.map_or("false".to_owned(), |positive| format!("not {positive}"));
        let sides = [name(&falses, rest), name(&trues, "true".to_owned())];
        let mut names: Vec<String> = sides.iter().flatten().cloned().collect();
        names.sort();
        let places = sides.map(|side| side.map(|name| names.partition_point(|other| *other < name) as u32));
        Ok(Self { positive: positive.map(str::to_owned), names: names.into(), places })
    }

    fn is_true(&self, label: &str) -> bool {
        is_true(self.positive.as_deref(), label)
    }
}

impl Perceptron {
    /// With the default options.
    pub fn new(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &PerceptronOptions::default())
    }

    /// With [`PerceptronOptions::lucene`].
    pub fn lucene(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &PerceptronOptions::lucene())
    }

    /// With these options. The fields must be stored.
    pub fn with(training: &TrainingSet, options: &PerceptronOptions) -> Result<Self> {
        require(options.batch_size > 0 && options.passes > 0, "the batch size and the passes must be at least 1")?;
        require(options.bias.is_none_or(|bias| bias > 0.0 && bias.is_finite()), "the bias must be a number above 0")?;
        let fields = training.fields.clone();
        require(fields.iter().all(|field| field.boost == 1.0), "the perceptron takes no field boosts")?;
        let members = training.stored_members()?;
        let sides = Sides::new(&members.labels.names, options.positive.as_deref())?;

        let (mut terms, mut weights) = (WordMap::default(), Vec::new());
        let (mut docs, mut truths) = (Rows::new(), Vec::new());
        let mut doc = Vec::new();
        members.for_each(|document, labels| {
            fields.for_each_passage(Input::Document(&document), |passage| {
                Word::all_of(passage.tokens).for_each(|word| terms.prefetch(word));
                for word in Word::all_of(passage.tokens) {
                    let mut term = terms.get(word);
                    if term == UNKNOWN {
                        term = terms.get_or_insert(word, weights.len() as u32);
                        weights.push(0);
                    }
                    weights[term as usize] += 1;
                    doc.push(term);
                }
            });
            if !doc.is_empty() {
                docs.push_row(doc.drain(..));
                truths.push(labels.iter().any(|&label| sides.is_true(&members.labels.names[label as usize])));
            }
        })?;
        let bias = options.bias.unwrap_or(docs.entries().len() as f64 / docs.len().max(1) as f64);
        let mut perceptron = Self { fields, sides, terms, weights, bias };
        perceptron.learn(&docs, &truths, options);
        Ok(perceptron)
    }

    fn learn(&mut self, docs: &Rows<u32>, truths: &[bool], options: &PerceptronOptions) {
        let mut changes = vec![0_i64; self.weights.len()];
        let mut mistakes = Vec::new();
        for _ in 0..options.passes {
            let mut is_settled = true;
            for start in (0..docs.len()).step_by(options.batch_size) {
                let output = |doc| docs.row(doc).iter().map(|&term| self.weights[term as usize]).sum::<u64>() as f64;
                let batch = (start..docs.len()).take(options.batch_size);
                mistakes.extend(batch.filter(|&doc| (output(doc) >= self.bias) != truths[doc]));
                is_settled &= mistakes.is_empty();
                for &doc in &mistakes {
                    docs.row(doc).iter().for_each(|&term| changes[term as usize] += if truths[doc] { 1 } else { -1 });
                }
                for &term in mistakes.drain(..).flat_map(|doc| docs.row(doc)) {
                    let weight = &mut self.weights[term as usize];
                    *weight = weight.saturating_add_signed(std::mem::take(&mut changes[term as usize]));
                }
            }
            if is_settled {
                break;
            }
        }
    }

    /// The sum of the weights of the known words, if there are any.
    fn output(&self, input: Input, mut visit: impl FnMut(Word, u64)) -> Option<f64> {
        let mut output = None;
        self.fields.for_each_passage(input, |passage| {
            for word in Word::all_of(passage.tokens) {
                if let Some(&weight) = self.weights.get(self.terms.get(word) as usize) {
                    *output.get_or_insert(0.0) += weight as f64;
                    visit(word, weight);
                }
            }
        });
        output
    }

    fn answer(&self, output: f64) -> Prediction {
        let score = 1.0 - libm::exp(-(self.bias - output).abs() / self.bias);
        let side = self.sides.places[usize::from(output >= self.bias)];
        Prediction::new(&self.sides.names, side.map(|side| (side, score)))
    }
}

impl Classifier for Perceptron {
    fn labels(&self) -> &[String] {
        &self.sides.names
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        Ok(self.output(input, |_, _| {}).map(|output| self.answer(output)).unwrap_or_default())
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        let mut words = Vec::new();
        let Some(output) = self.output(input, |word, weight| words.push((word.text().to_owned(), weight as f64)))
        else {
            return Ok(Explanation::no_known_word());
        };
        let sign = if output >= self.bias { 1.0 } else { -1.0 };
        Ok(Explanation::from_words(self.answer(output), words.into_iter().map(|(word, weight)| (word, sign * weight))))
    }

    fn expected_answer<'a>(&'a self, label: &'a str) -> &'a str {
        let side = self.sides.places[usize::from(self.sides.is_true(label))];
        side.map_or(label, |side| &self.sides.names[side as usize])
    }
}

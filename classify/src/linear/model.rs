//! The trained model, and how it answers.

use std::sync::Arc;

use trommel_engine::Stemmer;

use super::corpus::Corpus;
use super::tf_idf;
use super::train::{Coefficients, train};
use crate::classifier::Classifier;
use crate::error::{Result, require};
use crate::explanation::{Contest, Explanation};
use crate::features::{Bag, Feature, Recipe, Vocabulary};
use crate::fields::{Input, TextFields};
use crate::prediction::Prediction;
use crate::training::{Members, TrainingSet};

/// How a [`Linear`] is trained.
#[derive(Clone, Debug)]
pub struct LinearOptions {
    /// The support vector machine's C, from 0.001 to 1000. Lower values fit the training documents less closely.
    pub cost: f32,
    /// Applied to the terms that the fields' analysers give. English by default.
    pub stemmer: Option<Stemmer>,
    /// Threads to train on. Zero means one per core. The model does not depend on it.
    pub threads: usize,
}

impl Default for LinearOptions {
    fn default() -> Self {
        Self { cost: super::train::tune("C", 1.0), stemmer: Some(Stemmer::english()), threads: 0 }
    }
}

/// A support vector machine per label, over words, stems and pairs of stems. Its scores are calibrated probabilities.
///
/// It is the most accurate classifier here. Once trained it needs no index, and can be [saved](Self::save).
pub struct Linear {
    pub(super) recipe: Recipe,
    pub(super) labels: Arc<[String]>,
    pub(super) vocabulary: Vocabulary,
    pub(super) idfs: Vec<f32>,
    pub(super) coefficients: Coefficients,
}

impl Linear {
    /// Trains with the default options. The fields must be stored.
    pub fn new(training: &TrainingSet) -> Result<Self> {
        Self::with(training, &LinearOptions::default())
    }

    /// Trains with these options.
    pub fn with(training: &TrainingSet, options: &LinearOptions) -> Result<Self> {
        require((0.001..=1000.0).contains(&options.cost), "the cost must be from 0.001 to 1000")?;
        let members = training.stored_members()?;
        let marked_fields = shorter_fields(members, &training.fields)?;
        let recipe = Recipe { fields: training.fields.clone(), forms: super::train::tune("FORMS", 1.0) > 0.0, marked_fields };
        let corpus = Corpus::read(members, &recipe, options.stemmer)?;
        let coefficients = train(&corpus, members.labels.len(), options.cost, options.threads);
        let Corpus { vocabulary, idfs, .. } = corpus;
        Ok(Self { recipe, labels: members.labels.names.clone(), vocabulary, idfs, coefficients })
    }

    /// The fields that it reads from a document.
    pub fn field_names(&self) -> Vec<&str> {
        self.recipe.fields.names()
    }

    fn vector(&self, input: Input) -> Option<Vec<(Feature, f32)>> {
        Bag::with(&self.recipe, &self.vocabulary, input, |bag| {
            let sizes = bag.blocks().iter().map(Vec::len);
            let mut vector = Vec::with_capacity(sizes.clone().sum());
            tf_idf::frequencies(bag).for_each(|entry| vector.push(entry));
            tf_idf::weigh(&mut vector, sizes, &self.idfs);
            vector
        })
    }

    fn sums(&self, vector: &[(Feature, f32)]) -> Vec<f32> {
        let weights = &self.coefficients.weights;
        let mut sums = weights.zero_scores();
        vector.iter().for_each(|&(feature, value)| weights.add(feature, value, &mut sums));
        sums
    }

    fn log_scores(&self, vector: &[(Feature, f32)]) -> impl Iterator<Item = f64> {
        let Coefficients { biases, sharpness, .. } = &self.coefficients;
        self.sums(vector).into_iter().zip(biases).map(move |(sum, bias)| sharpness * f64::from(sum + bias))
    }
}

/// All fields but the one with the most text, such as a title beside a body. Its few words would otherwise be drowned.
fn shorter_fields(members: &Members, fields: &TextFields) -> Result<Vec<usize>> {
    if fields.len() == 1 {
        return Ok(Vec::new());
    }
    let mut sizes = Vec::new();
    for field in fields.iter() {
        let is_indexed = members.view.schema().field(&field.name)?.is_indexed();
        sizes.push(if is_indexed { members.view.field_statistics(&field.name)?.token_count } else { u64::MAX });
    }
    let longest = (0..sizes.len()).max_by_key(|&field| sizes[field]);
    Ok((0..sizes.len()).filter(|&field| Some(field) != longest).collect())
}

impl Classifier for Linear {
    fn labels(&self) -> &[String] {
        &self.labels
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        let answer = |vector: Vec<_>| Prediction::from_log_scores(&self.labels, self.log_scores(&vector));
        Ok(self.vector(input).map(answer).unwrap_or_default())
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        let Some(vector) = self.vector(input) else { return Ok(Explanation::no_known_word()) };
        let log_scores: Vec<f64> = self.log_scores(&vector).collect();
        let (contest, texts) = (Contest::of(&log_scores), self.recipe.describe(&self.vocabulary, input));
        let weights = vector.iter().filter_map(|&entry| {
            let alone = self.sums(&[entry]);
            let lead = contest.lead(|label| alone[label].into());
            Some((texts.get(&entry.0)?.clone(), self.coefficients.sharpness * lead))
        });
        Ok(Explanation::from_words(Prediction::from_log_scores(&self.labels, log_scores.into_iter()), weights))
    }
}

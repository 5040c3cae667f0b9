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
        Self { cost: 1.0, stemmer: Some(Stemmer::english()), threads: 0 }
    }
}

/// A support vector machine per label, over stems and pairs of stems. Its scores are calibrated probabilities.
///
/// It is the most accurate classifier here. Once trained it needs no index, and can be [saved](Self::save).
pub struct Linear {
    pub(super) recipe: Recipe,
    pub(super) labels: Arc<[String]>,
    pub(super) vocabulary: Vocabulary,
    pub(super) idfs: Vec<f32>,
    /// What an unknown word is given.
    pub(super) unknown_idf: f32,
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
        let mut recipe = Recipe::new(&training.fields);
        recipe.marked_fields = shorter_fields(members, &recipe.fields)?;
        let corpus = Corpus::read(members, &recipe, options.stemmer)?;
        let coefficients = train(&corpus, members.labels.len(), options.cost, options.threads);
        let Corpus { vocabulary, idfs, vectors, .. } = corpus;
        let unknown_idf = tf_idf::idf(vectors.len(), 1);
        Ok(Self { recipe, labels: members.labels.names.clone(), vocabulary, idfs, unknown_idf, coefficients })
    }

    /// The fields that it reads from a document.
    pub fn field_names(&self) -> Vec<&str> {
        self.recipe.fields.names()
    }

    fn vector(&self, input: Input) -> Option<Vec<(Feature, f32)>> {
        Bag::with(&self.recipe, &self.vocabulary, input, |bag| {
            let mut vector = tf_idf::frequencies(bag);
            let unknown_squares = bag.unknown_words() as f32 * self.unknown_idf * self.unknown_idf;
            tf_idf::weigh(&mut vector, bag.blocks().iter().map(Vec::len), &self.idfs, unknown_squares);
            vector
        })
    }

    /// For each label, without its bias.
    fn sums(&self, vector: &[(Feature, f32)]) -> Vec<f32> {
        let mut sums = self.coefficients.weights.zero_scores();
        self.coefficients.weights.add(vector, &mut sums);
        sums
    }

    fn scores(&self, vector: &[(Feature, f32)]) -> impl ExactSizeIterator<Item = f32> {
        self.sums(vector).into_iter().zip(&self.coefficients.biases).map(|(sum, bias)| sum + bias)
    }

    fn answer(&self, vector: &[(Feature, f32)]) -> Prediction {
        let curve = self.coefficients.curve;
        Prediction::from_log_scores(&self.labels, self.scores(vector).map(|score| curve.log_score(score)))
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
        Ok(self.vector(input).map(|vector| self.answer(&vector)).unwrap_or_default())
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        let Some(vector) = self.vector(input) else { return Ok(Explanation::no_known_word()) };
        let scores: Vec<f64> = self.scores(&vector).map(f64::from).collect();
        let (contest, texts) = (Contest::of(&scores), self.recipe.describe(&self.vocabulary, input));
        let (best, runner_up) = contest.labels();
        let slope =
            self.coefficients.curve.slope_between(scores[best] as f32, scores[runner_up.unwrap_or(best)] as f32);
        let weights = vector.iter().filter_map(|&entry| {
            let alone = self.sums(&[entry]);
            Some((texts.get(&entry.0)?.clone(), slope * contest.lead(|label| alone[label].into())))
        });
        Ok(Explanation::from_words(self.answer(&vector), weights))
    }
}

//! Multinomial naive Bayes over the presence of stems and their pairs.

use std::sync::Arc;

use foldhash::HashMap;
use trommel_engine::Stemmer;
use trommel_segment_format::map_all;

use super::counts::Counts;
use super::gains::{self, Gains, SMOOTHING_UNIT};
use crate::classifier::Classifier;
use crate::error::Result;
use crate::explanation::{Contest, Explanation};
use crate::features::{Bag, Feature, Recipe, Vocabulary};
use crate::fields::Input;
use crate::prediction::Prediction;
use crate::sparse::Sparse;
use crate::sums::Sums;
use crate::training::TrainingSet;

/// The counts of the largest segment are used as they are, and those of the others are laid over them. So after a small
/// commit, building one takes time in proportion to the smaller segments.
pub(super) struct Multinomial {
    recipe: Recipe,
    labels: Arc<[String]>,
    /// `None` if there is no training document.
    base: Option<Arc<Counts>>,
    overlay: Overlay,
    /// For each label, its column in the weights. Those of the base come first.
    columns: Vec<usize>,
    discounts: Vec<f32>,
    log_priors: Vec<f64>,
    /// For each label, the log probability of a feature that it has never held, less a part that all labels share.
    log_floors: Vec<f64>,
}

/// The whole rows, base included, of the features that the other segments hold.
struct Overlay {
    vocabulary: Arc<Vocabulary>,
    rows: HashMap<Feature, u32>,
    gains: Gains,
}

impl Multinomial {
    pub(super) fn new(training: &TrainingSet, stemmer: Option<Stemmer>, threads: usize) -> Result<Self> {
        let members = training.stored_members()?;
        let recipe = Recipe::new(&training.fields);
        let key = format!("bayes/{stemmer:?}");
        let segments: Vec<_> = members.view.segments().iter().filter(|segment| segment.doc_count() > 0).collect();
        let parts = map_all(threads, &segments, |segment| {
            training.derived(segment, &key, || Counts::read(segment, training.label_field(), &recipe, stemmer))
        });
        let mut parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
        parts.sort_by_key(|part| std::cmp::Reverse(part.vocabulary.len()));

        let labels = members.labels.names.clone();
        let number = |name: &String| labels.partition_point(|other| other < name);
        let (mut columns, mut totals, mut used) = (vec![usize::MAX; labels.len()], vec![0; labels.len()], 0);
        let mut columns_of_parts = Vec::new();
        for part in &parts {
            let place = |(name, total): (&String, &u64)| {
                let label = number(name);
                totals[label] += total;
                if columns[label] == usize::MAX {
                    (columns[label], used) = (used, used + 1);
                }
                columns[label] as u32
            };
            columns_of_parts.push(part.labels.names.iter().zip(&part.totals).map(place).collect());
        }
        let overlay = Overlay::new(&parts, &columns_of_parts, labels.len());

        let base = parts.into_iter().next();
        let smoothing = overlay.gains.smoothing + base.as_ref().map_or(0, |base| overlay.uncovered_smoothing(base));
        let log_floor = |&total: &u64| -libm::log(total as f64 + smoothing as f64 * SMOOTHING_UNIT);
        Ok(Self {
            log_priors: members.labels.counts.iter().map(|&count| libm::log(count as f64)).collect(),
            log_floors: totals.iter().map(log_floor).collect(),
            discounts: gains::discounts(labels.len()),
            base,
            recipe,
            labels,
            overlay,
            columns,
        })
    }

    /// The log likelihood of each label, given features with their boosts.
    fn log_likelihoods(&self, features: &mut [(Feature, f32)]) -> impl ExactSizeIterator<Item = f64> + use<'_> {
        let Overlay { rows, gains, .. } = &self.overlay;
        let mut tally = gains.start();
        let add_base = |run: &mut [_], tally: &mut _| {
            self.base.iter().for_each(|base| base.gains().add(run, &self.discounts, tally))
        };
        // The features are added in their own order, wherever their rows lie.
        let mut added = 0;
        for at in (0..features.len()).take_while(|_| !rows.is_empty()) {
            let (feature, boost) = features[at];
            if let Some(&row) = rows.get(&feature) {
                add_base(&mut features[added..at], &mut tally);
                gains.add(&mut [(row, boost)], &self.discounts, &mut tally);
                added = at + 1;
            }
        }
        add_base(&mut features[added..], &mut tally);
        let labels = self.columns.iter().zip(&self.log_floors);
        labels.map(move |(&column, floor)| f64::from(tally.gains[column]) + tally.evidence * floor)
    }

    fn log_scores(&self, bag: &Bag) -> impl ExactSizeIterator<Item = f64> {
        let likelihoods = self.log_likelihoods(&mut bag.to_vector(|entry| entry.boost));
        likelihoods.zip(&self.log_priors).map(|(likelihood, prior)| likelihood + prior)
    }
}

impl Overlay {
    /// Lays all but the first of `parts` over the first.
    fn new(parts: &[Arc<Counts>], columns_of_parts: &[Vec<u32>], labels: usize) -> Self {
        let (mut rows, mut merged) = (HashMap::default(), Sparse::new());
        let vocabulary = match parts {
            [] => Arc::default(),
            [only] => only.vocabulary.clone(),
            [base, others @ ..] => {
                let mut vocabulary = Vocabulary::extending(base.vocabulary.clone());
                // For each of the others, the row of the overlay that each of its own rows belongs to.
                let (mut sources, mut features) = (Sparse::new(), Vec::new());
                for part in others {
                    let numbers = vocabulary.absorb(&part.vocabulary);
                    sources.push_row((0..numbers.len()).map(|own| {
                        let row = *rows.entry(numbers[own]).or_insert_with(|| {
                            features.push(numbers[own] as usize);
                            features.len() as u32 - 1
                        });
                        (row, own as u32)
                    }));
                }
                let sources = Sparse::transposing(sources.rows(), features.len());
                let mut sums = Sums::new(labels);
                for (&feature, sources) in features.iter().zip(sources.rows()) {
                    let in_base = (feature < base.by_feature.len()).then_some((0, feature));
                    for (part, own) in
                        sources.iter().map(|&(other, own)| (other as usize + 1, own as usize)).chain(in_base)
                    {
                        for &(label, count) in parts[part].by_feature.row(own) {
                            sums.add(columns_of_parts[part][label as usize], count);
                        }
                    }
                    merged.push_row(sums.drain());
                }
                Arc::new(vocabulary)
            }
        };
        Self { vocabulary, rows, gains: Gains::new(&merged, labels) }
    }

    /// The smoothing of the base's features that have no row here.
    fn uncovered_smoothing(&self, base: &Counts) -> u64 {
        let covered =
            self.rows.keys().map(|&feature| feature as usize).filter(|&feature| feature < base.by_feature.len());
        let covered: u64 = covered.map(|feature| gains::smoothing(gains::total(base.by_feature.row(feature)))).sum();
        base.gains().smoothing - covered
    }
}

impl Classifier for Multinomial {
    fn labels(&self) -> &[String] {
        &self.labels
    }

    fn predict(&self, input: Input) -> Result<Prediction> {
        let answer = |bag: &Bag| Prediction::from_log_scores(&self.labels, self.log_scores(bag));
        Ok(Bag::with(&self.recipe, &self.overlay.vocabulary, input, answer).unwrap_or_default())
    }

    fn explain(&self, input: Input) -> Result<Explanation> {
        let texts = self.recipe.describe(&self.overlay.vocabulary, input);
        let explain = |bag: &Bag| {
            let log_scores: Vec<f64> = self.log_scores(bag).collect();
            let contest = Contest::of(&log_scores);
            let weights = bag.entries().map(|entry| {
                let alone: Vec<f64> = self.log_likelihoods(&mut [(entry.feature, entry.boost)]).collect();
                (texts[&entry.feature].clone(), contest.lead(|label| alone[label]))
            });
            Explanation::from_words(Prediction::from_log_scores(&self.labels, log_scores.into_iter()), weights)
        };
        Ok(Bag::with(&self.recipe, &self.overlay.vocabulary, input, explain).unwrap_or_else(Explanation::no_known_word))
    }
}

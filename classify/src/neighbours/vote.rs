//! Finds the neighbours and counts their votes.

use trommel_engine::{Query, ScoredDoc};

use crate::error::{Result, require};
use crate::explanation::{Evidence, Explanation, Neighbour};
use crate::prediction::Prediction;
use crate::training::{Searchable, Statistics, TrainingSet};

pub(super) const DEFAULT_K: usize = 10;

/// The training documents, of which the `k` best matches of a query vote.
pub(super) struct Voters {
    pub(super) training: Searchable,
    k: usize,
}

impl Voters {
    pub(super) fn new(training: &TrainingSet, k: usize, statistics: Statistics) -> Result<Self> {
        require(k > 0, "the number of neighbours must be at least 1")?;
        Ok(Self { training: Searchable::new(training, statistics)?, k })
    }

    pub(super) fn predict(&self, similar: &Query) -> Result<Prediction> {
        Ok(self.count(&self.training.snapshot.top_docs(similar, self.k)?))
    }

    pub(super) fn explain(&self, similar: &Query) -> Result<Explanation> {
        let hits = self.training.snapshot.top_docs(similar, self.k)?;
        let labels = self.training.labels();
        let describe = |hit: &ScoredDoc| {
            let (doc, id) = self.training.identify(hit.doc)?;
            let labels = labels.of_doc(hit.doc).map(|label| labels.names[label as usize].clone()).collect();
            Ok(Neighbour { doc, id, labels, similarity: hit.score })
        };
        let neighbours = hits.iter().map(describe).collect::<Result<_>>()?;
        Ok(Explanation { prediction: self.count(&hits), evidence: Evidence::Neighbours(neighbours) })
    }

    /// Each label of each neighbour gets that neighbour's share of the best score.
    fn count(&self, hits: &[ScoredDoc]) -> Prediction {
        let labels = self.training.labels();
        let mut votes = Vec::with_capacity(hits.len());
        for hit in hits.iter().filter(|hit| hit.score > 0.0) {
            let weight = f64::from(hit.score) / f64::from(hits[0].score);
            votes.extend(labels.of_doc(hit.doc).map(|label| (label, weight)));
        }
        let divisor = votes.len().min(self.k) as f64;
        votes.sort_by_key(|&(label, _)| label);
        let by_label = votes.chunk_by(|a, b| a.0 == b.0);
        let scores = by_label.map(|votes| (votes[0].0, votes.iter().map(|vote| vote.1).sum::<f64>() / divisor));
        Prediction::new(&labels.names, scores)
    }
}

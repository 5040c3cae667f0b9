//! Scores a run against judgments.

use super::{Judgments, Measure, Run};
use crate::{Error, Result};

/// Measures of each query that was both run and judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// What was measured.
    pub measures: Vec<Measure>,
    /// Each query's id, with a value for each measure. A query that found nothing has zeros.
    pub queries: Vec<(String, Vec<f64>)>,
}

impl Evaluation {
    /// Scores `run`. A document is relevant from the grade `least_relevant` up, which is usually 1; nDCG uses the
    /// grades themselves.
    ///
    /// As in trec_eval, documents of equal score are taken in descending order of id, whatever their ranks.
    pub fn new(run: &Run, judgments: &Judgments, measures: &[Measure], least_relevant: i32) -> Result<Self> {
        let (mut queries, mut hits) = (Vec::new(), Vec::new());
        for ranking in run.rankings() {
            let Some(grades) = judgments.grades(ranking.query()) else { continue };
            hits.clear();
            hits.extend(ranking.hits());
            hits.chunk_by_mut(|a, b| a.1 == b.1).for_each(|ties| ties.sort_unstable_by(|a, b| b.0.cmp(a.0)));
            let ranked: Vec<_> = hits.iter().map(|&(id, _)| grades.get(id)).collect();
            let ideal = grades.descending();
            let values = measures.iter().map(|measure| measure.of(&ranked, &ideal, least_relevant));
            queries.push((ranking.query().to_owned(), values.collect()));
        }
        if queries.is_empty() {
            return Err(Error::Invalid("none of the queries has judgments".to_owned()));
        }
        Ok(Self { measures: measures.to_vec(), queries })
    }

    /// Each measure with its mean over the queries.
    pub fn means(&self) -> impl Iterator<Item = (Measure, f64)> {
        let mean = |index: usize| {
            self.queries.iter().map(|(_, values)| values[index]).sum::<f64>() / self.queries.len() as f64
        };
        self.measures.iter().enumerate().map(move |(index, &measure)| (measure, mean(index)))
    }
}

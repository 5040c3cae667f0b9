//! One pass over the matches, which feeds the ranking and every summary.

use super::facets::{Facet, FacetCounter};
use super::numbers::{HistogramCounter, Interval, Summer};
use super::ranking::{Ranked, Ranking};
use super::results::Results;
use super::values::{Batch, SegmentValues};
use crate::error::{Error, Result};
use crate::model::FieldId;
use crate::{Collector, SegmentView, Snapshot};

enum Summary<'s> {
    Facet(FacetCounter<'s>),
    Statistics(Summer),
    Histogram(HistogramCounter),
}

pub(super) struct Gatherer<'s> {
    snapshot: &'s Snapshot,
    pub ranking: Option<Ranking<'s>>,
    summaries: Vec<(&'s str, FieldId, Summary<'s>)>,
    /// The base of the segment being read, and each summary's column in it.
    base: Option<u32>,
    columns: Vec<SegmentValues<'s>>,
    batch: Batch,
    total: u64,
}

impl<'s> Gatherer<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Self {
            snapshot,
            ranking: None,
            summaries: Vec::new(),
            base: None,
            columns: Vec::new(),
            batch: Batch::default(),
            total: 0,
        }
    }

    pub fn add_facet(&mut self, facet: &'s Facet) -> Result<()> {
        let (id, field) = self.snapshot.schema().exact(&facet.field, "a facet")?;
        self.summaries.push((&facet.field, id, Summary::Facet(FacetCounter::new(field.kind(), facet.limit))));
        Ok(())
    }

    pub fn add_statistics(&mut self, name: &'s str) -> Result<()> {
        let (id, field) = self.snapshot.schema().exact(name, "summing up")?;
        self.summaries.push((name, id, Summary::Statistics(Summer::new(field)?)));
        Ok(())
    }

    pub fn add_histogram(&mut self, name: &'s str, interval: Interval) -> Result<()> {
        let (id, field) = self.snapshot.schema().exact(name, "a histogram")?;
        self.summaries.push((name, id, Summary::Histogram(HistogramCounter::new(field, interval)?)));
        Ok(())
    }

    pub fn has_summaries(&self) -> bool {
        !self.summaries.is_empty()
    }

    /// Puts the summaries in `results`, and gives the ranked hits and the number of matches.
    pub fn finish(self, results: &mut Results) -> Result<(Vec<Ranked>, u64)> {
        for (name, _, summary) in self.summaries {
            let is_repeat = match summary {
                Summary::Facet(counter) => results.facets.insert(name.to_owned(), counter.finish()?).is_some(),
                Summary::Statistics(summer) => results.statistics.insert(name.to_owned(), summer.finish()).is_some(),
                Summary::Histogram(counter) => results.histograms.insert(name.to_owned(), counter.finish()).is_some(),
            };
            if is_repeat {
                return Err(Error::field(
                    name,
                    "a search takes one facet, one histogram and one set of statistics for each field",
                ));
            }
        }
        Ok((self.ranking.map_or(Ok(Vec::new()), Ranking::finish)?, self.total))
    }

    fn enter(&mut self, base: u32) -> Result<()> {
        // What a collector is handed lives only for the call, and the columns have to outlive it.
        let segments = self.snapshot.segments();
        let segment = &segments[segments.partition_point(|segment| segment.base() <= base) - 1];
        self.base = Some(base);
        self.columns.clear();
        for (_, id, summary) in &mut self.summaries {
            let values = SegmentValues::open(segment, *id)?;
            self.columns.push(values);
            if let Summary::Facet(counter) = summary {
                counter.enter(values);
            }
        }
        self.ranking.as_mut().map_or(Ok(()), |ranking| ranking.enter(segment))
    }
}

impl Collector for Gatherer<'_> {
    fn needs_scores(&self) -> bool {
        self.ranking.as_ref().is_some_and(Ranking::needs_scores)
    }

    fn collect(&mut self, segment: &SegmentView, docs: &[u32], scores: &[f32]) -> Result<()> {
        if self.base != Some(segment.base()) {
            self.enter(segment.base())?;
        }
        self.total += docs.len() as u64;
        if let Some(ranking) = &mut self.ranking {
            ranking.collect(docs, scores, &mut self.batch);
        }
        for ((_, _, summary), values) in self.summaries.iter_mut().zip(&self.columns) {
            match summary {
                Summary::Facet(counter) => counter.collect(values, docs, &mut self.batch),
                Summary::Statistics(summer) => summer.collect(values, docs, &mut self.batch),
                Summary::Histogram(counter) => counter.collect(values, docs, &mut self.batch),
            }
        }
        Ok(())
    }
}

//! Measures of one ranking, as trec_eval defines them.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A measure of how good a ranking is, from 0 to 1. It looks at the first `k` documents, or at all.
///
/// It parses from and displays as `ndcg@10`, `map`, `mrr@10`, `recall@100` or `precision@10`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// Normalised discounted cumulative gain, whose gain is the grade: trec_eval's `ndcg` and `ndcg_cut`.
    Ndcg(Option<usize>),
    /// Average precision: `map` and `map_cut`.
    Map(Option<usize>),
    /// One over the rank of the first relevant document: `recip_rank`.
    Mrr(Option<usize>),
    /// The share of the relevant documents that is found: `set_recall` and `recall`.
    Recall(Option<usize>),
    /// The share of the places that relevant documents take: `set_P` and `P`.
    Precision(Option<usize>),
}

impl Measure {
    /// The measures that papers most often report.
    pub const USUAL: [Self; 7] = [
        Self::Ndcg(Some(10)),
        Self::Map(None),
        Self::Mrr(None),
        Self::Mrr(Some(10)),
        Self::Precision(Some(10)),
        Self::Recall(Some(100)),
        Self::Recall(Some(1000)),
    ];

    /// How many documents it looks at, unless all.
    pub fn cutoff(self) -> Option<usize> {
        let (Self::Ndcg(k) | Self::Map(k) | Self::Mrr(k) | Self::Recall(k) | Self::Precision(k)) = self;
        k
    }

    /// `ranked` has the grade of each document found, if it is judged, and `ideal` all grades, descending.
    pub(super) fn of(self, ranked: &[Option<i32>], ideal: &[i32], least_relevant: i32) -> f64 {
        let k = self.cutoff().unwrap_or(usize::MAX);
        let ranked = &ranked[..k.min(ranked.len())];
        let relevant = ideal.partition_point(|&grade| grade >= least_relevant) as f64;
        let mut ranks =
            (1u32..).zip(ranked).filter(|(_, grade)| **grade >= Some(least_relevant)).map(|(rank, _)| f64::from(rank));
        let (part, whole) = match self {
            Self::Ndcg(_) => (gain(ranked.iter().map(|grade| grade.unwrap_or(0))), gain(ideal.iter().copied().take(k))),
            Self::Map(_) => (ranks.zip(1u32..).map(|(rank, found)| f64::from(found) / rank).sum(), relevant),
            Self::Mrr(_) => (1.0, ranks.next().unwrap_or(0.0)),
            Self::Recall(_) => (ranks.count() as f64, relevant),
            Self::Precision(k) => (ranks.count() as f64, k.unwrap_or(ranked.len()) as f64),
        };
        if part > 0.0 && whole > 0.0 { part / whole } else { 0.0 }
    }
}

fn gain(grades: impl Iterator<Item = i32>) -> f64 {
    grades
        .zip(2u32..)
        .filter(|&(grade, _)| grade > 0)
        .map(|(grade, place)| f64::from(grade) / f64::from(place).log2())
        .sum()
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Ndcg(_) => "ndcg",
            Self::Map(_) => "map",
            Self::Mrr(_) => "mrr",
            Self::Recall(_) => "recall",
            Self::Precision(_) => "precision",
        })?;
        self.cutoff().map_or(Ok(()), |k| write!(formatter, "@{k}"))
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let unknown = || {
            let known = "ndcg, map, mrr, recall and precision, each with an optional cutoff, as in ndcg@10";
            Error::Invalid(format!("unknown measure {text:?}; the measures are {known}"))
        };
        let (name, k) = match text.trim().split_once('@') {
            Some((name, k)) => (name, Some(k.parse().ok().filter(|&k| k > 0).ok_or_else(unknown)?)),
            None => (text.trim(), None),
        };
        Ok(match &*name.to_ascii_lowercase() {
            "ndcg" => Self::Ndcg(k),
            "map" | "ap" => Self::Map(k),
            "mrr" | "rr" => Self::Mrr(k),
            "recall" | "r" => Self::Recall(k),
            "precision" | "p" => Self::Precision(k),
            _ => return Err(unknown()),
        })
    }
}

//! Puts one query to a snapshot in every way, and compares the answers with the scan's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fastrand::Rng;
use trommel::{Collector, Explanation, Query, Search, SegmentView, Snapshot, Sort};

use crate::records::Record;

/// A match as the scan sees it.
pub struct Expected<'r> {
    pub doc: u32,
    pub score: f64,
    pub record: &'r Record,
}

struct Everything {
    scored: bool,
    hits: Vec<(u32, f32)>,
}

impl Collector for Everything {
    fn needs_scores(&self) -> bool {
        self.scored
    }

    fn collect(&mut self, segment: &SegmentView, docs: &[u32], scores: &[f32]) -> trommel::Result<()> {
        let score = |at: usize| if self.scored { scores[at] } else { 0.0 };
        self.hits.extend(docs.iter().enumerate().map(|(at, doc)| (segment.base() + doc, score(at))));
        Ok(())
    }
}

/// Every match in document order, with no pruning.
pub fn collect(snapshot: &Snapshot, query: &Query, scored: bool) -> Vec<(u32, f32)> {
    let mut everything = Everything { scored, hits: Vec::new() };
    snapshot.collect(query, &mut everything).unwrap();
    everything.hits
}

/// Like `assert_eq!`, but shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T], what: &str) {
    if let Some(at) = (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at)) {
        let lengths = (found.len(), expected.len());
        panic!("{what}: at {at} of {lengths:?}, found {:?} and expected {:?}", found.get(at), expected.get(at));
    }
}

fn is_close(found: f32, expected: f64) -> bool {
    (f64::from(found) - expected).abs() <= 1e-4 * expected
}

pub fn check(snapshot: &Snapshot, query: &Query, expected: &[Expected], random: &mut Rng) {
    let docs: Vec<u32> = expected.iter().map(|each| each.doc).collect();
    let docs_of = |hits: &[(u32, f32)]| hits.iter().map(|hit| hit.0).collect::<Vec<_>>();
    let all = collect(snapshot, query, true);
    assert_same(&docs_of(&all), &docs, "matches");
    assert_same(&docs_of(&collect(snapshot, query, false)), &docs, "unscored matches");
    for (&(doc, score), each) in all.iter().zip(expected) {
        assert!(is_close(score, each.score), "document {doc} scores {score}, not {}", each.score);
    }
    assert_eq!(snapshot.count(query).unwrap(), docs.len() as u64, "count");
    assert_eq!(snapshot.count(&Query::parse(&query.to_string()).unwrap()).unwrap(), docs.len() as u64, "as printed");
    check_top(snapshot, query, &all, random);
    check_explanations(snapshot, query, &all, random);
    check_sort_and_facet(snapshot, query, expected);
}

/// Pruning may change nothing, not even the last bit of a score.
fn check_top(snapshot: &Snapshot, query: &Query, all: &[(u32, f32)], random: &mut Rng) {
    let mut ranked: Vec<(u32, u32)> = all.iter().map(|&(doc, score)| (doc, score.to_bits())).collect();
    ranked.sort_unstable_by_key(|&(doc, score)| (Reverse(score), doc));
    let other = [0, 2, random.usize(..300), 1000, all.len(), usize::MAX][random.usize(..6)];
    for k in [1, 10, 100, other] {
        let (counted, count) = snapshot.top_docs_and_count(query, k).unwrap();
        assert_eq!(count, all.len() as u64, "count beside the top {k}");
        for (top, what) in [(snapshot.top_docs(query, k).unwrap(), "top"), (counted, "counted top")] {
            let top: Vec<_> = top.iter().map(|hit| (hit.doc, hit.score.to_bits())).collect();
            assert_same(&top, &ranked[..k.min(ranked.len())], &format!("{what} {k}"));
        }
    }
}

fn check_explanations(snapshot: &Snapshot, query: &Query, all: &[(u32, f32)], random: &mut Rng) {
    for doc in random.choice(all).map(|hit| hit.0).into_iter().chain(random.choice(0..snapshot.max_doc())) {
        let explanation = snapshot.explain(query, doc).unwrap();
        let score = all.iter().find(|hit| hit.0 == doc).map(|hit| hit.1);
        assert_eq!(explanation.as_ref().map(|explanation| explanation.value), score, "explaining document {doc}");
        explanation.iter().for_each(assert_adds_up);
    }
}

fn assert_adds_up(explanation: &Explanation) {
    let parts = explanation.details.iter().map(|detail| f64::from(detail.value));
    if explanation.description.starts_with("sum of") {
        assert!(is_close(explanation.value, parts.sum()), "{explanation}");
    } else if explanation.description.ends_with("boost * idf * tf") {
        assert!(is_close(explanation.value, parts.product()), "{explanation}");
    }
    explanation.details.iter().for_each(assert_adds_up);
}

fn check_sort_and_facet(snapshot: &Snapshot, query: &Query, expected: &[Expected]) {
    let results = snapshot.find(&Search::new(query).sort(Sort::descending("price")).facet("tag")).unwrap();
    let mut by_price: Vec<&Record> = expected.iter().map(|each| each.record).collect();
    by_price.sort_by_cached_key(|record| Reverse(record.lots.iter().max()));
    let ids: Vec<&String> = results.hits.iter().map(|hit| &hit.id).collect();
    assert_same(&ids, &Vec::from_iter(by_price.iter().take(10).map(|record| &record.id)), "ids by price");

    let mut tags = BTreeMap::<&str, u64>::new();
    expected.iter().flat_map(|each| &each.record.tags).for_each(|tag| *tags.entry(tag).or_default() += 1);
    let counts = results.facets["tag"].iter().map(|each| (each.value.as_str().unwrap(), each.count));
    assert_eq!(counts.collect::<BTreeMap<_, _>>(), tags, "tags");
}

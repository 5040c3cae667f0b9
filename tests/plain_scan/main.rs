//! Random changes and queries of every kind, judged by a plain scan of the documents.
//!
//! `TROMMEL_LONG_TESTS=n` runs n times as many seeds, and `TROMMEL_SEED=n` only the one that a failure printed.

mod checks;
mod history;
mod questions;
mod records;
mod scan;

use std::process::Command;

use fastrand::Rng;
use trommel::{Bm25, IndexOptions, MoreLikeThis, Query, Snapshot};
use trommel_segment_format::simd_levels;

use checks::{Expected, assert_same};
use history::History;
use questions::Asker;
use records::Record;
use scan::Scan;

/// Prints its text if a panic passes through.
struct OnFailure(String);

impl Drop for OnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

fn for_each_seed(seeds: u64, mut test: impl FnMut(&mut Rng)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let all = 0..seeds * number("TROMMEL_LONG_TESTS").unwrap_or(1);
    for seed in number("TROMMEL_SEED").map_or(all, |seed| seed..seed + 1) {
        let _seed = OnFailure(format!("to run it again: TROMMEL_SEED={seed}"));
        test(&mut Rng::with_seed(seed));
    }
}

fn random_scoring(random: &mut Rng) -> Bm25 {
    if random.bool() {
        return Bm25::default();
    }
    let (k1, b) = ([0.0, 0.3, 0.9, 1.2, 3.0][random.usize(..5)], [0.0, 0.4, 0.75, 1.0][random.usize(..4)]);
    Bm25 { k1, b, exact_lengths: random.u8(..3) == 0 }
}

/// The documents whose statistics a snapshot scores by.
#[derive(Clone, Copy, PartialEq)]
enum Statistics {
    OfAll,
    OfVisible,
}

/// Asks random questions of a snapshot or view. `records` has one for each document number.
fn interrogate(snapshot: &Snapshot, records: &[&Record], statistics: Statistics, questions: usize, random: &mut Rng) {
    let mut visible = vec![false; records.len()];
    snapshot.docs().for_each(|doc| visible[doc as usize] = true);
    let docs: Vec<usize> = (0..records.len()).filter(|&doc| visible[doc] || statistics == Statistics::OfAll).collect();
    let mut scan = Scan::new(docs.iter().map(|&doc| records[doc]).collect());
    let layout: Vec<_> = snapshot.segments().iter().map(|segment| (segment.doc_count(), segment.max_doc())).collect();
    for _ in 0..questions {
        scan.scoring = random_scoring(random);
        let (query, scores) = Asker { scan: &scan, random }.question();
        let _case = OnFailure(format!("query: {query}\nwith {:?}, on segments of {layout:?}", scan.scoring));
        let matches = docs.iter().zip(scores).filter(|&(&doc, _)| visible[doc]);
        let expected =
            matches.filter_map(|(&doc, score)| Some(Expected { doc: doc as u32, score: score?, record: records[doc] }));
        checks::check(&snapshot.with_scoring(scan.scoring).unwrap(), &query, &Vec::from_iter(expected), random);
    }
}

/// Questions the latest commit, and a view of it.
fn interrogate_index(history: &History, questions: usize, random: &mut Rng) {
    let snapshot = history.snapshot();
    let records = history.records_of(&snapshot);
    interrogate(&snapshot, &records, Statistics::OfAll, questions, random);

    let (filter, kept) = Asker { scan: &Scan::new(records.clone()), random }.filter();
    let _view = OnFailure(format!("within {filter}"));
    let view = snapshot.within(&filter).unwrap();
    let expected: Vec<u32> = snapshot.docs().filter(|&doc| kept[doc as usize].is_some()).collect();
    assert_same(&Vec::from_iter(view.docs()), &expected, "the view's documents");
    match random.u8(..4) {
        0 => interrogate(&view.with_snapshot_statistics(), &records, Statistics::OfAll, questions / 4, random),
        _ => interrogate(&view, &records, Statistics::OfVisible, questions / 4, random),
    }
}

#[test]
fn small_indexes_under_any_changes_match_the_scan() {
    for_each_seed(6, |random| {
        let mut history = History::new(random);
        let size = [8, 150, 900][random.usize(..3)];
        for _ in 0..6 {
            (0..8).for_each(|_| history.change(random, size));
            interrogate_index(&history, 20, random);
        }
    });
}

#[test]
fn large_indexes_match_the_scan() {
    for_each_seed(1, |random| {
        let mut history = History::new(random);
        let size = random.usize(21_000..26_000);
        history.add(random, size, 0.0);
        history.commit();
        interrogate_index(&history, 100, random);
        for size in [4000, 300] {
            history.add(random, size, 0.3);
            history.delete(random, size / 2);
            history.commit();
        }
        interrogate_index(&history, 100, random);
        history.merge();
        interrogate_index(&history, 20, random);
    });
}

#[test]
fn a_view_equals_a_fresh_index_of_its_documents() {
    for_each_seed(6, |random| {
        let mut history = History::new(random);
        history.add(random, 1500, 0.1);
        (0..20).for_each(|_| history.change(random, 600));
        history.commit();
        let snapshot = history.snapshot();
        let records = history.records_of(&snapshot);
        let view = match random.u8(..4) {
            0 => snapshot.live(),
            1 => snapshot.within_docs(snapshot.docs().filter(|_| random.bool())),
            _ => snapshot.within(&Asker { scan: &Scan::new(records.clone()), random }.filter().0).unwrap(),
        };
        let scan = Scan::new(view.docs().map(|doc| records[doc as usize]).collect());
        let index = IndexOptions::new().schema(records::schema()).in_memory().unwrap();
        let writer = index.writer().unwrap();
        scan.records.iter().for_each(|record| writer.add_document(&record.document()).unwrap());
        writer.commit().unwrap();
        let both = [view, index.snapshot()];
        both.iter().for_each(|snapshot| assert_has_vocabulary(snapshot, &scan));
        for _ in 0..60 {
            assert_answer_alike(&both, &scan, random);
        }
    });
}

fn assert_has_vocabulary(snapshot: &Snapshot, scan: &Scan) {
    for field in ["text", "title", "tag"] {
        let statistics = snapshot.field_statistics(field).unwrap();
        assert_eq!((statistics.doc_count as usize, statistics.token_count as usize), scan.statistics(field), "{field}");
        let terms = snapshot.terms(field).unwrap().map(Result::unwrap);
        let found: Vec<_> = terms.map(|entry| (entry.term, entry.doc_freq as usize)).collect();
        let expected: Vec<_> =
            scan.vocabulary(field).map(|term| (term.to_owned(), scan.doc_freq(field, term))).collect();
        assert_same(&found, &expected, field);
    }
}

fn assert_answer_alike(both: &[Snapshot; 2], scan: &Scan, random: &mut Rng) {
    let ((query, _), scoring, word) =
        (Asker { scan, random }.question(), random_scoring(random), records::word(random));
    let _case = OnFailure(format!("query: {query}\nwith {scoring:?}, and the word {word}"));
    let like = MoreLikeThis::new("text", Vec::from_iter((0..40).map(|_| records::word(random))).join(" "));
    let [in_view, fresh] = both.each_ref().map(|snapshot| {
        let hits = snapshot.with_scoring(scoring).unwrap().search(&query, 200).unwrap();
        let similar = snapshot.similar_terms("text", &word, 2, 0).unwrap();
        (
            Vec::from_iter(hits.into_iter().map(|hit| (hit.id, hit.score))),
            Vec::from_iter(similar.into_iter().map(|each| (each.term, each.edits, each.doc_freq))),
            snapshot.like_this_terms(&like).unwrap(),
        )
    });
    assert_same(&in_view.0, &fresh.0, "hits");
    assert_same(&in_view.1, &fresh.1, "similar terms");
    assert_same(&in_view.2, &fresh.2, "telling terms");
}

/// The dictionary records at most 255 bytes as shared between neighbours.
#[test]
fn patterns_fit_keywords_that_share_long_starts() {
    for_each_seed(2, |random| {
        let start = |random: &mut Rng| "a".repeat([0, 253, 254, 255, 256, 300][random.usize(..6)]);
        let keywords: Vec<String> = (0..2000).map(|_| start(random) + &records::word(random)).collect();
        let index = IndexOptions::new().schema(records::schema()).in_memory().unwrap();
        let writer = index.writer().unwrap();
        keywords.iter().for_each(|keyword| writer.add_document(&[("tag", keyword)].into()).unwrap());
        writer.commit().unwrap();
        for _ in 0..30 {
            let pattern = start(random) + ["b?", "?ж*", "c*d", "??a", "жж?"][random.usize(..5)];
            let letters = |text: &str| Vec::from_iter(text.chars());
            let fitting = keywords.iter().filter(|keyword| scan::fits_wildcard(&letters(&pattern), &letters(keyword)));
            let count = index.snapshot().count(&Query::wildcard("tag", &pattern)).unwrap();
            assert_eq!(count, fitting.count() as u64, "{pattern}");
        }
    });
}

/// The instruction set is chosen once for a process, so each lesser one takes a process of its own.
#[test]
fn every_instruction_set_passes() {
    if std::env::var_os("TROMMEL_SIMD").is_some() {
        return;
    }
    for (name, _) in simd_levels().iter().rev().skip(1) {
        let mut tests = Command::new(std::env::current_exe().unwrap());
        let output = tests.arg("match_the_scan").env("TROMMEL_SIMD", name).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && printed.contains("2 passed"), "with TROMMEL_SIMD={name}:\n{printed}");
    }
}

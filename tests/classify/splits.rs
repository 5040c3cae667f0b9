//! Splits and folds.

use std::collections::BTreeSet;

use trommel::classify::*;
use trommel::{Document, Index, Query};

use crate::support::*;

fn ids(part: &TrainingSet) -> BTreeSet<String> {
    let view = part.view().unwrap();
    view.docs().map(|doc| view.id(doc).unwrap().unwrap()).collect()
}

fn sizes(part: &TrainingSet) -> Vec<u64> {
    part.label_counts().unwrap().into_iter().map(|(_, count)| count).collect()
}

#[test]
fn s1_shares_are_honoured_for_each_label() {
    let split = training_of(repeated(&[(10, "a", "x"), (20, "b", "x")])).split(0.1, 0.8, 0).unwrap();
    assert_eq!([&split.train, &split.validation, &split.test].map(sizes), [[1, 2], [1, 2], [8, 16]]);
}

#[test]
fn s2_every_label_keeps_a_training_document() {
    let training = training_of(["a", "a", "b", "c"].map(|label| labelled(label, "x")));
    assert_eq!(sizes(&training.split(0.1, 0.1, 0).unwrap().train), [2, 1, 1]);
    assert_eq!(sizes(&training.split(0.3, 0.6, 0).unwrap().train), [1, 1, 1]);
}

#[test]
fn s3_s5_every_labelled_document_lands_in_one_part_whatever_the_segments() {
    let (documents, unlabelled) = (topics(1, 60, 4, 0.5), Document::new().with("text", "x"));
    let whole = index_of([unlabelled.clone()].into_iter().chain(documents.clone()));
    let cut = index_of([unlabelled]);
    documents.chunks(7).for_each(|chunk| commit(&cut, chunk.to_vec()));
    let [whole, cut] = [&whole, &cut].map(|index| {
        let split = training_on(index, &["text"]).split(0.2, 0.3, 9).unwrap();
        [&split.train, &split.validation, &split.test].map(ids)
    });
    assert_eq!(whole, cut);
    assert_eq!(whole.iter().map(BTreeSet::len).sum::<usize>(), 60);
    assert_eq!(whole.iter().flatten().collect::<BTreeSet<_>>().len(), 60);
}

#[test]
fn s4_an_exported_part_keeps_its_schema_and_values() {
    let documents =
        topics(2, 40, 2, 0.7).into_iter().map(|document| document.with("label", "sci fi").with("year", 1999));
    let source = index_of(documents);
    let part = training_on(&source, &["text"]).split(0.0, 0.5, 0).unwrap().train;
    let folder = tempfile::tempdir().unwrap();
    part.export(&Index::open_or_create(folder.path()).unwrap()).unwrap();

    let copy = Index::open(folder.path()).unwrap();
    let exported = training_on(&copy, &["text"]);
    assert_eq!((ids(&exported), exported.label_counts().unwrap()), (ids(&part), part.label_counts().unwrap()));
    assert!(ids(&part).iter().all(|id| copy.snapshot().get(id).unwrap() == source.snapshot().get(id).unwrap()));
    assert_eq!(copy.snapshot().count(&Query::range("year", 1990..2000)).unwrap(), part.doc_count().unwrap());
    let [a, b] = [&part, &exported].map(|training| Knn::new(training).unwrap().classify("t0w1 common3").unwrap());
    assert_eq!(a, b);
}

#[test]
fn s6_shares_are_checked_and_the_seed_shuffles() {
    let training = training_of(topics(3, 100, 2, 0.5));
    for (validation, test) in [(0.9, 0.9), (0.5, 0.5), (-0.1, 0.2), (0.1, f64::NAN)] {
        assert_refused(training.split(validation, test, 0), "shares");
    }
    let test_part = |seed| ids(&training.split(0.0, 0.2, seed).unwrap().test);
    assert_eq!(test_part(1), test_part(1));
    assert_ne!(test_part(1), test_part(2));
}

#[test]
fn folds_are_stratified_and_cover_the_set() {
    let training = training_of(topics(4, 103, 3, 0.5));
    let mut tested = BTreeSet::new();
    for fold in training.folds(5, 0).unwrap() {
        assert!(sizes(&fold.test).iter().zip(sizes(&training)).all(|(part, whole)| part.abs_diff(whole / 5) <= 1));
        assert_eq!(&ids(&training) - &ids(&fold.test), ids(&fold.train));
        assert!(ids(&fold.test).into_iter().all(|id| tested.insert(id)));
    }
    assert_eq!(tested.len(), 103);
    assert_refused(training.folds(1, 0), "at least 2");
    assert_refused(training.folds(104, 0), "cannot fill");
}

use serde_json::json;

use crate::support::{Scratch, TICKETS, each};

/// One right, one wrong, one with no known word and one with no label.
const TEST: &str = "label,text\nshipping,parcel\nbilling,<script>app</script>\nbilling,zzz\n,card\n";

#[test]
fn a_test_file_gives_the_figures() {
    let scratch = Scratch::with("t.csv", TICKETS);
    scratch.write("test.csv", TEST);
    scratch.ok("classify t.csv --save m");
    for source in ["t.csv", "m"] {
        let figures = scratch.json(&format!("evaluate {source} --test test.csv --report r.html"));
        assert_eq!([&figures["total"], &figures["correct"], &figures["unanswered"]], [3, 1, 1]);
        assert_eq!(figures["confused"], json!([{"actual": "billing", "predicted": "technical", "count": 1}]));
        assert!(
            ["accuracy", "macro_f1", "train_seconds", "classify_seconds"].iter().all(|name| figures[name].is_f64())
        );
        assert!(scratch.read("r.html").contains("&#60;script&#62;app"));
    }
    assert!(scratch.ok("evaluate t.csv --test test.csv").contains("billing  technical      1"));
}

#[test]
fn folds_test_every_document_once_for_each_classifier() {
    let lines = Scratch::with("t.csv", TICKETS).json_lines("evaluate t.csv --folds 3 --with all").into();
    assert_eq!(each(&lines, "classifier"), json!(["linear", "knn", "fuzzy-knn", "bayes", "bm25-bayes"]));
    assert_eq!(each(&lines, "total"), json!([9, 9, 9, 9, 9]));
}

#[test]
fn what_is_tested_is_not_trained_on() {
    let figures = Scratch::with("t.csv", TICKETS).json("evaluate t.csv --test-on label:shipping");
    assert_eq!([&figures["total"], &figures["unanswered"]], [3, 3]);
}

#[test]
fn an_exported_split_gives_the_same_figures() {
    let scratch = Scratch::with("t.csv", TICKETS);
    let direct = scratch.json("evaluate t.csv --split 0.3 --export-split parts");
    assert_eq!(direct["total"], 3);
    assert_eq!(scratch.json("evaluate parts/train.idx --test parts/test.idx")["labels"], direct["labels"]);
    assert_eq!(scratch.json("search parts/train.idx *:*")["total"], 6);
    scratch.fails("evaluate t.csv --split 0.3 --export-split parts", 1, &["there already"]);
}

#[test]
fn a_test_file_has_to_fit_the_training_set() {
    let scratch = Scratch::with("t.csv", TICKETS);
    for (test, part) in [
        ("label,text\nShipping,a\n", "--similar-labels"),
        ("label,body\nbilling,a\n", "\"text\""),
        ("text\na\n", "\"label\""),
    ] {
        scratch.write("test.csv", test);
        scratch.fails("evaluate t.csv --test test.csv", 1, &["test.csv", part]);
    }
}

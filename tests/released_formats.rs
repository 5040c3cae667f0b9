//! An index that an earlier release wrote opens whole. The files in `fixtures` are never written again.

use std::fs;

use trommel::{
    Analyzer, Document, Field, Index, IndexOptions, Query, Schema, Search, Snapshot, Sort, WriterOptions, lab,
};

const QUERIES: [&str; 12] = [
    "*:*",
    "printer",
    "w3 cafe jams",
    "body:\"printers jam\"",
    "title:\"w1 w2\"~1",
    "note:rare*",
    "tag:t3 -open:true",
    "number:[-40 TO 900]",
    "price:>=12.5",
    "due:[2027-01-05 TO 2027-01-09]",
    "meta.floor:2",
    "id:d2397",
];

fn options() -> IndexOptions {
    lab::codecs().into_iter().fold(IndexOptions::new(), IndexOptions::codec)
}

/// What version 1's fixture was made from: every kind of field, of postings list and of column, in two segments.
fn fill_as_version_1(index: &Index) {
    let writer = index.writer_with(WriterOptions::new().auto_merge(false)).unwrap();
    for n in 0..2_500_i64 {
        let body = ["Printers jam, and printers jammed", "The café is shut", "Toner is low"][(n % 16).min(2) as usize];
        let floor = if n % 9 == 0 { format!(r#","meta":{{"floor":{}}}"#, n % 4) } else { String::new() };
        let json = format!(r#"{{"id":"d{}","title":"w{} w{}","body":"{body}"{floor}}}"#, n % 2_450, n % 18, n % 5);
        let mut document = Document::from_json(&json).unwrap().with("number", n * 7 - 100);
        (0..n % 3).for_each(|tag| document.push("tag", format!("t{}", (n + tag) % 7)));
        if n % 50 == 0 {
            document =
                document.with("note", format!("rare{n} ").repeat(n as usize % 70 + 1)).with("open", n % 100 == 0);
            document = document.with("price", n as f64 / 8.0).with("due", format!("2027-01-{:02}", n % 28 + 1));
        }
        writer.add_document(&document).unwrap();
        if n == 2_399 {
            writer.commit().unwrap();
        }
    }
    writer.delete_matching(&Query::equals("tag", "t6")).unwrap();
    writer.commit().unwrap();
}

fn schema_of_version_1() -> Schema {
    Schema::new()
        .with(Field::text("body").with_analyzer(Analyzer::english()))
        .with(Field::text("note").without_positions().with_codec("elias-fano"))
        .with(Field::keyword("tag"))
        .with(Field::integer("number").not_stored())
        .with(Field::date("due"))
}

fn assert_same_answers(stored: &Snapshot, fresh: &Snapshot) {
    assert_eq!(stored.schema(), fresh.schema());
    for text in QUERIES {
        let by_score = Search::new(Query::parse(text).unwrap()).limit(usize::MAX).facet("tag");
        for search in [by_score.clone(), by_score.sort(Sort::descending("number"))] {
            let [stored, fresh] = [stored, fresh].map(|snapshot| {
                let results = snapshot.find(&search).unwrap();
                let hits: Vec<_> = results.hits.iter().map(|hit| (hit.score, hit.document.to_json())).collect();
                (hits, results.facets)
            });
            assert!(!stored.0.is_empty() && stored == fresh, "{text}");
        }
    }
}

#[test]
fn version_1_opens_whole_and_can_be_changed() {
    let copy = tempfile::tempdir().unwrap();
    for file in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/index-v1")).unwrap().map(Result::unwrap)
    {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    assert!(options().check(copy.path()).unwrap().is_sound());
    let (stored, fresh) =
        (options().open(copy.path()).unwrap(), options().schema(schema_of_version_1()).in_memory().unwrap());
    fill_as_version_1(&fresh);
    assert_same_answers(&stored.snapshot(), &fresh.snapshot());

    for index in [&stored, &fresh] {
        let writer = index.writer().unwrap();
        writer.add("d100", [("body", "A printer in a later release")]).unwrap();
        writer.merge().unwrap();
    }
    assert_same_answers(&stored.snapshot(), &fresh.snapshot());
}

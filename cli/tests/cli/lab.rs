//! `run`, `inspect`, `recode`, `compare`, `export` and `import`.

use serde_json::json;

use crate::support::{Scratch, TICKETS, each};

fn collection() -> Scratch {
    let scratch = Scratch::with("tickets.csv", TICKETS);
    scratch.ok("index idx tickets.csv");
    scratch.write("queries.tsv", "q1\tlate parcel\nq2\t-app\nq3\tcard\n");
    scratch.write("qrels.txt", "q1 0 6 2\nq2 0 1 1\nq2 0 8 1\n");
    scratch
}

#[test]
fn run_scores_the_judged_queries_and_writes_their_rankings() {
    let scratch = collection();
    let report = scratch.json("run idx --queries queries.tsv --qrels qrels.txt --output out.run --per-query");
    assert_eq!([&report["queries"], &report["mrr"], &report["recall@100"]], [&json!(2), &json!(1.0), &json!(0.75)]);
    assert_eq!(report["per_query"]["q2"]["map"], 0.5);
    let ranking = scratch.read("out.run");
    assert!(ranking.lines().count() == 6 && ranking.starts_with("q1 Q0 4 1 ") && ranking.ends_with(" trommel\n"));
    assert_eq!(scratch.ok("run idx --queries queries.tsv --qrels qrels.txt --output - --threads 1"), ranking);
    assert_ne!(scratch.ok("run idx --queries queries.tsv --qrels qrels.txt --output - --fields text^2"), ranking);
    assert_ne!(scratch.ok("run idx --queries queries.tsv --qrels qrels.txt --output - --b 0"), ranking);

    let strict = scratch.json("run idx --queries queries.tsv --qrels qrels.txt --all-queries --relevant-from 2 -m P@2");
    assert_eq!([&strict["queries"], &strict["precision@2"]], [&json!(3), &json!(0.25)]);
    assert!(scratch.json("run idx --queries queries.tsv --qrels qrels.txt -k 10").get("recall@100").is_none());
}

#[test]
fn run_names_the_file_and_line_at_fault() {
    let scratch = collection();
    scratch.write("bad.txt", "q1 0 6 2\nq2 0 1 high\n");
    scratch.write("other.txt", "7 0 6 1\n");
    scratch.fails("run idx --queries queries.tsv --qrels bad.txt", 1, &["bad.txt: line 2", "high"]);
    scratch.fails("run idx --queries qrels.txt", 1, &["qrels.txt: line 1", "no id"]);
    scratch.fails("run idx --queries missing.tsv", 1, &["missing.tsv"]);
    scratch.fails("run idx --queries queries.tsv --qrels other.txt", 1, &["other.txt judges none", "q1"]);
    scratch.fails("run idx --queries queries.tsv --fields txet", 1, &["txet"]);
    scratch.fails("run idx --queries queries.tsv --qrels qrels.txt -k 5 -m ndcg@10", 2, &["only 5"]);
}

#[test]
fn inspect_shows_deleted_documents_and_their_terms_in_any_codec() {
    let scratch = collection();
    scratch.ok("delete idx id:5");
    let hits = scratch.json("search idx parcel");
    scratch.ok("recode idx --codec interpolative --fields text");
    assert_eq!(scratch.json("search idx parcel")["hits"], hits["hits"]);
    scratch.fails("recode idx --codec zip", 2, &["zip", "elias-fano"]);

    let segment = &scratch.json("inspect idx")["segments"][0];
    assert_eq!([&segment["live_docs"], &segment["deleted_docs"]], [8, 1]);
    assert_eq!(each(&segment["fields"], "codec"), json!(["packed", "packed", "interpolative"]));
    assert_eq!(each(&scratch.json_lines("inspect idx --lingering").into(), "term"), json!(["a", "courier", "lost"]));
    let postings = &scratch.json("inspect idx --term Parcel")["postings"];
    assert_eq!((each(postings, "id"), each(postings, "positions")), (json!(["4", null, "6"]), json!([[0], [3], [1]])));
    assert!(scratch.ok("inspect idx --term parcel").contains("(deleted)"));
    assert!(scratch.ok("inspect idx").contains("8 live documents and 1 deleted"));
}

#[test]
fn compare_reports_and_draws_the_chosen_codecs() {
    let scratch = collection();
    let report = scratch.json("compare idx --queries queries.tsv --codecs vbyte --svg chart.svg");
    assert_eq!(each(&report["codecs"], "codec"), json!(["packed", "vbyte"]));
    assert_eq!(report["codecs"][1]["bits_per_doc"], 8.0);
    assert!(scratch.read("chart.svg").contains(">vbyte</text>"));
    scratch.fails("compare idx --codecs zip", 2, &["zip", "pfor"]);
}

#[test]
fn an_exported_field_imports_with_its_name_and_analyser() {
    let scratch = collection();
    scratch.write("notes.csv", "id,title,body\na,one,tides turning\nb,two,the tide turns and turns\n");
    scratch.ok("index notes notes.csv --analyzer english");
    scratch.fails("export notes notes.ciff", 2, &["--field", "title, body"]);
    scratch.ok("export notes notes.ciff.gz --field body");
    scratch.ok("import copy notes.ciff.gz --codec pfor");
    let [original, copy] = ["notes", "copy"].map(|index| scratch.json(&format!("search {index} body:turned")));
    assert_eq!(each(&copy["hits"], "id"), json!(["b", "a"]));
    assert_eq!(each(&copy["hits"], "score"), each(&original["hits"], "score"));

    scratch.fails("import notes notes.ciff.gz", 1, &["body", "--field"]);
    scratch.fails("import new notes.csv", 1, &["notes.csv", "not a CIFF file"]);
    assert!(!scratch.path("new").exists());
}

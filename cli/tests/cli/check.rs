//! `trommel check`, and the other commands on a damaged index.

use std::fs;
use std::io::Write;

use serde_json::json;

use crate::support::{Scratch, TICKETS};

/// Flips a bit in the largest segment, at this share of its size, and gives the file's name.
fn damage(scratch: &Scratch, share: f64) -> String {
    let files = fs::read_dir(scratch.path("index")).unwrap().map(Result::unwrap);
    let largest = files.max_by_key(|file| file.metadata().unwrap().len()).unwrap();
    let mut bytes = fs::read(largest.path()).unwrap();
    let at = (bytes.len() as f64 * share) as usize;
    bytes[at] ^= 1;
    fs::write(largest.path(), bytes).unwrap();
    largest.file_name().into_string().unwrap()
}

/// 400 documents, whose stored notes take most of the segment.
fn with_notes() -> Scratch {
    let mut random = fastrand::Rng::with_seed(0);
    let mut note = || (0..500).map(|_| random.choice(['.', ',', ';', '!', '?', '-']).unwrap()).collect::<String>();
    let lines: String = (0..400).map(|id| format!("{}\n", json!({"id": id.to_string(), "note": note()}))).collect();
    let scratch = Scratch::with("notes.jsonl", lines);
    scratch.ok("index index notes.jsonl");
    scratch
}

#[test]
fn a_sound_index_passes() {
    let scratch = Scratch::with("tickets.csv", TICKETS);
    scratch.fails("check index", 1, &["no index"]);
    scratch.ok("index index tickets.csv");
    assert!(scratch.ok("check index").starts_with("index is sound: 9 documents in 1 segment"));
    assert_eq!(scratch.json("check index")["faults"], json!([]));
}

#[test]
fn damage_is_named_and_the_rest_is_salvaged() {
    let scratch = with_notes();
    let name = damage(&scratch, 0.5);
    scratch.fails("check index", 1, &["index is damaged", "--salvage"]);
    let printed = String::from_utf8(scratch.run("check index", "").stdout).unwrap();
    assert!(printed.contains(&name) && printed.contains("section stored fields"), "{printed}");

    let outcome = scratch.json("check index --salvage saved");
    let lost = outcome["losses"][0]["ids"].as_array().unwrap();
    assert!((1..40).contains(&lost.len()));
    assert_eq!((&outcome["lost"], &outcome["copied"]), (&json!(lost.len()), &json!(400 - lost.len())));
    assert_eq!(scratch.json("check saved")["documents"], outcome["copied"]);
    assert_eq!(scratch.json(&format!("search saved id:{}", lost[0]))["total"], 0);
    scratch.fails("check index --salvage saved", 1, &["already holds an index"]);
}

#[test]
fn a_merge_that_fails_after_the_commit_is_reported() {
    let scratch = with_notes();
    let name = damage(&scratch, 0.9);
    scratch.fails("delete index 'id:(1* 2*)'", 1, &["are committed", &name]);
    assert_eq!(scratch.json("search index id:1*")["total"], 0);
    scratch.write("one.csv", "id,note\nnew,text\n");
    scratch.fails("index index one.csv", 1, &["are committed", &name]);
}

#[test]
fn a_first_run_that_fails_removes_only_its_own_files() {
    let scratch = Scratch::new();
    let mut child = scratch.command("index index -").spawn().unwrap();
    while !scratch.path("index/trommel.manifest").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    scratch.write("index/trommel.log", "mine");
    child.stdin.take().unwrap().write_all(b"{\"body\": \"text\"}\n{\"body\": oops}\n").unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(fs::read_dir(scratch.path("index")).unwrap().count(), 1);
    assert_eq!(scratch.read("index/trommel.log"), "mine");
}

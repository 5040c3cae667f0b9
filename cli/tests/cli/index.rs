//! `index`, `delete` and `merge`.

use std::io::Write;

use serde_json::json;

use crate::support::{Scratch, TICKETS, each};

fn indexed(flags: &str) -> Scratch {
    let scratch = Scratch::with("t.csv", TICKETS);
    scratch.ok(&format!("index idx t.csv {flags}"));
    scratch
}

#[test]
fn appending_replaces_by_id_and_keeps_the_declarations() {
    let scratch = indexed("--analyzer english");
    scratch.write("more.csv", "ID,Label,Text,Note\n1,billing,overcharging,running\n10,billing,new,\n");
    let outcome = scratch.json("index idx more.csv");
    assert_eq!((&outcome["added"], &outcome["replaced"], &outcome["total"]), (&json!(2), &json!(1), &json!(10)));
    assert_eq!(each(&scratch.json("search idx '+overcharged +note:runs'")["hits"], "id"), json!(["1"]));
    scratch.fails("index idx more.csv --analyzer german", 1, &["\"text\"", "cannot change"]);
    scratch.write("odd.csv", "label,text\nBilling,x\n");
    scratch.fails("index idx odd.csv", 1, &["odd.csv, line 2", "\"billing\""]);
}

#[test]
fn a_failed_run_leaves_the_index_as_it_was() {
    let scratch = indexed("");
    let before = scratch.json("search idx *:*");
    scratch.write("bad.csv", "id,text,size\n1,changed,1\n11,new,big\n");
    scratch.fails("index idx bad.csv --integer size --strict", 1, &["bad.csv, line 3"]);
    scratch.fails("index idx t.csv missing.csv", 1, &["missing.csv"]);
    assert_eq!(scratch.json("search idx *:*"), before);
    assert_eq!(scratch.json("index idx bad.csv")["total"], 10);
}

#[test]
fn a_killed_run_leaves_the_index_as_it_was() {
    let scratch = indexed("");
    let mut child = scratch.command("index idx - --memory 1").spawn().unwrap();
    let lines: String = (0..40_000).map(|number| format!("{{\"id\": {number}, \"text\": \"w{number}\"}}\n")).collect();
    child.stdin.as_ref().unwrap().write_all(lines.as_bytes()).unwrap();
    scratch.fails("index idx t.csv", 1, &["another writer"]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.json("index idx t.csv")["total"], 9);
}

#[test]
fn a_killed_first_run_binds_the_next_to_no_declaration() {
    let lines: String = (0..40_000).map(|number| format!("{{\"id\": {number}, \"text\": \"w{number}\"}}\n")).collect();
    for (killed, next, total) in [("--stored-only id", "", 9), ("", "--stored-only id", 18)] {
        let scratch = Scratch::with("t.csv", TICKETS);
        let arguments = format!("index idx - --memory 1 --strict --keyword text --analyzer german {killed}");
        let mut child = scratch.command(&arguments).spawn().unwrap();
        child.stdin.as_ref().unwrap().write_all(lines.as_bytes()).unwrap();
        scratch.fails(&format!("index idx t.csv {next}"), 1, &["another writer"]);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(scratch.json(&format!("index idx t.csv t.csv --analyzer english {next}"))["total"], total);
        assert_eq!(scratch.json("search idx crashing")["total"], total / 9);
    }
}

#[test]
fn an_index_that_was_made_empty_keeps_its_declarations() {
    let scratch = Scratch::with("t.csv", TICKETS);
    let schema = trommel::Schema::from_iter([trommel::Field::keyword("id").stored_only()]);
    trommel::IndexOptions::new().schema(schema).open_or_create(scratch.path("idx")).unwrap();
    assert_eq!(scratch.json("index idx t.csv t.csv")["total"], 18);
}

#[test]
fn a_failed_first_run_leaves_no_index() {
    let scratch = Scratch::with("notes/a.txt", "words");
    let before = scratch.list("notes");
    scratch.fails("index notes notes.idx", 1, &["notes.idx"]);
    scratch.fails("index notes notes/", 2, &["itself"]);
    assert_eq!(scratch.list("notes"), before);
    scratch.ok("index idx notes");
    scratch.ok("export idx whole.ciff");
    let whole = std::fs::read(scratch.path("whole.ciff")).unwrap();
    scratch.write("cut.ciff", &whole[..whole.len() - 2]);
    scratch.fails("import new cut.ciff", 1, &["cut short"]);
    assert_eq!(scratch.list("new"), None);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_no_trace() {
    use std::os::unix::process::ExitStatusExt;

    let scratch = indexed("");
    scratch.write("mine/notes.txt", "words");
    let lines: String = (0..40_000).map(|number| format!("{{\"id\": {number}, \"text\": \"w{number}\"}}\n")).collect();
    let runs = [
        "index idx - --memory 1",
        "index new - --memory 1",
        "index mine - --memory 1",
        "classify idx --input - -o a.csv",
    ];
    let files = || [".", "idx", "new", "mine"].map(|folder| scratch.list(folder));
    for arguments in runs {
        let before = files();
        let mut child = scratch.command(arguments).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(lines.as_bytes()).unwrap();
        assert_ne!(files(), before, "{arguments}");
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!((child.wait().unwrap().signal(), files()), (Some(2), before), "{arguments}");
    }
    assert_eq!(scratch.json("search idx *:*")["total"], 9);
}

#[test]
fn flags_decide_what_is_kept() {
    let scratch = Scratch::with("t.csv", "a,b,c,d\nred fox,red fox,red fox,Red-Fox\n");
    scratch.ok("index idx t.csv --not-stored a --stored-only b --no-positions c --analyzer d=whitespace");
    let hits = &scratch.json("search idx '+a:fox +c:fox +d:Red-Fox'")["hits"];
    assert_eq!(each(hits, "fields"), json!([{"b": "red fox", "c": "red fox", "d": "Red-Fox"}]));
    scratch.fails("search idx b:fox", 1, &["\"b\""]);
    scratch.fails("search idx 'c:\"red fox\"'", 1, &["positions"]);
}

#[test]
fn ids_that_are_only_stored_replace_nothing() {
    assert_eq!(indexed("--stored-only id").json("index idx t.csv")["total"], 18);
}

#[test]
fn a_strict_index_refuses_other_fields_later_too() {
    let scratch = indexed("--strict --text text");
    scratch.write("more.csv", "id,txet\n1,a\n");
    scratch.fails("index idx more.csv", 1, &["line 2", "did you mean \"text\""]);
}

#[test]
fn slips_in_the_arguments_are_pointed_out() {
    let scratch = Scratch::with("t.csv", TICKETS);
    for flag in ["--keyword", "--label", "--ignore", "--not-stored"] {
        scratch.fails(&format!("index idx t.csv {flag} lable"), 1, &["did you mean \"label\""]);
    }
    scratch.ok("index ahead t.csv --text text,text2");
    scratch.fails("index idx t.csv --keyword a --date a", 2, &["--keyword and --date"]);
    scratch.fails("index idx t.csv --codec none", 2, &["none", "packed"]);
    scratch.fails("index t.csv idx", 2, &["t.csv is a file"]);
    for arguments in ["classify t.csv a --threshold 60", "evaluate t.csv --split 20", "evaluate t.csv --folds 1"] {
        scratch.fails(arguments, 2, &["invalid value"]);
    }
    assert!(scratch.notes("classify t.csv t.csv").contains("--input t.csv"));
    scratch.fails("search idx a", 1, &["no index"]);
}

#[test]
fn other_indexes_are_absorbed_in_order() {
    let scratch = indexed("");
    scratch.write("more.csv", "id,text\n1,later\n");
    assert_eq!(scratch.json("index all idx more.csv")["total"], 9);
    assert_eq!(scratch.json("search all later")["total"], 1);
    scratch.ok("index other more.csv idx");
    assert_eq!(scratch.json("search other later")["total"], 0);
}

#[test]
fn deleted_documents_linger_until_a_merge() {
    let scratch = indexed("");
    let score = || scratch.json("search idx app")["hits"][0]["score"].clone();
    let before = score();
    assert_eq!(scratch.json("delete idx label:billing --dry-run")["deleted"], 3);
    assert_eq!(scratch.json("delete idx label:billing --no-merge")["total"], 6);
    assert_eq!(scratch.json("delete idx --id 4,1 --no-merge")["deleted"], 1);
    assert_eq!(score(), before);
    assert_eq!(scratch.json("merge idx"), json!({"merged": 1, "dropped": 4, "total": 5}));
    assert_ne!(score(), before);
}

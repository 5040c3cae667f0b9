use serde_json::{Value, json};

use crate::support::{Scratch, each};

fn indexed() -> Scratch {
    let table = "\
id,tenant,subject,body,priority,opened
a,acme,Printer jam,The <b>printer</b> jams on every page,2,2026-03-01
b,acme,Refund,Refund the printer please,1,2026-03-15
c,acme-eu,Password,Cannot reset my password,3,2026-04-02
d,acme-eu,Refund,Refund refund refund,3,2026-04-03
";
    let scratch = Scratch::with("t.csv", table);
    scratch.ok("index idx t.csv --keyword tenant --integer priority --date opened");
    scratch
}

#[track_caller]
fn ids(scratch: &Scratch, arguments: &str) -> Value {
    each(&scratch.json(&format!("search idx {arguments}"))["hits"], "id")
}

#[test]
fn a_query_is_lucenes_syntax_or_typed_text() {
    let scratch = indexed();
    assert_eq!(ids(&scratch, "'printer -refund'"), json!(["a"]));
    assert_eq!(ids(&scratch, "-refund"), json!(["a", "c"]));
    assert_eq!(ids(&scratch, "printer --fields subject^2"), json!(["a"]));
    assert_eq!(ids(&scratch, "'password: (' --text"), json!(["c"]));
    assert_eq!(ids(&scratch, "pasword --typos"), json!(["c"]));
    assert_eq!(ids(&scratch, "pass --prefix"), json!(["c"]));
    scratch.fails("search idx 'a (b'", 1, &["character", "^", "--text"]);
    scratch.fails("search idx subjet:jam", 1, &["did you mean \"subject\""]);
}

#[test]
fn a_filter_keeps_scores_and_a_view_has_its_own() {
    let scratch = indexed();
    let score = |flags: &str| scratch.json(&format!("search idx printer {flags}"))["hits"][0]["score"].clone();
    assert_eq!(ids(&scratch, "refund --filter tenant:acme"), json!(["b"]));
    assert_eq!(score("--filter tenant:acme"), score(""));
    assert_ne!(score("--k1 0.5 --b 0.1"), score(""));
    let in_view = score("--within tenant:acme");
    scratch.ok("delete idx tenant:acme-eu");
    scratch.ok("merge idx");
    assert_eq!(in_view, score(""));
}

#[test]
fn the_cursor_pages_through_a_sort() {
    let scratch = indexed();
    let first = scratch.json("search idx *:* --sort -priority,-opened -k 3");
    assert_eq!((&first["total"], each(&first["hits"], "id")), (&json!(4), json!(["d", "c", "a"])));
    let second =
        scratch.json(&format!("search idx *:* --sort -priority,-opened --after {}", first["next"].as_str().unwrap()));
    assert_eq!((each(&second["hits"], "id"), &second["next"]), (json!(["b"]), &Value::Null));
}

#[test]
fn summaries_cover_every_match() {
    let scratch = indexed();
    let found = scratch.json("search idx *:* -k 0 --select tenant=acme --stats priority --histogram opened=month");
    assert_eq!(found["total"], 2);
    assert_eq!(found["facets"]["tenant"], json!([{"value": "acme", "count": 2}, {"value": "acme-eu", "count": 2}]));
    assert_eq!(found["statistics"]["priority"]["mean"], 1.5);
    assert_eq!(found["histograms"]["opened"], json!([{"value": "2026-03-01T00:00:00Z", "count": 2}]));
    scratch.fails("search idx *:* --facet subject", 1, &["--keyword subject"]);
}

#[test]
fn a_hit_has_what_was_asked_for() {
    let hit = &indexed().json("search idx printer --snippet body --show priority --explain --time-limit 1h")["hits"][0];
    assert_eq!(hit["fields"], json!({"priority": 2}));
    assert_eq!(hit["snippets"]["body"]["html"], "The &lt;b&gt;<mark>printer</mark>&lt;/b&gt; jams on every page");
    assert_eq!(hit["explanation"]["value"], hit["score"]);
}

#[test]
fn the_page_is_aligned() {
    let page = indexed().ok("search idx password --sort priority --facet tenant");
    let wanted = "\
c  tenant: acme-eu  priority: 3  opened: 2026-04-02
  subject  Password
  body     Cannot reset my password

tenant   hits
acme-eu     1  ━━━━━━━━━━━━━━━━━━━━━━━━

1 hit (";
    assert!(page.starts_with(wanted), "{page}");
}

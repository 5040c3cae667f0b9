//! Documents, dates and schemas, through the public API.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use trommel_engine::{Analyzer, Date, Document, Error, Field, Schema, Value};

#[test]
fn nested_json_gives_dotted_names_and_null_gives_nothing() {
    let json = r#"{"_id": 12, "meta": {"floor": 3, "room": null}, "parts": [{"n": "a"}, {"n": "b"}], "gone": null}"#;
    let document = Document::from_json(json).unwrap();
    assert_eq!(document, Document::new().with_id("12").with("meta.floor", 3).with("parts.n", "a").with("parts.n", "b"));
    assert_eq!(document.get("id"), Some(&Value::from("12")));
    assert_eq!(document.to_json(), r#"{"_id":12,"meta":{"floor":3},"parts":[{"n":"a"},{"n":"b"}]}"#);
}

#[test]
fn values_pushed_later_join_those_from_json() {
    let document = Document::from_json(r#"{"tag": ["a"], "none": []}"#).unwrap().with("n", 1).with("tag", "b");
    assert_eq!(document.to_json(), r#"{"tag":["a","b"],"n":1,"none":[]}"#);
}

#[test]
fn what_is_not_a_json_object_is_refused() {
    let deep = format!(r#"{{"a": {}{}}}"#, "[".repeat(110), "]".repeat(110));
    let long_name = format!(r#"{{"{}": 1}}"#, "n".repeat(1_000));
    for json in ["", "[1]", "3", r#"{"a": }"#, r#"{"a": 1} x"#, r#"{"a": 1e999}"#, &deep, &long_name] {
        let message = Document::from_json(json).unwrap_err().to_string();
        assert!(message.contains("column") && message.len() < 300, "{message}");
    }
    assert!(Document::from_serde(&[1, 2]).is_err() && Document::from_serde("text").is_err());
    assert!(matches!(
        Document::from_serde(&BTreeMap::from([("a", BTreeMap::from([((1, 2), 3)]))])),
        Err(Error::Field { .. })
    ));
}

#[test]
fn an_integer_is_never_rounded() {
    for (name, json) in [
        ("n", r#"{"big": 1e300, "n": [1, 18446744073709551616]}"#),
        ("n", r#"{"text": "\\", "n": -9223372036854775809}"#),
        ("id", r#"{"id": 123456789012345678901234567890}"#),
    ] {
        assert!(matches!(Document::from_json(json), Err(Error::Field { field, .. }) if field == name), "{json}");
    }
    assert!(
        Document::from_json(r#"{"id": 18446744073709551615, "n": 1e20, "text": "\" 100000000000000000000"}"#).is_ok()
    );
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Note {
    tags: Vec<String>,
    floor: u8,
    due: Option<Date>,
}

#[test]
fn a_document_made_by_hand_fills_a_struct() {
    let document = Document::from([("id", "n1"), ("tags", "paper"), ("floor", "3")]);
    assert_eq!(document.to_serde::<Note>().unwrap(), Note { tags: vec!["paper".into()], floor: 3, due: None });
}

#[test]
fn a_misfit_names_its_field() {
    let document = Document::from_json(r#"{"note": {"tags": [], "floor": 300}}"#).unwrap();
    let misfit = document.to_serde::<BTreeMap<String, Note>>().unwrap_err();
    assert!(matches!(&misfit, Error::Field { field, .. } if field == "note.floor"), "{misfit}");
}

#[test]
fn a_date_in_a_struct_is_a_date() {
    let due = "2026-03-01".parse().ok();
    let document = Document::from_serde(&Note { tags: Vec::new(), floor: 0, due }).unwrap();
    assert_eq!(document.get("due").and_then(Value::as_date), due);
}

#[test]
fn dates_parse_into_utc_or_are_refused() {
    for (given, printed) in [
        ("2026-03-01", "2026-03-01T00:00:00Z"),
        ("2026-03-01 10:30", "2026-03-01T10:30:00Z"),
        ("2026-03-01T01:30:00.25+02:00", "2026-02-28T23:30:00.25Z"),
        ("1969-12-31T23:59:59.9999999Z", "1969-12-31T23:59:59.999999Z"),
        ("0001-01-01", "0001-01-01T00:00:00Z"),
        ("9999-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z"),
    ] {
        assert_eq!(given.parse::<Date>().unwrap().to_string(), printed);
    }
    for bad in [
        "",
        "2026",
        "2026-02-30",
        "01/03/2026",
        "0000-12-31",
        "9999-12-31T23:00:00-02:00",
        "2026-03-01T10:00[Asia/Tokyo]",
    ] {
        assert!(bad.parse::<Date>().is_err(), "{bad}");
    }
}

#[test]
fn text_is_refused_where_whole_values_are_needed() {
    let schema = Schema::new().with(Field::text("tenant")).with(Field::keyword("team"));
    assert!(schema.require_exact("team", "a label").is_ok() && schema.require_exact("_id", "a label").is_ok());
    let message = schema.require_exact("tenant", "a label").unwrap_err().to_string();
    assert!(message.contains(r#"Field::keyword("tenant")"#), "{message}");
}

#[test]
fn the_default_analyser_serves_the_fields_that_name_none() {
    let own = Field::text("code").with_analyzer(Analyzer::whitespace());
    let schema = Schema::new().with(Field::text("before")).with(own).with_default_analyzer(Analyzer::english());
    let schema = schema.with(Field::text("after"));
    assert!(schema.text_fields().map(|field| field.analyzer().name()).eq(["english", "whitespace", "english"]));
}

#[test]
fn a_saved_schema_that_repeats_a_field_is_refused() {
    let saved = serde_json::to_string(&Schema::new().with(Field::text("one")).with(Field::text("two"))).unwrap();
    assert!(serde_json::from_str::<Schema>(&saved).is_ok());
    assert!(serde_json::from_str::<Schema>(&saved.replace("two", "one")).is_err());
}

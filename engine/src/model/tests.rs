//! Documents on their way through the schema and the stored form.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Date, Document, Field, Indexed, Kind, Schema, Value, renumber_stored};
use crate::{Analyzer, Error, Result, limits};

fn json(text: &str) -> Document {
    Document::from_json(text).unwrap()
}

fn declared() -> Schema {
    let fields = [Field::integer("count"), Field::float("price"), Field::bool("open"), Field::date("due")];
    fields.into_iter().fold(Schema::new().with(Field::keyword("tag")), Schema::with)
}

fn store(schema: &mut Arc<Schema>, document: &Document) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Schema::admit(schema, document)?.write_stored(&mut bytes);
    Ok(bytes)
}

/// The document as an index would give it back.
fn read_back(schema: Schema, document: &Document) -> Document {
    let mut schema = Arc::new(schema);
    let bytes = store(&mut schema, document).unwrap();
    let mut read = schema.read_stored(&bytes).unwrap();
    document.id().into_iter().for_each(|id| read.set_id(id));
    read
}

fn assert_survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(schema: Schema, value: &T) {
    let read = read_back(schema, &Document::from_serde(value).unwrap());
    assert_eq!(&read.to_serde::<T>().unwrap(), value);
}

#[test]
fn the_worked_example_has_the_documented_bytes() {
    let mut schema = Arc::new(Schema::new());
    let bytes = store(&mut schema, &json(r#"{"id": "T-1", "subject": "Jam", "meta": {"floor": -3}}"#)).unwrap();
    assert_eq!(bytes, b"\x08\x03Jam\x11\x05\x07\x10:\x04meta{:\x05floor.]");
}

#[test]
fn a_new_field_takes_the_kind_of_its_first_value() {
    let mut schema = Arc::new(Schema::new());
    let document = json(r#"{"a": "2", "b": 2, "c": true, "d": null}"#).with("e", "2026-03-01".parse::<Date>().unwrap());
    Schema::admit(&mut schema, &document).unwrap();
    let kinds: Vec<Kind> = schema.fields().map(Field::kind).collect();
    assert_eq!(kinds, [Kind::Keyword, Kind::Text, Kind::Float, Kind::Bool, Kind::Date]);
}

#[test]
fn cells_are_coerced_and_numbers_read_back_as_given() {
    let cells =
        Document::from([("count", " 2"), ("price", "2.5"), ("open", "TRUE"), ("due", "2026-03-01"), ("count", "")]);
    let read = read_back(declared(), &cells);
    assert_eq!(read.to_json(), r#"{"count":2,"price":2.5,"open":true,"due":"2026-03-01"}"#);
    assert_eq!(read.get("due"), Some(&Value::Date("2026-03-01T00:00:00Z".parse().unwrap())));

    let numbers = r#"{"count":3.0,"price":[3,-0.0,1e+300],"tag":[12,true]}"#;
    assert_eq!(read_back(declared(), &json(numbers)).to_json(), numbers);
    let tags = json(r#"{"tag": [12, true, 18446744073709551615]}"#);
    let indexed = Schema::admit(&mut Arc::new(declared()), &tags).unwrap().values;
    assert_eq!(indexed, ["12", "true", "18446744073709551615"].map(|tag| (1, Indexed::Keyword(tag.into()))));
}

#[test]
fn a_bad_document_names_its_field_and_leaves_the_schema_alone() {
    let long = "x".repeat(limits::KEYWORD_BYTES + 1);
    for (name, document) in [
        ("count", json(r#"{"new": 1, "count": "two"}"#)),
        ("count", json(r#"{"count": 2.5}"#)),
        ("count", json(r#"{"count": "9223372036854775808"}"#)),
        ("count", json(r#"{"count": -9223372036854775808.0}"#)),
        ("due", json(r#"{"due": 20260301}"#)),
        ("due", json(r#"{"due": "2026-02-30"}"#)),
        ("open", json(r#"{"open": "perhaps"}"#)),
        ("price", json(r#"{"price": "NaN"}"#)),
        ("price", json(r#"{"price": "inf"}"#)),
        ("price", Document::new().with("price", f64::NAN)),
        ("tag", Document::new().with("tag", f64::INFINITY)),
        ("tag", Document::new().with("tag", &long)),
        ("new", Document::from_serde(&BTreeMap::from([("new", f32::NAN)])).unwrap()),
        ("new", json(r#"{"new": 9007199254740993}"#)),
        ("new", json(r#"{"new": 18446744073709551615}"#)),
        ("new", json(r#"{"new": [1, "one"]}"#)),
        ("", json(r#"{"": 1}"#)),
        ("id", json(r#"{"id": ""}"#)),
        ("id", Document::new().with_id(&long)),
        ("_id", json(r#"{"id": 1, "_id": 2}"#)),
    ] {
        let mut schema = Arc::new(declared());
        let refusal = store(&mut schema, &document).unwrap_err();
        assert!(matches!(&refusal, Error::Field { field, .. } if field == name), "{name}: {refusal}");
        assert_eq!(*schema, declared());
    }
}

#[test]
fn a_strict_schema_suggests_the_right_name() {
    let refusal = store(&mut Arc::new(declared().strict()), &json(r#"{"prcie": 1}"#)).unwrap_err();
    assert_eq!(refusal.to_string(), r#"unknown field "prcie"; did you mean "price"?"#);
}

#[test]
fn size_is_limited() {
    let wide: Document = (0..limits::FIELDS).map(|number| (format!("f{number}"), 1)).collect();
    let heavy = Document::new().with("text", "x".repeat(limits::DOCUMENT_BYTES + 1));
    for document in [wide, heavy] {
        assert!(matches!(store(&mut Arc::default(), &document), Err(Error::Limit { .. })));
    }
}

#[test]
fn keys_keep_order_and_turn_back_into_values() {
    let dates = ["0001-01-01", "1969-12-31T23:59:59.999999Z", "2400-01-01", "9999-12-31T23:59:59.999999Z"];
    for (kind, values) in [
        (Kind::Integer, [i64::MIN, -1, 0, 1, i64::MAX].map(Value::from).to_vec()),
        (Kind::Float, [f64::NEG_INFINITY, -1.5, -5e-324, 0.0, 5e-324, 2.0, f64::MAX].map(Value::from).to_vec()),
        (Kind::Bool, [false, true].map(Value::from).to_vec()),
        (Kind::Date, dates.map(|date| Value::Date(date.parse().unwrap())).to_vec()),
    ] {
        let keys: Vec<u64> = values.iter().map(|value| Field::new("f", kind).key(value).unwrap()).collect();
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert!(keys.into_iter().map(|key| kind.value_of_key(key)).eq(values));
    }
    let key = |number: f64| Field::float("f").key(&number.into()).unwrap();
    assert_eq!(key(-0.0), key(0.0));
}

#[test]
fn only_stored_fields_come_back_and_only_indexed_ones_are_indexed() {
    let hidden = Field::text("parts.secret").not_stored();
    let schema =
        Schema::new().with(Field::keyword("id").stored_only()).with(hidden).with(Field::text("note").stored_only());
    let document = json(r#"{"id":7,"parts":[{"secret":"a","n":1},{"n":2}],"note":"b"}"#);
    let mut schema = Arc::new(schema);
    let indexed = Schema::admit(&mut schema, &document).unwrap().values;
    assert!(indexed.iter().map(|(field, _)| *field).eq([1, 3, 3]));
    let bytes = store(&mut schema, &document).unwrap();
    assert_eq!(schema.read_stored(&bytes).unwrap().to_json(), r#"{"id":7,"parts":[{"n":1},{"n":2}],"note":"b"}"#);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Event {
    Opened,
    Moved(String),
    Split(u8, u8),
    Closed { by: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Amount {
    Whole(i64),
    Part(f64),
    Several(Vec<i64>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Reply {
    author: Option<String>,
    stars: Vec<Option<u8>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Ticket {
    #[serde(rename = "_id")]
    number: u64,
    tag: Vec<String>,
    count: String,
    due: String,
    seen: Option<Date>,
    weight: f32,
    first: Option<Reply>,
    replies: Vec<Reply>,
    events: Vec<Event>,
    amounts: Vec<Amount>,
    by_year: BTreeMap<u16, (bool, char)>,
}

#[test]
fn a_struct_comes_back_the_same() {
    let reply = Reply { author: Some("support".into()), stars: vec![None, Some(4)] };
    let full = Ticket {
        number: u64::MAX,
        tag: vec!["one".into()],
        count: "007".into(),
        due: "2026-03-01T10:30:00+02:00".into(),
        seen: "2026-03-02".parse().ok(),
        weight: 0.1,
        first: Some(Reply::default()),
        replies: vec![Reply::default(), reply.clone(), Reply::default(), reply],
        events: vec![Event::Opened, Event::Moved("billing".into()), Event::Split(1, 2), Event::Closed { by: None }],
        amounts: vec![Amount::Whole(1), Amount::Part(1.0), Amount::Several(vec![1]), Amount::Several(vec![])],
        by_year: BTreeMap::from([(2026, (true, 'é'))]),
    };
    let schema = declared().with(Field::keyword("by_year.2026"));
    assert_survives(schema.clone(), &Ticket::default());
    assert_survives(schema.clone(), &Ticket { tag: vec!["a".into(), "b".into()], ..full.clone() });
    assert_survives(schema, &full);
    assert_survives(Schema::new(), &Event::Closed { by: Some("support".into()) });
}

/// JSON with keys that collide once they are joined by dots.
fn random_json(rng: &mut Rng, depth: usize) -> Json {
    match if depth == 0 { 4 } else { rng.usize(..if depth < 4 { 6 } else { 3 }) } {
        0 => Json::Null,
        1 => json!(rng.i32(..)),
        2 => json!(rng.f64()),
        3 => (0..rng.usize(..4)).map(|_| random_json(rng, depth + 1)).collect(),
        _ => (0..rng.usize(..4))
            .map(|_| (["a", "b", "a.b", "b.a", "id.a"][rng.usize(..5)], random_json(rng, depth + 1)))
            .collect(),
    }
}

#[test]
fn any_json_comes_back_the_same() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3_000 {
        assert_survives(Schema::new(), &random_json(&mut rng, 0));
    }
}

#[test]
fn renumbering_moves_a_document_to_another_schema() {
    let document = json(r#"{"due":"2026-03-01","tag":["a"],"count":-1}"#);
    let source = declared();
    let target = Schema::new().with(Field::date("due")).with(Field::integer("count")).with(Field::keyword("tag"));
    let bytes = store(&mut Arc::new(source), &document).unwrap();
    let mut moved = Vec::new();
    renumber_stored(&bytes, &[0, 3, 2, 0, 0, 1], &mut moved).unwrap();
    assert_eq!(target.read_stored(&moved).unwrap().to_json(), document.to_json());
    assert_eq!(renumber_stored(&bytes, &[0, 1], &mut moved), None);
}

#[test]
fn damaged_bytes_give_a_document_or_none() {
    let mut schema = Arc::new(declared());
    let document =
        json(r#"{"_id":1,"due":"2026-03-01","price":[1.5,[2,null]],"a":{"b":[{"c":"text"},{}]},"open":true}"#);
    let sound = store(&mut schema, &document).unwrap();
    let (mut rng, mut refused) = (Rng::with_seed(2), 0);
    for _ in 0..20_000 {
        let mut bytes = sound.clone();
        for _ in 0..rng.usize(1..4) {
            bytes[rng.usize(..sound.len())] = if rng.bool() { rng.u8(..) } else { sound[rng.usize(..sound.len())] };
        }
        match schema.read_stored(&bytes) {
            Some(read) => assert!(serde_json::from_str::<Json>(&read.to_json()).is_ok()),
            None => refused += 1,
        }
    }
    assert!(refused > 1_000);
    assert!(schema.read_stored(b"\x08\xff\xff\xff\xff\xff\xff\xff\xff\x7f").is_none());
    let mut deep = Document::new().with("a", 1);
    deep.shape = [&b":\x01a"[..], &[b'['; 100_000]].concat();
    assert_eq!(deep.to_json(), r#"{"a":1}"#);
}

#[test]
fn declaring_adds_a_field_but_never_changes_one() {
    let mut schema = Schema::new().with(Field::text("body")).with_default_analyzer(Analyzer::english());
    schema.declare(Field::text("body")).unwrap();
    schema.declare(Field::text("title")).unwrap();
    assert!(schema.text_fields().map(Field::analyzer).eq([&Analyzer::english(); 2]));
    for bad in [
        Field::keyword("body"),
        Field::text("body").with_analyzer(Analyzer::standard()),
        Field::integer("_id"),
        Field::keyword("tag").with_analyzer(Analyzer::standard()),
    ] {
        assert!(matches!(schema.declare(bad), Err(Error::Field { .. })));
    }
    assert!(store(&mut Arc::new(schema.with(Field::text("id"))), &Document::new()).is_err());
}

#[test]
fn a_saved_schema_needs_its_custom_analyser_again() {
    let whole = Analyzer::custom("whole", |text, tokens| tokens.push(text, 0..text.len()));
    let schema = declared().with(Field::text("path").with_analyzer(whole.clone().with_stop_words(["-"])));
    let mut read: Schema = serde_json::from_str(&serde_json::to_string(&schema).unwrap()).unwrap();
    assert_eq!(read, schema);
    assert!(matches!(read.bind_analyzers(&[]), Err(Error::UnknownAnalyzer(name)) if name == "whole"));
    read.bind_analyzers(&[whole]).unwrap();
    let terms = |text| read.field("path").unwrap().analyzer().terms(text);
    assert_eq!((terms("a b"), terms("-")), (vec!["a b".to_owned()], vec![]));
}

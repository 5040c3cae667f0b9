//! Sorts, pages, facets and statistics, against a plain scan of seeded indexes with several segments and deletions.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use fastrand::Rng;
use trommel::{
    Bm25, Count, Cursor, Date, Document, Error, Facet, Field, Index, IndexOptions, Interval, Query, Schema, Search,
    Snapshot, Sort, Value, WriterOptions,
};

const FIELDS: [&str; 8] = ["name", "tags", "rare", "serial", "level", "price", "open", "due"];
const DAY: i64 = 86_400_000_000;

fn random_document(random: &mut Rng, serial: i64) -> Document {
    let words: Vec<String> = (0..random.usize(1..9)).map(|_| format!("w{}", random.u8(..8) * random.u8(..3))).collect();
    let mut document = Document::new().with("text", words.join(" ")).with("name", format!("n{}", random.u32(..2000)));
    document.push("serial", serial);
    for _ in 0..random.usize(..4) {
        document.push("tags", ["", "a", "B", "b", "é", "zz"][random.usize(..6)]);
    }
    for _ in 0..random.usize(..3) {
        document.push("level", [i64::MIN, -7, -1, 0, 3, 4, i64::MAX][random.usize(..7)]);
    }
    if random.u8(..40) == 0 {
        document.push("rare", format!("r{}", random.u8(..9)));
    }
    if random.bool() {
        document.push("price", f64::from(random.i32(-40..40)) / 4.0);
        document.push("open", random.bool());
    }
    document.with("due", Date::from_unix_micros(random.i64(-400 * DAY..400 * DAY)).unwrap())
}

/// A snapshot, and its live documents in the order of adding.
fn build(seed: u64) -> (Snapshot, Vec<Document>) {
    let mut random = Rng::with_seed(seed);
    let keywords = ["name", "tags", "rare"].map(Field::keyword);
    let others = [
        Field::integer("serial"),
        Field::integer("level"),
        Field::float("price"),
        Field::bool("open"),
        Field::date("due"),
    ];
    let schema = keywords.into_iter().chain(others).fold(Schema::new().with(Field::text("text")), Schema::with);
    let index = IndexOptions::new().schema(schema).in_memory().unwrap();
    let writer = index.writer_with(WriterOptions::new().auto_merge(false)).unwrap();
    let (mut live, mut serial) = (Vec::<Document>::new(), 0);
    for _ in 0..1 + seed % 4 {
        for _ in 0..[3, 200, 1500][random.usize(..3)] {
            let id = format!("d{}", random.u32(..6000));
            live.retain(|document| document.id() != Some(&id));
            serial += 1;
            live.push(random_document(&mut random, serial).with_id(id));
            writer.add_document(&live[live.len() - 1]).unwrap();
        }
        for _ in 0..live.len() / 10 {
            assert!(writer.delete(live.remove(random.usize(..live.len())).id().unwrap()).unwrap());
        }
        writer.commit().unwrap();
    }
    (index.snapshot(), live)
}

/// Runs `check` with a snapshot, a query and the documents that a scan finds for it.
fn for_each_case(mut check: impl FnMut(&Snapshot, &Query, Vec<&Document>, &mut Rng)) {
    for seed in 0..8 {
        let (snapshot, live) = build(seed);
        let mut random = Rng::with_seed(seed);
        check(&snapshot, &Query::all(), live.iter().collect(), &mut random);
        for words in ["w0", "w14", "w1 w2 w3 w0 w12", "w0 w1 w2 w3 w4 w5 w6 w8 w10 w14", "absent"] {
            let holds = |document: &&Document| {
                document
                    .get("text")
                    .unwrap()
                    .to_string()
                    .split(' ')
                    .any(|word| words.split(' ').any(|wanted| wanted == word))
            };
            check(&snapshot, &Query::words("text", words), live.iter().filter(holds).collect(), &mut random);
        }
    }
}

fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
        (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Date(a), Value::Date(b)) => a.cmp(b),
        _ => panic!("{a:?} and {b:?} are of different kinds"),
    }
}

fn compare_by(key: &str, a: &Document, b: &Document, scores: &HashMap<String, f32>) -> Ordering {
    if key == "_score" {
        return scores[b.id().unwrap()].total_cmp(&scores[a.id().unwrap()]);
    }
    let field = key.trim_start_matches('-');
    let order = |a: &&Value, b: &&Value| if key == field { compare(a, b) } else { compare(b, a) };
    match (a.values(field).min_by(order), b.values(field).min_by(order)) {
        (Some(a), Some(b)) => order(&a, &b),
        (a, b) => a.is_none().cmp(&b.is_none()),
    }
}

/// For each value that `group` gives, in order, how many documents have it.
fn tally(documents: &[&Document], field: &str, group: impl Fn(&Value) -> Value) -> Vec<Count> {
    let mut values = Vec::new();
    for document in documents {
        let mut own: Vec<Value> = document.values(field).map(&group).collect();
        own.sort_by(compare);
        own.dedup();
        values.extend(own);
    }
    values.sort_by(compare);
    values.chunk_by(Value::eq).map(|run| Count { value: run[0].clone(), count: run.len() as u64 }).collect()
}

fn most_frequent(documents: &[&Document], field: &str, limit: usize) -> Vec<Count> {
    let mut counts = tally(documents, field, Value::clone);
    counts.sort_by_key(|each| std::cmp::Reverse(each.count));
    counts.into_iter().take(limit).collect()
}

#[test]
fn pages_in_any_order_list_each_match_once() {
    for_each_case(|snapshot, query, matches, random| {
        let scores: HashMap<_, _> =
            snapshot.search(query, usize::MAX).unwrap().into_iter().map(|hit| (hit.id, hit.score)).collect();
        for key_count in [0, 1, 1, 1, 1, 2, 2, 3] {
            let mut key = || match FIELDS.get(random.usize(..=FIELDS.len())) {
                Some(field) => format!("{}{field}", ["", "-"][random.usize(..2)]),
                None => "_score".to_owned(),
            };
            let keys: Vec<String> = (0..key_count).map(|_| key()).collect();
            let mut search = keys
                .iter()
                .fold(Search::new(query).without_documents(), |search, key| search.sort(key.parse().unwrap()));
            let keys = if keys.is_empty() { vec!["_score".to_owned()] } else { keys };
            let mut expected = matches.clone();
            expected.sort_by(|a, b| {
                keys.iter().fold(Ordering::Equal, |order, key| order.then_with(|| compare_by(key, a, b, &scores)))
            });

            let mut ids = Vec::new();
            loop {
                let limit = [1, 2, 10, 60, 700][random.usize(..5)];
                let page = snapshot.find(&search.clone().limit(limit)).unwrap();
                assert_eq!(page.total, Some(matches.len() as u64));
                assert_eq!(page.hits.len(), limit.min(matches.len() - ids.len()), "{query} by {keys:?}");
                assert!(page.hits.iter().all(|hit| hit.score.is_none_or(|score| score == scores[&hit.id])));
                ids.extend(page.hits.into_iter().map(|hit| hit.id));
                assert_eq!(page.next.is_some(), ids.len() < matches.len());
                let Some(next) = page.next else { break };
                search = search.after(next.to_string().parse::<Cursor>().unwrap());
            }
            assert!(ids.iter().eq(expected.iter().map(|document| document.id().unwrap())), "{query} by {keys:?}");
        }
    });
}

#[test]
fn facets_count_every_match() {
    for_each_case(|snapshot, query, matches, random| {
        let limit = [0, 1, 3, 50, usize::MAX][random.usize(..5)];
        let search =
            FIELDS.iter().fold(Search::new(query), |search, &field| search.facet(Facet::new(field).limit(limit)));
        let hits = random.usize(..3) * 7;
        let results = snapshot.find(&search.limit(hits)).unwrap();
        let top = snapshot.top_docs(query, hits).unwrap();
        assert!(
            results.hits.iter().map(|hit| (hit.doc, hit.score)).eq(top.iter().map(|hit| (hit.doc, Some(hit.score))))
        );
        assert_eq!(results.total, Some(matches.len() as u64));
        for field in FIELDS {
            assert_eq!(results.facets[field], most_frequent(&matches, field, limit), "{query}: {field}");
        }
    });
}

#[test]
fn a_facet_ignores_its_own_selection_only() {
    for_each_case(|snapshot, query, matches, _| {
        let search =
            Search::new(query).facet(Facet::new("tags").select(["a", "é"])).facet(Facet::new("open").select([true]));
        let results = snapshot.find(&search.facet("level")).unwrap();
        let tagged = |document: &&Document| document.values("tags").any(|tag| matches!(tag.as_str(), Some("a" | "é")));
        let open = |document: &&Document| document.get("open") == Some(&Value::Bool(true));
        let those = |test: &dyn Fn(&&Document) -> bool| matches.iter().copied().filter(test).collect::<Vec<_>>();
        let both = those(&|document| tagged(document) && open(document));
        assert_eq!(results.total, Some(both.len() as u64));
        assert_eq!(results.facets["tags"], most_frequent(&those(&open), "tags", 10));
        assert_eq!(results.facets["open"], most_frequent(&those(&tagged), "open", 10));
        assert_eq!(results.facets["level"], most_frequent(&both, "level", 10));
    });
}

#[test]
fn statistics_cover_every_value() {
    for_each_case(|snapshot, query, matches, _| {
        let fields = &FIELDS[3..];
        let results =
            snapshot.find(&fields.iter().fold(Search::new(query), |search, &field| search.statistics(field))).unwrap();
        for &field in fields {
            let mut values: Vec<&Value> = matches.iter().flat_map(|document| document.values(field)).collect();
            values.sort_by(|a, b| compare(a, b));
            let whole = |of: fn(&Value) -> Option<i64>| {
                values.iter().filter_map(|value| of(value)).map(i128::from).sum::<i128>() as f64
            };
            let sum = match field {
                "price" => values.iter().filter_map(|value| value.as_f64()).sum(),
                "open" => whole(|value| value.as_bool().map(i64::from)),
                "due" => whole(|value| value.as_date().map(Date::unix_micros)) / 1e6,
                _ => whole(Value::as_i64),
            };
            let found = &results.statistics[field];
            assert_eq!((found.count, found.sum), (values.len() as u64, sum), "{query}: {field}");
            assert_eq!((found.min.as_ref(), found.max.as_ref()), (values.first().copied(), values.last().copied()));
            assert_eq!(found.mean, (!values.is_empty()).then(|| sum / values.len() as f64));
        }
    });
}

#[test]
fn histograms_count_each_document_once_in_an_interval() {
    let date = |text: String| Value::Date(text.parse().unwrap());
    let monday = "1968-01-01".parse::<Date>().unwrap().unix_micros();
    let every = |width: i64| {
        move |value: &Value| {
            let since = value.as_date().unwrap().unix_micros() - monday;
            Value::Date(Date::from_unix_micros(monday + since / width * width).unwrap())
        }
    };
    type Group<'g> = &'g dyn Fn(&Value) -> Value;
    let cases: [(&str, Interval, Group); 7] = [
        ("level", 5.into(), &|value| value.as_i64().unwrap().div_euclid(5).saturating_mul(5).into()),
        ("price", 2.5.into(), &|value| ((value.as_f64().unwrap() / 2.5).floor() * 2.5).into()),
        ("due", Duration::from_secs(6 * 3600).into(), &every(DAY / 4)),
        ("due", Interval::Day, &every(DAY)),
        ("due", Interval::Week, &every(7 * DAY)),
        ("due", Interval::Month, &|value| date(format!("{}-01", &value.to_string()[..7]))),
        ("due", Interval::Year, &|value| date(format!("{}-01-01", &value.to_string()[..4]))),
    ];
    for_each_case(|snapshot, query, matches, _| {
        for (field, interval, group) in cases {
            let results = snapshot.find(&Search::new(query).limit(0).histogram(field, interval)).unwrap();
            assert_eq!(
                results.histograms,
                BTreeMap::from([(field.to_owned(), tally(&matches, field, group))]),
                "{interval:?}"
            );
        }
    });
}

#[test]
fn a_filter_changes_no_score_and_parameters_do() {
    let (snapshot, live) = build(3);
    let search = Search::new("w1 w2").limit(usize::MAX);
    let scored = |search: &Search| {
        snapshot.find(search).unwrap().hits.into_iter().map(|hit| (hit.id, hit.score)).collect::<Vec<_>>()
    };
    let is_open =
        |id: &str| live.iter().any(|each| each.id() == Some(id) && each.get("open") == Some(&Value::Bool(true)));
    let expected: Vec<_> = scored(&search).into_iter().filter(|(id, _)| is_open(id)).collect();
    assert_eq!(scored(&search.clone().filter(Query::equals("open", true))), expected);
    assert_eq!(scored(&search.clone().without_total()), scored(&search));
    assert_ne!(scored(&search.clone().scoring(Bm25 { k1: 0.4, ..Bm25::default() })), scored(&search));
    assert!(snapshot.find(&Search::new("w1").explain()).unwrap().hits.iter().all(|hit| hit.explanation.is_some()));
}

#[test]
fn documents_come_in_the_order_that_they_are_asked_for() {
    let (snapshot, live) = build(3);
    let mut wanted: Vec<_> = snapshot.docs().zip(live).collect();
    wanted.extend_from_within(..20);
    Rng::with_seed(1).shuffle(&mut wanted);
    let (docs, expected): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
    assert!(snapshot.documents(docs.iter().copied()).unwrap() == expected);
    assert!(snapshot.ids(docs).unwrap().iter().map(Option::as_deref).eq(expected.iter().map(Document::id)));
    assert!(snapshot.documents([0, snapshot.max_doc()]).is_err());
}

#[test]
fn a_time_limit_ends_the_compiling_of_patterns() {
    let (snapshot, _) = build(0);
    let patterns = Query::any_of([Query::regex("text", "w1.*"), Query::regex("text", "[ab]*a[ab]{40}")]);
    assert!(matches!(snapshot.find(&Search::new(&patterns)), Err(Error::Limit { .. })));
    assert!(matches!(snapshot.find(&Search::new(patterns).time_limit(Duration::ZERO)), Err(Error::TimedOut)));
}

#[test]
fn a_narrow_float_is_found_by_its_digits() {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    writer.add("a", [("weight", 0.1_f32)]).unwrap();
    writer.add("b", [("weight", 0.1_f64)]).unwrap();
    writer.commit().unwrap();
    for query in [Query::parse("weight:0.1").unwrap(), Query::equals("weight", 0.1_f32)] {
        assert_eq!(index.snapshot().count(&query).unwrap(), 2);
    }
}

#[test]
fn a_hit_reads_back_as_a_struct() {
    #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    struct Note {
        id: String,
        text: String,
        stars: u8,
    }
    let note = Note { id: "n1".into(), text: "Low water at noon".into(), stars: 4 };
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    writer.add_document(&Document::from_serde(&note).unwrap()).unwrap();
    writer.commit().unwrap();
    assert_eq!(index.snapshot().find(&Search::new("water")).unwrap().hits[0].to_serde::<Note>().unwrap(), note);
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let (snapshot, _) = build(3);
    let all = || Search::new(Query::all());
    let cursor = snapshot.find(&all().limit(1).sort(Sort::ascending("serial"))).unwrap().next;
    for (search, expected) in [
        (all().sort(Sort::ascending("text")), "declare it"),
        (all().facet("text"), "declare it"),
        (all().facet("tag"), "did you mean \"tags\""),
        (all().facet("tags").facet("tags"), "one facet"),
        (all().statistics("name"), "keyword"),
        (all().histogram("level", 0.5), "whole width"),
        (all().histogram("price", f64::NAN), "finite"),
        (all().snippet("level"), "text or a keyword"),
        (all().sort(Sort::ascending("level")).after(cursor), "cursor"),
    ] {
        let message = snapshot.find(&search).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(["", "zz", "é1", "5b5d"].iter().all(|text| text.parse::<Cursor>().is_err()));
    assert!(matches!(snapshot.find(&all().time_limit(Duration::ZERO)), Err(Error::TimedOut)));
    assert!(snapshot.find(&all().time_limit(Duration::MAX)).is_ok());
}

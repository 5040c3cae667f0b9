//! Input at each limit works, and input past it is refused by name, within 1 GiB and 10 seconds of processor time.

use std::fmt::Debug;
use std::process::Command;

use trommel::classify::{Method, Settings, TrainingSource};
use trommel::{
    Boolean, Document, Error, Field, Index, IndexOptions, MoreLikeThis, Query, Schema, Search, Snapshot, Typed,
    WriterOptions, limits,
};

use crate::{is_long, scaled};

/// Defines a test that runs again in a process of its own under the caps, where the system has them.
macro_rules! capped_test {
    (fn $name:ident() $body:block) => {
        #[test]
        fn $name() {
            capped(concat!("limits::", stringify!($name)), || $body);
        }
    };
}

fn capped(name: &str, test: impl FnOnce()) {
    const MARK: &str = "TROMMEL_TEST_IS_CAPPED";
    if !cfg!(target_os = "linux") || std::env::var_os(MARK).is_some() {
        return test();
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -d 1048576 && ulimit -t 10 && exec "$0" --exact "$1""#]);
    let output = shell.arg(std::env::current_exe().unwrap()).arg(name).env(MARK, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{}: {printed:.3000}", output.status);
}

/// Document n has the words "wn" and "common".
fn numbered(count: usize) -> Snapshot {
    let index = IndexOptions::new().schema(Schema::new().with(Field::keyword("label"))).in_memory().unwrap();
    let writer = index.writer().unwrap();
    for number in 0..count {
        let fields = [("body", format!("w{number} common")), ("label", (number % 2).to_string())];
        writer.add(number.to_string(), fields).unwrap();
    }
    writer.commit().unwrap();
    index.snapshot()
}

fn words(count: usize) -> String {
    (0..count).map(|number| format!("w{number} ")).collect()
}

#[track_caller]
fn assert_over<T: Debug>(outcome: Result<T, Error>, limit: usize) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(&limit.to_string()) && message.len() < 400, "{message:.400}");
}

capped_test! {
    fn a_query_nested_10_000_deep_is_refused_and_one_at_the_limit_works() {
        let snapshot = numbered(3);
        for (open, close) in [("(", ")"), ("+(w1 ", ")"), ("NOT (", ")"), ("body:(", ")^2"), ("(w1 | ", ")"), ("(", "")] {
            let text = format!("{}w0{}", open.repeat(10_000), close.repeat(10_000));
            assert_over(Query::parse(&text).and_then(|query| snapshot.count(&query)), limits::QUERY_DEPTH);
            snapshot.search(&text, 1).unwrap();
        }
        for run in ["NOT ", "-", "+", "!", "body:", "w0^2"] {
            let _ = Query::parse(&format!("{}w0", run.repeat(10_000))).and_then(|query| snapshot.count(&query));
        }
        let pattern = format!("{}w0{}", "(".repeat(10_000), ")".repeat(10_000));
        assert!(snapshot.count(&Query::regex("body", pattern)).is_err());
        let wrappers: [fn(Query) -> Query; 4] = [
            |query| Boolean::new().must(query).should("w1").into(),
            |query| Query::any_of([query, Query::phrase("body", "w0 common")]),
            |query| Query::dis_max([query, Query::term("body", "w0")], 0.5),
            |query| query.boost(1.01),
        ];
        for wrap in wrappers {
            let nested = |depth| (0..depth).fold(Query::term("body", "w0"), |query, _| wrap(query));
            assert_over(snapshot.search(nested(10_000), 1), limits::QUERY_DEPTH);
            let search = Search::new(nested(limits::QUERY_DEPTH)).snippet("body").explain();
            assert_eq!(snapshot.find(&search).unwrap().total, Some(1));
        }
    }
}

capped_test! {
    fn a_query_of_10_000_terms_works_and_one_past_the_limit_is_refused() {
        let snapshot = numbered(12_000);
        let terms = |count| Query::any_of((0..count).map(|number| Query::term("body", format!("w{number}"))));
        for query in [terms(10_000), Query::parse(&words(10_000)).unwrap(), words(10_000).into()] {
            let results = snapshot.find(&Search::new(query.clone()).snippet("body")).unwrap();
            assert_eq!((results.total, snapshot.search(query, 10).unwrap()[9].id.as_str()), (Some(10_000), "9"));
        }
        assert_eq!(snapshot.count(&terms(limits::QUERY_CLAUSES - 1)).unwrap(), 12_000);
        assert_over(snapshot.count(&terms(limits::QUERY_CLAUSES + 1)), limits::QUERY_CLAUSES);
        assert_over(Query::parse(&words(1_000_000)).and_then(|query| snapshot.count(&query)), limits::QUERY_CLAUSES);
        assert_over(snapshot.count(&Query::phrase("body", words(10_000))), 1024);
        assert_eq!(snapshot.count(&words(1_000_000).into()).unwrap(), 12_000);
    }
}

capped_test! {
    fn a_word_of_10_mb_is_shortened_in_text_and_refused_elsewhere() {
        let word = "x".repeat(10 << 20);
        let index = IndexOptions::new().schema(Schema::new().with(Field::keyword("label"))).in_memory().unwrap();
        let writer = index.writer().unwrap();
        writer.add("long", [("body", &*format!("before {word} after")), ("label", "a")]).unwrap();
        assert_over(writer.add("keyword", [("label", &*word)]), limits::KEYWORD_BYTES);
        assert_over(writer.add(&word, [("body", "id")]), limits::KEYWORD_BYTES);
        assert_over(writer.add("name", [(&*word, "value")]), 512);
        writer.commit().unwrap();
        let snapshot = index.snapshot();
        let phrase = Query::phrase("body", format!("{word} after"));
        for query in [Query::parse(&word).unwrap(), Typed::new(&word).prefix().typos().into(), phrase] {
            assert_eq!(snapshot.count(&query).unwrap(), 1);
        }
        for query in [Query::regex("body", &word), Query::wildcard("body", format!("?{word}"))] {
            assert_over(snapshot.count(&query), 32 << 10);
        }
        let others = [
            Query::fuzzy("body", &word, 2),
            Query::fuzzy("label", &word, 2),
            Query::prefix("label", &word),
            Query::equals("label", &*word),
            Query::term(&word, "x"),
            MoreLikeThis::new("body", &word).into(),
        ];
        others.iter().filter_map(|query| snapshot.count(query).err()).for_each(|error| assert!(error.to_string().len() < 400));
    }
}

capped_test! {
    fn patterns_that_explode_are_refused() {
        let snapshot = numbered(3);
        for pattern in ["[ab]*a[ab]{40}", "((a{1000}){1000}){1000}", r"\w{5000}"] {
            assert_over(snapshot.count(&Query::regex("body", pattern)), limits::PATTERN_AUTOMATON_BYTES);
        }
        let wildcard = Query::wildcard("body", format!("*a{}", "?".repeat(40)));
        assert_over(snapshot.count(&wildcard), limits::PATTERN_AUTOMATON_BYTES);
    }
}

capped_test! {
    fn many_patterns_that_each_fit_are_refused_together() {
        let patterns = (0..10_000).map(|number| Query::regex("body", format!("[ab]*a[ab]{{13}}{number}")));
        assert!(matches!(numbered(3).count(&Query::any_of(patterns)), Err(Error::Limit { .. })));
    }
}

capped_test! {
    fn many_patterns_that_are_large_only_while_they_are_built_are_refused_too() {
        let patterns = (0..10_000).map(|_| Query::regex("body", "(a*){20000}"));
        assert!(matches!(numbered(3).count(&Query::any_of(patterns)), Err(Error::Limit { .. })));
    }
}

capped_test! {
    fn a_count_of_many_ranges_takes_no_bitmap_for_each() {
        let index = Index::in_memory().unwrap();
        let writer = index.writer().unwrap();
        for number in 0..200_000 {
            writer.add_document(&(number % 500 == 0).then_some(("rank", 7)).into_iter().collect()).unwrap();
        }
        writer.commit().unwrap();
        let ranges = Query::any_of((0..60_000).map(|least| Query::range("rank", -least..=7)));
        assert_eq!(index.snapshot().count(&ranges).unwrap(), 400);
    }
}

capped_test! {
    fn any_k_works() {
        let snapshot = numbered(300);
        assert_eq!(snapshot.search("common", usize::MAX).unwrap().len(), 300);
        assert_eq!(snapshot.find(&Search::new("common").limit(usize::MAX)).unwrap().hits.len(), 300);
        let training = snapshot.training_set("label", ["body"]).unwrap();
        for method in [Method::Knn, Method::FuzzyKnn] {
            let classifier = method.train(&training, &Settings { k: Some(usize::MAX), ..Settings::default() }).unwrap();
            assert_eq!(classifier.classify("common").unwrap().ranked().len(), 2);
        }
    }
}

capped_test! {
    fn classifiers_take_a_long_word_and_a_long_text() {
        let training = numbered(300).training_set("label", ["body"]).unwrap();
        let text = format!("{} {}", "x".repeat(1 << 20), words(100_000));
        for method in Method::ALL {
            let settings = Settings { positive: method.takes_positive().then(|| "1".to_owned()), ..Settings::default() };
            assert!(method.train(&training, &settings).unwrap().classify(&text).unwrap().best().is_some(), "{method}");
        }
    }
}

capped_test! {
    fn documents_and_schemas_past_a_limit_are_refused_and_change_nothing() {
        let index = Index::in_memory().unwrap();
        let writer = index.writer().unwrap();
        let with_fields = |count| (0..count).fold(Document::new(), |document, at| document.with(format!("f{at}"), "x"));
        let with_values = |count| (0..count).fold(Document::new(), |document, _| document.with("f0", "x"));
        assert_over(writer.add("a", [("f0", " ".repeat(limits::DOCUMENT_BYTES + 1))]), limits::DOCUMENT_BYTES);
        assert_over(writer.add("a", with_values(limits::VALUES + 1)), limits::VALUES);
        assert_over(writer.add("a", with_fields(limits::FIELDS)), limits::FIELDS);
        assert_eq!(writer.schema().fields().len(), 1);
        writer.add("fields", with_fields(limits::FIELDS - 1)).unwrap();
        writer.add("values", with_values(limits::VALUES - 1)).unwrap();
        writer.commit().unwrap();
        assert_eq!(index.search("x", 10).unwrap().len(), 2);
    }
}

capped_test! {
    fn a_document_of_the_largest_size_works() {
        let index = Index::in_memory().unwrap();
        let writer = index.writer().unwrap();
        let body = format!("{}last", "a few plain words ".repeat(limits::DOCUMENT_BYTES / 18 - 2));
        writer.add("a", [("body", body)]).unwrap();
        writer.commit().unwrap();
        assert_eq!(index.search("\"words last\"", 10).unwrap().len(), 1);
    }
}

/// Only the long form is that large, and it needs 9 GiB of disk.
#[test]
fn offsets_past_4_gib_in_one_segment_work() {
    let count: i64 = scaled(200, 136_000);
    // Fields are written in order, so the keywords push all the rest, and the stored documents, past 4 GiB.
    let keyword = |number: i64| format!("{number:06}{}", "k".repeat(32_000));
    let fields = [Field::keyword("bulk").not_stored(), Field::text("body"), Field::integer("rank")];
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let options = IndexOptions::new().schema(Schema::from_iter(fields));
    let writer = options.open_or_create(&folder).unwrap().writer_with(WriterOptions::new().auto_merge(false)).unwrap();
    for number in 0..count {
        let document = Document::new().with("bulk", keyword(number)).with("body", format!("common w{number}"));
        writer.add(number.to_string(), document.with("rank", number)).unwrap();
    }
    writer.delete("0").unwrap();
    writer.merge().unwrap();
    drop(writer);

    let snapshot = Index::open(&folder).unwrap().snapshot();
    let [segment] = snapshot.segments() else { panic!("{snapshot:?}") };
    assert_eq!(segment.field("bulk").unwrap().sizes().dictionary > 1 << 32, is_long());
    let last = count - 1;
    let phrase = Query::phrase("body", format!("common w{last}"));
    for query in [Query::equals("bulk", keyword(last)), phrase, Query::range("rank", last..)] {
        let hits = snapshot.find(&Search::new(query)).unwrap().hits;
        assert_eq!((hits.len(), hits[0].document.get("rank")), (1, Some(&last.into())));
    }
    assert_eq!(snapshot.count(&"common".into()).unwrap(), last as u64);
    assert!(options.check(&folder).unwrap().is_sound());
    println!("a segment of {} bytes", segment.segment().byte_len());
}

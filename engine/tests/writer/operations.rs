//! Adding, replacing, deleting and rolling back, with any threads and budget.

use trommel_engine::{
    Analyzer, Document, Error, Field, Index, IndexOptions, Query, Schema, Writer, WriterOptions, limits,
};

use crate::support::{Watched, commit_ids, documents, ids, manual_writer, prose, text, vocabulary};

#[test]
fn handles_can_be_shared_by_threads() {
    fn assert_shared<T: Send + Sync>() {}
    assert_shared::<(Index, Writer)>();
}

#[test]
fn an_id_replaces_its_document_wherever_that_is() {
    let index = Index::in_memory().unwrap();
    let writer = manual_writer(&index);
    commit_ids(&writer, ["a", "b", "c"]);
    for (id, body) in [("b", "second"), ("d", "first"), ("b", "third")] {
        writer.add(id, [("body", body)]).unwrap();
    }
    assert_eq!(ids(&index.snapshot()), ["a", "b", "c"]);
    writer.commit().unwrap();
    assert_eq!(
        documents(&index.snapshot()),
        [text("a", "word"), text("c", "word"), text("d", "first"), text("b", "third")]
    );
    commit_ids(&writer, ["b"]);
    assert_eq!(ids(&index.snapshot()), ["a", "c", "d", "b"]);
}

#[test]
fn ids_are_still_replaced_after_many_new_ones() {
    let index = Index::in_memory().unwrap();
    let writer = manual_writer(&index);
    commit_ids(&writer, 0..500);
    commit_ids(&writer, 500..3_000);
    commit_ids(&writer, (3_000..4_000).chain(0..3_000));
    let expected: Vec<String> = (3_000..4_000).chain(0..3_000).map(|id| id.to_string()).collect();
    assert_eq!(ids(&index.snapshot()), expected);
}

#[test]
fn a_document_deleted_before_its_commit_lingers_until_a_merge() {
    let index = Index::in_memory().unwrap();
    let writer = manual_writer(&index);
    writer.add("a", [("body", "gone")]).unwrap();
    writer.add("b", [("body", "kept")]).unwrap();
    assert_eq!(["a", "a", "z"].map(|id| writer.delete(id).unwrap()), [true, false, false]);
    writer.commit().unwrap();
    assert_eq!(ids(&index.snapshot()), ["b"]);
    assert_eq!(index.snapshot().doc_freq("body", "gone").unwrap(), 1);
    writer.merge().unwrap();
    assert_eq!(vocabulary(&index.snapshot(), "body"), [("kept".to_owned(), 1)]);
    assert!(writer.delete("b").unwrap());
    writer.merge().unwrap();
    assert!(index.snapshot().segments().is_empty());
}

#[test]
fn deleting_by_query_takes_what_was_added_before_it() {
    let index = Index::in_memory().unwrap();
    let writer = manual_writer(&index);
    commit_ids(&writer, ["committed"]);
    writer.add("pending", [("body", "word")]).unwrap();
    writer.add("other", [("body", "else")]).unwrap();
    assert!(writer.delete_matching(&Query::term("nowhere", "word")).is_err());
    assert_eq!(writer.delete_matching(&Query::term("body", "word")).unwrap(), 2);
    commit_ids(&writer, ["later"]);
    assert_eq!(ids(&index.snapshot()), ["other", "later"]);
}

#[test]
fn a_bad_document_is_refused_and_changes_nothing() {
    let index = IndexOptions::new().schema(Schema::new().with(Field::date("due"))).in_memory().unwrap();
    let writer = index.writer().unwrap();
    writer.add("a", [("due", "2026-03-01")]).unwrap();
    let error = writer.add("a", Document::new().with("new", "field").with("due", 7)).unwrap_err();
    assert!(matches!(error, Error::Field { field, .. } if field == "due"));
    let crowded: Document = (0..=limits::VALUES).map(|_| ("new", "")).collect();
    assert!(matches!(writer.add("a", crowded), Err(Error::Limit { .. })));
    assert!(writer.declare(Field::keyword("due")).is_err());
    assert!(writer.declare(Field::text("new").with_codec("unheard-of")).is_err());
    writer.add("c", [("due", "2026-03-02")]).unwrap();
    writer.commit().unwrap();
    assert_eq!(ids(&index.snapshot()), ["a", "c"]);
    assert!(index.snapshot().schema().field("new").is_err());
}

#[test]
fn ids_that_are_only_stored_replace_nothing() {
    let index = IndexOptions::new().schema(Schema::new().with(Field::keyword("id").stored_only())).in_memory().unwrap();
    let writer = index.writer().unwrap();
    commit_ids(&writer, ["a", "a"]);
    assert_eq!(ids(&index.snapshot()), ["a", "a"]);
    assert!(matches!(writer.delete("a"), Err(Error::Field { .. })));
}

#[test]
fn a_phrase_never_spans_two_values() {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    writer.add("a", [("body", "low water"), ("title", "tides"), ("body", ""), ("body", "high noon")]).unwrap();
    writer.commit().unwrap();
    let count = |query| index.snapshot().count(&Query::parse(query).unwrap()).unwrap();
    assert_eq!([r#"body:"high noon""#, r#"body:"water high""#, r#"body:"water high"~1000"#].map(count), [1, 0, 0]);
}

#[test]
fn rollback_and_drop_discard_changes_and_their_files() {
    let storage = Watched::default();
    let index = storage.open();
    let writer = manual_writer(&index);
    commit_ids(&writer, ["a", "b"]);
    let change = |writer: &Writer| {
        writer.add("a", [("new", "field")]).unwrap();
        writer.delete_matching(&Query::term("body", "word")).unwrap();
        writer.add("c", [("body", "word")]).unwrap();
        assert_eq!(storage.kinds(), ["manifest", "seg", "seg"]);
    };
    change(&writer);
    writer.rollback().unwrap();
    assert!(writer.schema().field("new").is_err());
    writer.commit().unwrap();
    change(&writer);
    drop(writer);
    assert_eq!(storage.kinds(), ["manifest", "seg"]);
    assert_eq!(documents(&storage.open().snapshot()), [text("a", "word"), text("b", "word")]);
}

#[test]
fn threads_and_budgets_change_no_document_and_no_order() {
    let random = &mut fastrand::Rng::with_seed(1);
    let added: Vec<Document> = (0..4_000).map(|_| text(random.u32(..6_000), &prose(random, 50))).collect();
    let mut expected: Vec<Document> = Vec::new();
    for document in &added {
        expected.retain(|earlier| earlier.id() != document.id());
        expected.push(document.clone());
    }
    let build = |threads, budget| {
        let index = Index::in_memory().unwrap();
        let options = WriterOptions::new().threads(threads).memory_budget(budget).auto_merge(false);
        let writer = index.writer_with(options).unwrap();
        added.iter().for_each(|document| writer.add_document(document).unwrap());
        writer.commit().unwrap();
        let snapshot = index.snapshot();
        assert!(documents(&snapshot) == expected, "{threads} threads, {budget} bytes");
        assert_eq!(snapshot.segments().len() > 1, budget < 1 << 20, "{threads} threads, {budget} bytes");
        (vocabulary(&snapshot, "body"), snapshot.top_docs(&"w1 w30 w500".into(), 100).unwrap())
    };
    let plain = build(1, 1 << 30);
    for (threads, budget) in [(1, 0), (1, 300_000), (2, 300_000), (5, 300_000), (3, 16 << 20)] {
        assert!(build(threads, budget) == plain, "{threads} threads, {budget} bytes");
    }
}

#[test]
fn threads_that_share_a_writer_each_keep_their_order() {
    let index = Index::in_memory().unwrap();
    let writer = index.writer_with(WriterOptions::new().threads(2)).unwrap();
    let own_ids = |name: &'static str| (0..300).map(move |number| format!("{name}{number}"));
    std::thread::scope(|scope| {
        for name in ["a", "b", "c"] {
            let (writer, own) = (&writer, own_ids(name).collect::<Vec<_>>());
            scope.spawn(move || own.chunks(7).for_each(|ids| commit_ids(writer, ids)));
        }
    });
    let all = ids(&index.snapshot());
    for name in ["a", "b", "c"] {
        assert!(all.iter().filter(|id| id.starts_with(name)).cloned().eq(own_ids(name)));
    }
}

#[test]
fn one_thread_means_the_caller_alone() {
    let caller = std::thread::current().id();
    let analyzer = Analyzer::custom("whole", move |text, tokens| {
        assert_eq!(std::thread::current().id(), caller);
        tokens.push(text, 0..text.len());
    });
    let storage = Watched::default();
    storage.watch(move |_, _| {
        (std::thread::current().id() == caller).then_some(()).ok_or(std::io::Error::other("thread"))
    });
    let index = storage.open();
    let writer = index.writer_with(WriterOptions::new().threads(1).memory_budget(0)).unwrap();
    writer.declare(Field::text("body").with_analyzer(analyzer)).unwrap();
    commit_ids(&writer, 0..200);
    writer.wait_for_merges().unwrap();
    assert!(index.snapshot().segments().len() < 16);
}

#[test]
fn an_analyser_that_panics_stops_the_writer() {
    let schema = Schema::new().with_default_analyzer(Analyzer::custom("broken", |_, _| panic!("a bug of the user's")));
    let index = IndexOptions::new().schema(schema).in_memory().unwrap();
    let writer = index.writer_with(WriterOptions::new().threads(2).memory_budget(1 << 20)).unwrap();
    let write = || (0..2_000).try_for_each(|id| writer.add_document(&text(id, "word"))).and_then(|()| writer.commit());
    let outcome = std::thread::scope(|scope| scope.spawn(write).join());
    assert!(!matches!(outcome, Ok(Ok(()))));
    assert!(matches!(writer.commit(), Err(Error::WriterStopped(_))));
    assert_eq!(index.snapshot().doc_count(), 0);
}

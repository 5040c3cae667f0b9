//! Opening, locking and committing.

use std::fs;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use trommel_engine::{Analyzer, Error, Field, Index, IndexOptions, Kind, Schema, WriterOptions};

use crate::support::{Watched, commit_ids, ids, manual_writer};

#[test]
fn a_commit_is_there_after_reopening() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/index");
    assert!(matches!(Index::open(&path), Err(Error::NoIndex(_))));
    assert!(!path.exists());
    let writer = Index::open_or_create(&path).unwrap().writer().unwrap();
    commit_ids(&writer, ["a", "b", "c", "d"]);
    writer.delete("b").unwrap();
    writer.commit().unwrap();
    assert_eq!(ids(&Index::open(&path).unwrap().snapshot()), ["a", "c", "d"]);
}

#[test]
fn a_lost_or_damaged_manifest_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    commit_ids(&Index::open_or_create(&folder).unwrap().writer().unwrap(), ["a"]);
    let (opened, manifest) = (Index::open(&folder).unwrap(), folder.path().join("trommel.manifest"));
    let bytes = fs::read(&manifest).unwrap();
    for damaged in [Some(&bytes[..bytes.len() - 1]), Some(&[][..]), None] {
        damaged.map_or_else(|| fs::remove_file(&manifest), |bytes| fs::write(&manifest, bytes)).unwrap();
        let errors = [Index::open_or_create(&folder).err(), opened.refresh().err(), opened.writer().err()];
        for error in errors {
            assert!(error.unwrap().to_string().contains("trommel.manifest"));
        }
        assert_eq!(ids(&opened.snapshot()), ["a"]);
    }
    fs::write(&manifest, bytes).unwrap();
    assert_eq!(ids(&Index::open(&folder).unwrap().snapshot()), ["a"]);
}

#[test]
fn a_writer_removes_leftovers_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let index = Index::open_or_create(&folder).unwrap();
    let ours = ["seg", "del", "tmp"].map(|extension| format!("trommel-00000000000000ab.{extension}"));
    let others = ["notes.txt", "trommel-ab.seg", "trommel-00000000000000AC.seg", "trommel-00000000000000ab.seg.bak"];
    for name in ours.iter().map(String::as_str).chain(others) {
        fs::write(folder.path().join(name), "bytes").unwrap();
    }
    index.writer().unwrap();
    assert!(ours.iter().all(|name| !folder.path().join(name).exists()));
    assert!(others.iter().all(|name| folder.path().join(name).exists()));
}

#[test]
fn a_second_writer_is_refused_or_waits() {
    let folder = tempfile::tempdir().unwrap();
    let (one, other) = (Index::open_or_create(&folder).unwrap(), Index::open(&folder).unwrap());
    let first = one.writer().unwrap();
    let briefly = WriterOptions::new().wait_for_lock(Duration::from_millis(10));
    assert!(matches!((one.writer(), other.writer_with(briefly)), (Err(Error::Locked(_)), Err(Error::Locked(_)))));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            commit_ids(&other.writer_with(WriterOptions::new().wait_for_lock(Duration::MAX)).unwrap(), ["b"])
        });
        commit_ids(&first, ["a"]);
        drop(first);
    });
    assert_eq!(ids(&one.snapshot()), ["a", "b"]);
}

#[test]
fn a_reader_keeps_its_segments_and_survives_their_removal() {
    let storage = Watched::default();
    let plain = IndexOptions::new().open_or_create_in(Arc::new(storage.memory.clone())).unwrap();
    let writer = Arc::new(manual_writer(&plain));
    commit_ids(&writer, ["a"]);
    let reader = storage.open();
    let before = reader.snapshot();
    commit_ids(&writer, ["b"]);
    assert!(Arc::ptr_eq(before.segments()[0].segment(), reader.snapshot().segments()[0].segment()));

    commit_ids(&writer, ["c"]);
    // The merge lands after the reader has read the manifest, and before it opens the new segment.
    storage.watch(move |call, _| if call == "map" { writer.merge().map_err(io::Error::other) } else { Ok(()) });
    let after = reader.refresh().unwrap();
    assert_eq!((ids(&after), after.segments().len()), (["a", "b", "c"].map(String::from).to_vec(), 1));
    assert_eq!(ids(&before), ["a"]);
}

#[test]
fn a_commit_syncs_in_the_order_that_survives_a_power_cut() {
    let storage = Watched::default();
    let writer = manual_writer(&storage.open());
    commit_ids(&writer, ["a", "b"]);
    commit_ids(&writer, ["a"]);
    let calls = Arc::new(Mutex::new(Vec::new()));
    let record = calls.clone();
    storage.watch(move |call, kind| {
        record.lock().unwrap().extend(["sync", "rename", "remove"].contains(&call).then(|| format!("{call} {kind}")));
        Ok(())
    });
    commit_ids(&writer, ["b"]);
    writer.commit().unwrap();
    let expected = ["sync seg", "sync del", "sync tmp", "sync folder", "rename tmp", "sync folder", "remove del"];
    assert_eq!(*calls.lock().unwrap(), expected);
}

#[test]
fn a_failed_sync_stops_the_writer_and_is_not_tried_again() {
    for failing in 0..5 {
        let storage = Watched::default();
        let writer = manual_writer(&storage.open());
        commit_ids(&writer, ["a", "b"]);
        let syncs = Arc::new(AtomicUsize::new(0));
        let count = syncs.clone();
        storage.watch(move |call, _| match call == "sync" && count.fetch_add(1, Ordering::Relaxed) == failing {
            true => Err(io::Error::other("the disk is tired")),
            false => Ok(()),
        });
        writer.add("a", [("body", "again")]).unwrap();
        let error = writer.commit().unwrap_err();
        let is_uncertain = failing == 4;
        assert_eq!(matches!(error, Error::CommitUncertain(_)), is_uncertain);
        let later = writer.commit().unwrap_err();
        assert!(matches!(later, Error::WriterStopped(_)) && later.to_string().contains("the disk is tired"));
        drop(writer);
        assert_eq!(syncs.load(Ordering::Relaxed), failing + 1);

        storage.unwatch();
        let index = storage.open();
        assert_eq!(ids(&index.snapshot()), if is_uncertain { ["b", "a"] } else { ["a", "b"] });
        assert_eq!(storage.kinds().len(), if is_uncertain { 4 } else { 2 });
        commit_ids(&index.writer().unwrap(), ["c"]);
    }
}

#[test]
fn a_file_that_will_not_go_is_tried_again() {
    let storage = Watched::default();
    let writer = manual_writer(&storage.open());
    commit_ids(&writer, ["a"]);
    commit_ids(&writer, ["b"]);
    storage.watch(|call, _| if call == "remove" { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(()) });
    writer.merge().unwrap();
    assert_eq!(storage.kinds().len(), 4);
    storage.unwatch();
    commit_ids(&writer, ["c"]);
    assert_eq!(storage.kinds(), ["manifest", "seg", "seg"]);
}

#[test]
fn a_declared_schema_adds_fields_and_cannot_change_them() {
    let folder = tempfile::tempdir().unwrap();
    let open = |schema| IndexOptions::new().schema(schema).open_or_create(&folder);
    let first = Schema::new().with(Field::keyword("id").stored_only()).with(Field::keyword("team"));
    commit_ids(&open(first).unwrap().writer().unwrap(), ["a"]);

    let error = open(Schema::new().with(Field::keyword("body"))).unwrap_err();
    assert!(matches!(error, Error::Field { field, .. } if field == "body"));
    open(Schema::new().with(Field::integer("year")).with(Field::keyword("team")))
        .unwrap()
        .writer()
        .unwrap()
        .commit()
        .unwrap();
    let snapshot = Index::open(&folder).unwrap().snapshot();
    assert!(snapshot.schema().fields().map(Field::name).eq(["id", "team", "body", "year"]));
    assert_eq!(snapshot.schema().field("year").unwrap().kind(), Kind::Integer);
}

#[test]
fn a_custom_analyser_must_be_supplied_again() {
    let folder = tempfile::tempdir().unwrap();
    let whole = Analyzer::custom("whole", |text, tokens| tokens.push(text, 0..text.len()));
    let schema = Schema::new().with(Field::text("body").with_analyzer(whole.clone()));
    IndexOptions::new().schema(schema.clone()).open_or_create(&folder).unwrap();
    assert!(matches!(Index::open(&folder), Err(Error::UnknownAnalyzer(name)) if name == "whole"));
    for options in [IndexOptions::new().analyzer(whole), IndexOptions::new().schema(schema)] {
        let snapshot = options.open(&folder).unwrap().snapshot();
        assert_eq!(snapshot.schema().field("body").unwrap().analyzer().terms("Two words"), ["Two words"]);
    }
}

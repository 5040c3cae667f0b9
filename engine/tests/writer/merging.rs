//! Automatic merges beside other operations.

use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};

use trommel_engine::{Error, Index, Query, Writer, WriterOptions};

use crate::support::{Watched, commit_ids, documents, ids, manual_writer, on_merge_thread, prose, text};

fn threaded_writer(index: &Index) -> Writer {
    index.writer_with(WriterOptions::new().threads(2)).unwrap()
}

/// Makes merges wait before they write, until the sender is dropped.
fn hold_merges(storage: &Watched) -> Sender<()> {
    let (gate, opened) = channel();
    let opened = Mutex::new(opened);
    storage.watch(move |call, kind| {
        if on_merge_thread() && (call, kind) == ("create", "seg") {
            opened.lock().unwrap().recv().unwrap_err();
        }
        Ok(())
    });
    gate
}

/// Commits the ids 0 to 31 in eight segments, which starts a merge.
fn commit_eight_segments(writer: &Writer) {
    (0..8).for_each(|segment| commit_ids(writer, segment * 4..segment * 4 + 4));
}

fn all_but(deleted: &[u32]) -> Vec<String> {
    (0..32).filter(|id| !deleted.contains(id)).map(|id| id.to_string()).collect()
}

#[test]
fn a_delete_during_a_merge_stays_deleted() {
    let storage = Watched::default();
    let (index, gate) = (storage.open(), hold_merges(&storage));
    let writer = threaded_writer(&index);
    (0..7).for_each(|segment| commit_ids(&writer, segment * 4..segment * 4 + 4));
    writer.delete("5").unwrap();
    commit_ids(&writer, 28..32);
    assert!(["0", "6", "31"].iter().all(|id| writer.delete(id).unwrap()));
    writer.commit().unwrap();
    drop((gate, writer));
    let snapshot = storage.open().snapshot();
    assert_eq!((snapshot.segments().len(), snapshot.max_doc()), (1, 31));
    assert_eq!(ids(&snapshot), all_but(&[0, 5, 6, 31]));
    assert_eq!(storage.kinds(), ["del", "manifest", "seg"]);
}

#[test]
fn a_merge_commits_nothing_that_is_pending() {
    let storage = Watched::default();
    let (index, gate) = (storage.open(), hold_merges(&storage));
    let writer = threaded_writer(&index);
    commit_eight_segments(&writer);
    writer.delete("9").unwrap();
    drop(gate);
    writer.wait_for_merges().unwrap();
    assert_eq!(ids(&storage.open().snapshot()), all_but(&[]));
    writer.commit().unwrap();
    assert_eq!((ids(&index.snapshot()), index.snapshot().segments().len()), (all_but(&[9]), 1));
}

#[test]
fn a_rollback_calls_off_a_merge_that_would_drop_its_deletes() {
    let storage = Watched::default();
    let (index, gate) = (storage.open(), hold_merges(&storage));
    let writer = threaded_writer(&index);
    commit_ids(&writer, 0..32);
    (0..20).for_each(|id| assert!(writer.delete(&id.to_string()).unwrap()));
    writer.add("new", [("body", "else")]).unwrap();
    // Writing the buffer out makes the policy look at the deletes.
    writer.delete_matching(&Query::term("body", "else")).unwrap();
    writer.rollback().unwrap();
    drop((gate, writer));
    assert_eq!(ids(&storage.open().snapshot()), all_but(&[]));
    assert_eq!(storage.kinds(), ["manifest", "seg"]);
}

#[test]
fn a_failed_merge_stops_the_writer_and_spares_the_commit() {
    let storage = Watched::default();
    storage
        .watch(|call, _| if on_merge_thread() && call == "sync" { Err(io::Error::other("no room")) } else { Ok(()) });
    let writer = threaded_writer(&storage.open());
    commit_eight_segments(&writer);
    for error in [writer.wait_for_merges().unwrap_err(), writer.commit().unwrap_err()] {
        assert!(matches!(error, Error::WriterStopped(_)) && error.to_string().contains("no room"));
    }
    assert_eq!(storage.kinds().len(), 9);
    assert_eq!(ids(&storage.open().snapshot()), all_but(&[]));
}

#[test]
fn deletes_start_a_merge_only_above_a_third() {
    let index = Index::in_memory().unwrap();
    let writer = threaded_writer(&index);
    commit_ids(&writer, 0..6);
    for (id, max_doc) in [("0", 6), ("1", 6), ("2", 3)] {
        writer.delete(id).unwrap();
        writer.commit().and_then(|()| writer.wait_for_merges()).unwrap();
        assert_eq!(index.snapshot().max_doc(), max_doc);
    }
}

#[test]
fn merges_can_be_turned_off() {
    let index = Index::in_memory().unwrap();
    let writer = manual_writer(&index);
    (0..70).for_each(|_| commit_ids(&writer, ["same"]));
    drop(writer);
    assert_eq!((index.snapshot().segments().len(), index.snapshot().doc_count()), (70, 1));
}

#[test]
fn many_small_commits_leave_few_files_and_the_right_documents() {
    for (threads, commits) in [(1, 1_000), (2, 10_000)] {
        let (storage, random) = (Watched::default(), &mut fastrand::Rng::with_seed(threads as u64));
        let index = storage.open();
        let writer = index.writer_with(WriterOptions::new().threads(threads)).unwrap();
        let mut expected = Vec::new();
        for _ in 0..commits {
            let id = random.u32(..3_000);
            let document = random.bool().then(|| text(id, &prose(random, 8)));
            let place = expected.iter().position(|&(known, _)| known == id);
            match &document {
                Some(document) => writer.add_document(document).unwrap(),
                None => assert_eq!(writer.delete(&id.to_string()).unwrap(), place.is_some()),
            }
            if random.u32(..50) == 0 {
                writer.rollback().unwrap();
                continue;
            }
            writer.commit().unwrap();
            place.map(|place| expected.remove(place));
            expected.extend(document.map(|document| (id, document)));
            assert!(index.snapshot().segments().len() <= 64);
        }
        drop(writer);
        assert!(storage.kinds().len() < 40, "{:?}", storage.kinds());
        assert!(documents(&storage.open().snapshot()).iter().eq(expected.iter().map(|(_, document)| document)));
    }
}

//! Kills `trommel index` while it writes, with a reader beside it in this process.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::thread;
use std::time::Duration;

use trommel::{Index, IndexOptions, Query};

use crate::support::Scratch;

/// The run that last wrote each id.
type Contents = BTreeMap<String, String>;

fn contents(index: &Index) -> Contents {
    let (snapshot, mut contents) = (index.refresh().unwrap(), Contents::new());
    for document in snapshot.docs().map(|doc| snapshot.document(doc).unwrap()) {
        assert_eq!(contents.insert(document.id().unwrap().to_owned(), document.get("run").unwrap().to_string()), None);
    }
    assert_eq!(snapshot.count(&Query::from("text")).unwrap(), contents.len() as u64);
    contents
}

fn names(scratch: &Scratch) -> BTreeSet<OsString> {
    fs::read_dir(scratch.path("index")).unwrap().map(|entry| entry.unwrap().file_name()).collect()
}

/// The files that are neither the commit's, nor the manifest, the lock and the user's own.
fn leftovers(scratch: &Scratch, index: &Index) -> usize {
    let snapshot = index.refresh().unwrap();
    let own: usize = snapshot.segments().iter().map(|segment| 1 + usize::from(segment.deleted_count() > 0)).sum();
    names(scratch).len() - own - 3
}

#[test]
fn a_killed_run_adds_all_or_nothing() {
    let wanted = if std::env::var_os("TROMMEL_LONG_TESTS").is_some() { 200 } else { 20 };
    let (scratch, mut random) = (Scratch::with("index/trommel-notes.txt", "mine"), fastrand::Rng::with_seed(0));
    let (reader, mut committed) = (Index::open_or_create(scratch.path("index")).unwrap(), Contents::new());
    let (mut kills, mut late_kills, mut untidy_kills) = (0, 0, 0);
    for run in 0.. {
        let batch: Contents = (0..200).map(|_| (random.u16(..2000).to_string(), format!("r{run}"))).collect();
        let rows: String = batch.iter().map(|(id, run)| format!("{id},{run},some text\n")).collect();
        scratch.write("batch.csv", format!("id,run,body\n{rows}"));
        let whole: Contents = committed.clone().into_iter().chain(batch).collect();
        if kills == wanted {
            scratch.ok("index index batch.csv");
            assert!(contents(&reader) == whole);
            break;
        }
        // The kill comes soon after some number of new files have appeared, so that it falls among the writes.
        let (mut known, mut awaited) = (names(&scratch), random.usize(1..8));
        let mut child = scratch.command("index index batch.csv").spawn().unwrap();
        while awaited > 0 && child.try_wait().unwrap().is_none() {
            awaited =
                awaited.saturating_sub(names(&scratch).into_iter().filter(|name| known.insert(name.clone())).count());
            assert!([committed.len(), whole.len()].contains(&(reader.refresh().unwrap().doc_count() as usize)));
            thread::sleep(Duration::from_micros(random.u64(..500)));
        }
        thread::sleep(Duration::from_micros(random.u64(..3000) * random.u64(..2)));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");

        let found = contents(&Index::open(scratch.path("index")).unwrap());
        assert!(found == whole || (found == committed && !output.status.success()), "run {run}");
        assert!(contents(&reader) == found && IndexOptions::new().check(scratch.path("index")).unwrap().is_sound());
        if !output.status.success() {
            kills += 1;
            late_kills += usize::from(found == whole);
            untidy_kills += usize::from(leftovers(&scratch, &reader) > 0);
        }
        committed = found;
    }
    assert_eq!((leftovers(&scratch, &reader), scratch.read("index/trommel-notes.txt")), (0, "mine".to_owned()));
    println!("{kills} kills: {late_kills} came after the commit, and {untidy_kills} left files behind");
}

//! Threads that change, search and classify one index at once, judged by a list of each one's changes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use fastrand::Rng;
use trommel::classify::{Classifier, Knn, TrainingSource};
use trommel::{Document, Field, Index, IndexOptions, Query, Schema, Snapshot, Writer, WriterOptions};

use crate::corpus::{documents, prose};
use crate::{Trying, scaled};

const OWNERS: usize = 3;
const IDS: u8 = 40;

/// One thread's changes to ids of its own: a new document, or a deletion.
struct Owner {
    name: String,
    changes: Vec<(String, Option<Document>)>,
    /// How many changes it has begun, and how many it knows to be committed.
    begun: AtomicUsize,
    committed: AtomicUsize,
}

impl Owner {
    fn new(name: String, count: usize, random: &mut Rng) -> Self {
        let change = |_| {
            let id = format!("{name}-{}", random.u8(..IDS));
            let document = Document::new().with_id(&id).with("owner", &*name).with("body", prose(random, 12));
            (id, (random.u8(..4) > 0).then_some(document))
        };
        Self { changes: (0..count).map(change).collect(), name, begun: 0.into(), committed: 0.into() }
    }

    fn write(&self, writer: &Writer, mut random: Rng) {
        let mut live = BTreeMap::new();
        for (done, (id, document)) in (1..).zip(&self.changes) {
            self.begun.store(done, SeqCst);
            let was_live = live.insert(id, document.is_some()).unwrap_or(false);
            match document {
                Some(document) => writer.add_document(document).unwrap(),
                None if random.bool() => assert_eq!(writer.delete(id).unwrap(), was_live),
                None => assert_eq!(writer.delete_matching(&Query::equals("id", &**id)).unwrap(), u64::from(was_live)),
            }
            match random.u8(..200) {
                0 => writer.merge().unwrap(),
                1..40 => writer.commit().unwrap(),
                _ => continue,
            }
            self.committed.store(done, SeqCst);
            thread::yield_now();
        }
    }

    /// `found` has to be what some number of the changes leave, in order.
    fn assert_prefix(&self, found: &[Document], least: usize, most: usize) {
        let own = |document: &&Document| document.id().is_some_and(|id| id.starts_with(&self.name));
        let (found, mut expected) = (found.iter().filter(own).collect::<Vec<_>>(), Vec::<&Document>::new());
        for (done, (id, document)) in self.changes[..most].iter().enumerate() {
            if done >= least && found == expected {
                return;
            }
            expected.retain(|known| known.id() != Some(id));
            expected.extend(document);
        }
        assert_eq!(found, expected, "no number of changes from {least} to {most} gives this");
    }
}

fn options() -> IndexOptions {
    IndexOptions::new().schema(Schema::new().with(Field::keyword("owner")).with(Field::text("body")))
}

/// Answers that depend on the live documents alone.
fn answers(snapshot: &Snapshot) -> String {
    let hits = snapshot.live().search("w0 w5 \"w1 w0\"", 8).unwrap();
    let classifier = Knn::new(&snapshot.training_set("owner", ["body"]).unwrap()).unwrap();
    let hits: Vec<_> = hits.iter().map(|hit| (&hit.id, hit.score)).collect();
    format!("{hits:?} {:?}", classifier.classify("w1 w2 w7").unwrap().ranked())
}

fn answers_afresh(documents: &[Document]) -> String {
    let index = options().in_memory().unwrap();
    let writer = index.writer().unwrap();
    documents.iter().for_each(|document| writer.add_document(document).unwrap());
    writer.commit().unwrap();
    answers(&index.snapshot())
}

/// Judges snapshots until `is_over`, and gives their number. Each is judged again after later commits.
fn read(index: &Index, owners: &[Owner], is_over: impl Fn() -> bool) -> usize {
    let mut seen = Vec::new();
    loop {
        let was_over = is_over();
        let least: Vec<_> = owners.iter().map(|owner| owner.committed.load(SeqCst)).collect();
        let snapshot = index.refresh().unwrap();
        let most: Vec<_> = owners.iter().map(|owner| owner.begun.load(SeqCst)).collect();
        let found = documents(&snapshot).unwrap();
        owners.iter().enumerate().for_each(|(at, owner)| owner.assert_prefix(&found, least[at], most[at]));
        let expected = answers_afresh(&found);
        assert_eq!(answers(&snapshot), expected);
        seen.push((snapshot, found, expected));
        if was_over {
            break;
        }
    }
    seen.iter().for_each(|(snapshot, found, expected)| {
        assert!(documents(snapshot).unwrap() == *found && answers(snapshot) == *expected)
    });
    seen.len()
}

#[test]
fn every_snapshot_is_a_state_of_the_model_and_never_changes() {
    let (seeds, changes, mut snapshots) = (scaled(3, 30), 600, 0);
    for seed in 0..seeds {
        let (_trying, mut random) = (Trying(format!("seed {seed}")), Rng::with_seed(seed));
        let owners: Vec<_> = (0..OWNERS).map(|at| Owner::new(format!("o{at}"), changes, &mut random)).collect();
        let storage = std::sync::Arc::new(trommel::format::MemoryStorage::default());
        let index = options().open_or_create_in(storage.clone()).unwrap();
        // The second handle learns of commits from the files alone, as another process does.
        let handles = [index.clone(), options().open_in(storage.clone()).unwrap()];
        let writer = index.writer_with(WriterOptions::new().threads(3)).unwrap();
        let is_over = std::sync::atomic::AtomicBool::new(false);
        thread::scope(|scope| {
            let readers = handles.each_ref().map(|index| scope.spawn(|| read(index, &owners, || is_over.load(SeqCst))));
            let (writer, mut writers) = (&writer, Vec::new());
            for owner in &owners {
                let random = random.fork();
                writers.push(scope.spawn(move || owner.write(writer, random)));
            }
            let mut faults = Vec::new();
            while faults.is_empty() && writers.iter().any(|thread| !thread.is_finished()) {
                faults = options().check_in(storage.clone()).map_or_else(|error| vec![error], |report| report.faults);
            }
            is_over.store(true, SeqCst);
            assert!(faults.is_empty(), "{faults:?}");
            snapshots += readers.into_iter().map(|reader| reader.join().unwrap()).sum::<usize>();
        });
        writer.commit().unwrap();
        writer.wait_for_merges().unwrap();
        owners.iter().for_each(|owner| owner.assert_prefix(&documents(&index.snapshot()).unwrap(), changes, changes));
    }
    println!("{} changes and {snapshots} snapshots", seeds as usize * changes * OWNERS);
}

/// How many of this process's maps are of files in `folder`, where the system tells.
fn map_count(folder: &std::path::Path) -> usize {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    maps.lines().filter(|line| line.contains(&*folder.to_string_lossy())).count()
}

#[test]
fn many_small_commits_leave_a_bounded_number_of_files_and_maps() {
    let (folder, commits) = (tempfile::tempdir().unwrap(), scaled(150, 10_000));
    let (index, mut random) = (Index::open_or_create(&folder).unwrap(), Rng::with_seed(6));
    let (writer, reader) = (index.writer().unwrap(), Index::open(&folder).unwrap());
    let (mut most_files, mut most_maps) = (0, 0);
    for commit in 0..commits {
        writer.add((commit / 2).to_string(), [("body", prose(&mut random, 20))]).unwrap();
        writer.commit().unwrap();
        assert_eq!(reader.refresh().unwrap().doc_count(), commit / 2 + 1);
        most_files = most_files.max(std::fs::read_dir(&folder).unwrap().count());
        most_maps = most_maps.max(map_count(folder.path()));
    }
    // Operations wait at 64 segments. Each may have deletions, and is mapped by the writer and by the reader.
    // The rest is for merges, which go on while we count.
    assert!(most_files <= 200 && most_maps <= 200, "{most_files} files and {most_maps} maps");
    drop((index, writer, reader));
    assert_eq!(map_count(folder.path()), 0);
    println!("{commits} commits: at most {most_files} files and {most_maps} maps");
}

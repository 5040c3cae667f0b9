//! Commits, deletes and merges on a simulated disk, beside a list of what each commit has to hold.

use std::ops::Range;

use fastrand::Rng;
use trommel::format::Storage;
use trommel::{Index, IndexOptions, Query, Result, Snapshot, WriterOptions};

use crate::disk::Disk;

/// Files in the index's folder that are not its own.
const STRANGERS: [&str; 3] = ["notes.txt", "trommel.manifest.bak", "trommel-ab.seg"];

/// The id and the one word of each document, in order.
pub type Contents = Vec<(String, String)>;

#[derive(Clone, Debug)]
enum Step {
    Add(String, String),
    Delete(String),
    DeleteWord(String),
    Absorb(Contents),
    Rollback,
    NewWriter,
    Commit,
    Merge,
    Recode,
}

/// Where merges run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merging {
    Inline,
    /// On their own threads, and awaited after each step.
    Awaited,
    /// On their own threads, beside the next steps.
    Racing,
}

pub struct Workload {
    steps: Vec<Step>,
    merging: Merging,
}

/// The commits that a run tried, each with the disk's calls from its start until it was acknowledged.
#[derive(Default)]
pub struct Log(Vec<(Range<usize>, Contents)>);

impl Log {
    /// What the index may hold after so many calls: the last acknowledged commit, or the one in flight.
    pub fn allowed_after(&self, calls: usize) -> Vec<Contents> {
        let acknowledged = self.0.iter().rfind(|(span, _)| span.end <= calls).map(|(_, contents)| contents.clone());
        let in_flight = self.0.iter().filter(|(span, _)| span.contains(&calls)).map(|(_, contents)| contents.clone());
        [acknowledged.unwrap_or_default()].into_iter().chain(in_flight).collect()
    }
}

impl Workload {
    /// It has every kind of step, and enough commits in a row for an automatic merge.
    pub fn new(random: &mut Rng, merging: Merging) -> Self {
        let document = |random: &mut Rng| (random.u8(..60).to_string(), format!("w{}", random.u8(..8)));
        let mut last_steps = [Step::Merge, Step::Recode, Step::Rollback, Step::NewWriter];
        random.shuffle(&mut last_steps);
        let mut steps = Vec::new();
        for ending in vec![Step::Commit; 9].into_iter().chain(last_steps).chain([Step::Commit]) {
            for _ in 0..random.usize(3..7) {
                let (id, word) = document(random);
                steps.push(match random.u8(..16) {
                    0..3 => Step::Delete(id),
                    3 => Step::DeleteWord(word),
                    4 => Step::Absorb(vec![(id, word), ("absorbed".to_owned(), "w0".to_owned())]),
                    _ => Step::Add(id, word),
                });
            }
            steps.push(ending);
        }
        Self { steps, merging }
    }

    /// Runs until the first error.
    pub fn run(&self, disk: &Disk, log: &mut Log) -> Result<()> {
        let options = WriterOptions::new().threads(if self.merging == Merging::Inline { 1 } else { 2 });
        let index = IndexOptions::new().open_or_create_in(disk.storage())?;
        let mut writer = index.writer_with(options)?;
        let mut draft = Contents::new();
        for step in &self.steps {
            match step {
                Step::Add(id, word) => {
                    put(&mut draft, id, word);
                    writer.add(id, [("body", word.as_str())])?;
                }
                Step::Delete(id) => {
                    draft.retain(|document| document.0 != *id);
                    writer.delete(id)?;
                }
                Step::DeleteWord(word) if !draft.is_empty() => {
                    draft.retain(|document| document.1 != *word);
                    writer.delete_matching(&Query::term("body", word))?;
                }
                Step::DeleteWord(_) => {}
                Step::Absorb(contents) => {
                    contents.iter().for_each(|(id, word)| put(&mut draft, id, word));
                    writer.absorb(&snapshot_of(contents))?;
                }
                Step::Rollback | Step::NewWriter => {
                    draft = log.allowed_after(usize::MAX).remove(0);
                    if let Step::Rollback = step {
                        writer.rollback()?;
                    } else {
                        drop(writer);
                        writer = index.writer_with(options)?;
                    }
                }
                Step::Commit => commit(disk, log, &draft, || writer.commit())?,
                Step::Merge => commit(disk, log, &draft, || writer.merge())?,
                Step::Recode => commit(disk, log, &draft, || writer.recode(&[], "packed"))?,
            }
            if self.merging != Merging::Racing {
                writer.wait_for_merges()?;
            }
        }
        writer.wait_for_merges()
    }
}

fn commit(disk: &Disk, log: &mut Log, draft: &Contents, call: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = disk.call_count();
    let outcome = call();
    let end = if outcome.is_ok() { disk.call_count() } else { usize::MAX };
    log.0.push((start..end, draft.clone()));
    outcome
}

fn put(contents: &mut Contents, id: &str, word: &str) {
    contents.retain(|document| document.0 != id);
    contents.push((id.to_owned(), word.to_owned()));
}

fn snapshot_of(contents: &Contents) -> Snapshot {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    contents.iter().for_each(|(id, word)| writer.add(id, [("body", word.as_str())]).unwrap());
    writer.commit().unwrap();
    index.snapshot()
}

/// A disk with no index yet.
pub fn disk_with_strangers() -> Disk {
    let disk = Disk::default();
    STRANGERS.iter().for_each(|name| disk.storage().write_file(name, name.as_bytes()).unwrap());
    disk.sync_folder().unwrap();
    disk.image().after_kill()
}

/// What the disk's index holds. Each of its files has to be whole.
pub fn contents(disk: &Disk) -> Contents {
    let index = match IndexOptions::new().open_in(disk.storage()) {
        Err(trommel::Error::NoIndex(_)) => return Contents::new(),
        opened => opened.unwrap(),
    };
    let (snapshot, mut contents) = (index.snapshot(), Contents::new());
    for segment in snapshot.segments() {
        segment.segment().verify_checksums().unwrap();
        let visit = |_, document: trommel::Document| {
            contents.push((document.id().unwrap().to_owned(), document.get("body").unwrap().to_string()));
            Ok(())
        };
        segment.for_each_document(visit).unwrap();
    }
    contents
}

/// Opens a writer and commits one more document after `found`, and gives what the index then has to hold.
pub fn recover(disk: &Disk, mut found: Contents) -> Contents {
    let index = IndexOptions::new().open_or_create_in(disk.storage()).unwrap();
    let writer = index.writer_with(WriterOptions::new().threads(1).auto_merge(false)).unwrap();
    writer.add("recovered", [("body", "w0")]).unwrap();
    writer.commit().unwrap();
    put(&mut found, "recovered", "w0");
    found
}

/// The folder holds a sound index and the strangers, and nothing else.
pub fn assert_tidy(disk: &Disk) {
    let report = IndexOptions::new().check_in(disk.storage()).unwrap();
    assert!(report.is_sound(), "{report:?}");
    STRANGERS.iter().for_each(|name| assert_eq!(disk.read(name).unwrap(), name.as_bytes()));
    let snapshot = IndexOptions::new().open_in(disk.storage()).unwrap().snapshot();
    let own: usize = snapshot.segments().iter().map(|segment| 1 + usize::from(segment.deleted_count() > 0)).sum();
    assert_eq!(disk.list().unwrap().len(), STRANGERS.len() + 1 + own, "{:?}", disk.list());
}

//! An index under random changes, beside a list of what it should hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use trommel::format::MemoryStorage;
use trommel::{Index, IndexOptions, Query, Snapshot, Writer, WriterOptions};

use crate::records::{Record, schema};

pub struct History {
    storage: Arc<MemoryStorage>,
    open: Option<(Index, Writer)>,
    /// Every record ever added, by serial.
    records: Vec<Record>,
    /// The serial of each id: with the pending changes, and as last committed.
    pending: BTreeMap<String, usize>,
    committed: BTreeMap<String, usize>,
}

impl History {
    pub fn new(random: &mut Rng) -> Self {
        let (pending, committed) = Default::default();
        let mut history = Self { storage: Arc::default(), open: None, records: Vec::new(), pending, committed };
        history.reopen(random, false);
        history
    }

    fn writer(&self) -> &Writer {
        &self.open.as_ref().unwrap().1
    }

    pub fn snapshot(&self) -> Snapshot {
        self.open.as_ref().unwrap().0.snapshot()
    }

    /// Drops whatever is pending.
    fn reopen(&mut self, random: &mut Rng, auto_merge: bool) {
        self.open = None;
        self.pending = self.committed.clone();
        let index = IndexOptions::new().schema(schema()).open_or_create_in(self.storage.clone()).unwrap();
        let writer = index.writer_with(WriterOptions::new().auto_merge(auto_merge).threads(random.usize(1..3)));
        self.open = Some((index, writer.unwrap()));
    }

    fn some_id(&self, random: &mut Rng) -> String {
        format!("d{}", random.usize(..=self.records.len()))
    }

    /// Adds records, of which a share replace earlier ones.
    pub fn add(&mut self, random: &mut Rng, count: usize, replacing: f64) {
        for _ in 0..count {
            let id = if random.f64() < replacing { self.some_id(random) } else { format!("d{}", self.records.len()) };
            let record = Record::random(random, id.clone(), &self.records);
            self.writer().add_document(&record.document()).unwrap();
            self.pending.insert(id, self.records.len());
            self.records.push(record);
        }
    }

    pub fn delete(&mut self, random: &mut Rng, count: usize) {
        for _ in 0..count {
            let id = self.some_id(random);
            assert_eq!(self.writer().delete(&id).unwrap(), self.pending.remove(&id).is_some(), "deleting {id}");
        }
    }

    fn delete_matching(&mut self, query: &Query, matches: impl Fn(&Record) -> bool) {
        let before = self.pending.len();
        self.pending.retain(|_, serial| !matches(&self.records[*serial]));
        assert_eq!(self.writer().delete_matching(query).unwrap(), (before - self.pending.len()) as u64, "{query}");
    }

    pub fn commit(&mut self) {
        self.writer().commit().unwrap();
        self.committed = self.pending.clone();
    }

    pub fn merge(&mut self) {
        self.writer().merge().unwrap();
        self.committed = self.pending.clone();
        let snapshot = self.snapshot();
        assert!(snapshot.segments().len() <= 1 && u64::from(snapshot.max_doc()) == snapshot.doc_count());
    }

    /// One change of any kind, to about `size` records at most.
    pub fn change(&mut self, random: &mut Rng, size: usize) {
        let count = 1 + random.usize(..size) / [1, 1, 10, 100][random.usize(..4)];
        match random.u8(..20) {
            0..7 => self.add(random, count, 0.2),
            7..9 => self.delete(random, count / 3 + 1),
            9 => {
                let first = random.i64(0..=self.records.len() as i64);
                let serials = first..first + count as i64;
                self.delete_matching(&Query::range("serial", serials.clone()), |record| {
                    serials.contains(&record.serial)
                });
            }
            10 => self.delete_matching(&Query::equals("tag", "some"), |record| record.tags.contains(&"some")),
            11..17 => self.commit(),
            17 => self.merge(),
            18 => {
                self.writer().rollback().unwrap();
                self.pending = self.committed.clone();
            }
            _ => {
                let auto_merge = random.bool();
                self.reopen(random, auto_merge);
            }
        }
    }

    /// The record of each document number, deleted or not. Checks that the visible ones are those committed, in order.
    pub fn records_of(&self, snapshot: &Snapshot) -> Vec<&Record> {
        let mut records = Vec::new();
        for segment in snapshot.segments() {
            let serials = segment.column("serial").unwrap();
            let serial =
                |doc| trommel::Kind::Integer.value_of_key(serials.values(doc).next().unwrap()).as_i64().unwrap();
            records.extend((0..segment.max_doc()).map(|doc| &self.records[serial(doc) as usize]));
        }
        assert!(records.is_sorted_by(|a, b| a.serial < b.serial), "documents are not in the order of adding");
        let mut live: Vec<usize> = self.committed.values().copied().collect();
        live.sort_unstable();
        assert!(snapshot.docs().map(|doc| records[doc as usize].serial as usize).eq(live), "other documents are live");
        records
    }
}

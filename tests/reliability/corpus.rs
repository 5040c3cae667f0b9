//! An index with every kind of field, as files that can be damaged.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use trommel::format::{MemoryStorage, Storage};
use trommel::{Document, Field, Index, IndexOptions, Schema, Snapshot, Writer, WriterOptions};

pub const MANIFEST: &str = "trommel.manifest";

/// The bytes of each file, by name.
#[derive(Clone)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Files {
    /// A segment for each of `sizes`. Every ninth document is deleted, and a second "1" replaces the first.
    pub fn of_index(sizes: &[usize]) -> Self {
        Self::written(schema(), |writer| {
            let (mut random, mut numbers) = (Rng::with_seed(7), 0..);
            for &size in sizes {
                for number in numbers.by_ref().take(size) {
                    writer.add_document(&document(number, &mut random)).unwrap();
                }
                writer.add_document(&document(1, &mut random)).unwrap();
                writer.commit().unwrap();
            }
            (0..numbers.start).step_by(9).for_each(|number| assert!(writer.delete(&number.to_string()).unwrap()));
        })
    }

    /// What `write` leaves, once it is committed.
    pub fn written(schema: Schema, write: impl FnOnce(&Writer)) -> Self {
        let storage = Arc::new(MemoryStorage::default());
        let writer = plain_writer(&IndexOptions::new().schema(schema).open_or_create_in(storage.clone()).unwrap());
        write(&writer);
        writer.commit().unwrap();
        Self(storage.list().unwrap().into_iter().map(|name| (name.clone(), storage.read(&name).unwrap())).collect())
    }

    pub fn storage(&self) -> Arc<dyn Storage> {
        let storage: Arc<dyn Storage> = Arc::new(MemoryStorage::default());
        self.0.iter().for_each(|(name, bytes)| storage.write_file(name, bytes).unwrap());
        storage
    }

    pub fn open(&self) -> trommel::Result<Index> {
        IndexOptions::new().open_in(self.storage())
    }

    /// A copy with one file changed.
    pub fn with(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut files = self.clone();
        change(files.0.get_mut(name).unwrap());
        files
    }

    /// The name of the largest file that has this extension.
    pub fn largest(&self, extension: &str) -> &str {
        self.0.iter().filter(|(name, _)| name.ends_with(extension)).max_by_key(|(_, bytes)| bytes.len()).unwrap().0
    }
}

fn plain_writer(index: &Index) -> Writer {
    index.writer_with(WriterOptions::new().threads(1).auto_merge(false)).unwrap()
}

pub fn schema() -> Schema {
    let fields = [
        Field::text("body"),
        Field::text("title").without_positions(),
        Field::keyword("label"),
        Field::keyword("tags"),
        Field::integer("rank"),
        Field::float("price"),
    ];
    Schema::from_iter(fields)
}

/// Words of which a few are common and most are rare.
pub fn prose(random: &mut Rng, words: usize) -> String {
    let word = |_| {
        let bits = random.u32(1..13);
        format!("w{} ", random.u32(..1 << bits))
    };
    (0..words).map(word).collect()
}

fn document(number: usize, random: &mut Rng) -> Document {
    let words = random.usize(4..24);
    let mut document = Document::new().with_id(number.to_string()).with("body", prose(random, words));
    document.push("rank", random.i64(..) >> 20);
    (0..random.usize(..3)).for_each(|_| document.push("tags", format!("t{}", random.u8(..40))));
    if number < 8 || number.is_multiple_of(41) {
        document = document.with("label", ["red", "green", "blue"][number % 3]);
        document = document.with("title", prose(random, 3)).with("price", random.f64());
    }
    document
}

pub fn documents(snapshot: &Snapshot) -> trommel::Result<Vec<Document>> {
    snapshot.documents(snapshot.docs())
}

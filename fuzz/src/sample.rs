//! An index with every kind of field, column and postings list.

use std::sync::Arc;

use fastrand::Rng;
use trommel::format::{MemoryStorage, Storage};
use trommel::{Analyzer, Document, Field, IndexOptions, Schema, Snapshot, WriterOptions};

const WORDS: [&str; 12] = ["a", "b", "ab", "c", "the", "printer", "printers", "jam", "é", "wi-fi", "打印机", "12"];

/// Knows every codec.
pub fn options() -> IndexOptions {
    trommel::lab::codecs().into_iter().fold(IndexOptions::new(), IndexOptions::codec)
}

/// The files of an index, by name.
pub struct Sample(Vec<(String, Vec<u8>)>);

impl Sample {
    /// A segment for each of `sizes`, and one deleted document.
    pub fn new(sizes: &[usize], codec: &str) -> Self {
        let fields = [
            Field::text("t").with_codec(codec),
            Field::text("e").with_analyzer(Analyzer::english()),
            Field::text("p").without_positions(),
            Field::keyword("k"),
            Field::integer("i"),
            Field::float("f"),
            Field::bool("b"),
            Field::date("d"),
        ];
        let storage = Arc::new(MemoryStorage::default());
        let schema = fields.into_iter().fold(Schema::new(), Schema::with);
        let index = options().schema(schema).open_or_create_in(storage.clone()).unwrap();
        let writer = index.writer_with(WriterOptions::new().threads(1).auto_merge(false)).unwrap();
        let (mut random, mut numbers) = (Rng::with_seed(1), 0..);
        for &size in sizes {
            for number in numbers.by_ref().take(size) {
                writer.add_document(&document(number, &mut random)).unwrap();
            }
            writer.commit().unwrap();
        }
        writer.delete("4").unwrap();
        writer.commit().unwrap();
        let names = storage.list().unwrap();
        Self(names.into_iter().map(|name| (name.clone(), storage.read(&name).unwrap())).collect())
    }

    /// A copy in which `forge` has changed each file that has this extension.
    pub fn forged(&self, extension: &str, mut forge: impl FnMut(&mut Vec<u8>)) -> Arc<dyn Storage> {
        let storage: Arc<dyn Storage> = Arc::new(MemoryStorage::default());
        for (name, bytes) in &self.0 {
            let mut bytes = bytes.clone();
            if name.ends_with(extension) {
                forge(&mut bytes);
            }
            storage.write_file(name, &bytes).unwrap();
        }
        storage
    }

    /// The index as it was written.
    pub fn snapshot(&self) -> Snapshot {
        options().open_in(self.forged("", |_| {})).unwrap().snapshot()
    }
}

/// Most documents of a large segment are nearly empty, which keeps it quick to read.
fn document(number: usize, random: &mut Rng) -> Document {
    let mut document = Document::new();
    if number > 150 {
        return if number.is_multiple_of(20) { document.with("t", "b a a") } else { document.with("t", "a") };
    }
    let mut words = |most| (0..random.usize(1..most)).map(|_| WORDS[random.usize(..12)]).collect::<Vec<_>>().join(" ");
    document.push("t", format!("a {} w{}", words(6), number % 40));
    document.push("i", number as i64 - 20);
    if number.is_multiple_of(2) {
        document = document.with("k", words(2)).with("k", words(2)).with("b", number.is_multiple_of(3));
        document = document.with("e", words(5)).with("t", "b").with_id(number.to_string());
    }
    if number.is_multiple_of(11) {
        document = document.with("p", words(4)).with("f", number as f64 / 4.0).with("d", "2026-03-01");
    }
    document
}

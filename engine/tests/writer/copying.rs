//! Absorbing other indexes, and recoding.

use std::ops::Range;
use std::sync::Arc;

use trommel_engine::format::{BlockCodec, Malformed};
use trommel_engine::{Analyzer, Document, Error, Field, Index, IndexOptions, Query, Schema};

use crate::support::{commit_ids, documents, ids, manual_writer, prose, text, vocabulary};

fn index_of(schema: Schema, commits: &[&[Document]]) -> Index {
    let index = IndexOptions::new().schema(schema).in_memory().unwrap();
    let writer = manual_writer(&index);
    for commit in commits {
        commit.iter().for_each(|document| writer.add_document(document).unwrap());
        writer.commit().unwrap();
    }
    index
}

#[test]
fn absorbing_equals_adding_the_documents() {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut ticket = |id: u32| text(id, &prose(random, 20)).with("team", format!("t{}", id % 3)).with("year", id);
    let own: Vec<Document> = (0..200).map(&mut ticket).collect();
    let foreign: Vec<Document> = (150..500).chain(160..170).map(|id| ticket(id).with("note", "extra")).collect();
    let schema = || Schema::new().with(Field::keyword("team")).with(Field::integer("year"));
    let reordered = Schema::new().with(Field::text("note")).with(Field::integer("year")).with(Field::keyword("team"));
    let view = index_of(reordered, &[&foreign[..100], &foreign[100..]]).snapshot();
    let view = view.within(&Query::parse("-team:t1").unwrap()).unwrap();
    assert_eq!(view.doc_count(), 233);

    let index = index_of(schema(), &[&own[..180]]);
    let writer = manual_writer(&index);
    own[180..].iter().for_each(|document| writer.add_document(document).unwrap());
    writer.absorb(&view).unwrap();
    assert_eq!(index.snapshot().doc_count(), 180);
    writer.commit().unwrap();

    let (absorbed, added) = (index.snapshot(), index_of(schema(), &[&own, &documents(&view)]).snapshot());
    assert!(documents(&absorbed) == documents(&added));
    for field in ["id", "body", "team", "note"] {
        assert_eq!(vocabulary(&absorbed, field), vocabulary(&added, field));
    }
    let query = Query::parse(r#"body:"w0 w1" team:t2 note:extra year:[190 TO 300]"#).unwrap();
    assert_eq!(absorbed.top_docs(&query, 500).unwrap(), added.top_docs(&query, 500).unwrap());
}

#[test]
fn an_index_with_a_conflicting_schema_is_refused() {
    let index = index_of(Schema::new().with(Field::text("body")).strict(), &[&[text("a", "word")]]);
    let writer = manual_writer(&index);
    let fields = [Field::keyword("body"), Field::text("body").with_analyzer(Analyzer::english()), Field::text("other")];
    for field in fields {
        let name = field.name().to_owned();
        let other = index_of(Schema::new().with(field), &[&[text("a", "else")]]);
        assert!(writer.absorb(&other.snapshot()).unwrap_err().to_string().contains(&name));
    }
    commit_ids(&writer, ["b"]);
    assert_eq!(ids(&index.snapshot()), ["a", "b"]);
}

/// Four bytes a number.
struct Plain;

impl BlockCodec for Plain {
    fn name(&self) -> &str {
        "plain"
    }

    fn encode_docs(&self, docs: &[u32], _: Range<u32>, out: &mut Vec<u8>) {
        self.encode_values(docs, out);
    }

    fn decode_docs(&self, bytes: &[u8], _: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        self.decode_values(bytes, docs)
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        out.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        values.iter_mut().zip(bytes.as_chunks().0).for_each(|(value, &bytes)| *value = u32::from_le_bytes(bytes));
        if bytes.len() == 4 * values.len() { Ok(()) } else { Err(Malformed) }
    }
}

#[test]
fn recoding_changes_the_bytes_and_no_result() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(2));
    let options = IndexOptions::new().codec(Arc::new(Plain)).schema(Schema::new().with(Field::text("body")));
    let index = options.open_or_create(&folder).unwrap();
    let writer = manual_writer(&index);
    for ids in [0..400, 350..700] {
        ids.for_each(|id| writer.add_document(&text(id, &prose(random, 30)).with("year", id)).unwrap());
        writer.commit().unwrap();
    }
    let summary = |index: &Index| {
        let (snapshot, query) = (index.snapshot(), Query::parse(r#"body:"w0 w1" body:w9"#).unwrap());
        let bytes: u64 = snapshot.segments().iter().map(|view| view.segment().byte_len()).sum();
        ((documents(&snapshot), snapshot.top_docs(&query, 700).unwrap()), bytes)
    };
    let (results, bytes) = summary(&index);
    assert!(matches!(writer.recode(&["year"], "plain"), Err(Error::Field { .. })));
    assert!(writer.recode(&[], "unheard-of").unwrap_err().to_string().contains("packed, plain"));

    writer.recode(&["body"], "plain").unwrap();
    let (recoded, recoded_bytes) = summary(&options.open(&folder).unwrap());
    assert!(recoded == results && recoded_bytes > bytes);
    assert!(Index::open(&folder).unwrap_err().to_string().contains("plain"));

    writer.recode(&[], "packed").unwrap();
    let reopened = Index::open(&folder).unwrap();
    assert!(summary(&reopened).0 == results);
    assert_eq!(reopened.snapshot().schema().field("body").unwrap().codec(), None);
}

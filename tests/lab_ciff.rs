//! Postings that come from other engines and go to them.

use trommel::lab::{self, CiffReader, export_ciff, postings};
use trommel::{Analyzer, Bm25, Field, Index, IndexOptions, Query, Schema, Snapshot};

fn message(fields: &[&[u8]]) -> Vec<u8> {
    let body = fields.concat();
    [&[body.len() as u8], &body[..]].concat()
}

fn header(terms: u8, docs: u8) -> Vec<u8> {
    message(&[&[0x08, 1, 0x10, terms, 0x18, docs]])
}

/// Numbers are under 128. As protobuf has it, a gap of 0 is left out.
fn list(term: &str, gaps_and_freqs: &[(u8, u8)]) -> Vec<u8> {
    let posting = |&(gap, freq): &(u8, u8)| match gap {
        0 => vec![0x22, 2, 0x10, freq],
        _ => vec![0x22, 4, 0x08, gap, 0x10, freq],
    };
    let counts = [0x10, gaps_and_freqs.len() as u8, 0x18, gaps_and_freqs.iter().map(|&(_, freq)| freq).sum()];
    let postings: Vec<u8> = gaps_and_freqs.iter().flat_map(posting).collect();
    message(&[&[0x0a, term.len() as u8], term.as_bytes(), &counts, &postings])
}

fn record(doc: u8, id: &str, length: u8) -> Vec<u8> {
    let number = [0x08, doc];
    message(&[if doc > 0 { &number } else { &[] }, &[0x12, id.len() as u8], id.as_bytes(), &[0x18, length]])
}

fn import_into(index: &Index, file: &[u8]) -> lab::Result<Snapshot> {
    let (writer, reader) = (index.writer()?, CiffReader::new(file)?);
    let field = reader.header().field().unwrap_or(Field::text("text"));
    let imported = reader.import(&writer, field);
    writer.commit()?;
    imported.map(|()| index.snapshot())
}

fn import(file: &[u8]) -> lab::Result<Snapshot> {
    import_into(&Index::in_memory()?, file)
}

fn export(snapshot: &Snapshot, threads: usize) -> Vec<u8> {
    let mut file = Vec::new();
    export_ciff(snapshot, "text", threads, &mut file, |_| {}).unwrap();
    file
}

fn pairs(snapshot: &Snapshot, term: &str) -> Vec<(u32, u32)> {
    postings(snapshot, "text", term).unwrap().map(Result::unwrap).map(|posting| (posting.doc, posting.freq)).collect()
}

fn sample() -> [Vec<u8>; 6] {
    let (ebb, tide) = (list("ebb", &[(1, 2)]), list("tide", &[(0, 1), (2, 3)]));
    [header(2, 3), ebb, tide, record(0, "z", 4), record(1, "y", 2), record(2, "x", 100)]
}

#[test]
fn a_file_imports_in_any_order_of_terms_and_exports_to_the_same_messages() {
    let mut shuffled = sample();
    shuffled.swap(1, 2);
    for file in [sample(), shuffled] {
        let snapshot = import(&file.concat()).unwrap();
        assert_eq!((pairs(&snapshot, "ebb"), pairs(&snapshot, "tide")), (vec![(1, 2)], vec![(0, 1), (2, 3)]));
        assert_eq!(snapshot.doc_of("x").unwrap(), Some(2));
        let exported = export(&snapshot, 1);
        assert!(exported.ends_with(&sample()[1..].concat()));
        let totals = [0x08, 1, 0x10, 2, 0x18, 3, 0x20, 2, 0x28, 3, 0x30, 106, 0x39];
        assert!(exported[1..].starts_with(&[&totals[..], &(106f64 / 3.0).to_le_bytes()].concat()));
    }
}

#[test]
fn a_round_trip_keeps_every_score_of_the_live_documents() {
    let mut random = fastrand::Rng::with_seed(5);
    let schema = Schema::new().with(Field::text("text").with_analyzer(Analyzer::english()));
    let index = IndexOptions::new().schema(schema).in_memory().unwrap();
    let writer = index.writer().unwrap();
    for doc in 0..12_000 {
        let mut text: String =
            (0..random.u32(..40)).map(|_| format!("w{} ", 2f64.powf(13.0 * random.f64()) as u32)).collect();
        text += &"tides ".repeat(if doc % 1000 == 0 { 300 } else { 0 });
        writer.add(format!("d{}", doc % 11_000), [("title", "other"), ("text", &text)]).unwrap();
        if doc % 9000 == 8999 {
            writer.commit().unwrap();
        }
    }
    writer.commit().unwrap();
    let file = export(&index.snapshot(), 0);
    assert!(file == export(&index.snapshot(), 1));
    let (original, imported) = (index.snapshot().live(), import(&file).unwrap());
    assert!(file == export(&imported, 0));

    for round in 0..200 {
        let scoring = Bm25 { exact_lengths: round % 2 == 0, ..Bm25::default() };
        let words: String = (0..=round % 4).map(|_| format!("w{} ", 2f64.powf(13.0 * random.f64()) as u32)).collect();
        let [expected, found] = [&original, &imported].map(|snapshot| {
            let query = Query::words("text", if round == 0 { "tide" } else { &words });
            let hits = snapshot.with_scoring(scoring).unwrap().search(query, 20).unwrap();
            hits.into_iter().map(|hit| (hit.id, hit.score)).collect::<Vec<_>>()
        });
        assert_eq!(found, expected, "{words}");
    }
}

#[test]
fn an_empty_index_makes_the_round_trip() {
    let index = IndexOptions::new().schema(Schema::new().with(Field::text("text"))).in_memory().unwrap();
    assert_eq!(import(&export(&index.snapshot(), 0)).unwrap().doc_count(), 0);
}

#[test]
fn imported_documents_replace_others_and_merge_with_them() {
    let folder = tempfile::tempdir().unwrap();
    let index = Index::open_or_create(folder.path()).unwrap();
    import_into(&index, &sample().concat()).unwrap();
    import_into(&index, &[header(1, 1), list("ebb", &[(0, 7)]), record(0, "z", 9)].concat()).unwrap();
    let writer = index.writer().unwrap();
    writer.add("w", [("text", "Ebb ebb")]).unwrap();
    writer.merge().unwrap();
    assert_eq!(pairs(&index.snapshot(), "ebb"), [(0, 2), (2, 7), (3, 2)]);
    assert_eq!(pairs(&index.snapshot(), "tide"), [(1, 3)]);
}

#[test]
fn a_faulty_file_names_its_place_and_adds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let index = Index::open_or_create(folder.path()).unwrap();
    for (at, part, expected) in [
        (0, b"{\"id\": 1}\n".repeat(20), "this is not a CIFF file: the header at byte 0"),
        (0, message(&[&[0x08, 2]]), "its version is 2, not 1"),
        (0, header(2, 2), "postings list 2 of 2 at byte 23: the term \"tide\" is in document 2, but there are only 2"),
        (0, header(2, 4), "document record 4 of 4 at byte 66: the file is cut short"),
        (1, list("ebb", &[(1, 1), (0, 1)]), "has document 1 after 1"),
        (1, list("ebb", &[(1, 0)]), "has the frequency 0 in document 1"),
        (1, list("tide", &[(1, 1)]), "the term \"tide\" is given twice"),
        (1, message(&[&[0x0a, 1, 0xff]]), "the term is not UTF-8"),
        (1, message(&[&[0x0a, 1, b'a', 0x10, 3]]), "has 0 postings, but a document frequency of 3"),
        (4, record(2, "y", 2), "it is for document 2, where 1 should come next"),
        (4, record(1, "z", 2), "documents 0 and 1 have the same id, \"z\""),
        (4, record(1, "y", 0), "document 1 has terms, but a length of 0"),
        (5, record(2, "x", 1).repeat(2), "more follows than the header counts"),
    ] {
        let mut file = sample();
        file[at] = part;
        let error = import_into(&index, &file.concat()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(index.snapshot().max_doc(), 0);
        assert!(
            folder.path().read_dir().unwrap().all(|file| file
                .unwrap()
                .path()
                .extension()
                .is_none_or(|end| end != "tmp"))
        );
    }
}

#[test]
fn a_file_that_claims_two_billion_documents_is_refused_where_it_ends() {
    let header = message(&[&[0x08, 1, 0x10, 1, 0x18, 0x80, 0xa8, 0xd6, 0xb9, 7]]);
    let last_document = message(&[&[0x0a, 1, b'a', 0x10, 1, 0x22, 8, 0x08, 0xff, 0xa7, 0xd6, 0xb9, 7, 0x10, 1]]);
    let error = import(&[header, last_document].concat()).unwrap_err().to_string();
    assert!(error.starts_with("document record 1 of 2000000000"), "{error}");
}

#[test]
fn a_cut_file_is_refused_and_a_changed_one_never_panics() {
    let file = sample().concat();
    for at in 0..file.len() {
        assert!(import(&file[..at]).is_err());
        for byte in [0, 1, 0x22, 0x7f, 0x80, 0xff] {
            let changed = [&file[..at], &[byte], &file[at + 1..]].concat();
            let Ok(snapshot) = import(&changed) else { continue };
            assert!(snapshot.search("ebb tide", 10).unwrap().iter().all(|hit| hit.score.is_finite()));
        }
    }
}

#[test]
fn inverted_documents_are_refused_out_of_turn() {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    assert!(writer.add_inverted(Field::keyword("tag"), 1).is_err());
    assert!(writer.add_inverted(Field::text("text"), 1).unwrap().finish().is_err());
    let mut documents = writer.add_inverted(Field::text("text"), 1).unwrap();
    assert!(documents.add_term("ebb", &[0], &[]).is_err());
    documents.add_document(None, 1).unwrap();
    assert!(documents.add_term("ebb", &[0], &[1]).is_err() && documents.add_document(None, 1).is_err());
    writer.rollback().unwrap();
    assert!(documents.finish().unwrap_err().to_string().contains("rolled back"));
}

//! Codecs in an index: plugging in, recoding, mixing, inspecting and comparing.

mod search_cases;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use trommel::format::{BlockCodec, Malformed};
use trommel::lab::{self, CompareOptions, VariableByte, check_codec, codecs, compare_codecs, comparison_svg, inspect};
use trommel::{Field, Index, IndexOptions, Query, Schema, Snapshot, Writer, WriterOptions};

const NAMES: [&str; 5] = ["packed", "vbyte", "pfor", "elias-fano", "interpolative"];

fn options() -> IndexOptions {
    codecs().into_iter().fold(IndexOptions::new(), IndexOptions::codec)
}

fn writer(index: &Index) -> Writer {
    index.writer_with(WriterOptions::new().auto_merge(false)).unwrap()
}

/// Texts whose words range from one that is in nearly all to many that are in one.
fn texts() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(9);
    let mut text = |doc: usize| {
        let length = if doc % 500 == 1 { 3000 } else { random.usize(1..30) };
        (0..length).map(|_| format!("w{} ", 2f64.powf(11.0 * random.f64().powi(2)) as u32)).collect()
    };
    (0..1500).map(&mut text).collect()
}

/// The texts in two segments, with every tenth deleted.
fn fill(index: &Index) {
    let writer = writer(index);
    for (doc, text) in texts().iter().enumerate() {
        writer.add(doc.to_string(), [("text", text)]).unwrap();
        if doc == 999 {
            writer.commit().unwrap();
        }
    }
    (0..1500).step_by(10).for_each(|doc| assert!(writer.delete(&doc.to_string()).unwrap()));
    writer.commit().unwrap();
}

fn queries() -> Vec<Query> {
    let texts =
        ["w1", "w700", "w2 w9 w300", "+w1 +w5", "+w3 +w90 -w2", "\"w1 w1\"", "\"w1 w2 w1\"", "\"w40 w1\"~3", "w1*"];
    texts.map(|text| Query::parse(text).unwrap()).into()
}

fn answers(snapshot: &Snapshot) -> Vec<(u64, Vec<(String, f32)>)> {
    let hits = |query: &Query, k| snapshot.search(query, k).unwrap().into_iter().map(|hit| (hit.id, hit.score));
    queries()
        .iter()
        .map(|query| (snapshot.count(query).unwrap(), hits(query, 5).chain(hits(query, 2000)).collect()))
        .collect()
}

fn codec_names(snapshot: &Snapshot, field: &str) -> Vec<String> {
    let fields = inspect(snapshot).unwrap().into_iter().flat_map(|segment| segment.fields);
    fields.filter(|report| report.name == field).map(|report| report.codec).collect()
}

#[test]
fn every_codec_holds_the_postings_of_the_texts_and_gives_the_same_answers() {
    let mut expected: BTreeMap<String, BTreeMap<u32, Vec<u32>>> = BTreeMap::new();
    for (doc, text) in (0..).zip(texts()) {
        for (position, word) in (0..).zip(text.split_whitespace()) {
            expected.entry(word.to_owned()).or_default().entry(doc).or_default().push(position);
        }
    }
    let index = options().in_memory().unwrap();
    fill(&index);
    let first_answers = answers(&index.snapshot());
    for codec in NAMES.into_iter().rev() {
        writer(&index).recode(&[], codec).unwrap();
        let snapshot = index.snapshot();
        assert_eq!(codec_names(&snapshot, "text"), [codec; 2]);
        assert!(answers(&snapshot) == first_answers, "{codec}");
        for (term, docs) in &expected {
            let found = lab::postings(&snapshot, "text", term).unwrap().map(Result::unwrap);
            let found: Vec<_> =
                found.map(|posting| (posting.doc, posting.live, posting.freq, posting.positions)).collect();
            let docs =
                docs.iter().map(|(&doc, positions)| (doc, doc % 10 != 0, positions.len() as u32, positions.clone()));
            assert_eq!(found, docs.collect::<Vec<_>>(), "{codec} {term}");
            let blocks = lab::blocks(&snapshot, "text", term).unwrap();
            assert_eq!(blocks.iter().map(|block| block.postings).sum::<usize>(), found.len());
        }
    }
    let snapshot = index.snapshot();
    let lingering = lab::lingering_terms(&snapshot, "text").unwrap().map(|entry| entry.unwrap().term);
    expected.retain(|_, docs| docs.keys().all(|doc| doc % 10 == 0));
    assert!(!expected.is_empty() && lingering.eq(expected.into_keys()));
}

#[test]
fn every_codec_gives_lucenes_answers() {
    codecs().iter().for_each(|codec| search_cases::check(options(), codec.name()));
}

#[test]
fn segments_of_different_codecs_are_searched_and_merged_together() {
    let (folder, plain) = (tempfile::tempdir().unwrap(), Index::in_memory().unwrap());
    for (part, codec) in NAMES.into_iter().enumerate() {
        let schema = Schema::new().with(Field::text("text").with_codec(codec));
        for index in [&options().schema(schema).open_or_create(folder.path()).unwrap(), &plain] {
            let writer = writer(index);
            for (doc, text) in texts().iter().enumerate().skip(300 * part).take(300) {
                writer.add(doc.to_string(), [("text", text)]).unwrap();
            }
            writer.commit().unwrap();
        }
    }
    let (mixed, expected) = (options().open(folder.path()).unwrap(), answers(&plain.snapshot()));
    assert_eq!(codec_names(&mixed.snapshot(), "text"), NAMES);
    assert!(answers(&mixed.snapshot()) == expected);
    writer(&mixed).merge().unwrap();
    assert!(answers(&mixed.snapshot()) == expected);
}

#[test]
fn a_codec_is_chosen_by_field_and_a_missing_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let index = options().open_or_create(folder.path()).unwrap();
    fill(&index);
    writer(&index).recode(&["text"], "elias-fano").unwrap();
    assert_eq!(codec_names(&index.snapshot(), "id"), ["packed"; 2]);
    let error = Index::open(folder.path()).unwrap_err().to_string();
    assert!(error.contains("\"elias-fano\""), "{error}");
}

#[test]
fn inspection_accounts_for_the_bytes_of_each_codec() {
    let index = options().in_memory().unwrap();
    fill(&index);
    writer(&index).recode(&[], "vbyte").unwrap();
    let segments = inspect(&index.snapshot()).unwrap();
    assert_eq!(
        segments.iter().map(|segment| (segment.live_docs, segment.deleted_docs)).collect::<Vec<_>>(),
        [(900, 100), (450, 50)]
    );
    let (first, tokens) =
        (&segments[0], texts()[..1000].iter().map(|text| text.split_whitespace().count() as u64).sum());
    assert!((1..first.bytes / 50).contains(&first.other_bytes), "{first:?}");
    let (ids, text) = (&first.fields[0], &first.fields[1]);
    // An id's one document takes a byte up to 127 and then two, and its frequency one.
    assert_eq!((ids.terms, ids.postings, ids.bytes.docs, ids.bytes.freqs), (1000, 1000, 128 + 2 * 872, 1000));
    assert_eq!(text.positions, tokens);
    assert!((tokens..2 * tokens).contains(&text.bytes.positions));
}

/// Variable-byte coding with a name of its own, and a last step that may spoil what was decoded.
struct Tampering(&'static str, fn(&mut [u32]));

impl BlockCodec for Tampering {
    fn name(&self) -> &str {
        self.0
    }

    fn encode_docs(&self, docs: &[u32], span: Range<u32>, out: &mut Vec<u8>) {
        VariableByte.encode_docs(docs, span, out);
    }

    fn decode_docs(&self, bytes: &[u8], span: Range<u32>, docs: &mut [u32]) -> Result<(), Malformed> {
        VariableByte.decode_docs(bytes, span, docs)
    }

    fn encode_values(&self, values: &[u32], out: &mut Vec<u8>) {
        VariableByte.encode_values(values, out);
    }

    fn decode_values(&self, bytes: &[u8], values: &mut [u32]) -> Result<(), Malformed> {
        VariableByte.decode_values(bytes, values).map(|()| self.1(values))
    }
}

#[test]
fn the_conformance_check_finds_faults() {
    for (codec, expected) in [
        (Tampering("packed", |_| {}), "its name"),
        (Tampering("narrow", |values| values.iter_mut().for_each(|value| *value %= 1 << 30)), "the decoder gives"),
        (Tampering("full", |values| values.iter_mut().skip(127).for_each(|value| *value = 0)), "the decoder gives"),
        (Tampering("trusting", |values| assert!(values.iter().all(|&value| value < 1 << 31))), "the decoder panics"),
    ] {
        let error = check_codec(&codec).unwrap_err().to_string();
        assert!(error.contains(codec.0) && error.contains(expected), "{error}");
    }
}

#[test]
fn a_comparison_takes_a_users_codec_and_keeps_text_as_text() {
    let index = options().in_memory().unwrap();
    fill(&index);
    writer(&index).recode(&[], "pfor").unwrap();
    let codecs: Vec<Arc<dyn BlockCodec>> = vec![Arc::new(lab::Interpolative), Arc::new(Tampering("<a>&\0", |_| {}))];
    let options = CompareOptions { codecs, queries: queries(), ..CompareOptions::default() };
    let reports = compare_codecs(&index.snapshot(), &options, |_| {}).unwrap();
    assert_eq!(codec_names(&index.snapshot(), "text"), ["pfor"; 2]);
    let [packed, interpolative, own] = &reports[..] else { panic!("{reports:?}") };
    assert!(interpolative.bits_per_doc < packed.bits_per_doc && packed.bits_per_doc < own.bits_per_doc);
    assert!((8.0..8.1).contains(&own.bits_per_freq) && own.query_seconds.is_some());

    let svg = comparison_svg("</title><script>", &reports);
    assert!(svg.contains(">&lt;a&gt;&amp;\u{fffd}<") && !svg.contains("<script") && !svg.contains("NaN"));
    assert_eq!(svg.matches("<circle").count(), 6);
}

#[test]
fn a_codec_that_changes_this_index_is_refused() {
    let sly = Arc::new(Tampering("sly", |values| values[0] += u32::from(values == [1, 2, 1, 2, 1, 1])));
    let index = options().codec(sly.clone()).in_memory().unwrap();
    let writer = writer(&index);
    writer.add("a", [("text", "a b a b b a b b b a")]).unwrap();
    writer.commit().unwrap();
    let options = CompareOptions { codecs: vec![sly], ..CompareOptions::default() };
    let error = compare_codecs(&index.snapshot(), &options, |_| {}).unwrap_err().to_string();
    assert!(error.contains("other postings"), "{error}");
    assert!(writer.recode(&[], "sly").unwrap_err().to_string().contains("other postings"));
    assert_eq!(codec_names(&index.snapshot(), "text"), ["packed"]);
}

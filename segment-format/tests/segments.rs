//! Writes segments from runs and from other segments, and compares all that they hold with the plain documents.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use trommel_segment_format::{
    BLOCK, Codec, Content, DocMap, DocSet, Error, FieldLayout, FieldReader, MemoryStorage, PositionLists, Run,
    RunBuilder, Segment, SegmentSource, SegmentWriter, Storage, each_lane, first_lanes, length_code, simd_levels,
};

const CONTENTS: [Content; 4] = [Content::Text, Content::TextWithoutPositions, Content::Keywords, Content::Numbers];
static GO_ON: AtomicBool = AtomicBool::new(false);

/// Its words go in fields 0 and 1, its keywords in 2 and its numbers in 3.
#[derive(Clone, Default)]
struct Plain {
    words: Vec<(String, u32)>,
    keywords: Vec<String>,
    numbers: Vec<u64>,
    stored: Vec<u8>,
}

/// A few terms are in most documents, most are rare, and some are long and share their first bytes.
fn word(random: &mut Rng) -> String {
    let bits = random.u32(1..16);
    let rank = random.u32(..1 << bits);
    match rank % 7 {
        0 => format!("the same long start {rank}"),
        1 => format!("samestar{}", rank % 1000),
        2 => format!("{}\0", rank / 7),
        _ => rank.to_string(),
    }
}

fn documents(seed: u64, count: usize, most_words: usize) -> Vec<Plain> {
    let random = &mut Rng::with_seed(seed);
    let document = |_| {
        let (mut position, gap) = (0, if random.u32(..500) == 0 { 1 << 23 } else { 3 });
        let word_count = random.usize(..=most_words);
        let next_word = |_| {
            let placed = (word(random), position);
            position += random.u32(1..gap);
            placed
        };
        let words = (0..word_count).map(next_word).collect();
        Plain {
            words,
            keywords: (0..random.usize(..3)).map(|_| word(random)).collect(),
            numbers: (0..random.usize(..3)).map(|_| random.u64(..) >> random.u32(..64)).collect(),
            stored: (0..random.usize(..60)).map(|_| random.u8(..4)).collect(),
        }
    };
    (0..count).map(document).collect()
}

fn runs(documents: &[Plain], docs_per_run: usize) -> Vec<Run> {
    let mut builder = RunBuilder::default();
    let run = |documents: &[Plain]| {
        for document in documents {
            let text: String = document.words.iter().map(|(word, _)| word.as_str()).collect();
            let mut tokens: Vec<(Range<usize>, u32)> = Vec::new();
            for (word, position) in &document.words {
                let start = tokens.last().map_or(0, |(before, _)| before.end);
                tokens.push((start..start + word.len(), *position));
            }
            (0..2).for_each(|field| builder.field(field).add_tokens(text.as_bytes(), tokens.iter().cloned()));
            document.keywords.iter().for_each(|keyword| builder.field(2).add_keyword(keyword.as_bytes()));
            document.numbers.iter().for_each(|&number| builder.field(3).add_number(number));
            builder.end_document(&document.stored);
        }
        builder.finish()
    };
    documents.chunks(docs_per_run).map(run).collect()
}

fn layouts() -> Vec<FieldLayout> {
    (0..).zip(CONTENTS).map(|(number, content)| FieldLayout { number, content, codec: Codec::Packed }).collect()
}

fn write(writer: &SegmentWriter) -> (Segment, Vec<u8>) {
    let storage = MemoryStorage::default();
    writer.write(&storage, "segment", 7, &layouts()).unwrap();
    (Segment::open(&storage, "segment", 7, &[]).unwrap(), storage.read("segment").unwrap())
}

fn flush(documents: &[Plain], docs_per_run: usize, threads: usize) -> (Segment, Vec<u8>) {
    let (runs, mut writer) = (runs(documents, docs_per_run), SegmentWriter::new(threads, &GO_ON));
    runs.iter().for_each(|run| writer.add_run(run));
    write(&writer)
}

/// Each term's documents with their frequencies, and all its positions.
type Inverted = BTreeMap<Vec<u8>, (Vec<(u32, u32)>, Vec<u32>)>;

fn invert(documents: &[Plain], content: Content) -> Inverted {
    let mut inverted = Inverted::new();
    for (doc, document) in (0..).zip(documents) {
        let keywords: Vec<_> = document.keywords.iter().map(|keyword| (keyword.clone(), 0)).collect();
        for (term, position) in if content == Content::Keywords { &keywords } else { &document.words } {
            let (postings, positions) = inverted.entry(term.clone().into_bytes()).or_default();
            match postings.last_mut().filter(|(last, _)| *last == doc) {
                Some((_, freq)) => *freq += u32::from(content != Content::Keywords),
                None => postings.push((doc, 1)),
            }
            positions.extend((content == Content::Text).then_some(position));
        }
    }
    inverted
}

fn read_terms(field: FieldReader) -> Inverted {
    let (mut inverted, mut terms) = (Inverted::new(), field.terms());
    while terms.advance().unwrap() {
        let info = field.term(terms.term()).unwrap().expect("a listed term can be looked up");
        assert_eq!(info.ordinal, inverted.len());
        let (reader, (postings, positions)) =
            (field.postings(&info).unwrap(), inverted.entry(terms.term().to_vec()).or_default());
        for block in 0..reader.block_count() {
            let (mut docs, mut freqs) = ([0; BLOCK], [0; BLOCK]);
            let count = reader.read_whole_block(block, &mut docs, &mut freqs, Some(positions)).unwrap();
            postings.extend(docs.into_iter().zip(freqs).take(count));
        }
        assert_eq!(info.doc_freq as usize, postings.len());
    }
    inverted
}

fn assert_holds(segment: &Segment, documents: &[Plain]) {
    segment.verify_checksums().unwrap();
    assert_eq!(segment.doc_count() as usize, documents.len());
    for (number, content) in (0..3).zip(CONTENTS) {
        let (found, expected) = (read_terms(segment.field(number)), invert(documents, content));
        assert_eq!(found.len(), expected.len(), "{content:?}");
        found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected, "{content:?}"));
    }
    let keywords: Vec<Vec<u8>> = invert(documents, Content::Keywords).into_keys().collect();
    let (text, mut stored) = (segment.field(0), segment.stored());
    let (lengths, codes) = (text.lengths().unwrap(), text.length_codes().unwrap());
    let [ordinals, numbers] = [2, 3].map(|number| segment.field(number).column().unwrap());
    for (doc, document) in (0..).zip(documents) {
        assert_eq!(lengths.exact(doc) as usize, document.words.len());
        assert_eq!(codes.get(doc as usize).copied().unwrap_or(0), length_code(document.words.len() as u32));
        let mut expected: Vec<&[u8]> = document.keywords.iter().map(String::as_bytes).collect();
        expected.sort();
        expected.dedup();
        assert!(ordinals.values(doc).map(|ordinal| &keywords[ordinal as usize][..]).eq(expected));
        assert_eq!(numbers.values(doc).collect::<Vec<_>>(), document.numbers);
        assert_eq!(stored.read(doc, |bytes| Some(bytes.to_vec())).unwrap(), document.stored);
    }
    let with_words = documents.iter().filter(|document| !document.words.is_empty()).count();
    assert_eq!(text.statistics().doc_count as usize, with_words);
    assert_eq!(text.statistics().token_count as usize, documents.iter().map(|document| document.words.len()).sum());
}

#[test]
fn runs_of_any_size_read_back() {
    for (count, docs_per_run) in [(1, 1), (2, 1), (127, 50), (128, 128), (129, 1), (257, 128), (3_000, 700)] {
        let documents = documents(count as u64, count, 40);
        assert_holds(&flush(&documents, docs_per_run, 1).0, &documents);
    }
}

#[test]
fn lists_that_end_at_a_block_read_back() {
    for count in [128, 129, 256, 384, 385] {
        let documents =
            vec![Plain { words: vec![("a".to_owned(), 1), ("a".to_owned(), 5)], ..Plain::default() }; count];
        for docs_per_run in [1, 128, 1_000] {
            assert_holds(&flush(&documents, docs_per_run, 1).0, &documents);
        }
    }
}

#[test]
fn empty_documents_and_sparse_fields_read_back() {
    let mut sparse = vec![Plain::default(); 2_000];
    assert_holds(&flush(&sparse, 600, 1).0, &sparse);
    for (place, document) in documents(1, 20, 10).into_iter().enumerate() {
        sparse[place * 97] = document;
    }
    assert_holds(&flush(&sparse, 600, 1).0, &sparse);
}

#[test]
fn threads_write_the_same_bytes() {
    let documents = documents(2, 12_000, 120);
    let (segment, bytes) = flush(&documents, 2_500, 3);
    assert_holds(&segment, &documents);
    assert!(bytes == flush(&documents, 2_500, 1).1);
}

#[test]
fn a_merge_holds_the_kept_documents_in_order() {
    let random = &mut Rng::with_seed(3);
    let parts = [(1_500, 100), (1, 100), (900, 0), (2_000, 90), (300, 100), (700, 3), (129, 100)];
    let mut expected = Vec::new();
    let segments = parts.map(|(count, kept_percent)| {
        let (documents, mut keep) = (documents(random.u64(..), count, 60), DocSet::empty(count as u32));
        (0..count as u32).filter(|_| random.u32(..100) < kept_percent).for_each(|doc| keep.insert(doc));
        expected.extend(keep.iter().map(|doc| documents[doc as usize].clone()));
        (flush(&documents, 1_000, 1).0, (kept_percent < 100).then_some(keep))
    });
    let last = documents(4, 200, 60);
    let runs = runs(&last, 150);
    expected.extend(last);
    let mut writer = SegmentWriter::new(2, &GO_ON);
    for (segment, keep) in &segments {
        writer.add_segment(SegmentSource { segment, keep: keep.as_ref(), renumbering: None });
    }
    runs.iter().for_each(|run| writer.add_run(run));
    assert_holds(&write(&writer).0, &expected);
}

#[test]
fn a_map_numbers_the_kept_documents() {
    let mut keep = DocSet::empty(200);
    [0, 63, 64, 130, 199].into_iter().for_each(|doc| keep.insert(doc));
    let map = DocMap::new(10, 200, Some(&keep));
    let mapped: Vec<_> = (0..200).filter_map(|doc| Some((doc, map.get(doc)?))).collect();
    assert_eq!((map.count(), mapped), (5, vec![(0, 10), (63, 11), (64, 12), (130, 13), (199, 14)]));
}

#[test]
fn a_cancelled_writer_stops() {
    let (runs, cancelled) = (runs(&documents(5, 10, 10), 10), AtomicBool::new(true));
    let mut writer = SegmentWriter::new(2, &cancelled);
    writer.add_run(&runs[0]);
    assert!(matches!(writer.write(&MemoryStorage::default(), "segment", 7, &layouts()), Err(Error::Cancelled)));
}

#[test]
fn a_term_has_the_bytes_that_the_format_page_shows() {
    let mut documents = vec![Plain::default(); 6];
    documents[2].words = vec![("term".to_owned(), 1), ("term".to_owned(), 4)];
    documents[5].words = vec![("term".to_owned(), 0)];
    let expected = [0x09, 0x01, 0x01, 0x03, 0x01, 0x02, 0x0a, 0x21, 0x00];
    assert!(flush(&documents, 6, 1).1.windows(expected.len()).any(|bytes| bytes == expected));
}

#[test]
fn every_instruction_set_finds_each_posting_of_a_batch() {
    let documents = documents(11, 6_000, 60);
    let (segment, _) = flush(&documents, 2_000, 1);
    let (field, random) = (segment.field(0), &mut Rng::with_seed(12));
    for (term, (expected, all_positions)) in
        invert(&documents, Content::Text).iter().filter(|(_, (list, _))| list.len() > 8)
    {
        let mut rest = &all_positions[..];
        let by_doc: BTreeMap<u32, &[u32]> =
            expected.iter().map(|&(doc, freq)| (doc, rest.split_off(..freq as usize).unwrap())).collect();
        for (name, level) in simd_levels() {
            let mut postings = field.postings(&field.term(term).unwrap().unwrap()).unwrap().with_level(level);
            for is_whole_block in [false, false, true] {
                let (mut doc, step) = (random.u32(..1_000), random.u32(1..40));
                let mut docs = [0; BLOCK].map(|_| (doc, doc += random.u32(1..=step)).0);
                let mut lanes = random.u128(..) | random.u128(..) >> random.u32(..128);
                if is_whole_block {
                    lanes &=
                        first_lanes(postings.read_block(random.usize(..postings.block_count()), &mut docs).unwrap());
                } else {
                    let present = each_lane(lanes).filter(|&lane| by_doc.contains_key(&docs[lane]));
                    lanes = postings.probe(&docs, lanes).unwrap();
                    assert!(each_lane(lanes).eq(present), "{name}");
                }
                let (mut freqs, mut lists) = ([0; BLOCK], PositionLists::default());
                postings.freqs(&docs, lanes, &mut freqs).unwrap();
                postings.locate(&docs, lanes, &mut lists).unwrap();
                for lane in each_lane(lanes) {
                    assert_eq!(freqs[lane] as usize, by_doc[&docs[lane]].len(), "{name}");
                    assert_eq!(lists.lane(lane).iter().collect::<Vec<_>>(), by_doc[&docs[lane]], "{name}");
                }
            }
        }
    }
}

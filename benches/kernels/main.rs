//! Micro-benchmarks of the kernels. Those of postings run on each instruction set of the machine.

use std::sync::LazyLock;

use divan::counter::{BytesCount, ItemsCount};
use divan::{Bencher, black_box};
use fastrand::Rng;
use trommel_engine::format::{BLOCK, Block, DocSet, PositionLists, Postings, first_lanes};
use trommel_engine::{Analyzer, Document, Index, SegmentView, Snapshot, Tokens};
use trommel_segment_format::simd_levels;

const DOCUMENTS: u32 = 300_000;
/// Each term, and in how many documents it occurs once. The first is frequent enough to be a bitmap.
const TERMS: [(&str, u32); 3] = [("bitmap", 4), ("packed", 20), ("rare", 200)];

static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| {
    let index = Index::in_memory().unwrap();
    let (writer, mut random) = (index.writer().unwrap(), Rng::with_seed(1));
    for _ in 0..DOCUMENTS {
        let mut words = vec!["filler"; random.usize(1..20)];
        for (term, one_in) in TERMS {
            if random.u32(..one_in) == 0 {
                words.extend(vec![term; random.usize(1..4)]);
            }
        }
        random.shuffle(&mut words);
        writer.add_document(&Document::new().with("text", words.join(" ")).with("number", random.u16(..))).unwrap();
    }
    writer.merge().unwrap();
    index.snapshot()
});

fn segment() -> &'static SegmentView {
    &SNAPSHOT.segments()[0]
}

/// Names like `packed avx2`.
fn cases() -> Vec<String> {
    let on_each_level = |term| simd_levels().into_iter().map(move |(level, _)| format!("{term} {level}"));
    ["bitmap", "packed"].into_iter().flat_map(on_each_level).collect()
}

fn postings(case: &str) -> Postings<'static> {
    let (term, name) = case.split_once(' ').unwrap();
    let (_, level) = simd_levels().into_iter().find(|(each, _)| *each == name).unwrap();
    segment().postings("text", term).unwrap().unwrap().with_level(level)
}

/// Times reading each block's documents, and then `more`.
fn read_blocks(bencher: Bencher, case: &str, mut more: impl FnMut(&mut Postings<'static>, &Block, usize)) {
    let (mut postings, mut docs) = (postings(case), [0; BLOCK]);
    bencher.counter(ItemsCount::new(postings.doc_freq())).bench_local(|| {
        for block in 0..postings.block_count() {
            let count = postings.read_block(block, &mut docs).unwrap();
            more(&mut postings, black_box(&docs), count);
        }
    });
}

#[divan::bench(args = cases())]
fn documents(bencher: Bencher, case: &str) {
    read_blocks(bencher, case, |_, _, _| {});
}

#[divan::bench(args = cases())]
fn documents_and_frequencies(bencher: Bencher, case: &str) {
    let mut freqs = [0; BLOCK];
    read_blocks(bencher, case, |postings, docs, count| {
        postings.freqs(docs, first_lanes(count), black_box(&mut freqs)).unwrap();
    });
}

#[divan::bench(args = cases())]
fn documents_and_positions(bencher: Bencher, case: &str) {
    let mut lists = PositionLists::default();
    read_blocks(bencher, case, |postings, docs, count| {
        postings.locate(docs, first_lanes(count), &mut lists).unwrap();
        black_box((0..count).map(|lane| lists.lane(lane).iter().max()).max());
    });
}

/// Tests the documents of a rare term.
#[divan::bench(args = cases())]
fn probe(bencher: Bencher, case: &str) {
    let mut docs = Vec::new();
    postings("rare portable").for_each(|doc, _| docs.push(doc)).unwrap();
    let (mut postings, (batches, _)) = (postings(case), docs.as_chunks::<BLOCK>());
    bencher.counter(ItemsCount::new(batches.len() * BLOCK)).bench_local(|| {
        batches.iter().map(|batch| postings.probe(batch, first_lanes(BLOCK)).unwrap().count_ones()).sum::<u32>()
    });
}

#[divan::bench(args = cases())]
fn add_to_a_set(bencher: Bencher, case: &str) {
    let (mut postings, mut set) = (postings(case), DocSet::empty(DOCUMENTS));
    bencher.counter(ItemsCount::new(postings.doc_freq())).bench_local(|| postings.add_to(black_box(&mut set)).unwrap());
}

#[divan::bench]
fn select_from_a_column(bencher: Bencher) {
    let (column, mut set) = (segment().column("number").unwrap(), DocSet::empty(DOCUMENTS));
    let range = 0..=column.values(0).next().unwrap();
    bencher.counter(ItemsCount::new(DOCUMENTS)).bench_local(|| column.select(&range, black_box(&mut set)));
}

#[divan::bench(args = ["default", "english"])]
fn analyze(bencher: Bencher, analyzer: &str) {
    let (text, analyzer) = (include_str!("../../docs/search.md"), Analyzer::named(analyzer).unwrap());
    let mut tokens = Tokens::new();
    bencher.counter(BytesCount::of_str(text)).bench_local(|| analyzer.tokenize(text, black_box(&mut tokens)));
}

fn main() {
    divan::main();
}

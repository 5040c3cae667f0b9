//! What an index holds of its terms.

use std::ops::Range;

use serde::Serialize;
use trommel_engine::format::{BLOCK, Postings};
use trommel_engine::{DocId, SegmentView, Snapshot, TermEntry};

use super::sizes::file_name;
use crate::Result;

/// One document that has a term.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Posting {
    /// Its number in the snapshot.
    pub doc: DocId,
    /// Whether it can match: it is not deleted, nor outside the view.
    pub live: bool,
    /// How often it has the term.
    pub freq: u32,
    /// Where, if the field keeps positions.
    pub positions: Vec<u32>,
}

/// One block of a term's postings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TermBlock {
    /// The name of its segment's file.
    pub segment: String,
    /// The documents that it answers for, by their numbers in the snapshot.
    pub span: Range<DocId>,
    /// How many of them have the term.
    pub postings: usize,
    /// Whether the documents are kept in one bitmap for the whole term, and so take no bytes here.
    pub in_bitmap: bool,
    /// The bytes of its documents.
    pub doc_bytes: u64,
    /// The bytes of its frequencies.
    pub freq_bytes: u64,
    /// The bytes of its positions.
    pub position_bytes: u64,
}

/// The postings of a term exactly as it is indexed, ascending, with those of deleted documents. They are decoded as
/// they are asked for. [`Snapshot::terms`] lists the terms.
pub fn postings<'s>(
    snapshot: &'s Snapshot,
    field: &str,
    term: &str,
) -> Result<impl Iterator<Item = Result<Posting>> + use<'s>> {
    Ok(lists(snapshot, field, term)?.into_iter().flat_map(|(segment, list)| {
        (0..list.block_count()).flat_map(move |block| match read_block(segment, &list, block) {
            Ok(postings) => postings.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }))
}

/// The blocks of a term exactly as it is indexed.
pub fn blocks(snapshot: &Snapshot, field: &str, term: &str) -> Result<Vec<TermBlock>> {
    let mut blocks = Vec::new();
    for (segment, list) in lists(snapshot, field, term)? {
        blocks.extend(list.blocks().map(|block| TermBlock {
            segment: file_name(segment.segment()),
            span: segment.base() + block.span.start..segment.base() + block.span.end,
            postings: block.doc_count,
            in_bitmap: list.bits().is_some(),
            doc_bytes: block.sizes.docs,
            freq_bytes: block.sizes.freqs,
            position_bytes: block.sizes.positions,
        }));
    }
    Ok(blocks)
}

/// The terms of a field that only deleted documents have. They stay until a merge.
pub fn lingering_terms<'s>(
    snapshot: &'s Snapshot,
    field: &str,
) -> Result<impl Iterator<Item = Result<TermEntry>> + use<'s>> {
    let lingering = snapshot.terms(field)?.filter(|entry| !matches!(entry, Ok(TermEntry { live_doc_freq: 1.., .. })));
    Ok(lingering.map(|entry| Ok(entry?)))
}

fn lists<'s>(snapshot: &'s Snapshot, field: &str, term: &str) -> Result<Vec<(&'s SegmentView, Postings<'s>)>> {
    snapshot.schema().field(field)?;
    let mut lists = Vec::new();
    for segment in snapshot.segments() {
        lists.extend(segment.postings(field, term)?.map(|list| (segment, list)));
    }
    Ok(lists)
}

fn read_block(segment: &SegmentView, list: &Postings, block: usize) -> Result<Vec<Posting>> {
    let (mut docs, mut freqs, mut positions) = ([0; BLOCK], [0; BLOCK], Vec::new());
    let count = list.read_whole_block(block, &mut docs, &mut freqs, Some(&mut positions))?;
    let mut positions = &positions[..];
    let posting = |(&doc, freq): (&u32, u32)| Posting {
        doc: segment.base() + doc,
        live: segment.is_visible(doc),
        freq,
        positions: positions.split_off(..freq as usize).unwrap_or_default().to_vec(),
    };
    Ok(docs[..count].iter().zip(freqs).map(posting).collect())
}

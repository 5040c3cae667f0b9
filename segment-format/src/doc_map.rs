//! Renumbers documents.

use crate::doc_set::DocSet;

/// New numbers for the documents of a segment, which close up over those that are not kept.
pub struct DocMap<'a> {
    base: u32,
    /// The kept documents, and how many come before each word of them.
    keep: Option<(&'a DocSet, Vec<u32>)>,
    count: u32,
}

impl<'a> DocMap<'a> {
    /// Numbers the documents of `keep`, or else all `doc_count`, from `base` on.
    pub fn new(base: u32, doc_count: u32, keep: Option<&'a DocSet>) -> Self {
        let Some(keep) = keep else { return Self { base, keep: None, count: doc_count } };
        let mut count = 0;
        let mut rank = |word: &u64| {
            count += word.count_ones();
            count - word.count_ones()
        };
        let ranks = keep.words().iter().map(&mut rank).collect();
        Self { base, keep: Some((keep, ranks)), count }
    }

    /// How many documents are kept.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// What is added to each number, if every document is kept.
    #[inline]
    pub(crate) fn shift(&self) -> Option<u32> {
        self.keep.is_none().then_some(self.base)
    }

    /// The new number of `doc`, if it is kept.
    #[inline(always)]
    pub fn get(&self, doc: u32) -> Option<u32> {
        let Some((keep, ranks)) = &self.keep else { return Some(self.base + doc) };
        let from_doc_down = keep.words()[doc as usize / 64] << (63 - doc % 64);
        (from_doc_down >> 63 == 1).then(|| self.base + ranks[doc as usize / 64] + from_doc_down.count_ones() - 1)
    }
}

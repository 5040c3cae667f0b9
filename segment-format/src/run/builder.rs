//! Gathers a batch of documents and inverts it.

use std::ops::Range;

use bytemuck::Pod;

use super::finished::{OCCURRENCE_PADDING, Occurrences, Run, RunField};
use super::term_table::TermTable;
use crate::encoding::width_of;
use crate::pages::Pages;
use crate::stored::StoredBlocks;
use crate::term_key::TermKey;

/// Takes one document after another. It keeps its buffers from one run to the next.
///
/// A run's terms must take under 4 GiB, and its tokens must number under 2<sup>32</sup>.
#[derive(Default)]
pub struct RunBuilder {
    doc_count: u32,
    stored: StoredBlocks,
    fields: Vec<FieldBuilder>,
}

impl RunBuilder {
    /// The field with this number, in the document that is being added.
    #[inline]
    pub fn field(&mut self, number: u32) -> &mut FieldBuilder {
        if self.fields.len() <= number as usize {
            self.fields.resize_with(number as usize + 1, FieldBuilder::default);
        }
        let field = &mut self.fields[number as usize];
        field.doc = self.doc_count;
        field
    }

    /// Ends the document, with the bytes to store for it.
    pub fn end_document(&mut self, stored: &[u8]) {
        self.stored.push(stored);
        self.doc_count += 1;
    }

    /// Inverts the documents so far, and starts again with none.
    pub fn finish(&mut self) -> Run {
        let doc_count = std::mem::take(&mut self.doc_count);
        let fields = self.fields.iter_mut().map(|field| field.finish(doc_count)).collect();
        Run::new(doc_count, self.stored.finish(), fields)
    }
}

/// One field of the document that is being added. A field takes only one kind of thing.
#[derive(Default)]
pub struct FieldBuilder {
    doc: u32,
    terms: TermTable,
    /// The term number of each token.
    tokens: Vec<u32>,
    positions: Vec<u32>,
    /// Each document with tokens, and where they end.
    token_ends: Vec<(u32, usize)>,
    /// Each document with a number, or with its length.
    values: Vec<[u64; 2]>,
}

impl FieldBuilder {
    /// Adds tokens, each a range of `text` and a position. Positions never descend in a document, and are under
    /// 2<sup>31</sup>. It is quickest if 16 bytes follow the last token.
    #[inline]
    pub fn add_tokens(&mut self, text: &[u8], tokens: impl ExactSizeIterator<Item = (Range<usize>, u32)> + Clone) {
        let added = tokens.len() as u64;
        self.positions.extend(tokens.clone().map(|(_, position)| position));
        self.terms.number_all(text, tokens.map(|(range, _)| range), &mut self.tokens);
        if added > 0 {
            self.mark_end();
            match self.values.last_mut() {
                Some([doc, length]) if *doc == u64::from(self.doc) => *length += added,
                _ => self.values.push([self.doc.into(), added]),
            }
        }
    }

    /// Sets the document's length, in place of its number of tokens, for text that was analysed elsewhere.
    pub fn set_length(&mut self, length: u32) {
        self.values.pop_if(|[doc, _]| *doc == u64::from(self.doc));
        self.values.extend((length > 0).then_some([self.doc.into(), length.into()]));
    }

    /// Adds a keyword.
    pub fn add_keyword(&mut self, keyword: &[u8]) {
        self.tokens.push(self.terms.number(keyword));
        self.positions.push(0);
        self.mark_end();
    }

    /// Adds a number.
    pub fn add_number(&mut self, value: u64) {
        self.values.push([self.doc.into(), value]);
    }

    fn mark_end(&mut self) {
        self.token_ends.pop_if(|(doc, _)| *doc == self.doc);
        self.token_ends.push((self.doc, self.tokens.len()));
    }

    fn finish(&mut self, doc_count: u32) -> RunField {
        if self.values.is_empty() && self.tokens.is_empty() {
            // A field that has gone out of use should not keep its room.
            if self.values.capacity() + self.tokens.capacity() > 0 {
                *self = Self::default();
            }
            return RunField::default();
        }
        let mut field = RunField { values: Pages::copy_of(&self.values), ..RunField::default() };
        self.values.clear();
        if self.tokens.is_empty() {
            return field;
        }
        let mut next_place = vec![0u32; self.terms.len()];
        self.tokens.iter().for_each(|&term| next_place[term as usize] += 1);

        field.term_bytes = Pages::zeroed(self.terms.byte_len() + TermKey::PADDING);
        field.terms = Pages::zeroed(self.terms.len() + 1);
        let (term_bytes, terms) = (&mut field.term_bytes[..], &mut field.terms[..]);
        let (mut index, mut end, mut place) = (0, 0, 0);
        self.terms.drain_sorted(|term, number| {
            term_bytes[end..][..term.len()].copy_from_slice(term);
            (index, end) = (index + 1, end + term.len());
            place += std::mem::replace(&mut next_place[number as usize], place);
            terms[index] = [end as u32, place];
        });

        field.position_bits = width_of(&self.positions) as u32;
        field.occurrences = if u64::from(doc_count) << field.position_bits <= 1 << 32 {
            Occurrences::Narrow(self.scatter(&mut next_place, field.position_bits, |occurrence| occurrence as u32))
        } else {
            Occurrences::Wide(self.scatter(&mut next_place, field.position_bits, |occurrence| occurrence))
        };
        self.tokens.clear();
        self.positions.clear();
        self.token_ends.clear();
        field
    }

    fn scatter<T: Pod>(&self, next_place: &mut [u32], position_bits: u32, narrow: impl Fn(u64) -> T) -> Pages<T> {
        let mut pages = Pages::zeroed(self.tokens.len() + OCCURRENCE_PADDING);
        let (occurrences, mut start) = (&mut pages[..], 0);
        for &(doc, end) in &self.token_ends {
            let tokens = std::mem::replace(&mut start, end)..end;
            for (&term, &position) in self.tokens[tokens.clone()].iter().zip(&self.positions[tokens]) {
                let place = &mut next_place[term as usize];
                occurrences[*place as usize] = narrow(u64::from(doc) << position_bits | u64::from(position));
                *place += 1;
            }
        }
        pages
    }
}

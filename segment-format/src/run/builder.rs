//! Gathers a batch of documents and inverts it.

use std::ops::Range;

use super::term_table::TermTable;
use super::{OCCURRENCE_PADDING, Occurrences, Run, RunField};
use crate::encoding::width_of;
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
        self.stored.close_block();
        let doc_count = std::mem::take(&mut self.doc_count);
        let fields = self.fields.iter_mut().map(|field| field.finish(doc_count)).collect();
        Run { doc_count, stored: std::mem::take(&mut self.stored), fields }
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
    values: Vec<(u32, u64)>,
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
                Some((doc, length)) if *doc == self.doc => *length += added,
                _ => self.values.push((self.doc, added)),
            }
        }
    }

    /// Sets the document's length, in place of its number of tokens, for text that was analysed elsewhere.
    pub fn set_length(&mut self, length: u32) {
        self.values.pop_if(|(doc, _)| *doc == self.doc);
        self.values.extend((length > 0).then_some((self.doc, length.into())));
    }

    /// Adds a keyword.
    pub fn add_keyword(&mut self, keyword: &[u8]) {
        self.tokens.push(self.terms.number(keyword));
        self.positions.push(0);
        self.mark_end();
    }

    /// Adds a number.
    pub fn add_number(&mut self, value: u64) {
        self.values.push((self.doc, value));
    }

    fn mark_end(&mut self) {
        self.token_ends.pop_if(|(doc, _)| *doc == self.doc);
        self.token_ends.push((self.doc, self.tokens.len()));
    }

    fn finish(&mut self, doc_count: u32) -> RunField {
        let mut field = RunField { values: self.values.drain(..).collect(), ..RunField::default() };
        if self.tokens.is_empty() {
            return field;
        }
        let mut next_place = vec![0u32; self.terms.len()];
        self.tokens.iter().for_each(|&term| next_place[term as usize] += 1);

        field.term_bytes.reserve_exact(self.terms.byte_len() + TermKey::PADDING);
        field.terms.reserve_exact(self.terms.len() + 1);
        let mut place = 0;
        self.terms.drain_sorted(|term, number| {
            field.terms.push((field.term_bytes.len() as u32, place));
            field.term_bytes.extend_from_slice(term);
            place += std::mem::replace(&mut next_place[number as usize], place);
        });
        field.terms.push((field.term_bytes.len() as u32, place));
        field.term_bytes.extend([0; TermKey::PADDING]);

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

    fn scatter<T: Clone + Default>(
        &self,
        next_place: &mut [u32],
        position_bits: u32,
        narrow: impl Fn(u64) -> T,
    ) -> Vec<T> {
        let mut occurrences = vec![T::default(); self.tokens.len() + OCCURRENCE_PADDING];
        let mut start = 0;
        for &(doc, end) in &self.token_ends {
            let tokens = std::mem::replace(&mut start, end)..end;
            for (&term, &position) in self.tokens[tokens.clone()].iter().zip(&self.positions[tokens]) {
                let place = &mut next_place[term as usize];
                occurrences[*place as usize] = narrow(u64::from(doc) << position_bits | u64::from(position));
                *place += 1;
            }
        }
        occurrences
    }
}

//! An open segment.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::directory::{Content, Directory, FieldEntry, FieldLayout, FieldStatistics};
use crate::codec::{BlockCodec, Codec};
use crate::column::Column;
use crate::container::Container;
use crate::dictionary::{Automaton, DictionaryCursor, Entry};
use crate::encoding::Reader;
use crate::lengths::Lengths;
use crate::postings::{FieldPostings, Header, Postings};
use crate::simd::prefetch;
use crate::storage::Storage;
use crate::stored::StoredReader;
use crate::{Error, Result};

/// An open segment file. Opening reads only its directory; every other page is verified when it is first needed.
pub struct Segment {
    pub(super) file: Container,
    pub(super) directory: Directory,
}

impl Segment {
    /// Opens the file `name`, which must have been written with `identity` and with the default codec or `codecs`.
    #[doc(hidden)]
    pub fn open(storage: &dyn Storage, name: &str, identity: u64, codecs: &[Arc<dyn BlockCodec>]) -> Result<Self> {
        let file = Container::open(storage, name, identity)?;
        Ok(Self { directory: Directory::read(&file, codecs)?, file })
    }

    /// The file's name in messages.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The size of the file.
    pub fn byte_len(&self) -> u64 {
        self.file.len() as u64
    }

    /// The size of the stored documents with their table.
    pub fn stored_byte_len(&self) -> Result<u64> {
        Ok(self.directory.stored.byte_len(&self.file)? as u64)
    }

    /// How many documents it holds, deleted or not. They are numbered from 0.
    #[inline]
    pub fn doc_count(&self) -> u32 {
        self.directory.doc_count
    }

    /// The fields that some document has.
    pub fn fields(&self) -> impl Iterator<Item = &FieldLayout> {
        self.directory.fields.iter().map(|field| &field.layout)
    }

    /// The field with this number. It is empty if no document has it.
    #[inline]
    pub fn field(&self, number: u32) -> FieldReader<'_> {
        static ABSENT: LazyLock<FieldEntry> = LazyLock::new(|| {
            FieldEntry::empty(FieldLayout { number: u32::MAX, content: Content::Numbers, codec: Codec::Packed })
        });
        let fields = &self.directory.fields;
        let entry = fields
            .binary_search_by_key(&number, |field| field.layout.number)
            .map_or_else(|_| &*ABSENT, |at| &fields[at]);
        FieldReader { segment: self, entry }
    }

    /// A reader of the stored documents.
    #[doc(hidden)]
    pub fn stored(&self) -> StoredReader<'_> {
        StoredReader::new(&self.file, &self.directory.stored)
    }

    /// Verifies the checksum of every page.
    pub fn verify_checksums(&self) -> Result<()> {
        self.file.verify_all()
    }

    /// The error for a `section` whose bytes passed their checksum but make no sense.
    #[doc(hidden)]
    pub fn corrupt(&self, section: &'static str) -> Error {
        self.file.corrupt(section, self.file.directory().start)
    }
}

/// One field of one segment.
#[derive(Clone, Copy)]
pub struct FieldReader<'a> {
    pub(super) segment: &'a Segment,
    pub(super) entry: &'a FieldEntry,
}

/// A term that was found in one field of one segment.
#[derive(Clone, Debug)]
pub struct TermInfo {
    /// Its place in the field's dictionary.
    pub ordinal: usize,
    /// How many documents have it, deleted or not.
    pub doc_freq: u32,
    postings: Range<usize>,
}

/// The bytes of a field outside its postings. [`Postings::sizes`] has those of each term.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FieldSizes {
    /// The term dictionary.
    pub dictionary: u64,
    /// Exact and one-byte lengths.
    pub lengths: u64,
    /// The column.
    pub column: u64,
}

impl<'a> FieldReader<'a> {
    /// What is indexed of the field. One that no document has counts as numbers.
    #[inline]
    pub fn content(&self) -> Content {
        self.entry.layout.content
    }

    /// The field's totals.
    #[inline]
    pub fn statistics(&self) -> FieldStatistics {
        self.entry.statistics
    }

    /// How many terms it has.
    pub fn term_count(&self) -> usize {
        self.entry.dictionary.term_count
    }

    /// Looks up a term.
    #[inline]
    pub fn term(&self, term: &[u8]) -> Result<Option<TermInfo>> {
        self.entry.dictionary.get(&self.segment.file, term)?.map(|entry| self.info(entry)).transpose()
    }

    #[inline]
    fn info(&self, Entry { ordinal, postings }: Entry) -> Result<TermInfo> {
        let file = &self.segment.file;
        let head = file.read("postings", postings.start..postings.end.min(postings.start + Header::MOST_BYTES))?;
        (1..4).for_each(|line| prefetch(head, line * 64));
        let header = Header::parse(&mut Reader(head), self.segment.doc_count());
        let doc_freq = header.ok_or_else(|| file.corrupt("postings", postings.start))?.doc_freq;
        Ok(TermInfo { ordinal, doc_freq, postings })
    }

    /// The postings of a term that this field gave.
    #[inline]
    pub fn postings(&self, term: &TermInfo) -> Result<Postings<'a>> {
        self.postings_at(term.postings.clone())
    }

    #[inline]
    fn postings_at(&self, range: Range<usize>) -> Result<Postings<'a>> {
        Postings::open(self.all_postings(), range)
    }

    #[inline]
    fn all_postings(&self) -> FieldPostings<'a> {
        let (layout, segment) = (&self.entry.layout, self.segment);
        let has_positions = layout.content == Content::Text;
        FieldPostings { file: &segment.file, codec: &layout.codec, doc_count: segment.doc_count(), has_positions }
    }

    /// A cursor before the first term.
    pub fn terms(&self) -> TermCursor<'a> {
        TermCursor { field: *self, cursor: DictionaryCursor::new(&self.segment.file, &self.entry.dictionary) }
    }

    /// The exact lengths of a text field.
    pub fn lengths(&self) -> Result<Lengths<'a>> {
        self.entry.lengths.exact(&self.segment.file, self.segment.doc_count())
    }

    /// The [code](crate::length_code) of each document's length. Empty unless this is a text field.
    #[inline]
    pub fn length_codes(&self) -> Result<&'a [u8]> {
        if !self.entry.layout.content.is_text() {
            return Ok(&[]);
        }
        self.entry.lengths.codes(&self.segment.file, self.segment.doc_count())
    }

    /// The column of a field that is not text.
    pub fn column(&self) -> Result<Column<'a>> {
        self.entry.column.open(&self.segment.file, self.segment.doc_count())
    }

    /// The last value of `doc` in the column, without verifying all of the column.
    pub fn last_value(&self, doc: u32) -> Result<Option<u64>> {
        self.entry.column.last_value(&self.segment.file, doc)
    }

    /// Where the field's bytes go, but for its postings.
    pub fn sizes(&self) -> FieldSizes {
        let FieldEntry { dictionary, lengths, column, .. } = self.entry;
        let [dictionary, lengths, column] =
            [dictionary.byte_len(), lengths.byte_len(), column.byte_len()].map(|size| size as u64);
        FieldSizes { dictionary, lengths, column }
    }
}

/// A place among a field's terms, which ascend by their bytes. It is on a term once a move has found one, and only then
/// may it be asked about that term.
pub struct TermCursor<'a> {
    field: FieldReader<'a>,
    cursor: DictionaryCursor<'a>,
}

impl<'a> TermCursor<'a> {
    /// Moves to the next term, and says whether there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        self.cursor.advance()
    }

    /// Moves to the next of the terms that `automaton` accepts, and gives its final state. Terms under a prefix that it
    /// rejects are passed over unread. Other moves do not change which is next. Every call must be with the same
    /// automaton.
    pub fn advance_matching(&mut self, automaton: &impl Automaton) -> Result<Option<u32>> {
        self.cursor.advance_matching(automaton)
    }

    /// Moves to the first term at or after `target`, and says whether there is one.
    pub fn seek(&mut self, target: &[u8]) -> Result<bool> {
        self.cursor.seek(target)
    }

    /// Moves to the term with this ordinal, and says whether there is one.
    pub fn seek_ordinal(&mut self, ordinal: usize) -> Result<bool> {
        self.cursor.seek_ordinal(ordinal)
    }

    /// The term's bytes.
    #[inline]
    pub fn term(&self) -> &[u8] {
        self.cursor.term()
    }

    /// The term as text.
    pub fn text(&self) -> Result<&str> {
        str::from_utf8(self.term()).map_err(|_| self.field.segment.corrupt("term dictionary"))
    }

    /// The term's place in the dictionary.
    pub fn ordinal(&self) -> usize {
        self.cursor.entry().ordinal
    }

    /// The term's place and document frequency.
    pub fn info(&self) -> Result<TermInfo> {
        self.field.info(self.cursor.entry())
    }

    /// The term's postings.
    #[inline]
    pub fn postings(&self) -> Result<Postings<'a>> {
        self.field.postings_at(self.cursor.entry().postings)
    }
}

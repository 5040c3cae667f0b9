//! The directory at the end of a segment, which says where each field's parts are.

use std::sync::Arc;

use crate::Result;
use crate::codec::{BlockCodec, Codec};
use crate::column::ColumnLayout;
use crate::container::Container;
use crate::dictionary::DictionaryLayout;
use crate::encoding::{Reader, write_counted, write_varint};
use crate::lengths::LengthsLayout;
use crate::stored::StoredLayout;

const SECTION: &str = "directory";

/// What is indexed of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Terms with frequencies and positions, and lengths.
    Text = 0,
    /// Terms with frequencies, and lengths.
    TextWithoutPositions = 1,
    /// Terms, and a column of their ordinals.
    Keywords = 2,
    /// A column.
    Numbers = 3,
}

impl Content {
    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::TextWithoutPositions)
    }
}

/// How one field is written.
#[derive(Clone, Debug)]
pub struct FieldLayout {
    /// The field's number in the index.
    pub number: u32,
    /// What is indexed of it.
    pub content: Content,
    /// The encoding of its postings.
    pub codec: Codec,
}

/// Totals of one field, over live and deleted documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldStatistics {
    /// Documents with a token or value in the field.
    pub doc_count: u64,
    /// Its tokens or values. A keyword counts once in a document.
    pub token_count: u64,
}

#[derive(Debug)]
pub(super) struct FieldEntry {
    pub layout: FieldLayout,
    pub statistics: FieldStatistics,
    pub dictionary: DictionaryLayout,
    pub lengths: LengthsLayout,
    pub column: ColumnLayout,
}

impl FieldEntry {
    /// A field that no document has.
    pub fn empty(layout: FieldLayout) -> Self {
        let (statistics, dictionary, lengths, column) = Default::default();
        Self { layout, statistics, dictionary, lengths, column }
    }
}

#[derive(Debug)]
pub(super) struct Directory {
    pub doc_count: u32,
    pub stored: StoredLayout,
    /// Ascending by number. A field that no document has is left out.
    pub fields: Vec<FieldEntry>,
}

impl Directory {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_varint(&mut bytes, self.doc_count.into());
        self.stored.describe(&mut bytes);
        for field in &self.fields {
            let FieldLayout { number, content, codec } = &field.layout;
            write_varint(&mut bytes, (*number).into());
            bytes.push(*content as u8);
            write_counted(&mut bytes, codec.name().as_bytes());
            write_varint(&mut bytes, field.statistics.doc_count);
            write_varint(&mut bytes, field.statistics.token_count);
            if *content != Content::Numbers {
                field.dictionary.describe(&mut bytes);
            }
            if content.is_text() { field.lengths.describe(&mut bytes) } else { field.column.describe(&mut bytes) }
        }
        bytes
    }

    pub fn read(file: &Container, codecs: &[Arc<dyn BlockCodec>]) -> Result<Self> {
        let corrupt = || file.corrupt(SECTION, file.directory().start);
        let mut reader = Reader(file.read(SECTION, file.directory())?);
        // Each stored block takes bytes, so the file's size bounds its documents, and so what is allocated for them.
        let most_docs = (i32::MAX as usize).min(file.len().saturating_mul(512));
        let doc_count = reader.size().filter(|count| (1..=most_docs).contains(count)).ok_or_else(corrupt)? as u32;
        let stored = StoredLayout::parse(&mut reader).ok_or_else(corrupt)?;
        let mut fields = Vec::new();
        while !reader.0.is_empty() {
            let (mut field, codec) = parse_field(&mut reader, doc_count).ok_or_else(corrupt)?;
            field.layout.codec = Codec::find(codec, codecs, file.path())?;
            fields.push(field);
        }
        let ascending = fields.is_sorted_by(|a, b| a.layout.number < b.layout.number);
        if ascending { Ok(Self { doc_count, stored, fields }) } else { Err(corrupt()) }
    }
}

/// A field, and the name of its codec.
fn parse_field<'a>(reader: &mut Reader<'a>, doc_count: u32) -> Option<(FieldEntry, &'a str)> {
    use Content::{Keywords, Numbers, Text, TextWithoutPositions};
    let number = reader.size()?.try_into().ok()?;
    let content = *[Text, TextWithoutPositions, Keywords, Numbers].get(usize::from(reader.byte()?))?;
    let codec = str::from_utf8(reader.counted()?).ok()?;
    let field = FieldEntry {
        layout: FieldLayout { number, content, codec: Codec::Packed },
        statistics: FieldStatistics { doc_count: reader.size()? as u64, token_count: reader.size()? as u64 },
        dictionary: if content == Numbers { DictionaryLayout::default() } else { DictionaryLayout::parse(reader)? },
        lengths: if content.is_text() { LengthsLayout::parse(reader, doc_count)? } else { LengthsLayout::default() },
        column: if content.is_text() { ColumnLayout::default() } else { ColumnLayout::parse(reader, doc_count)? },
    };
    Some((field, codec))
}

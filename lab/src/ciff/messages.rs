//! CIFF's three messages. The numbers of their fields are those of CommonIndexFileFormat.proto.

use serde::{Deserialize, Serialize};
use trommel_engine::{Analyzer, Field};
use trommel_segment_format::write_delimited;

use super::wire::{Fault, Value, bytes_key, number_key, read_field, write_double, write_number, write_text};

const VERSION: u64 = 1;
const DESCRIPTION_PREFIX: &str = "Trommel export ";

/// What a CIFF file says that it holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CiffHeader {
    /// The postings lists in the file, which may be only those of some queries.
    pub term_count: u32,
    /// The documents in the file.
    pub doc_count: u32,
    /// The tokens of all documents.
    pub token_count: u64,
    /// Where the file came from, in words.
    pub description: String,
}

/// What Trommel puts in the description, since CIFF has no place for it.
#[derive(Serialize, Deserialize)]
struct Origin {
    field: String,
    analyzer: Analyzer,
}

impl CiffHeader {
    /// The field that Trommel exported the file from, with its analyser. Other programs' files do not say.
    pub fn field(&self) -> Option<Field> {
        let origin: Origin = serde_json::from_str(self.description.strip_prefix(DESCRIPTION_PREFIX)?).ok()?;
        Some(Field::text(origin.field).with_analyzer(origin.analyzer))
    }

    pub(super) fn describe(field: &Field) -> String {
        let origin = Origin { field: field.name().to_owned(), analyzer: field.analyzer().clone() };
        format!("{DESCRIPTION_PREFIX}{}", serde_json::json!(origin))
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let (terms, docs) = (self.term_count.into(), self.doc_count.into());
        write_delimited(out, |out| {
            for (field, number) in (1..).zip([VERSION, terms, docs, terms, docs, self.token_count]) {
                write_number(out, field, number);
            }
            write_double(out, 7, self.token_count as f64 / docs.max(1) as f64);
            write_text(out, 8, &self.description);
        });
    }

    pub(super) fn parse(mut message: &[u8]) -> Result<Self, Fault> {
        let (mut header, mut version) = (Self::default(), 0);
        while !message.is_empty() {
            match read_field(&mut message)? {
                (1, value) => version = value.count("the version")?,
                (2, value) => header.term_count = value.small_count("the number of postings lists")?,
                (3, value) => header.doc_count = value.small_count("the number of documents")?,
                (6, value) => header.token_count = value.count("the number of tokens")?,
                (8, value) => header.description = String::from_utf8_lossy(value.bytes("the description")?).into(),
                _ => {}
            }
        }
        if version == VERSION { Ok(header) } else { Err(format!("its version is {version}, not {VERSION}")) }
    }
}

/// A postings list without its term. It is a buffer, to be used again.
#[derive(Default)]
pub(super) struct PostingsList {
    pub docs: Vec<u32>,
    pub freqs: Vec<u32>,
}

impl PostingsList {
    pub fn clear(&mut self) {
        self.docs.clear();
        self.freqs.clear();
    }

    pub fn write(&self, term: &str, out: &mut Vec<u8>) {
        write_delimited(out, |out| {
            write_text(out, 1, term);
            write_number(out, 2, self.docs.len() as u64);
            write_number(out, 3, self.freqs.iter().map(|&freq| u64::from(freq)).sum());
            let mut before = 0;
            for (&doc, &freq) in self.docs.iter().zip(&self.freqs) {
                let gap = doc.wrapping_sub(std::mem::replace(&mut before, doc));
                if (1..0x80).contains(&gap) && freq < 0x80 {
                    out.extend([POSTING, 4, GAP, gap as u8, FREQ, freq as u8]);
                    continue;
                }
                out.push(POSTING);
                write_delimited(out, |out| {
                    write_number(out, 1, gap.into());
                    write_number(out, 2, freq.into());
                });
            }
        });
    }

    /// Gives the term.
    pub fn parse<'m>(&mut self, mut message: &'m [u8]) -> Result<&'m str, Fault> {
        self.clear();
        let (mut term, mut doc_freq, mut doc) = ("", 0, 0u32);
        loop {
            let (gap, freq);
            (gap, freq, message) = match *message {
                // Nearly every posting has one of these two shapes.
                [POSTING, 4, GAP, gap @ 0..0x80, FREQ, freq @ 0..0x80, ref rest @ ..] => {
                    (gap.into(), freq.into(), rest)
                }
                [POSTING, 5, GAP, low @ 0x80..=0xff, high @ 0..0x80, FREQ, freq @ 0..0x80, ref rest @ ..] => {
                    (u32::from(low & 0x7f) | u32::from(high) << 7, freq.into(), rest)
                }
                [] => break,
                _ => match read_field(&mut message)? {
                    (4, posting) => parse_posting(posting).map(|(gap, freq)| (gap, freq, message))?,
                    (1, value) => {
                        term = value.text("the term")?;
                        continue;
                    }
                    (2, value) => {
                        doc_freq = value.count("the document frequency")?;
                        continue;
                    }
                    _ => continue,
                },
            };
            doc = doc.saturating_add(gap);
            self.docs.push(doc);
            self.freqs.push(freq);
        }
        if doc_freq != self.docs.len() as u64 {
            return Err(format!("{term:?} has {} postings, but a document frequency of {doc_freq}", self.docs.len()));
        }
        Ok(term)
    }
}

const POSTING: u8 = bytes_key(4);
const GAP: u8 = number_key(1);
const FREQ: u8 = number_key(2);

fn parse_posting(posting: Value) -> Result<(u32, u32), Fault> {
    let (mut message, mut gap, mut freq) = (posting.bytes("a posting")?, 0, 0);
    while !message.is_empty() {
        match read_field(&mut message)? {
            (1, value) => gap = value.small_count("a gap between documents")?,
            (2, value) => freq = value.small_count("a frequency")?,
            _ => {}
        }
    }
    Ok((gap, freq))
}

#[derive(Default)]
pub(super) struct DocRecord<'m> {
    pub doc: u32,
    /// Empty if it has none.
    pub id: &'m str,
    pub length: u32,
}

impl<'m> DocRecord<'m> {
    pub fn write(&self, out: &mut Vec<u8>) {
        write_delimited(out, |out| {
            write_number(out, 1, self.doc.into());
            write_text(out, 2, self.id);
            write_number(out, 3, self.length.into());
        });
    }

    pub fn parse(mut message: &'m [u8]) -> Result<Self, Fault> {
        let mut record = Self::default();
        while !message.is_empty() {
            match read_field(&mut message)? {
                (1, value) => record.doc = value.small_count("the document's number")?,
                (2, value) => record.id = value.text("the document's id")?,
                (3, value) => record.length = value.small_count("the document's length")?,
                _ => {}
            }
        }
        Ok(record)
    }
}

//! Reads a CIFF file into an index.

use std::io::{BufRead, Read};

use trommel_engine::format::read_varint;
use trommel_engine::{Field, Writer};

use super::messages::{CiffHeader, DocRecord, PostingsList};
use super::wire::Fault;
use crate::{Error, Result};

/// No header is longer, so a file of another kind is refused without being read.
const HEADER_BYTES: u64 = 1 << 20;
/// Protobuf's own limit.
const MESSAGE_BYTES: u64 = i32::MAX as u64;

/// A CIFF file whose header has been read. The rest is read once, in order, so it may come from a pipe.
pub struct CiffReader<R> {
    messages: Messages<R>,
    header: CiffHeader,
}

impl<R: BufRead> CiffReader<R> {
    /// Reads the header.
    pub fn new(input: R) -> Result<Self> {
        let mut messages = Messages { input, message: Vec::new(), offset: 0 };
        let parse = |message: &[u8]| CiffHeader::parse(message).map_err(Refusal::Malformed);
        let header = messages.read(HEADER_BYTES, || "this is not a CIFF file: the header".to_owned(), parse)?;
        Ok(Self { messages, header })
    }

    /// What the file says that it holds.
    pub fn header(&self) -> &CiffHeader {
        &self.header
    }

    /// Adds the file's documents, with `field` as their only one, and leaves the commit to the caller. The field gets
    /// no positions and is not stored. Its analyser serves queries, so it should be the one that made the terms.
    ///
    /// If the file is faulty, nothing is added.
    pub fn import(self, writer: &Writer, field: Field) -> Result<()> {
        let Self { mut messages, header: CiffHeader { term_count, doc_count, .. } } = self;
        let mut documents = writer.add_inverted(field, doc_count)?;
        let mut list = PostingsList::default();
        for number in 1..=term_count {
            messages.read(
                MESSAGE_BYTES,
                || format!("postings list {number} of {term_count}"),
                |message| {
                    let term = list.parse(message)?;
                    Ok(documents.add_term(term, &list.docs, &list.freqs)?)
                },
            )?;
        }
        for doc in 0..doc_count {
            messages.read(
                MESSAGE_BYTES,
                || format!("document record {} of {doc_count}", doc + 1),
                |message| {
                    let record = DocRecord::parse(message)?;
                    if record.doc != doc {
                        return Err(format!("it is for document {}, where {doc} should come next", record.doc).into());
                    }
                    Ok(documents.add_document(Some(record.id).filter(|id| !id.is_empty()), record.length)?)
                },
            )?;
        }
        if !messages.input.fill_buf()?.is_empty() {
            let (message, reason) =
                ("the end of the last record".to_owned(), "more follows than the header counts".to_owned());
            return Err(Error::Ciff { message, offset: messages.offset, reason });
        }
        Ok(documents.finish()?)
    }
}

/// Why a message was not taken.
enum Refusal {
    Malformed(Fault),
    /// It is no fault of the file's bytes.
    Failed(Error),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Malformed(fault)
    }
}

impl From<trommel_engine::Error> for Refusal {
    fn from(error: trommel_engine::Error) -> Self {
        use trommel_engine::Error::{Field, Invalid, Limit};
        match error {
            Field { .. } | Invalid(_) | Limit { .. } => Self::Malformed(error.to_string()),
            _ => Self::Failed(error.into()),
        }
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        let is_cut = error.kind() == std::io::ErrorKind::UnexpectedEof;
        Self::Malformed(if is_cut { CUT_SHORT.to_owned() } else { error.to_string() })
    }
}

const CUT_SHORT: &str = "the file is cut short";

struct Messages<R> {
    input: R,
    message: Vec<u8>,
    /// Of the next message.
    offset: u64,
}

impl<R: BufRead> Messages<R> {
    /// Gives the next message to `take`. `name` says in an error which it is.
    fn read<T>(
        &mut self,
        most_bytes: u64,
        name: impl Fn() -> String,
        take: impl FnOnce(&[u8]) -> Result<T, Refusal>,
    ) -> Result<T> {
        let offset = self.offset;
        self.fill(most_bytes).and_then(|()| take(&self.message)).map_err(|refusal| match refusal {
            Refusal::Malformed(reason) => Error::Ciff { message: name(), offset, reason },
            Refusal::Failed(error) => error,
        })
    }

    fn fill(&mut self, most_bytes: u64) -> Result<(), Refusal> {
        let (mut prefix, mut used) = ([0; 10], 0);
        while used == 0 || (prefix[used - 1] >= 0x80 && used < prefix.len()) {
            self.input.read_exact(&mut prefix[used..=used])?;
            used += 1;
        }
        let length = read_varint(&mut &prefix[..used]).filter(|&length| length <= most_bytes);
        let length = length.ok_or_else(|| format!("its length is over the limit of {most_bytes} bytes"))?;
        self.message.clear();
        // The buffer grows as bytes arrive, so a false length allocates nothing.
        if (&mut self.input).take(length).read_to_end(&mut self.message)? < length as usize {
            return Err(CUT_SHORT.to_owned().into());
        }
        self.offset += used as u64 + length;
        Ok(())
    }
}

//! The bytes of a stored document, as docs/format-documents.md lays them out.

use trommel_segment_format::{read_varint, write_varint};

use super::date::Date;
use super::document::{Document, Origin};
use super::schema::{FieldId, Schema};
use super::value::Value;

const TAG_BITS: u32 = 3;
const TEXT: u64 = 0;
const INTEGER: u64 = 1;
const FLOAT: u64 = 2;
const FALSE: u64 = 3;
const TRUE: u64 = 4;
const DATE: u64 = 5;
const SPELLED: u64 = 6;
const SHAPE: u64 = 7;

/// One item of a stored document.
#[derive(Debug)]
pub(super) enum Record<'d> {
    Text(&'d str),
    Integer(i64),
    Float(f64),
    Bool(bool),
    Date(Date),
    /// A string that stands for a value of its field's kind.
    Spelled(&'d str),
    Shape(&'d [u8]),
}

impl<'d> Record<'d> {
    pub fn of(value: &'d Value) -> Self {
        match *value {
            Value::Text(ref text) => Self::Text(text),
            Value::Integer(number) => Self::Integer(number),
            Value::Float(number) => Self::Float(number),
            Value::Bool(truth) => Self::Bool(truth),
            Value::Date(date) => Self::Date(date),
        }
    }

    pub fn write(&self, field: FieldId, out: &mut Vec<u8>) {
        let tag = match self {
            Self::Text(_) => TEXT,
            Self::Integer(_) => INTEGER,
            Self::Float(_) => FLOAT,
            Self::Bool(false) => FALSE,
            Self::Bool(true) => TRUE,
            Self::Date(_) => DATE,
            Self::Spelled(_) => SPELLED,
            Self::Shape(_) => SHAPE,
        };
        write_varint(out, u64::from(field) << TAG_BITS | tag);
        match *self {
            Self::Text(text) | Self::Spelled(text) => write_bytes(text.as_bytes(), out),
            Self::Integer(number) => write_signed(number, out),
            Self::Float(number) => out.extend(number.to_le_bytes()),
            Self::Bool(_) => {}
            Self::Date(date) => write_signed(date.unix_micros(), out),
            Self::Shape(shape) => write_bytes(shape, out),
        }
    }

    fn read(input: &mut &'d [u8]) -> Option<(FieldId, Self)> {
        let head = read_varint(input)?;
        let record = match head % (1 << TAG_BITS) {
            TEXT => Self::Text(read_str(input)?),
            INTEGER => Self::Integer(read_signed(input)?),
            FLOAT => {
                let number = f64::from_le_bytes(input.split_off(..size_of::<f64>())?.try_into().ok()?);
                number.is_finite().then_some(Self::Float(number))?
            }
            FALSE => Self::Bool(false),
            TRUE => Self::Bool(true),
            DATE => Self::Date(Date::from_unix_micros(read_signed(input)?).ok()?),
            SPELLED => Self::Spelled(read_str(input)?),
            _ => Self::Shape(read_bytes(input)?),
        };
        Some(((head >> TAG_BITS).try_into().ok()?, record))
    }
}

impl Schema {
    /// The document that `Admitted::write_stored` wrote, or `None` if the bytes are malformed.
    /// It has its id only if ids are plain stored values.
    pub(crate) fn read_stored(&self, mut bytes: &[u8]) -> Option<Document> {
        let mut document = Document::new();
        while !bytes.is_empty() {
            let (id, record) = Record::read(&mut bytes)?;
            let field = self.by_id(id)?;
            let (value, origin) = match record {
                Record::Text(text) => (text.into(), Origin::Plain),
                Record::Integer(number) => (number.into(), Origin::Plain),
                Record::Float(number) => (number.into(), Origin::Plain),
                Record::Bool(truth) => (truth.into(), Origin::Plain),
                Record::Date(date) => (date.into(), Origin::Plain),
                Record::Spelled(text) => (field.kind().parse(text)?, Origin::Spelled(text.into())),
                Record::Shape(shape) => {
                    document.shape = shape.to_vec();
                    continue;
                }
            };
            document.push_entry(field.name(), value, origin);
        }
        Some(document)
    }
}

/// Appends a stored document with each field's number `n` changed to `new_ids[n]`. `None` if it is malformed.
pub(crate) fn renumber_stored(mut bytes: &[u8], new_ids: &[FieldId], out: &mut Vec<u8>) -> Option<()> {
    while !bytes.is_empty() {
        let (id, record) = Record::read(&mut bytes)?;
        record.write(*new_ids.get(id as usize)?, out);
    }
    Some(())
}

fn write_signed(number: i64, out: &mut Vec<u8>) {
    write_varint(out, (number << 1 ^ number >> 63) as u64);
}

fn read_signed(input: &mut &[u8]) -> Option<i64> {
    read_varint(input).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

pub(super) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

fn read_bytes<'d>(input: &mut &'d [u8]) -> Option<&'d [u8]> {
    let length = usize::try_from(read_varint(input)?).ok()?;
    input.split_off(..length)
}

pub(super) fn read_str<'d>(input: &mut &'d [u8]) -> Option<&'d str> {
    str::from_utf8(read_bytes(input)?).ok()
}

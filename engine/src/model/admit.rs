//! Checks a document against the schema, and turns its values into what the index keeps.

use std::borrow::Cow;
use std::sync::Arc;

use super::document::{Document, Entry, ID, Origin};
use super::field::{Field, Kind};
use super::schema::{FieldId, Schema};
use super::stored::Record;
use super::value::Value;
use crate::{Error, Result, limits};

/// A document that the schema has accepted.
#[derive(Debug)]
pub(crate) struct Admitted<'d> {
    pub id: Option<&'d str>,
    /// The values of indexed fields, without the id, in document order.
    pub values: Vec<(FieldId, Indexed<'d>)>,
    stored: Vec<(FieldId, Record<'d>)>,
}

/// A value as the index sees it.
#[derive(Debug, PartialEq)]
pub(crate) enum Indexed<'d> {
    Text(Cow<'d, str>),
    Keyword(Cow<'d, str>),
    /// The order-preserving key of an integer, float, bool or date.
    Number(u64),
}

impl Schema {
    /// Checks and coerces a document. Its new fields join the schema only if the whole document is good.
    pub(crate) fn admit<'d>(this: &mut Arc<Self>, document: &'d Document) -> Result<Admitted<'d>> {
        this.check()?;
        let mut admitted =
            Admitted { id: document.id(), values: Vec::with_capacity(document.entries.len()), stored: Vec::new() };
        admitted.take_id(this)?;
        let mut grown: Option<Self> = None;
        let mut bytes = document.shape.len();
        for entry in &document.entries {
            let name = document.name_of(entry);
            let (id, field) = match grown.as_ref().unwrap_or(this).find(name) {
                Some(found) => found,
                None if this.is_strict() => return Err(this.unknown(name)),
                None => {
                    let grown = grown.get_or_insert_with(|| Self::clone(this));
                    grown.declare(Field::new(name, kind_of(entry)))?;
                    grown.lookup(name)?
                }
            };
            if id == 0 {
                return Err(Error::field(name, "a document has one id, and this one has two that differ"));
            }
            bytes += entry.value.as_str().map_or(size_of::<u64>(), |text| text.len().max(1));
            if bytes > limits::DOCUMENT_BYTES {
                let what = format!("with field \"{name}\", the document's size in bytes");
                return Err(Error::Limit { what, limit: limits::DOCUMENT_BYTES as u64 });
            }
            admitted.take(id, field, entry, document.keeps_spellings)?;
        }
        Error::check_limit("the document's size in bytes", bytes, limits::DOCUMENT_BYTES)?;
        if !document.shape.is_empty() {
            admitted.stored.push((0, Record::Shape(&document.shape)));
        }
        if let Some(grown) = grown {
            *this = Arc::new(grown);
        }
        Ok(admitted)
    }
}

impl<'d> Admitted<'d> {
    /// Appends the stored form of the document, which is empty if nothing is stored.
    pub fn write_stored(&self, out: &mut Vec<u8>) {
        for (field, record) in &self.stored {
            record.write(*field, out);
        }
    }

    fn take_id(&mut self, schema: &Schema) -> Result<()> {
        let Some(id) = self.id else { return Ok(()) };
        if id.is_empty() {
            return Err(Error::field(ID, "an id cannot be empty"));
        }
        check_keyword_length(ID, id)?;
        if !schema.field(ID)?.is_indexed() {
            self.stored.push((0, Record::Text(id)));
        }
        Ok(())
    }

    fn take(&mut self, id: FieldId, field: &Field, entry: &'d Entry, keep_spelling: bool) -> Result<()> {
        let value = &entry.value;
        let spelling = match &entry.origin {
            Origin::Spelled(spelling) => Some(&**spelling),
            _ => value.as_str(),
        };
        let (indexed, record) = match (field.kind(), spelling) {
            (Kind::Text | Kind::Keyword, _) => {
                check_finite(field, value)?;
                let text = spelling.map_or_else(|| value.to_text(), Cow::Borrowed);
                let indexed = if field.kind() == Kind::Text { Indexed::Text(text) } else { Indexed::Keyword(text) };
                (Some(indexed), spelling.map_or_else(|| Record::of(value), Record::Text))
            }
            // An empty cell of a table is a missing value.
            (_, Some(text)) if text.trim().is_empty() && !keep_spelling => return Ok(()),
            (_, Some(text)) if text.trim().is_empty() => (None, Record::Text(text)),
            (_, Some(digits)) if matches!(entry.origin, Origin::WideInteger) => {
                return Err(field.error(format!("{digits} is too large for a number; declare the field as a keyword")));
            }
            (kind, Some(text)) => {
                let parsed = kind.parse(text).ok_or_else(|| field.mismatch(value))?;
                check_finite(field, &parsed)?;
                let record = match parsed {
                    _ if keep_spelling || matches!(entry.origin, Origin::Spelled(_)) => Record::Spelled(text),
                    Value::Integer(number) => Record::Integer(number),
                    Value::Float(number) => Record::Float(number),
                    Value::Bool(truth) => Record::Bool(truth),
                    Value::Text(_) | Value::Date(_) => Record::Spelled(text),
                };
                (Some(Indexed::Number(field.key(&parsed)?)), record)
            }
            (_, None) => {
                check_finite(field, value)?;
                (Some(Indexed::Number(field.key(value)?)), Record::of(value))
            }
        };
        if let Some(indexed) = indexed.filter(|_| field.is_indexed()) {
            if let Indexed::Keyword(keyword) = &indexed {
                check_keyword_length(field.name(), keyword)?;
            }
            self.values.push((id, indexed));
        }
        if field.is_stored() {
            self.stored.push((id, record));
        }
        Ok(())
    }
}

/// The kind that a field takes from its first value. Any number makes a float, as JSON has only one kind of number.
fn kind_of(entry: &Entry) -> Kind {
    match entry.value {
        Value::Text(_) if matches!(entry.origin, Origin::WideInteger) => Kind::Float,
        Value::Text(_) => Kind::Text,
        Value::Integer(_) | Value::Float(_) => Kind::Float,
        Value::Bool(_) => Kind::Bool,
        Value::Date(_) => Kind::Date,
    }
}

fn check_finite(field: &Field, value: &Value) -> Result<()> {
    match value {
        Value::Float(number) if !number.is_finite() => Err(field.error(format!("{number} is not a finite number"))),
        _ => Ok(()),
    }
}

fn check_keyword_length(name: &str, keyword: &str) -> Result<()> {
    if keyword.len() <= limits::KEYWORD_BYTES {
        return Ok(());
    }
    let (length, limit) = (keyword.len(), limits::KEYWORD_BYTES);
    Err(Error::field(name, format!("a keyword of {length} bytes is over the limit of {limit}")))
}

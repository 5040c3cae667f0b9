//! An id and named values.

use std::fmt;
use std::ops::Range;

use super::value::Value;

/// The name of the field that holds ids.
pub(super) const ID: &str = "id";

pub(super) fn is_id(name: &str) -> bool {
    name == ID || name == "_id"
}

/// An optional id, and named values in order. A name may have any number of values.
///
/// A value named `id` or `_id` is the id. Two documents are equal if their ids and values are.
///
/// ```
/// # use trommel_engine::Document;
/// let ticket = Document::new().with_id("T-1").with("subject", "Printer jam").with("tag", "paper").with("tag", "tray");
/// assert_eq!(ticket.to_json(), r#"{"id":"T-1","subject":"Printer jam","tag":["paper","tray"]}"#);
/// assert_eq!(Document::from_json(&ticket.to_json())?, ticket);
/// # Ok::<(), trommel_engine::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Document {
    /// Always text.
    id: Option<Value>,
    /// The entries' names, end to end.
    names: String,
    pub(super) entries: Vec<Entry>,
    /// What the names and values do not tell about the JSON or struct that they came from. See the `shape` module.
    pub(super) shape: Vec<u8>,
    /// Whether strings must come back as strings even from numeric fields, as a struct needs.
    pub(super) keeps_spellings: bool,
}

#[derive(Clone)]
pub(super) struct Entry {
    name: Range<usize>,
    pub value: Value,
    pub origin: Origin,
}

/// How a value was written, where its variant does not say.
#[derive(Clone)]
pub(super) enum Origin {
    Plain,
    /// A date, number or truth value that was given as this string.
    Spelled(Box<str>),
    /// Text that holds the digits of an integer too large for an `i64`.
    WideInteger,
}

impl Document {
    /// A document with no id and no values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the id.
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.set_id(id);
        self
    }

    /// Sets the id.
    pub fn set_id(&mut self, id: impl Into<String>) {
        self.id = Some(Value::Text(id.into()));
    }

    /// Adds a value after those that the field already has.
    pub fn with(mut self, name: impl AsRef<str>, value: impl Into<Value>) -> Self {
        self.push(name, value);
        self
    }

    /// Adds a value after those that the field already has.
    pub fn push(&mut self, name: impl AsRef<str>, value: impl Into<Value>) {
        self.push_entry(name.as_ref(), value.into(), Origin::Plain);
    }

    /// Replaces the value at this position of [`iter`](Self::iter). It keeps its place in any JSON array or object.
    ///
    /// # Panics
    ///
    /// If the document has no value at `position`.
    pub fn set_value(&mut self, position: usize, value: impl Into<Value>) {
        let entry = &mut self.entries[position];
        (entry.value, entry.origin) = (value.into(), Origin::Plain);
    }

    pub(super) fn push_entry(&mut self, name: &str, value: Value, origin: Origin) {
        if is_id(name) {
            match self.id() {
                None if value.as_str().is_some() => return self.id = Some(value),
                None => return self.set_id(value.to_string()),
                Some(id) if id == value.to_text() => return,
                // A second id stays among the values, where the schema refuses it.
                Some(_) => {}
            }
        }
        let name = match self.entries.last() {
            Some(last) if self.name_of(last) == name => last.name.clone(),
            _ => {
                self.names.reserve(name.len().max(48));
                self.names.push_str(name);
                self.names.len() - name.len()..self.names.len()
            }
        };
        self.entries.push(Entry { name, value, origin });
    }

    /// The id, if there is one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_ref().and_then(Value::as_str)
    }

    /// The first value of a field.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values(name).next()
    }

    /// The values of a field, in order.
    pub fn values<'d>(&'d self, name: &str) -> impl Iterator<Item = &'d Value> {
        let id = self.id.as_ref().filter(|_| is_id(name));
        id.into_iter().chain(self.iter().filter(move |(other, _)| *other == name).map(|(_, value)| value))
    }

    /// Every name and value in order, without the id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.entries.iter().map(|entry| (self.name_of(entry), &entry.value))
    }

    pub(super) fn name_of(&self, entry: &Entry) -> &str {
        &self.names[entry.name.clone()]
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.id.iter().map(|id| (ID, id))).entries(self.iter()).finish()
    }
}

impl<N: AsRef<str>, V: Into<Value>> FromIterator<(N, V)> for Document {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        pairs.into_iter().fold(Self::new(), |document, (name, value)| document.with(name, value))
    }
}

impl<V: Into<Value>, const N: usize> From<[(&str, V); N]> for Document {
    fn from(pairs: [(&str, V); N]) -> Self {
        pairs.into_iter().collect()
    }
}

impl From<&Document> for Document {
    fn from(document: &Document) -> Self {
        document.clone()
    }
}

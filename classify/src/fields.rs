//! The text fields that a classifier reads, and how an input falls into them.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::RangeInclusive;

use foldhash::HashMap;
use trommel_engine::{Analyzer, Document, Field, Kind, Schema, Tokens, Value};

use crate::error::{Error, Result, require};

/// Within this range no score can overflow.
pub(crate) const BOOSTS: RangeInclusive<f32> = 1e-6..=1e6;

/// What a classifier is asked about.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A text, which is compared with all the training set's fields.
    Text(&'a str),
    /// A document, whose fields are matched by name and weighted by their boosts.
    Document(&'a Document),
}

impl<'a> From<&'a str> for Input<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Input<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a Document> for Input<'a> {
    fn from(document: &'a Document) -> Self {
        Self::Document(document)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TextField {
    pub(crate) name: String,
    pub(crate) boost: f32,
    pub(crate) analyzer: Analyzer,
}

impl TextField {
    /// Reads "name" or "name^boost".
    fn parse(schema: &Schema, listed: &str) -> Result<Self> {
        let (name, boost) = match listed.rsplit_once('^') {
            Some((name, boost)) if schema.field(listed).is_err() => (name, boost.parse().unwrap_or(f32::NAN)),
            _ => (listed, 1.0),
        };
        let field = schema.field(name)?;
        if field.kind() != Kind::Text {
            return Err(Error::field(name, "only text fields can be classified by"));
        }
        if !BOOSTS.contains(&boost) {
            return Err(Error::field(listed, "a boost must be a number from 0.000001 to 1000000"));
        }
        Ok(Self { boost, ..Self::of(field) })
    }

    fn of(field: &Field) -> Self {
        Self { name: field.name().to_owned(), boost: 1.0, analyzer: field.analyzer().clone() }
    }

    /// What `input` holds for this field.
    pub(crate) fn texts<'a>(&'a self, input: Input<'a>) -> impl Iterator<Item = Cow<'a, str>> {
        let (text, document) = match input {
            Input::Text(text) => (Some(Cow::Borrowed(text)), None),
            Input::Document(document) => (None, Some(document)),
        };
        text.into_iter().chain(document.into_iter().flat_map(|document| texts(document, &self.name)))
    }
}

/// The values of a field, as text.
pub(crate) fn texts<'a>(document: &'a Document, field: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
    document.values(field).map(Value::to_text)
}

/// One stretch of an input, analysed on its own. It has at least one token.
pub(crate) struct Passage<'a> {
    pub(crate) tokens: &'a Tokens,
    /// The place of its field in the list. For a text, that of the first field with this analyser.
    pub(crate) field: usize,
    /// Whether it is a value of that field, and not a text.
    pub(crate) is_value: bool,
    pub(crate) boost: f32,
}

/// The fields to classify by, in the order given.
#[derive(Clone, Debug)]
pub(crate) struct TextFields {
    fields: Vec<TextField>,
    /// For each field, the first one with the same analyser.
    leaders: Vec<usize>,
    /// Each field's place in the list, by name.
    places: HashMap<String, usize>,
}

impl TextFields {
    pub(crate) fn new(fields: Vec<TextField>) -> Self {
        let leader = |field: &TextField| fields.iter().take_while(|other| other.analyzer != field.analyzer).count();
        let places = fields.iter().enumerate().map(|(at, field)| (field.name.clone(), at)).collect();
        Self { leaders: fields.iter().map(leader).collect(), places, fields }
    }

    /// An empty list stands for all indexed text fields, by name: their order in the schema is an accident of history.
    pub(crate) fn parse(schema: &Schema, listed: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut fields: Vec<TextField> = Vec::new();
        for name in listed {
            let field = TextField::parse(schema, name.as_ref())?;
            if fields.iter().any(|other| other.name == field.name) {
                return Err(Error::field(&field.name, "it is listed twice"));
            }
            fields.push(field);
        }
        if fields.is_empty() {
            fields.extend(schema.text_fields().filter(|field| field.is_indexed()).map(TextField::of));
            fields.sort_by(|a, b| a.name.cmp(&b.name));
        }
        require(!fields.is_empty(), "the index has no text field to classify by")?;
        Ok(Self::new(fields))
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.iter().map(|field| field.name.as_str()).collect()
    }

    /// The fields that read a text as `leader` does.
    pub(crate) fn led_by(&self, leader: usize) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&field| self.leaders[field] == leader)
    }

    /// Visits each value of a document. A text is visited once per distinct analyser, so that its words do not count
    /// again for every field.
    #[inline]
    pub(crate) fn for_each_passage(&self, input: Input, mut visit: impl FnMut(Passage)) {
        thread_local!(static TOKENS: Cell<Option<Box<Tokens>>> = const { Cell::new(None) });
        let mut tokens = TOKENS.take().unwrap_or_default();
        let is_value = matches!(input, Input::Document(_));
        let mut read = |at: usize, text: &str| {
            self.fields[at].analyzer.tokenize(text, &mut tokens);
            if !tokens.is_empty() {
                let boost = if is_value { self.fields[at].boost } else { 1.0 };
                visit(Passage { tokens: &tokens, field: at, is_value, boost });
            }
        };
        match input {
            Input::Text(text) => (0..self.len()).filter(|&at| self.leaders[at] == at).for_each(|at| read(at, text)),
            Input::Document(document) => {
                let placed = |(name, value)| Some((*self.places.get::<str>(name)?, value));
                let mut values: Vec<(usize, &Value)> = document.iter().filter_map(placed).collect();
                values.sort_by_key(|&(at, _)| at);
                values.into_iter().for_each(|(at, value)| read(at, &value.to_text()));
            }
        }
        TOKENS.set(Some(tokens));
    }

    /// A document as a text if that loses nothing, since Lucene's formulas for the two differ.
    pub(crate) fn input<'a>(&self, document: &'a Document) -> Input<'a> {
        if let [field] = &self.fields[..] {
            let mut values = document.iter().filter(|(name, _)| *name == field.name);
            if let (Some(text), None) = (values.next().and_then(|(_, value)| value.as_str()), values.next()) {
                return Input::Text(text);
            }
        }
        Input::Document(document)
    }
}

impl std::ops::Deref for TextFields {
    type Target = [TextField];

    fn deref(&self) -> &[TextField] {
        &self.fields
    }
}

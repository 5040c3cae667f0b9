//! What a field holds and how it is kept.

use std::fmt;

use serde::{Deserialize, Serialize};
use trommel_segment_format::Codec;

use super::date::Date;
use super::document::{ID, is_id};
use super::value::Value;
use crate::analysis::Analyzer;
use crate::{Error, Result};

/// Bytes of a field's name, dots included.
pub(super) const NAME_BYTES: usize = 512;
/// Up to here, every integer has a float of its own.
const EXACT_IN_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;
const SIGN: u64 = 1 << 63;

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Prose, which an analyser splits into words.
    Text,
    /// Strings that match only as a whole: labels, tags, tenants.
    Keyword,
    /// Signed 64-bit integers.
    Integer,
    /// 64-bit floats.
    Float,
    /// True or false.
    Bool,
    /// Instants.
    Date,
}

impl Kind {
    /// The value that a key from a column of this kind stands for. For text and keywords it is the key as an integer.
    pub fn value_of_key(self, key: u64) -> Value {
        match self {
            Self::Text | Self::Keyword => key.into(),
            Self::Integer => Value::Integer((key ^ SIGN) as i64),
            Self::Float => Value::Float(f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN })),
            Self::Bool => Value::Bool(key != 0),
            Self::Date => Value::Date(Date::saturating((key ^ SIGN) as i64)),
        }
    }

    /// Reads a string as a number, truth value or date, whichever this kind holds.
    pub(super) fn parse(self, text: &str) -> Option<Value> {
        let text = text.trim();
        match self {
            Self::Text | Self::Keyword => None,
            Self::Integer | Self::Float => text.parse().map(Value::Integer).ok().or_else(|| {
                let number: f64 = text.parse().ok()?;
                // Digits alone are an integer, and one that overflowed must not be rounded.
                (!text.bytes().skip(1).all(|byte| byte.is_ascii_digit())).then_some(Value::Float(number))
            }),
            Self::Bool if text == "1" || text.eq_ignore_ascii_case("true") => Some(Value::Bool(true)),
            Self::Bool => (text == "0" || text.eq_ignore_ascii_case("false")).then_some(Value::Bool(false)),
            Self::Date => Date::parse(text).map(Value::Date),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Text => "text",
            Self::Keyword => "keyword",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::Date => "date",
        })
    }
}

/// The declaration of a field. Unless told otherwise it is indexed and stored, and text has positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    name: String,
    kind: Kind,
    indexed: bool,
    stored: bool,
    positions: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) analyzer: Option<Analyzer>,
    /// Whether the analyser is the schema's default, and so follows it while the schema is being put together.
    #[serde(skip)]
    pub(super) inherits_analyzer: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    codec: Option<String>,
}

impl Field {
    /// A field of any kind.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        let name = name.into();
        Self {
            name: if is_id(&name) { ID.to_owned() } else { name },
            kind,
            indexed: true,
            stored: true,
            positions: true,
            analyzer: None,
            inherits_analyzer: false,
            codec: None,
        }
    }

    /// A field of prose.
    pub fn text(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Text)
    }

    /// A field of strings that match only as a whole.
    pub fn keyword(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Keyword)
    }

    /// A field of integers.
    pub fn integer(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Integer)
    }

    /// A field of floats.
    pub fn float(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Float)
    }

    /// A field of truth values.
    pub fn bool(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Bool)
    }

    /// A field of dates.
    pub fn date(name: impl Into<String>) -> Self {
        Self::new(name, Kind::Date)
    }

    /// Analyses this text field with `analyzer` instead of the schema's default.
    pub fn with_analyzer(self, analyzer: Analyzer) -> Self {
        Self { analyzer: Some(analyzer), inherits_analyzer: false, ..self }
    }

    /// Keeps no word positions: the index is smaller, and a phrase on this field is an error.
    pub fn without_positions(self) -> Self {
        Self { positions: false, ..self }
    }

    /// Indexes the values without keeping them, so they cannot be read back.
    pub fn not_stored(self) -> Self {
        Self { stored: false, ..self }
    }

    /// Keeps the values without indexing them, so they cannot be searched.
    pub fn stored_only(self) -> Self {
        Self { indexed: false, stored: true, ..self }
    }

    /// Encodes the postings with the block codec of this name.
    pub fn with_codec(self, name: impl Into<String>) -> Self {
        Self { codec: Some(name.into()).filter(|name| name != Codec::DEFAULT_NAME), ..self }
    }

    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the field holds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The analyser, which only a text field uses.
    pub fn analyzer(&self) -> &Analyzer {
        self.analyzer.as_ref().unwrap_or_else(|| Analyzer::shared_default())
    }

    /// Whether the values can be read back.
    pub fn is_stored(&self) -> bool {
        self.stored
    }

    /// Whether the values can be searched.
    pub fn is_indexed(&self) -> bool {
        self.indexed
    }

    /// Whether this is indexed text that phrases can search.
    pub fn has_positions(&self) -> bool {
        self.kind == Kind::Text && self.indexed && self.positions
    }

    /// The name of the block codec, unless it is the built-in one.
    pub fn codec(&self) -> Option<&str> {
        self.codec.as_deref()
    }

    /// The order-preserving key of a value in this integer, float, bool or date field. Strings are parsed.
    pub(crate) fn key(&self, value: &Value) -> Result<u64> {
        let parsed = value.as_str().and_then(|text| self.kind.parse(text));
        match (self.kind, parsed.as_ref().unwrap_or(value)) {
            (Kind::Integer, &Value::Integer(number)) => Ok(number as u64 ^ SIGN),
            (Kind::Integer, &Value::Float(number)) if number.fract() == 0.0 && number.abs() < EXACT_IN_FLOAT as f64 => {
                Ok(number as i64 as u64 ^ SIGN)
            }
            (Kind::Float, &Value::Integer(number)) if number.unsigned_abs() > EXACT_IN_FLOAT => {
                Err(self.error(format!("{number} is too large for a float to hold; declare the field as an integer")))
            }
            (Kind::Float, &Value::Integer(number)) => Ok(float_key(number as f64)),
            (Kind::Float, &Value::Float(number)) if !number.is_nan() => Ok(float_key(number)),
            (Kind::Bool, &Value::Bool(truth)) => Ok(truth.into()),
            (Kind::Date, Value::Date(date)) => Ok(date.unix_micros() as u64 ^ SIGN),
            _ => Err(self.mismatch(value)),
        }
    }

    pub(super) fn mismatch(&self, value: &Value) -> Error {
        let wanted = match self.kind {
            Kind::Text | Kind::Keyword => "a string",
            Kind::Integer => "a 64-bit integer",
            Kind::Float => "a number that a float can hold",
            Kind::Bool => "true or false",
            Kind::Date => "a date in the years 1 to 9999, such as 2026-03-01 or 2026-03-01T10:30:00Z",
        };
        let given = value.as_str().map_or_else(|| value.to_string(), |text| format!("{:?}", excerpt(text)));
        self.error(format!("{given} is not {wanted}"))
    }

    pub(super) fn error(&self, reason: impl Into<String>) -> Error {
        Error::field(&self.name, reason)
    }

    /// Refuses a declaration that makes no sense.
    pub(super) fn check(&self) -> Result<()> {
        check_name_length(&self.name)?;
        if self.name.is_empty() {
            Err(self.error("a field's name cannot be empty"))
        } else if self.name == ID && (self.kind != Kind::Keyword || !self.stored) {
            Err(self.error("ids are always stored keywords; give the field another name"))
        } else if self.kind != Kind::Text && self.analyzer.is_some() {
            Err(self.error(format!("only text has an analyser, and this field is declared as {}", self.kind)))
        } else {
            Ok(())
        }
    }

    /// The declaration in words, for an error message.
    pub(super) fn describe(&self) -> String {
        let is_text = self.kind == Kind::Text;
        let notes = [
            Some(self.kind.to_string()),
            is_text.then(|| format!("analysed by {}", self.analyzer())),
            (is_text && !self.positions).then(|| "without positions".to_owned()),
            (!self.indexed).then(|| "not indexed".to_owned()),
            (!self.stored).then(|| "not stored".to_owned()),
            self.codec().map(|codec| format!("with the codec {codec}")),
        ];
        notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        let options = |field: &Self| (field.kind, field.indexed, field.stored, field.has_positions());
        self.name == other.name
            && options(self) == options(other)
            && self.analyzer() == other.analyzer()
            && self.codec == other.codec
    }
}

fn float_key(number: f64) -> u64 {
    // Adding zero turns -0.0 into 0.0.
    let bits = (number + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

pub(super) fn check_name_length(name: &str) -> Result<()> {
    if name.len() <= NAME_BYTES {
        return Ok(());
    }
    Err(Error::field(&excerpt(name), format!("the name is over the limit of {NAME_BYTES} bytes")))
}

/// As much of a user's string as an error message should repeat.
pub(super) fn excerpt(text: &str) -> String {
    text.char_indices().nth(60).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

//! Reads a document from JSON, or from any other format that describes itself.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::builder::Builder;
use super::document::{Document, ID};
use super::field::excerpt;
use super::shape::{ARRAY, OBJECT};
use super::value::Value;
use crate::{Error, Result};

impl Document {
    /// Reads a JSON object. Nested objects give dotted names, an array gives several values, and null gives none.
    pub fn from_json(json: &str) -> Result<Self> {
        let document: Self =
            serde_json::from_str(json).map_err(|error| Error::Invalid(format!("not a JSON document: {error}")))?;
        document.refuse_rounded_integer(json)?;
        Ok(document)
    }

    /// serde_json silently reads an integer of more than 64 bits as the nearest float.
    fn refuse_rounded_integer(&self, json: &str) -> Result<()> {
        let numeric_id = self.id().filter(|_| !self.shape.is_empty()).and_then(|id| Some((ID, id.parse().ok()?)));
        let floats = self.iter().filter_map(|(name, value)| Some((name, value.as_f64()?)));
        let mut huge = floats.chain(numeric_id).filter(|(_, number)| number.abs() >= i64::MAX as f64).peekable();
        let Some(digits) = huge.peek().and_then(|_| overflowing_integer(json)) else { return Ok(()) };
        let name = huge.find(|&(_, number)| digits.parse() == Ok(number)).map_or(ID, |(name, _)| name);
        Err(Error::field(name, format!("{} is too large for a number; give it as a string", excerpt(digits))))
    }
}

/// The first integer in valid JSON that fits neither an `i64` nor a `u64`.
fn overflowing_integer(json: &str) -> Option<&str> {
    let (mut in_string, mut escaped) = (false, false);
    let mut numbers = json.split(|character: char| {
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        in_string || !matches!(character, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')
    });
    numbers.find(|number| {
        !number.is_empty()
            && !number.contains(['.', 'e', 'E'])
            && number.parse::<i64>().is_err()
            && number.parse::<u64>().is_err()
    })
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = Builder::default();
        deserializer.deserialize_map(Members(&mut builder))?;
        Ok(builder.document)
    }
}

struct Members<'b>(&'b mut Builder);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while map.next_key_seed(Key(self.0))?.is_some() {
            map.next_value_seed(Item(self.0))?;
        }
        Ok(())
    }
}

struct Key<'b>(&'b mut Builder);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<(), E> {
        self.0.key(key).map_err(E::custom)
    }
}

struct Item<'b>(&'b mut Builder);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_with {
    ($take:ident: $($visit:ident($type:ty)),+) => {$(
        fn $visit<E>(self, value: $type) -> Result<(), E> {
            self.0.$take(Value::from(value));
            Ok(())
        }
    )+};
}

impl<'de> Visitor<'de> for Item<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value for the field \"{}\"", self.0.path())
    }

    visit_with!(value: visit_str(&str), visit_string(String), visit_bool(bool), visit_f64(f64));
    visit_with!(integer: visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_unit<E>(self) -> Result<(), E> {
        self.0.null();
        Ok(())
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.open(ARRAY).map_err(de::Error::custom)?;
        while items.next_element_seed(Item(self.0))?.is_some() {}
        self.0.close();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        self.0.open(OBJECT).map_err(de::Error::custom)?;
        Members(self.0).visit_map(map)?;
        self.0.close();
        Ok(())
    }
}

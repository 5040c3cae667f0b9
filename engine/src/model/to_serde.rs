//! Turns a document into JSON or a struct.

use serde::de::value::{MapAccessDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer, forward_to_deserialize_any};

use super::document::Document;
use super::shape::Node;
use crate::{Error, Result};

impl Document {
    /// The document as a JSON object, with its id. Arrays and objects are as they were given.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("string keys and plain values always serialise")
    }

    /// Fills a struct from the document.
    ///
    /// The document need not have come from that struct: a single value fills a `Vec`, and a string such as an id fills
    /// a number if it spells one.
    pub fn to_serde<'d, T: Deserialize<'d>>(&'d self) -> Result<T> {
        // An id that was given beside the struct may have no place in it.
        T::deserialize(Node::of(self, true))
            .or_else(|misfit| T::deserialize(Node::of(self, false)).map_err(|_| misfit))
            .map_err(|Misfit { path, reason }| match path {
                Some(field) => Error::Field { field, reason },
                None => Error::Invalid(format!("the document does not fit the type: {reason}")),
            })
    }
}

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Node::of(self, true).serialize(serializer)
    }
}

/// Why a document does not fit a type.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub(super) struct Misfit {
    path: Option<String>,
    reason: String,
}

impl de::Error for Misfit {
    fn custom<T: std::fmt::Display>(reason: T) -> Self {
        Self { path: None, reason: reason.to_string() }
    }
}

/// An object's members, which puts their names on errors.
struct Members<'d> {
    rest: std::vec::IntoIter<(&'d str, Node<'d>)>,
    current: Option<(&'d str, Node<'d>)>,
}

impl<'d> Members<'d> {
    fn new(members: Vec<(&'d str, Node<'d>)>) -> Self {
        Self { rest: members.into_iter(), current: None }
    }
}

impl<'d> MapAccess<'d> for Members<'d> {
    type Error = Misfit;

    fn next_key_seed<K: DeserializeSeed<'d>>(&mut self, seed: K) -> Result<Option<K::Value>, Misfit> {
        self.current = self.rest.next();
        self.current.as_ref().map(|(key, _)| seed.deserialize(Node::Text(key))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'d>>(&mut self, seed: V) -> Result<V::Value, Misfit> {
        let (key, node) =
            self.current.take().ok_or_else(|| de::Error::custom("a value was asked for before its key"))?;
        seed.deserialize(node).map_err(|Misfit { path, reason }| Misfit {
            path: Some(path.map_or_else(|| key.to_owned(), |inner| format!("{key}.{inner}"))),
            reason,
        })
    }
}

impl<'d> IntoDeserializer<'d, Misfit> for Node<'d> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! deserialize_unquoted {
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'d>>(self, visitor: V) -> Result<V::Value, Misfit> {
            self.unquoted().deserialize_any(visitor)
        }
    )+};
}

impl<'d> Deserializer<'d> for Node<'d> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'d>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Self::Null => visitor.visit_unit(),
            Self::Text(text) => visitor.visit_borrowed_str(text),
            Self::Integer(number) => match (u64::try_from(number), i64::try_from(number)) {
                (Ok(number), _) => visitor.visit_u64(number),
                (_, Ok(number)) => visitor.visit_i64(number),
                _ => visitor.visit_i128(number),
            },
            Self::Unsigned(number) => visitor.visit_u128(number),
            Self::Float(number) => visitor.visit_f64(number),
            Self::Bool(truth) => visitor.visit_bool(truth),
            Self::Date(date) => visitor.visit_string(date.to_string()),
            Self::Array(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Self::Object(members) => visitor.visit_map(Members::new(members)),
        }
    }

    fn deserialize_option<V: Visitor<'d>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if let Self::Null = self { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'d>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'d>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Self::Array(_) | Self::Object(_) => self,
            Self::Null => Self::Array(Vec::new()),
            single => Self::Array(vec![single]),
        }
        .deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'d>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Self::Text(variant) => visitor.visit_enum(variant.into_deserializer()),
            Self::Object(members) => visitor.visit_enum(MapAccessDeserializer::new(Members::new(members))),
            other => other.deserialize_any(visitor),
        }
    }

    deserialize_unquoted!(deserialize_bool deserialize_f32 deserialize_f64);
    deserialize_unquoted!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    deserialize_unquoted!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    forward_to_deserialize_any! {
        <W: Visitor<'d>>
        char str string bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier ignored_any
    }
}

//! Makes a document of a struct.
//!
//! The struct is seen as serde_json would see it. Going through JSON text would turn NaN into null and lose dates.

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::builder::Builder;
use super::date::{self, Date};
use super::document::Document;
use super::shape::{ARRAY, OBJECT};
use super::value::Value;
use crate::{Error, Result};

type Failure = serde::de::value::Error;
type Outcome<T = ()> = Result<T, Failure>;

impl Document {
    /// Takes the fields of a struct or a map, as [`from_json`](Self::from_json) would take its JSON.
    /// [`to_serde`](Self::to_serde) gives the same struct back, also from the index if all its fields are stored.
    pub fn from_serde<T: Serialize + ?Sized>(value: &T) -> Result<Self> {
        let mut flattener = Flattener::default();
        flattener.builder.document.keeps_spellings = true;
        match value.serialize(&mut flattener) {
            Ok(()) => Ok(flattener.builder.document),
            Err(failure) => Err(match flattener.refusal {
                Some(refusal) => refusal,
                None if flattener.builder.path().is_empty() => Error::Invalid(failure.to_string()),
                None => Error::field(flattener.builder.path(), failure.to_string()),
            }),
        }
    }
}

#[derive(Default)]
struct Flattener {
    builder: Builder,
    /// Whether the outermost object has started.
    started: bool,
    /// Whether the next string is a [`Date`].
    expects_date: bool,
    /// The builder's own error, which serde can carry only as a message.
    refusal: Option<Error>,
}

impl Flattener {
    fn build(&mut self, step: impl FnOnce(&mut Builder) -> Result<()>) -> Outcome {
        if !self.started {
            return Err(Failure::custom("a document is made from a struct or a map"));
        }
        step(&mut self.builder).map_err(|refusal| Failure::custom(self.refusal.insert(refusal)))
    }

    fn leaf(&mut self, step: impl FnOnce(&mut Builder)) -> Outcome {
        self.build(|builder| {
            step(builder);
            Ok(())
        })
    }

    fn open(&mut self, token: u8) -> Outcome<&mut Self> {
        if token == OBJECT && !self.started {
            self.started = true;
        } else {
            self.build(|builder| builder.open(token))?;
        }
        Ok(self)
    }

    fn key(&mut self, key: &str) -> Outcome<&mut Self> {
        self.build(|builder| builder.key(key))?;
        Ok(self)
    }

    fn close(&mut self, levels: usize) -> Outcome {
        self.leaf(|builder| (0..levels).for_each(|_| builder.close()))
    }
}

macro_rules! serialize_with {
    ($take:ident: $($method:ident($type:ty)),+) => {$(
        fn $method(self, value: $type) -> Outcome {
            self.leaf(|builder| builder.$take(Value::from(value)))
        }
    )+};
}

impl Serializer for &mut Flattener {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    serialize_with!(value: serialize_bool(bool), serialize_f32(f32), serialize_f64(f64));
    serialize_with!(integer: serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64));
    serialize_with!(integer: serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64));
    serialize_with!(integer: serialize_i128(i128), serialize_u128(u128));

    fn serialize_char(self, character: char) -> Outcome {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Outcome {
        let date = std::mem::take(&mut self.expects_date).then(|| Date::parse(text)).flatten();
        self.leaf(|builder| builder.value(date.map_or_else(|| text.into(), Value::Date)))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Outcome {
        self.leaf(Builder::null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Outcome {
        self.expects_date = name == date::SERDE_NAME;
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Outcome {
        value.serialize(self.open(OBJECT)?.key(variant)?)?;
        self.close(1)
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Self> {
        self.open(ARRAY)
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Self> {
        self.open(ARRAY)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Outcome<Self> {
        self.open(ARRAY)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Outcome<Self> {
        self.open(OBJECT)?.key(variant)?.open(ARRAY)
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Self> {
        self.open(OBJECT)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Outcome<Self> {
        self.open(OBJECT)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Outcome<Self> {
        self.open(OBJECT)?.key(variant)?.open(OBJECT)
    }
}

macro_rules! compound {
    ($trait:ident, $method:ident($($key:ident)?), closes $levels:literal) => {
        impl ser::$trait for &mut Flattener {
            type Ok = ();
            type Error = Failure;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Outcome {
                $(self.key($key)?;)?
                value.serialize(&mut **self)
            }

            fn end(self) -> Outcome {
                self.close($levels)
            }
        }
    };
}

compound!(SerializeSeq, serialize_element(), closes 1);
compound!(SerializeTuple, serialize_element(), closes 1);
compound!(SerializeTupleStruct, serialize_field(), closes 1);
compound!(SerializeTupleVariant, serialize_field(), closes 2);
compound!(SerializeStruct, serialize_field(key), closes 1);
compound!(SerializeStructVariant, serialize_field(key), closes 2);

impl ser::SerializeMap for &mut Flattener {
    type Ok = ();
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        use serde_json::Value as Json;
        match serde_json::to_value(key).map_err(Failure::custom)? {
            Json::String(key) => self.key(&key)?,
            key @ (Json::Number(_) | Json::Bool(_)) => self.key(&key.to_string())?,
            _ => return Err(Failure::custom("a map's keys must be strings, numbers or truth values")),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(&mut **self)
    }

    fn end(self) -> Outcome {
        self.close(1)
    }
}

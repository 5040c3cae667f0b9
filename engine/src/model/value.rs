//! One value of a field.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use super::date::Date;

/// One value of a field.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A string, for a text or a keyword field.
    Text(String),
    /// A whole number.
    Integer(i64),
    /// A floating-point number. A document that holds NaN or an infinity is refused.
    Float(f64),
    /// True or false.
    Bool(bool),
    /// An instant.
    Date(Date),
}

impl Value {
    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The integer, if this is one.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    /// The nearest float, if this is a number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The truth value, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// The date, if this is one.
    pub fn as_date(&self) -> Option<Date> {
        if let Self::Date(date) = self { Some(*date) } else { None }
    }

    /// What a text or keyword field indexes for this value.
    pub fn to_text(&self) -> Cow<'_, str> {
        self.as_str().map_or_else(|| Cow::Owned(self.to_string()), Cow::Borrowed)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) if *number == 0.0 || (1e-7..1e21).contains(&number.abs()) => number.fmt(f),
            Self::Float(number) => fmt::LowerExp::fmt(number, f),
            Self::Bool(truth) => truth.fmt(f),
            Self::Date(date) => date.fmt(f),
        }
    }
}

macro_rules! value_from {
    ($variant:ident: $($source:ty),+) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

value_from!(Text: &str, String, &String, Cow<'_, str>);
value_from!(Integer: i8, i16, i32, i64, u8, u16, u32);
value_from!(Float: f64);
value_from!(Bool: bool);
value_from!(Date: Date);

/// Widens by way of the digits, so that a query for 0.1 finds `0.1_f32`.
impl From<f32> for Value {
    fn from(number: f32) -> Self {
        let by_digits = number.to_string().parse().ok().filter(|&wide: &f64| wide as f32 == number);
        Self::Float(by_digits.unwrap_or(number.into()))
    }
}

macro_rules! value_from_wide_integer {
    ($($source:ty),+) => {$(
        /// A number that does not fit an `i64` becomes its digits, which an integer field refuses.
        impl From<$source> for Value {
            fn from(number: $source) -> Self {
                i64::try_from(number).map_or_else(|_| Self::Text(number.to_string()), Self::Integer)
            }
        }
    )+};
}

value_from_wide_integer!(u64, usize, isize, i128, u128);

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

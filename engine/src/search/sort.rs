//! The order of hits, and a place in it.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// One key to sort hits by.
///
/// Documents without a value come last, in both directions. Of several values, the one that sorts first counts.
/// Keywords sort by their UTF-8 bytes. It parses from `field`, `-field` (descending) and `_score`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sort {
    /// `None` is the score.
    pub(super) field: Option<String>,
    pub(super) descending: bool,
}

impl Sort {
    /// The highest score first.
    pub fn score() -> Self {
        Self { field: None, descending: true }
    }

    /// The lowest value of a field first. Any indexed field that is not text will do.
    pub fn ascending(field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), descending: false }
    }

    /// The highest value of a field first.
    pub fn descending(field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), descending: true }
    }
}

impl FromStr for Sort {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.strip_prefix('-') {
            _ if matches!(text, "" | "-") => {
                Err(Error::Invalid("a sort is a field, -field for descending, or _score".into()))
            }
            _ if text == "_score" => Ok(Self::score()),
            Some(field) => Ok(Self::descending(field)),
            None => Ok(Self::ascending(text)),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.field {
            Some(field) => write!(f, "{}{field}", if self.descending { "-" } else { "" }),
            None => f.write_str("_score"),
        }
    }
}

/// A document's value for one key, in a form that means the same in every segment. Lower sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum SortValue {
    /// A score's bits or a number's key, inverted if descending.
    #[serde(rename = "n")]
    Number(u64),
    #[serde(rename = "a")]
    Ascending(String),
    #[serde(rename = "d")]
    Descending(Reverse<String>),
    #[serde(rename = "m")]
    Missing,
}

impl SortValue {
    pub fn of_score(score: f32) -> Self {
        Self::Number(score_key(score))
    }

    /// The inverse of [`of_score`](Self::of_score).
    pub fn score(&self) -> Option<f32> {
        let Self::Number(key) = self else { return None };
        u32::try_from(!key).ok().map(f32::from_bits)
    }
}

/// Scores are never negative, so their bits order as they do. Adding zero turns -0.0 into 0.0.
pub(super) fn score_key(score: f32) -> u64 {
    !u64::from((score + 0.0).to_bits())
}

/// Where a hit stands in the order. Ties go by document number, so no two hits stand together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place(pub Vec<SortValue>, pub u32);

/// Marks the last hit of a page. Pass it to [`Search::after`](super::Search::after) for the next page.
///
/// On one snapshot, pages never repeat or skip a hit. It prints as, and parses from, a string that is safe in a URL.
/// The string is not secret: it holds the last hit's sort values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub(super) order: String,
    pub(super) place: Place,
}

/// Names an order, so that a cursor cannot be used with another.
pub(super) fn order_name(sorts: &[Sort]) -> String {
    sorts.iter().map(Sort::to_string).collect::<Vec<_>>().join(",")
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = serde_json::to_vec(&(&self.order, &self.place)).map_err(|_| fmt::Error)?;
        json.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
        let json: Option<Vec<u8>> = (0..text.len()).step_by(2).map(byte).collect();
        let parsed = json.and_then(|json| serde_json::from_slice(&json).ok());
        parsed
            .map(|(order, place)| Self { order, place })
            .ok_or_else(|| Error::Invalid("this is not a cursor that a search gave".into()))
    }
}

impl Serialize for Cursor {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

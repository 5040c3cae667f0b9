//! Instants in UTC.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, civil};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
/// From the start of the year 1 to the end of the year 9999.
const MICROS: RangeInclusive<i64> = -62_135_596_800_000_000..=253_402_300_799_999_999;
/// The name under which a date serialises, by which a document tells it from any other string.
pub(super) const SERDE_NAME: &str = "TrommelDate";

/// An instant in UTC, to the microsecond, in the years 1 to 9999.
///
/// It parses from a plain date (`2026-03-01`, meaning midnight) or from RFC 3339
/// (`2026-03-01T10:30:00+02:00`). A time without an offset is in UTC. It prints as RFC 3339.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(i64);

impl Date {
    pub(crate) const MICROS_IN_DAY: i64 = 86_400_000_000;

    /// The date that many microseconds after the start of 1970.
    pub fn from_unix_micros(micros: i64) -> Result<Self> {
        if MICROS.contains(&micros) {
            Ok(Self(micros))
        } else {
            Err(Error::Invalid("a date must lie in the years 1 to 9999".to_owned()))
        }
    }

    /// Microseconds since the start of 1970.
    pub fn unix_micros(self) -> i64 {
        self.0
    }

    /// The date nearest to `micros`.
    pub(crate) fn saturating(micros: i64) -> Self {
        Self(micros.clamp(*MICROS.start(), *MICROS.end()))
    }

    /// Midnight of the day that `first` picks for this one's, such as the first of its month.
    pub(crate) fn start_of(self, first: impl Fn(civil::Date) -> civil::Date) -> Self {
        Self(first(self.civil().date()).duration_since(EPOCH.date()).as_micros() as i64)
    }

    fn civil(self) -> civil::DateTime {
        EPOCH.saturating_add(SignedDuration::from_micros(self.0))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let offset = match pieces.to_numeric_offset() {
            Some(offset) => offset.seconds(),
            None if pieces.time_zone_annotation().is_some() => return None,
            None => 0,
        };
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let micros = local.duration_since(EPOCH).as_nanos().div_euclid(1_000) as i64 - i64::from(offset) * 1_000_000;
        MICROS.contains(&micros).then_some(Self(micros))
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::Invalid(format!("{text:?} is not a date in the years 1 to 9999, such as 2026-03-01T10:30:00Z"))
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}Z", self.civil())
    }
}

impl fmt::Debug for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(SERDE_NAME, &self.to_string())
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct TrommelDate(String);
        TrommelDate::deserialize(deserializer)?.0.parse().map_err(serde::de::Error::custom)
    }
}

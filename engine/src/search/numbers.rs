//! Statistics and histograms of integer, float, bool and date fields.

use std::time::Duration;

use foldhash::HashMap;
use jiff::civil;
use serde::Serialize;

use super::facets::Count;
use super::values::{Batch, SegmentValues};
use crate::error::{Error, Result};
use crate::model::{Date, Field, Kind, Value};

/// A summary of the matches' values in one field. A document with several values adds each.
///
/// In the sum and the mean, true is 1, false is 0, and a date is its seconds since the start of 1970.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// How many values there are.
    pub count: u64,
    /// The lowest value, if there is one.
    pub min: Option<Value>,
    /// The highest value, if there is one.
    pub max: Option<Value>,
    /// The sum. Integers are added exactly, and rounded once.
    pub sum: f64,
    /// The mean, if there is a value.
    pub mean: Option<f64>,
}

/// The width of a histogram's intervals. A number or a `Duration` converts to one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Interval {
    /// For numbers, counted from zero. On an integer field it has to be whole.
    Width(f64),
    /// For dates, counted from the start of 1970.
    Duration(Duration),
    /// Calendar days, in UTC.
    Day,
    /// Calendar weeks, from Monday.
    Week,
    /// Calendar months.
    Month,
    /// Calendar years.
    Year,
}

impl From<f64> for Interval {
    fn from(width: f64) -> Self {
        Self::Width(width)
    }
}

impl From<i32> for Interval {
    fn from(width: i32) -> Self {
        Self::Width(width.into())
    }
}

impl From<Duration> for Interval {
    fn from(duration: Duration) -> Self {
        Self::Duration(duration)
    }
}

/// The integer, or the microseconds, that a key stands for.
fn whole(key: u64) -> i64 {
    Kind::Integer.value_of_key(key).as_i64().unwrap_or_default()
}

fn float(key: u64) -> f64 {
    Kind::Float.value_of_key(key).as_f64().unwrap_or_default()
}

pub(super) struct Summer {
    kind: Kind,
    count: u64,
    min: u64,
    max: u64,
    key_sum: u128,
    float_sum: f64,
}

impl Summer {
    pub fn new(field: &Field) -> Result<Self> {
        if field.kind() == Kind::Keyword {
            return Err(Error::field(
                field.name(),
                "statistics need numbers or dates, and this is a keyword; ask for a facet",
            ));
        }
        Ok(Self { kind: field.kind(), count: 0, min: u64::MAX, max: 0, key_sum: 0, float_sum: 0.0 })
    }

    pub fn collect(&mut self, values: &SegmentValues, docs: &[u32], batch: &mut Batch) {
        let keys = batch.all(values, docs);
        self.count += keys.len() as u64;
        (self.min, self.max) = keys.iter().fold((self.min, self.max), |(min, max), &key| (min.min(key), max.max(key)));
        if self.kind == Kind::Float {
            self.float_sum = keys.iter().fold(self.float_sum, |sum, &key| sum + float(key));
        } else {
            self.key_sum += keys.iter().map(|&key| u128::from(key)).sum::<u128>();
        }
    }

    pub fn finish(self) -> Statistics {
        // Keys rise by one as integers do, so the sum is that of the keys, shifted by what key 0 stands for.
        let whole_sum = self.key_sum as i128 + i128::from(self.count) * i128::from(whole(0));
        let sum = match self.kind {
            Kind::Float => self.float_sum,
            Kind::Bool => self.key_sum as f64,
            Kind::Date => whole_sum as f64 / 1e6,
            _ => whole_sum as f64,
        };
        let value = |key| (self.count > 0).then(|| self.kind.value_of_key(key));
        Statistics {
            count: self.count,
            min: value(self.min),
            max: value(self.max),
            sum,
            mean: (self.count > 0).then(|| sum / self.count as f64),
        }
    }
}

/// How keys fall into intervals.
#[derive(Clone, Copy)]
enum Steps {
    Whole {
        width: i64,
        origin: i64,
    },
    Float(f64),
    /// Gives the first day of a day's interval.
    Calendar(fn(civil::Date) -> civil::Date),
}

pub(super) struct HistogramCounter {
    kind: Kind,
    steps: Steps,
    /// By the bits of each interval's start.
    counts: HashMap<u64, u64>,
    /// The start of the calendar interval of each day that has been seen.
    start_of_day: HashMap<i64, u64>,
}

impl HistogramCounter {
    pub fn new(field: &Field, interval: Interval) -> Result<Self> {
        let every = |width| Steps::Whole { width, origin: 0 };
        let steps = match (field.kind(), interval) {
            (Kind::Integer, Interval::Width(width)) if width >= 1.0 && width.fract() == 0.0 => every(width as i64),
            (Kind::Float, Interval::Width(width)) if width > 0.0 && width.is_finite() => Steps::Float(width),
            (Kind::Date, Interval::Duration(width)) if width.as_micros() > 0 => {
                every(width.as_micros().try_into().unwrap_or(i64::MAX))
            }
            (Kind::Date, Interval::Day) => every(Date::MICROS_IN_DAY),
            // 1970 began on a Thursday.
            (Kind::Date, Interval::Week) => {
                Steps::Whole { width: 7 * Date::MICROS_IN_DAY, origin: 4 * Date::MICROS_IN_DAY }
            }
            (Kind::Date, Interval::Month) => Steps::Calendar(civil::Date::first_of_month),
            (Kind::Date, Interval::Year) => Steps::Calendar(civil::Date::first_of_year),
            (kind, _) => {
                let reason = match kind {
                    Kind::Integer => "a histogram of integers needs a whole width of 1 or more",
                    Kind::Float => "a histogram of floats needs a finite width above 0",
                    Kind::Date => {
                        "a histogram of dates needs a duration of a microsecond or more, or a calendar interval"
                    }
                    _ => "a histogram needs numbers or dates; ask for a facet",
                };
                return Err(Error::field(field.name(), reason));
            }
        };
        Ok(Self { kind: field.kind(), steps, counts: HashMap::default(), start_of_day: HashMap::default() })
    }

    pub fn collect(&mut self, values: &SegmentValues, docs: &[u32], batch: &mut Batch) {
        let starts = match self.steps {
            Steps::Whole { width, origin } => batch.distinct(values, docs, |key| {
                whole(key).saturating_sub(whole(key).saturating_sub(origin).rem_euclid(width)) as u64
            }),
            Steps::Float(width) => batch.distinct(values, docs, |key| {
                let start = (float(key) / width).floor() * width + 0.0;
                if start.is_finite() { start } else { float(key) }.to_bits()
            }),
            Steps::Calendar(first) => batch.distinct(values, docs, |key| {
                let start = || Date::saturating(whole(key)).start_of(first).unix_micros() as u64;
                *self.start_of_day.entry(whole(key).div_euclid(Date::MICROS_IN_DAY)).or_insert_with(start)
            }),
        };
        // Neighbouring documents often share an interval.
        for run in starts.chunk_by(u64::eq) {
            *self.counts.entry(run[0]).or_default() += run.len() as u64;
        }
    }

    pub fn finish(self) -> Vec<Count> {
        let mut counts: Vec<(u64, u64)> = self.counts.into_iter().collect();
        match self.kind {
            Kind::Float => counts.sort_unstable_by(|a, b| f64::from_bits(a.0).total_cmp(&f64::from_bits(b.0))),
            _ => counts.sort_unstable_by_key(|&(start, _)| start as i64),
        }
        let value = |start: u64| match self.kind {
            Kind::Float => Value::Float(f64::from_bits(start)),
            // An interval that starts before the earliest date is named by that date.
            Kind::Date => Value::Date(Date::saturating(start as i64)),
            _ => Value::Integer(start as i64),
        };
        counts.into_iter().map(|(start, count)| Count { value: value(start), count }).collect()
    }
}

//! Turns the values in a query into ranges of the keys of an integer, float, bool or date field.

use std::ops::{Bound, RangeInclusive};

use super::logical::Logical;
use crate::error::Result;
use crate::model::{Date, Field, FieldId, Kind, Value};

/// The first key that is not below a value, and the last that is not above it.
///
/// They are equal for most values. A plain date spans its day, and a value between two keys has them crossed.
fn span(field: &Field, value: &Value) -> Result<(i128, i128)> {
    let text = value.as_str().map(str::trim);
    if field.kind() == Kind::Integer
        && text.is_none_or(|text| text.parse::<i64>().is_err())
        && let Some(number) =
            if let Value::Float(number) = value { Some(*number) } else { text.and_then(|text| text.parse().ok()) }
        && !number.is_nan()
    {
        let zero = i128::from(field.key(&Value::Integer(0))?);
        let exact = text.and_then(|text| text.parse::<i128>().ok());
        let (up, down) = exact.map_or((number.ceil() as i128, number.floor() as i128), |exact| (exact, exact));
        let key = |number: i128| zero + number.clamp(-(1 << 64), 1 << 64);
        return Ok((key(up), key(down)));
    }
    let key = i128::from(field.key(value)?);
    let is_day = field.kind() == Kind::Date && text.is_some_and(|text| !text.contains(['T', 't', ' ']));
    Ok((key, if is_day { key + i128::from(Date::MICROS_IN_DAY) - 1 } else { key }))
}

fn keys(first: i128, last: i128) -> Option<RangeInclusive<u64>> {
    let (first, last) = (first.max(0), last.min(u64::MAX.into()));
    (first <= last).then_some(first as u64..=last as u64)
}

fn numbers(field: FieldId, ranges: Vec<RangeInclusive<u64>>) -> Logical {
    if ranges.is_empty() { Logical::Nothing } else { Logical::Numbers { field, ranges } }
}

pub(super) fn between(id: FieldId, field: &Field, lower: &Bound<Value>, upper: &Bound<Value>) -> Result<Logical> {
    let first = match lower {
        Bound::Included(value) => span(field, value)?.0,
        Bound::Excluded(value) => span(field, value)?.1 + 1,
        Bound::Unbounded => 0,
    };
    let last = match upper {
        Bound::Included(value) => span(field, value)?.1,
        Bound::Excluded(value) => span(field, value)?.0 - 1,
        Bound::Unbounded => u64::MAX.into(),
    };
    Ok(numbers(id, keys(first, last).into_iter().collect()))
}

pub(super) fn any_of(id: FieldId, field: &Field, values: &[Value]) -> Result<Logical> {
    let mut ranges = Vec::with_capacity(values.len());
    for value in values {
        let (first, last) = span(field, value)?;
        ranges.extend(keys(first, last));
    }
    ranges.sort_unstable_by_key(|range| *range.start());
    ranges.dedup_by(|next, kept| {
        let joins = *next.start() <= kept.end().saturating_add(1);
        if joins {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        joins
    });
    Ok(numbers(id, ranges))
}

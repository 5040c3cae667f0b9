//! Dates as people write them.

use anyhow::{Result, bail};
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::{rfc2822, strtime};

use super::options::DateOrder;

/// Layouts that can be read in only one way. Dots go with the day first wherever they are used.
const CLEAR: [&str; 17] = [
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d/%b/%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b. %d, %Y",
    "%A, %B %d, %Y",
    "%a, %b %d, %Y",
    "%A, %d %B %Y",
    "%Y年%m月%d日",
];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
/// As Git and Twitter write a time with its offset.
const WITH_OFFSET: [&str; 3] = ["%Y-%m-%d %H:%M:%S%.f %z", "%a %b %d %H:%M:%S %Y %z", "%a %b %d %H:%M:%S %z %Y"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// Reads the dates of one field, which all have to put day and month in the same order.
pub struct Dates {
    /// As given, or as earlier values showed.
    order: Option<DateOrder>,
}

impl Dates {
    pub fn new(order: Option<DateOrder>) -> Self {
        Self { order }
    }

    /// `text` as in ISO 8601. There is none if it is so already, or is no date: the index refuses those.
    pub fn respell(&mut self, text: &str) -> Result<Option<String>> {
        if text.parse::<trommel::Date>().is_ok() {
            return Ok(None);
        }
        if let Some(date) = first_fit(text, &CLEAR) {
            return Ok(Some(date));
        }
        Ok(match (first_fit(text, &DAY_FIRST), first_fit(text, &MONTH_FIRST), self.order) {
            (None, None, _) => (WITH_OFFSET.iter().find_map(|layout| Timestamp::strptime(layout, text).ok()))
                .or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
                .map(|date| date.to_string()),
            (date @ Some(_), _, Some(DateOrder::DayFirst)) | (_, date @ Some(_), Some(DateOrder::MonthFirst)) => date,
            (date @ Some(_), None, None) => self.learn(DateOrder::DayFirst, date),
            (None, date @ Some(_), None) => self.learn(DateOrder::MonthFirst, date),
            (Some(by_day), Some(by_month), None) if by_day == by_month => Some(by_day),
            (Some(by_day), Some(by_month), None) => {
                bail!(
                    "{text:?} could be {by_day} or {by_month}; pass --date-order day-first or --date-order month-first"
                )
            }
            (_, _, Some(order)) => {
                let first = if order == DateOrder::DayFirst { "day" } else { "month" };
                bail!(
                    "{text:?} does not fit a field whose dates have the {first} first; --date-order says which is first"
                )
            }
        })
    }

    fn learn(&mut self, order: DateOrder, date: Option<String>) -> Option<String> {
        self.order = Some(order);
        date
    }
}

/// Reads a date in one of `layouts`, and any time after it.
fn first_fit(text: &str, layouts: &[&str]) -> Option<String> {
    layouts.iter().find_map(|layout| {
        let (parts, length) = strtime::BrokenDownTime::parse_prefix(layout, text).ok()?;
        // A year of two digits does not say its century.
        let date = parts.to_date().ok().filter(|date: &Date| date.year() >= 1000)?;
        let rest = text.get(length..)?;
        if rest.is_empty() {
            return Some(date.to_string());
        }
        let rest = rest.strip_prefix([' ', ',', 'T'])?;
        let rest = ["UTC", "GMT", "Z"].iter().find_map(|zone| rest.strip_suffix(zone)).unwrap_or(rest).trim();
        let time = TIMES.iter().find_map(|layout| Time::strptime(layout, rest).ok())?;
        Some(date.to_datetime(time).to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(order: Option<DateOrder>, texts: &[&str]) -> Result<Vec<String>> {
        let mut dates = Dates::new(order);
        texts.iter().map(|&text| Ok(dates.respell(text)?.unwrap_or(text.to_owned()))).collect()
    }

    #[test]
    fn common_spellings_become_iso() {
        for text in
            ["2026/1/31", "31.01.2026", "31/01/2026", "1/31/2026", "31 Jan 2026", "January 31, 2026", "31-JAN-2026"]
        {
            assert_eq!(read(None, &[text]).unwrap(), ["2026-01-31"], "{text}");
        }
        for text in ["1/31/2026 2:30 PM", "31.01.2026 14:30", "2026-01-31 14:30:00 UTC", "31 Jan 2026, 14:30"] {
            assert_eq!(read(None, &[text]).unwrap(), ["2026-01-31T14:30:00"], "{text}");
        }
        for text in [
            "Sat, 31 Jan 2026 14:30:00 +0100",
            "2026-01-31 14:30:00 +0100",
            "Sat Jan 31 14:30:00 +0100 2026",
            "Sat Jan 31 14:30:00 2026 +0100",
        ] {
            assert_eq!(read(None, &[text]).unwrap(), ["2026-01-31T13:30:00Z"], "{text}");
        }
        for text in ["Saturday, January 31, 2026", "Sat, Jan 31, 2026", "Jan. 31, 2026", "2026年1月31日"] {
            assert_eq!(read(None, &[text]).unwrap(), ["2026-01-31"], "{text}");
        }
    }

    #[test]
    fn what_is_no_date_is_left_for_the_index_to_refuse() {
        let texts = ["46053", "31/01/26", "31/02/2026", "31/01/2026 14:30 EST", "soon"];
        assert_eq!(read(None, &texts).unwrap(), texts);
    }

    #[test]
    fn an_ambiguous_date_is_settled_by_the_flag_or_by_earlier_values() {
        assert!(read(None, &["01/02/2026"]).is_err());
        assert!(read(None, &["31/01/2026", "01/31/2026"]).is_err());
        assert_eq!(read(None, &["31/01/2026", "01/02/2026"]).unwrap()[1], "2026-02-01");
        assert_eq!(read(Some(DateOrder::MonthFirst), &["01/02/2026"]).unwrap(), ["2026-01-02"]);
    }
}

//! Numbers and truth values as people write them.

use anyhow::{Result, bail};
use trommel::Kind;
use unicode_normalization::UnicodeNormalization;

use super::options::DecimalMark;

/// Reads the numbers of one field, which all have to mark their decimals in the same way.
pub struct Numbers {
    kind: Kind,
    /// As given, or as earlier values showed.
    mark: Option<DecimalMark>,
}

impl Numbers {
    pub fn new(kind: Kind, mark: Option<DecimalMark>) -> Self {
        Self { kind, mark }
    }

    /// The plain spelling of `text`. There is none if it is plain already, or is no number: the index refuses those.
    pub fn respell(&mut self, text: &str) -> Result<Option<String>> {
        if text.strip_prefix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(None);
        }
        let folded: String = text.nfkc().collect();
        let (sign, unsigned) = split_sign(&folded);
        let (digits, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let by_point = plain_digits(digits, '.', ',');
        let by_comma = plain_digits(digits, ',', '.');
        let digits = match (by_point, by_comma, self.mark) {
            (None, None, _) => return Ok(None),
            (Some(by_point), Some(by_comma), _) if by_point == by_comma => by_point,
            (Some(digits), _, Some(DecimalMark::Point)) | (_, Some(digits), Some(DecimalMark::Comma)) => digits,
            (Some(digits), None, None) => self.learn(DecimalMark::Point, digits),
            (None, Some(digits), None) => self.learn(DecimalMark::Comma, digits),
            (Some(by_point), Some(by_comma), None) => match (self.kind, by_point.contains('.')) {
                (Kind::Float, true) | (Kind::Integer, false) => self.learn(DecimalMark::Point, by_point),
                (Kind::Integer, true) if !by_point.ends_with(".000") => self.learn(DecimalMark::Comma, by_comma),
                _ => bail!("{text:?} could be {by_point} or {by_comma}; pass --decimal point or --decimal comma"),
            },
            (_, _, Some(mark)) => {
                let mark = if mark == DecimalMark::Point { "point" } else { "comma" };
                bail!("{text:?} does not fit a field whose decimals follow a {mark}; --decimal says which mark it has")
            }
        };
        let plain = format!("{sign}{digits}{exponent}");
        Ok((plain != text && plain.parse::<f64>().is_ok()).then_some(plain))
    }

    fn learn(&mut self, mark: DecimalMark, digits: String) -> String {
        self.mark = Some(mark);
        digits
    }
}

/// Knows the typographic minus, and the accountant's brackets and trailing minus.
fn split_sign(text: &str) -> (&str, &str) {
    let negative = (text.strip_prefix(['-', '−', '–']).or_else(|| text.strip_suffix(['-', '−'])))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    negative.map_or(("", text.strip_prefix('+').unwrap_or(text)), |digits| ("-", digits))
}

/// `text` as digits and perhaps a point, if it is a number that has this decimal mark and thousands mark.
fn plain_digits(text: &str, decimal: char, thousands: char) -> Option<String> {
    let (whole, fraction) = text.split_once(decimal).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\'', '’']).collect();
    let well_grouped = match &groups[..] {
        [first, rest @ ..] if !rest.is_empty() => {
            (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    let all_digits = groups.iter().chain(&fraction).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    let point = if fraction.is_some() { "." } else { "" };
    (well_grouped && all_digits).then(|| format!("{}{point}{}", groups.concat(), fraction.unwrap_or("")))
}

/// `true` or `false`, for the other words that mean them, and those that Excel writes in other languages.
pub fn respell_truth(text: &str) -> Option<String> {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let truth = is_any(&["yes", "y", "t", "on", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"]);
    (truth || is_any(&["no", "n", "f", "off", "falsch", "faux", "falso", "onwaar"])).then(|| truth.to_string())
}

/// Whether a cell of a number, truth or date field says that it has no value.
pub fn is_missing(text: &str) -> bool {
    ["n/a", "#n/a", "na", "nan", "nat", "null", "none", "-"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(kind: Kind, mark: Option<DecimalMark>, texts: &[&str]) -> Result<Vec<String>> {
        let mut numbers = Numbers::new(kind, mark);
        texts.iter().map(|&text| Ok(numbers.respell(text)?.unwrap_or(text.to_owned()))).collect()
    }

    #[test]
    fn common_spellings_become_plain() {
        for text in
            ["-1234.5", "-1,234.5", "-1.234,5", "-1\u{A0}234,5", "−1234.5", "(1'234.5)", "1234,5-", "-１２３４.5"]
        {
            assert_eq!(read(Kind::Float, None, &[text]).unwrap(), ["-1234.5"], "{text}");
        }
        assert_eq!(read(Kind::Float, None, &["1,5E3", "0,125"]).unwrap(), ["1.5E3", "0.125"]);
        assert_eq!(read(Kind::Integer, None, &["1,200", "45,000"]).unwrap(), ["1200", "45000"]);
        assert_eq!(read(Kind::Integer, None, &["1.200", "45.000"]).unwrap(), ["1200", "45000"]);
    }

    #[test]
    fn what_is_no_number_is_left_for_the_index_to_refuse() {
        let texts = ["12 kg", "1,2,3", "1 2", "e", "(-3)"];
        assert_eq!(read(Kind::Float, None, &texts).unwrap(), texts);
    }

    #[test]
    fn an_ambiguous_number_is_settled_by_the_flag_or_by_earlier_values() {
        assert!(read(Kind::Float, None, &["1,234"]).is_err());
        assert!(read(Kind::Integer, None, &["45.000"]).is_err());
        assert!(read(Kind::Float, None, &["1.234", "2,5"]).is_err());
        assert_eq!(read(Kind::Float, None, &["2,5", "1.234"]).unwrap(), ["2.5", "1234"]);
        assert_eq!(read(Kind::Float, Some(DecimalMark::Comma), &["1,234"]).unwrap(), ["1.234"]);
    }
}

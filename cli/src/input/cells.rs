//! Cuts the rows of a table into cells.
//!
//! The `csv` crate never refuses a row, so one stray quote silently swallows the rows after it. It also takes a quote
//! after a space as text, and does not count lines that end in CR.

use anyhow::{Result, bail, ensure};
use memchr::memchr;

use super::window::{RECORD_BYTES, Window};

/// One row's cells, without their quotes and the spaces around them.
#[derive(Clone, Default)]
pub struct Cells {
    /// The cells, end to end.
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|cell| self.get(cell).unwrap_or_default())
    }

    pub fn get(&self, cell: usize) -> Option<&str> {
        let end = *self.ends.get(cell)?;
        Some(trimmed(&self.text[cell.checked_sub(1).map_or(0, |before| self.ends[before])..end]))
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether the row is empty, or has nothing but separators.
    pub fn is_blank(&self) -> bool {
        trimmed(&self.text).is_empty()
    }

    /// Takes the next row, and says whether there was one. `separator` must be ASCII.
    ///
    /// A quoted cell may hold separators, line breaks and doubled quotes. Between tabs, where quotes are often just
    /// text, so is one that is followed by more text on the line where it was opened.
    pub fn read(&mut self, window: &mut Window, separator: u8, quoting: bool) -> Result<bool> {
        self.text.clear();
        self.ends.clear();
        let is_padding = |character: char| character == ' ' && separator != b' ';
        let Some(mut rest) = window.next_line()? else { return Ok(false) };
        loop {
            let cell_start = self.text.len();
            let Some(mut quoted) = rest.trim_start_matches(is_padding).strip_prefix('"').filter(|_| quoting) else {
                match self.take_plain(rest, separator) {
                    Some(after) => rest = after,
                    None => return Ok(true),
                }
                continue;
            };
            let mut as_written = Some(rest);
            let after = loop {
                if let Some(after) = self.take_quoted(quoted) {
                    break after.trim_start_matches(is_padding);
                }
                self.text.push('\n');
                ensure!(self.text.len() < RECORD_BYTES, "a quoted cell is over the limit of {RECORD_BYTES} bytes");
                as_written = None;
                let Some(line) = window.next_line()? else { bail!("a quote is never closed; {QUOTE_ADVICE}") };
                quoted = line;
            };
            let unquoted = match as_written {
                _ if after.bytes().next().is_none_or(|next| next == separator) => after,
                Some(written) if separator == b'\t' => {
                    self.text.truncate(cell_start);
                    written
                }
                _ => bail!("text follows the quote that closes cell {}; {QUOTE_ADVICE}", self.len() + 1),
            };
            match self.take_plain(unquoted, separator) {
                Some(after) => rest = after,
                None => return Ok(true),
            }
        }
    }

    /// Ends the cell at the next separator, and gives what follows that.
    fn take_plain<'l>(&mut self, line: &'l str, separator: u8) -> Option<&'l str> {
        let end = memchr(separator, line.as_bytes());
        self.text.push_str(&line[..end.unwrap_or(line.len())]);
        self.ends.push(self.text.len());
        end.map(|end| &line[end + 1..])
    }

    /// Takes text up to a closing quote, and gives what follows that.
    fn take_quoted<'l>(&mut self, mut line: &'l str) -> Option<&'l str> {
        while let Some(quote) = memchr(b'"', line.as_bytes()) {
            self.text.push_str(&line[..quote]);
            let Some(after) = line[quote + 1..].strip_prefix('"') else { return Some(&line[quote + 1..]) };
            self.text.push('"');
            line = after;
        }
        self.text.push_str(line);
        None
    }
}

/// `text` without the spaces around it, be they of no width.
pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|end: char| end.is_whitespace() || matches!(end, '\u{200B}' | '\u{2060}' | '\u{FEFF}'))
}

const QUOTE_ADVICE: &str = "double each quote inside a quoted cell, or pass --no-quoting if quotes are just text";

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, separator: u8) -> Result<Vec<Vec<String>>> {
        let (mut window, mut cells, mut rows) = (Window::from(text), Cells::default(), Vec::new());
        while cells.read(&mut window, separator, true)? {
            rows.push(cells.iter().map(str::to_owned).collect());
        }
        Ok(rows)
    }

    #[test]
    fn reads_back_whatever_the_csv_crate_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        for separator in [b',', b';', b'\t'] {
            let mut cell = || -> String {
                (0..random.usize(..6))
                    .map(|_| random.choice("aé ,;\t\n\"\"".chars().collect::<Vec<_>>()).unwrap())
                    .collect()
            };
            let table: Vec<Vec<String>> = (0..9000).map(|_| vec![cell(), cell(), cell()]).collect();
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            table.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let trimmed: Vec<Vec<&str>> =
                table.iter().map(|row| row.iter().map(|cell| cell.trim()).collect()).collect();
            assert_eq!(rows(&text, separator).unwrap(), trimmed);
        }
    }

    #[test]
    fn spaces_may_surround_quotes() {
        assert_eq!(rows("1, \"a, b\" ,5\" disk", b',').unwrap(), [["1", "a, b", "5\" disk"]]);
    }

    #[test]
    fn a_stray_quote_swallows_no_rows() {
        assert!(rows("1,\"open\n2,b\n", b',').unwrap_err().to_string().contains("never closed"));
        assert!(rows("1,\"open\n2,\"b\"\n", b',').unwrap_err().to_string().contains("text follows"));
        assert_eq!(rows("\"Hi\" he said\tx", b'\t').unwrap(), [["\"Hi\" he said", "x"]]);
    }
}

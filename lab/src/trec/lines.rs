//! What the readers of queries and judgments share.

use std::io::Read;

use crate::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// All of `input`, which must be UTF-8, without byte order marks and with each line ending in a line feed.
pub fn read_text(mut input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    if bytes.contains(&b'\r') {
        end_lines_in_feeds(&mut bytes);
    }
    let not_text = |before: &[u8]| fault(line_after(before), "the text is not UTF-8; save the file in that encoding");
    let text =
        String::from_utf8(bytes).map_err(|error| not_text(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
    if let Some(at) = text.find('\0') {
        return Err(not_text(&text.as_bytes()[..at]));
    }
    Ok(if text.contains(BYTE_ORDER_MARK) { text.replace(BYTE_ORDER_MARK, "") } else { text })
}

fn end_lines_in_feeds(bytes: &mut Vec<u8>) {
    let mut before = 0;
    bytes.retain(|&byte| (std::mem::replace(&mut before, byte), byte) != (b'\r', b'\n'));
    bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

/// The number of the line that `before` ends in.
pub fn line_after(before: &[u8]) -> usize {
    1 + before.iter().filter(|&&byte| byte == b'\n').count()
}

/// The lines that are neither blank nor comments, each after its number.
pub fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("# "))
}

/// A cell without the spaces and quotes around it.
pub fn bare(cell: &str) -> &str {
    unquoted(cell.trim())
}

pub fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}

/// The place of the first of `names` among the headings, whatever their case and punctuation.
pub fn find_heading<'h>(headings: impl Iterator<Item = &'h str> + Clone, names: &[&str]) -> Option<usize> {
    let letters = |heading: &'h str| heading.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    names.iter().find_map(|name| headings.clone().position(|heading| letters(heading).eq(name.chars())))
}

/// What a query's id is called in a heading or a JSON object.
pub const QUERY_ID_NAMES: [&str; 7] = ["queryid", "qid", "topicid", "id", "num", "number", "topic"];

pub fn fault(line: usize, reason: impl Into<String>) -> Error {
    Error::Line { line, reason: reason.into() }
}

//! What the readers of queries and judgments share.

use std::io::Read;

use crate::{Error, Result};

/// All of `input`, which must be UTF-8, without byte order marks and with each line ending in a line feed.
pub fn read_text(mut input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        fault(line_after(valid), "the text is not UTF-8; save the file in that encoding")
    })?;
    if let Some(at) = text.find('\0') {
        return Err(fault(
            line_after(&text.as_bytes()[..at]),
            "this is not UTF-8 text; save the file in that encoding",
        ));
    }
    Ok(text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n"))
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
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}

/// The place of the first of `names` among the headings, whatever their case and punctuation.
pub fn find_heading<'h>(headings: impl Iterator<Item = &'h str> + Clone, names: &[&str]) -> Option<usize> {
    let letters = |heading: &'h str| heading.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    names.iter().find_map(|name| headings.clone().position(|heading| letters(heading).eq(name.chars())))
}

/// What a query's id is called in a heading or a JSON object.
pub const QUERY_ID_NAMES: [&str; 5] = ["queryid", "qid", "topicid", "id", "num"];

pub fn fault(line: usize, reason: impl Into<String>) -> Error {
    Error::Line { line, reason: reason.into() }
}

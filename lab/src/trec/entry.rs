//! A query in any format of file.

use super::lines::{fault, find_heading};
use crate::Result;

pub(super) const TEXT_NAMES: [&str; 6] = ["text", "query", "querytext", "question", "contents", "title"];

/// A query as a file has it.
pub(super) struct Entry {
    pub line: usize,
    pub id: Option<String>,
    pub text: String,
}

/// The places among `names` of the parts that make the query's text.
pub(super) fn text_places<'n>(
    names: impl Iterator<Item = &'n str> + Clone,
    parts: &[&str],
    line: usize,
) -> Result<Vec<usize>> {
    let missing =
        |part: &str| fault(line, format!("there is no \"{part}\", only {:?}", names.clone().collect::<Vec<_>>()));
    if parts.is_empty() {
        return Ok(vec![find_heading(names.clone(), &TEXT_NAMES).ok_or_else(|| missing(TEXT_NAMES[0]))?]);
    }
    let place =
        |part: &&str| names.clone().position(|name| name.eq_ignore_ascii_case(part)).ok_or_else(|| missing(part));
    parts.iter().map(place).collect()
}

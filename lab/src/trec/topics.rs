//! Reads files of queries.

use std::io::Read;

use hashbrown::HashMap;
use serde_json::{Map, Value};

use super::entry::{Entry, TEXT_NAMES, text_places};
use super::lines::{QUERY_ID_NAMES, bare, content_lines, fault, find_heading, read_text};
use super::tagged::tagged_topics;
use crate::{Error, Result};

/// A query of a test collection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// Its id in judgments and run files.
    pub id: String,
    /// Its words.
    pub text: String,
}

/// Reads queries as BEIR JSON Lines, as TSV, or as TREC topics, whichever the content is. Each needs its own id.
///
/// `parts` names the JSON keys, TSV columns or TREC tags whose text is joined to make a query. With none, it is the
/// text, query or title.
///
/// ```
/// let topics = trommel_lab::read_topics("7\tlow tide\n".as_bytes(), &[])?;
/// assert_eq!((&*topics[0].id, &*topics[0].text), ("7", "low tide"));
/// # Ok::<(), trommel_lab::Error>(())
/// ```
pub fn read_topics(input: impl Read, parts: &[&str]) -> Result<Vec<Topic>> {
    let mut first_lines = HashMap::new();
    let topic = |Entry { line, id, text }| {
        let no_id = "the query has no id; give TSV (id, tab, text), JSON Lines (\"_id\" and \"text\") or TREC topics";
        let id: String = id.filter(|id| !id.is_empty()).ok_or_else(|| fault(line, no_id))?;
        if id.contains(char::is_whitespace) {
            return Err(fault(line, format!("the id {id:?} holds a space, which a run file cannot")));
        }
        match first_lines.insert(id.clone(), line) {
            Some(first) => Err(fault(line, format!("the id {id:?} is also that of the query on line {first}"))),
            None => Ok(Topic { id, text }),
        }
    };
    entries(&read_text(input)?, parts)?.into_iter().map(topic).collect()
}

/// Reads only the text of queries, from any file that [`read_topics`] takes or one that has no ids, such as plain lines.
pub fn read_query_texts(input: impl Read) -> Result<Vec<String>> {
    Ok(entries(&read_text(input)?, &[])?.into_iter().map(|entry| entry.text).collect())
}

fn entries(text: &str, parts: &[&str]) -> Result<Vec<Entry>> {
    let entries = match content_lines(text).next().and_then(|(_, line)| line.trim_start().chars().next()) {
        Some('{') => content_lines(text).map(|(number, line)| json_entry(number, line, parts)).collect(),
        Some('[') if text.trim_start_matches(['[', ' ', '\n']).starts_with('{') => {
            Err(fault(1, "this is a JSON array; give one object on each line, as `jq -c '.[]'` does"))
        }
        Some('<') => tagged_topics(text, parts),
        _ => table_entries(text, parts),
    }?;
    if entries.is_empty() { Err(Error::Invalid("the file holds no query".to_owned())) } else { Ok(entries) }
}

fn json_entry(line: usize, json: &str, parts: &[&str]) -> Result<Entry> {
    let object: Map<String, Value> = serde_json::from_str(json).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        fault(line, format!("each line must be a JSON object, but at column {}: {cause}", error.column()))
    })?;
    let (names, members): (_, Vec<_>) = (object.keys().map(String::as_str), object.iter().collect());
    let string = |place: usize| match members[place] {
        (_, Value::String(text)) => Ok(text.trim().to_owned()),
        (_, Value::Number(number)) if !number.is_f64() => Ok(number.to_string()),
        (name, _) => Err(fault(line, format!("{name:?} must be a string"))),
    };
    let id = names.clone().position(|name| name == "_id").or_else(|| find_heading(names.clone(), &QUERY_ID_NAMES));
    let texts = text_places(names, parts, line)?.into_iter().map(string).collect::<Result<Vec<_>>>()?;
    Ok(Entry { line, id: id.map(string).transpose()?, text: texts.join(" ") })
}

fn table_entries(text: &str, parts: &[&str]) -> Result<Vec<Entry>> {
    let mut lines = content_lines(text).peekable();
    let Some(&(first_line, first)) = lines.peek() else { return Ok(Vec::new()) };
    let headings = first.split('\t').map(bare);
    // A first query may be the word "id", alone or after its number.
    let may_be_heading = first.split_once('\t').is_some_and(|(cell, _)| !cell.contains(|c: char| c.is_ascii_digit()));
    let Some(id_place) = find_heading(headings.clone(), &QUERY_ID_NAMES).filter(|_| may_be_heading) else {
        if !parts.is_empty() {
            return Err(fault(first_line, "the columns have no headings to choose the text by"));
        }
        let entry = |(line, row): (usize, &str)| {
            let (id, text) = row.split_once('\t').map_or((None, row), |(id, text)| (Some(bare(id).to_owned()), text));
            Entry { line, id, text: text.trim().to_owned() }
        };
        let is_heading = |row: &str| {
            [&QUERY_ID_NAMES[..], &TEXT_NAMES].iter().all(|names| find_heading(row.split('\t'), names).is_some())
        };
        let late = |line| fault(line, "a heading must be the first line");
        return lines
            .map(|(line, row)| if is_heading(row) { Err(late(line)) } else { Ok(entry((line, row))) })
            .collect();
    };
    let (places, columns) = (text_places(headings.clone(), parts, first_line)?, headings.count());
    let entry = |(line, row): (usize, &str)| {
        let cells: Vec<_> = row.splitn(columns, '\t').map(bare).collect();
        let cell = |&place: &usize| {
            let short = || fault(line, format!("the heading has {columns} columns, and this line has {}", cells.len()));
            cells.get(place).copied().ok_or_else(short)
        };
        let text = places.iter().map(cell).collect::<Result<Vec<_>>>()?.join(" ");
        Ok(Entry { line, id: Some(cell(&id_place)?.to_owned()), text })
    };
    lines.skip(1).filter(|&(_, row)| row != first).map(entry).collect()
}

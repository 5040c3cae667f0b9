//! Reads TREC topics: the classic `<top>`, whose tags need not close, and the later `<topic number="1">`.
//!
//! The classic form is not XML, so no XML parser takes it.

use super::entry::{Entry, text_places};
use super::lines::{fault, line_after};
use crate::Result;

/// What classic topics put before the text of a part.
const LABELS: [&str; 4] = ["Number:", "Topic:", "Description:", "Narrative:"];
const ENTITIES: [(&str, &str); 5] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

struct Tag<'t> {
    line: usize,
    /// With its slash, if it closes.
    name: &'t str,
    attributes: &'t str,
    /// Up to the next tag.
    text: &'t str,
}

impl Tag<'_> {
    fn is(&self, names: [&str; 2]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    fn words(&self) -> String {
        let text = self.text.trim();
        let text = LABELS.iter().find_map(|label| text.strip_prefix(label)).unwrap_or(text);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        ENTITIES.iter().fold(text, |text, (entity, plain)| text.replace(entity, plain))
    }

    fn number(&self) -> Option<String> {
        Some(self.attributes.split_once("number")?.1.split(['"', '\'']).nth(1)?.trim().to_owned())
    }
}

/// The tag that `text` starts with: its name, its attributes, and its length.
fn opening(text: &str) -> Option<(&str, &str, usize)> {
    let end = 1 + text[1..].find(['<', '>'])?;
    let (name, attributes) = text[1..end].split_once(char::is_whitespace).unwrap_or((&text[1..end], ""));
    let is_tag = text[end..].starts_with('>') && name.trim_start_matches('/').starts_with(char::is_alphabetic);
    is_tag.then_some((name, attributes, end + 1))
}

fn tags(text: &str) -> Vec<Tag<'_>> {
    let found: Vec<_> = text.match_indices('<').filter_map(|(at, _)| Some((at, opening(&text[at..])?))).collect();
    let ends = found.iter().skip(1).map(|&(at, _)| at).chain([text.len()]);
    let (mut line, mut counted) = (1, 0);
    let tag = |(&(at, (name, attributes, length)), end)| {
        line += line_after(&text.as_bytes()[std::mem::replace(&mut counted, at)..at]) - 1;
        Tag { line, name, attributes, text: &text[at + length..end] }
    };
    found.iter().zip(ends).map(tag).collect()
}

pub(super) fn tagged_topics(text: &str, parts: &[&str]) -> Result<Vec<Entry>> {
    let (tags, starts_topic) = (tags(text), |tag: &Tag| tag.is(["top", "topic"]));
    let topics = tags.chunk_by(|_, next| !starts_topic(next)).filter(|tags| starts_topic(&tags[0]));
    topics.map(|tags| entry(tags, parts)).collect()
}

fn entry(tags: &[Tag], parts: &[&str]) -> Result<Entry> {
    let line = tags[0].line;
    if !tags.iter().any(|tag| tag.is(["/top", "/topic"])) {
        return Err(fault(line, format!("this <{}> is never closed", tags[0].name)));
    }
    let inner: Vec<_> = tags[1..].iter().filter(|tag| !tag.name.starts_with('/')).collect();
    let id = inner.iter().find(|tag| tag.is(["num", "number"])).map(|tag| tag.words()).or_else(|| tags[0].number());
    // The first TREC topics are numbered 051, and their judgments 51.
    let id = id.map(|id| id.parse::<u64>().map_or(id, |number| number.to_string()));
    let places = text_places(inner.iter().map(|tag| tag.name), parts, line)?;
    Ok(Entry { line, id, text: places.into_iter().map(|place| inner[place].words()).collect::<Vec<_>>().join(" ") })
}

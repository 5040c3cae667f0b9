//! Reads TREC topics: the classic `<top>`, whose tags need not close, and the later `<topic number="1">`.

use super::entry::{Entry, text_places};
use super::lines::fault;
use super::markup::{Tag, simplified, tags, unescaped};
use crate::Result;

/// What classic topics put before the text of a part.
const LABELS: [&str; 4] = ["Number:", "Topic:", "Description:", "Narrative:"];

pub(super) fn tagged_topics(text: &str, parts: &[&str]) -> Result<Vec<Entry>> {
    let text = simplified(text)?;
    let (tags, starts_topic) = (tags(&text), |tag: &Tag| is_one_of(tag, ["top", "topic"]));
    let topics = tags.chunk_by(|_, next| !starts_topic(next)).filter(|tags| starts_topic(&tags[0]));
    topics.map(|tags| entry(tags, parts)).collect()
}

fn entry(tags: &[Tag], parts: &[&str]) -> Result<Entry> {
    let line = tags[0].line;
    let Some(end) = tags.iter().position(|tag| is_one_of(tag, ["/top", "/topic"])) else {
        return Err(fault(line, format!("this <{}> is never closed", tags[0].name)));
    };
    let opening: Vec<_> = (1..end).filter(|&at| !tags[at].name.starts_with('/')).collect();
    let id = opening.iter().find(|&&at| is_one_of(&tags[at], ["num", "number"])).map(|&at| words(&tags[at..end]));
    // The first TREC topics are numbered 051, and their judgments 51.
    let id = id.or_else(|| number(&tags[0])).map(|id| id.parse::<u64>().map_or(id, |number| number.to_string()));
    let places = text_places(opening.iter().map(|&at| tags[at].name), parts, line)?;
    let texts: Vec<_> = places.into_iter().map(|place| words(&tags[opening[place]..end])).collect();
    Ok(Entry { line, id, text: texts.join(" ") })
}

fn is_one_of(tag: &Tag, names: [&str; 2]) -> bool {
    names.iter().any(|name| tag.name.eq_ignore_ascii_case(name))
}

/// The text of the first of `tags`: up to where it closes, or else up to the next tag.
fn words(tags: &[Tag]) -> String {
    let closes = |tag: &Tag| tag.name.strip_prefix('/').is_some_and(|name| name.eq_ignore_ascii_case(tags[0].name));
    let pieces: Vec<_> = tags[..tags.iter().position(closes).unwrap_or(1)].iter().map(|tag| tag.text).collect();
    let text = pieces.join(" ");
    let text = LABELS.iter().find_map(|label| text.trim_start().strip_prefix(label)).unwrap_or(&text);
    unescaped(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn number(tag: &Tag) -> Option<String> {
    Some(tag.attributes.split_once("number")?.1.split(['"', '\'']).nth(1)?.trim().to_owned())
}

//! Splits tagged text. The classic TREC form is not XML, so no XML parser takes it.

use super::lines::{fault, line_after};
use crate::Result;

const ENTITIES: [(&str, char); 6] =
    [("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("amp", '&'), ("nbsp", ' ')];
const COMMENT: [&str; 2] = ["<!--", "-->"];
const LITERAL: [&str; 2] = ["<![CDATA[", "]]>"];

pub struct Tag<'t> {
    pub line: usize,
    /// With its slash, if it closes.
    pub name: &'t str,
    pub attributes: &'t str,
    /// Up to the next tag, still escaped.
    pub text: &'t str,
}

/// `text` without its comments, and with its CDATA sections escaped like other text. Lines keep their numbers.
pub fn simplified(text: &str) -> Result<String> {
    let (mut simple, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find("<!") {
        let marks = [COMMENT, LITERAL].into_iter().find(|[start, _]| rest[at..].starts_with(start));
        let Some([start, end]) = marks else {
            simple.push_str(&rest[..=at]);
            rest = &rest[at + 1..];
            continue;
        };
        simple.push_str(&rest[..at]);
        let unclosed = || fault(line_after(simple.as_bytes()), format!("this {start} is never closed"));
        let inside;
        (inside, rest) = rest[at + start.len()..].split_once(end).ok_or_else(unclosed)?;
        if [start, end] == COMMENT {
            simple.extend(inside.matches('\n'));
        } else {
            simple.push_str(&inside.replace('&', "&amp;").replace('<', "&lt;"));
        }
    }
    Ok(simple + rest)
}

/// The tag that `text` starts with: its name, its attributes, and its length.
fn opening(text: &str) -> Option<(&str, &str, usize)> {
    let end = 1 + text[1..].find(['<', '>'])?;
    let (name, attributes) = text[1..end].split_once(char::is_whitespace).unwrap_or((&text[1..end], ""));
    let is_tag = text[end..].starts_with('>') && name.trim_start_matches('/').starts_with(char::is_alphabetic);
    is_tag.then_some((name, attributes, end + 1))
}

pub fn tags(text: &str) -> Vec<Tag<'_>> {
    let found: Vec<_> = text.match_indices('<').filter_map(|(at, _)| Some((at, opening(&text[at..])?))).collect();
    let ends = found.iter().skip(1).map(|&(at, _)| at).chain([text.len()]);
    let (mut line, mut counted) = (1, 0);
    let tag = |(&(at, (name, attributes, length)), end)| {
        line += line_after(&text.as_bytes()[std::mem::replace(&mut counted, at)..at]) - 1;
        Tag { line, name, attributes, text: &text[at + length..end] }
    };
    found.iter().zip(ends).map(tag).collect()
}

/// `text` with a character for each entity. An `&` that starts none stays.
pub fn unescaped(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let entity = piece.split_once(';').and_then(|(name, rest)| Some((character_of(name)?, rest)));
        let (character, rest) = entity.unwrap_or(('&', piece));
        plain.push(character);
        plain.push_str(rest);
    }
    plain
}

fn character_of(entity: &str) -> Option<char> {
    let Some(number) = entity.strip_prefix('#') else {
        return ENTITIES.iter().find(|(name, _)| *name == entity).map(|&(_, character)| character);
    };
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

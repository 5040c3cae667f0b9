//! JSON Lines, arrays of objects, and objects that span lines.

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::IgnoredAny;
use trommel::Document;

use super::fields::Fields;
use super::records::{Record, Records};
use super::window::Window;

/// What came last, which decides what may come next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// The start of the file, or something whole that is in no array.
    Whole,
    Bracket,
    Element,
    Comma,
}

pub struct Json {
    window: Window,
    /// Whether each line is an object, which saves looking for where each one ends.
    by_line: bool,
    after: After,
    line: u64,
}

impl Json {
    pub fn new(window: Window) -> Self {
        let start = window.unread().trim_ascii_start();
        let first_line = start.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let by_line = first_line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(first_line).is_ok();
        Self { window, by_line, after: After::Whole, line: 1 }
    }

    fn next_line(&mut self) -> Result<Option<Document>> {
        loop {
            self.line = self.window.line();
            match self.window.next_line()? {
                None => return Ok(None),
                Some(line) if line.trim_start().is_empty() => {}
                Some(line) => return parse(line).map(Some),
            }
        }
    }

    fn next_object(&mut self) -> Result<Option<Document>> {
        loop {
            let Some(next) = self.skip_space()? else {
                ensure!(self.after == After::Whole, "the file ends inside its JSON array");
                return Ok(None);
            };
            self.after = match (self.after, next) {
                (After::Whole, b'[') => After::Bracket,
                (After::Element, b',') => After::Comma,
                (After::Bracket | After::Element | After::Comma, b']') => After::Whole,
                (After::Element, _) => bail!("a comma or ] must follow each object of a JSON array"),
                (After::Whole, _) => return self.take_object().map(Some),
                (After::Bracket | After::Comma, _) => {
                    self.after = After::Element;
                    return self.take_object().map(Some);
                }
            };
            self.window.take(1)?;
        }
    }

    /// Moves to the next byte that is not white space, and gives it.
    fn skip_space(&mut self) -> Result<Option<u8>> {
        while self.window.unread().trim_ascii_start().is_empty() && self.window.extend()? {}
        self.window.take(self.window.unread().len() - self.window.unread().trim_ascii_start().len())?;
        self.line = self.window.line();
        Ok(self.window.unread().first().copied())
    }

    fn take_object(&mut self) -> Result<Document> {
        let length = loop {
            let mut values = serde_json::Deserializer::from_slice(self.window.unread()).into_iter::<IgnoredAny>();
            let Some(Err(error)) = values.next() else { break values.byte_offset() };
            // A number that the window cuts short is reported as invalid, not as the end of the input.
            let cut_short = error.is_eof() || self.window.unread().last().is_some_and(|last| b"+-.eE".contains(last));
            if !(cut_short && self.window.extend()?) {
                self.line += error.line().saturating_sub(1) as u64;
                bail!("not JSON: {}", describe(&error, self.window.unread()));
            }
        };
        parse(self.window.take(length)?)
    }
}

impl Records for Json {
    fn next(&mut self, fields: &mut Fields) -> Result<Option<Record<'_>>> {
        let document = if self.by_line { self.next_line()? } else { self.next_object()? };
        document.map(|document| fields.tidy(document).map(Record::from)).transpose()
    }

    fn line(&self) -> Option<u64> {
        Some(self.line)
    }
}

fn parse(json: &str) -> Result<Document> {
    Document::from_json(json).map_err(|error| anyhow!(error.to_string().replace(" at line 1 column ", " at column ")))
}

/// The parser counts lines and columns from the start of `json`, so the text itself shows the place.
fn describe(error: &serde_json::Error, json: &[u8]) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let line = json.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    if error.is_eof() {
        cause.to_owned()
    } else {
        format!("{cause} at {:?}", String::from_utf8_lossy(&rest[..rest.len().min(24)]))
    }
}

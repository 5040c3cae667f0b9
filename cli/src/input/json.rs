//! JSON Lines, arrays of objects, and objects that span lines.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::IgnoredAny;
use trommel::Document;

use super::fields::Fields;
use super::json_tables::{TABLE_ADVICE, check_is_no_table, looks_like_wrapper};
use super::options::ReadOptions;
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
    /// The key under which an object holds the documents, if they are not at the top.
    records: Option<String>,
    /// Whether the array that is being read is in such an object.
    is_wrapped: bool,
    /// Whether the next object is the first, and may turn out to be a whole table.
    may_be_table: bool,
    /// Whether the file was one object, which seems to have the documents inside it.
    is_one_wrapper: bool,
}

impl Json {
    pub fn new(window: Window, options: &ReadOptions) -> Self {
        let records = options.records.clone();
        let start = window.unread().trim_ascii_start();
        let first_line = start.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let by_line = first_line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(first_line).is_ok();
        let by_line = by_line && records.is_none();
        Self {
            window,
            by_line,
            after: After::Whole,
            line: 1,
            records,
            is_wrapped: false,
            may_be_table: !options.one_document,
            is_one_wrapper: false,
        }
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
                ensure!(
                    self.after == After::Whole && !self.is_wrapped,
                    "the file ends inside its JSON array or object"
                );
                return Ok(None);
            };
            self.after = match (self.after, next) {
                (After::Whole, b'[') => After::Bracket,
                (After::Whole, b'{') if self.records.is_some() => {
                    self.is_wrapped = self.skip_members()?;
                    ensure!(self.is_wrapped, "the object has no array under the key that --records names");
                    continue;
                }
                (After::Whole, b',' | b'}') if self.is_wrapped => {
                    self.is_wrapped = self.skip_members()?;
                    continue;
                }
                (After::Element, b',') => After::Comma,
                (After::Bracket | After::Element | After::Comma, b']') => After::Whole,
                (After::Element, _) => bail!("a comma or ] must follow each object of a JSON array"),
                (After::Whole, _) => return self.take_object().map(Some),
                (After::Bracket, b'[') => bail!("the rows are arrays, which name no fields; {TABLE_ADVICE}"),
                (After::Bracket | After::Comma, _) => {
                    self.after = After::Element;
                    return self.take_object().map(Some);
                }
            };
            self.window.take(1)?;
        }
    }

    /// An object that is all of a file may hold many documents.
    fn check_if_alone(&mut self, first: &Document) -> Result<()> {
        let line = self.line;
        let is_alone = self.after == After::Whole && self.skip_space()?.is_none();
        self.line = line;
        if is_alone {
            check_is_no_table(first)?;
            self.is_one_wrapper = looks_like_wrapper(first);
        }
        Ok(())
    }

    /// From the brace or comma before a member of an object, moves to the array of documents and says so, or else
    /// past the object's end.
    fn skip_members(&mut self) -> Result<bool> {
        while self.take_one_of(b"{,}")? != b'}' {
            self.skip_space()?;
            let key: Option<String> = serde_json::from_str(self.take_value()?).ok();
            self.take_one_of(b":")?;
            if self.skip_space()? == Some(b'[') && key == self.records {
                return Ok(true);
            }
            self.take_value()?;
        }
        Ok(false)
    }

    fn take_one_of(&mut self, marks: &[u8]) -> Result<u8> {
        let mark = self.skip_space()?.filter(|next| marks.contains(next));
        let mark = mark.context("not JSON: the object around the documents is malformed")?;
        self.window.take(1)?;
        Ok(mark)
    }

    /// Moves to the next byte that is not white space, and gives it.
    fn skip_space(&mut self) -> Result<Option<u8>> {
        while self.window.unread().trim_ascii_start().is_empty() && self.window.extend()? {}
        self.window.take(self.window.unread().len() - self.window.unread().trim_ascii_start().len())?;
        self.line = self.window.line();
        Ok(self.window.unread().first().copied())
    }

    fn take_object(&mut self) -> Result<Document> {
        parse(self.take_value()?)
    }

    fn take_value(&mut self) -> Result<&str> {
        let length = loop {
            let mut values = serde_json::Deserializer::from_slice(self.window.unread()).into_iter::<IgnoredAny>();
            let Some(Err(error)) = values.next() else {
                // A number at the end of the window may go on.
                let length = values.byte_offset();
                if length == self.window.unread().len() && self.window.extend()? {
                    continue;
                }
                break length;
            };
            // A number that the window cuts short is reported as invalid, not as the end of the input.
            let cut_short = error.is_eof() || self.window.unread().last().is_some_and(|last| b"+-.eE".contains(last));
            if !(cut_short && self.window.extend()?) {
                self.line += error.line().saturating_sub(1) as u64;
                bail!("not JSON: {}", describe(&error, self.window.unread()));
            }
        };
        self.window.take(length)
    }
}

impl Records for Json {
    fn next(&mut self, fields: &mut Fields) -> Result<Option<Record<'_>>> {
        let document = if self.by_line { self.next_line()? } else { self.next_object()? };
        if let Some(first) = document.as_ref().filter(|_| self.may_be_table) {
            self.may_be_table = false;
            self.check_if_alone(first)?;
        }
        document.map(|document| fields.tidy(document).map(Record::from)).transpose()
    }

    fn line(&self) -> Option<u64> {
        Some(self.line)
    }

    fn doubt(&self) -> Option<String> {
        let advice = "if its documents are in an array, name that array's key with --records";
        self.is_one_wrapper.then(|| format!("line 1: the whole file was read as one document; {advice}"))
    }
}

fn parse(json: &str) -> Result<Document> {
    Document::from_json(json).map_err(|refusal| match serde_json::from_str::<IgnoredAny>(json) {
        Err(error) => anyhow!("not JSON from column {}: {}", error.column(), describe(&error, json.as_bytes())),
        Ok(_) => anyhow!(refusal.to_string().replace(" at line 1 column ", " at column ")),
    })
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

//! Formats that are plain text: a line or a whole file for each document.

use anyhow::Result;
use trommel::Document;

use super::fields::{Fields, ID, TEXT};
use super::records::{Record, Records};
use super::window::Window;

/// Starts a word that is a label, in fastText's format.
const LABEL_PREFIX: &str = "__label__";

/// A text on each line that is not blank.
pub struct Lines {
    window: Window,
    /// Whether words that start with [`LABEL_PREFIX`] are labels.
    labelled: bool,
    line: u64,
}

impl Lines {
    pub fn new(window: Window, labelled: bool) -> Self {
        Self { window, labelled, line: 1 }
    }
}

impl Records for Lines {
    fn next(&mut self, fields: &mut Fields) -> Result<Option<Record<'_>>> {
        let mut rest = loop {
            self.line = self.window.line();
            match self.window.next_line()?.map(str::trim) {
                None => return Ok(None),
                Some("") => {}
                Some(line) => break line,
            }
        };
        let (mut document, mut text) = (Document::new(), String::new());
        while self.labelled
            && let Some((before, after)) = rest.split_once(LABEL_PREFIX)
        {
            text.push_str(before);
            rest = after;
            if text.ends_with(|last: char| !last.is_whitespace()) {
                text.push_str(LABEL_PREFIX);
                continue;
            }
            let (label, after) = after.split_once(char::is_whitespace).unwrap_or((after, ""));
            let slot = fields.label_slot();
            fields.push(&mut document, slot, label)?;
            rest = after.trim_start();
        }
        text.push_str(rest);
        text.truncate(text.trim_end().len());
        let slot = fields.slot(TEXT);
        fields.push(&mut document, slot, text)?;
        fields.finish(&mut document);
        Ok(Some(document.into()))
    }

    fn line(&self) -> Option<u64> {
        Some(self.line)
    }
}

/// A file that is one text.
pub struct WholeFile {
    /// Until it has been read.
    window: Option<Window>,
    id: Option<String>,
    label: Option<String>,
}

impl WholeFile {
    pub fn new(window: Window, id: Option<String>, label: Option<String>) -> Self {
        Self { window: Some(window), id, label }
    }
}

impl Records for WholeFile {
    fn next(&mut self, fields: &mut Fields) -> Result<Option<Record<'_>>> {
        let Some(mut window) = self.window.take() else { return Ok(None) };
        while window.extend()? {}
        let text = window.take(window.unread().len())?.trim();
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        let id = self.id.take().map(|id| (fields.slot(ID), id));
        let label = self.label.take().map(|label| (fields.label_slot(), label));
        let mut document = Document::new();
        for (slot, value) in id.into_iter().chain(label).chain([(fields.slot(TEXT), text)]) {
            fields.push(&mut document, slot, value)?;
        }
        fields.finish(&mut document);
        Ok(Some(document.into()))
    }

    fn line(&self) -> Option<u64> {
        None
    }
}

/// Whether a word is one of fastText's labels.
pub fn is_label(word: &[u8]) -> bool {
    word.strip_prefix(LABEL_PREFIX.as_bytes()).and_then(<[u8]>::first).is_some_and(|first| !b",;|".contains(first))
}

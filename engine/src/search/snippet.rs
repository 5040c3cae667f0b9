//! Highlighted excerpts of a hit's text.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// Which field to excerpt, and how much of it. A field's name converts to one with the defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct Highlight {
    pub(super) field: String,
    pub(super) chars: usize,
    pub(super) fragments: usize,
}

impl Highlight {
    /// One fragment of about 150 characters, from a stored text or keyword field.
    pub fn new(field: impl Into<String>) -> Self {
        Self { field: field.into(), chars: 150, fragments: 1 }
    }

    /// Makes each fragment about this many characters long. `usize::MAX` gives whole values.
    pub fn length(self, chars: usize) -> Self {
        Self { chars, ..self }
    }

    /// Gives up to this many fragments.
    pub fn fragments(self, fragments: usize) -> Self {
        Self { fragments, ..self }
    }
}

impl<S: Into<String>> From<S> for Highlight {
    fn from(field: S) -> Self {
        Self::new(field)
    }
}

/// The best fragments of one field of a hit. If the query matched nothing in the field, it is the field's start.
///
/// It displays as plain text, with no highlighting.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Snippet {
    /// The field's name.
    pub field: String,
    /// In the order of the text. There are none if the document lacks the field.
    pub fragments: Vec<Fragment>,
}

/// An unbroken stretch of one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fragment {
    /// The stored text, unchanged.
    pub text: String,
    /// The bytes of `text` that matched: in order, and apart.
    pub highlights: Vec<Range<usize>>,
    /// Which of the field's values it is from, counting from 0.
    pub value: usize,
    /// The bytes of that value that it covers.
    pub source: Range<usize>,
    /// Whether the value has text before it.
    pub cut_before: bool,
    /// Whether the value has text after it.
    pub cut_after: bool,
}

impl Snippet {
    /// Whether the query matched anything in this field.
    pub fn has_highlights(&self) -> bool {
        self.fragments.iter().any(|fragment| !fragment.highlights.is_empty())
    }

    /// HTML with the matches in `<mark>` elements. The document's own text is escaped.
    pub fn to_html(&self) -> String {
        self.join("<mark>", "</mark>", escape_html)
    }

    /// The text with `open` and `close` around each match, such as a terminal's colour codes. Nothing is escaped.
    pub fn marked(&self, open: &str, close: &str) -> String {
        self.join(open, close, String::push_str)
    }

    /// An ellipsis stands wherever text is left out.
    fn join(&self, open: &str, close: &str, push: impl Fn(&mut String, &str)) -> String {
        let mut joined = String::with_capacity(self.fragments.iter().map(|fragment| fragment.text.len() + 64).sum());
        for (index, Fragment { text, highlights, cut_before, .. }) in self.fragments.iter().enumerate() {
            joined += if index > 0 {
                " … "
            } else if *cut_before {
                "… "
            } else {
                ""
            };
            let mut done = 0;
            for highlight in highlights {
                push(&mut joined, &text[done..highlight.start]);
                joined += open;
                push(&mut joined, &text[highlight.clone()]);
                joined += close;
                done = highlight.end;
            }
            push(&mut joined, &text[done..]);
        }
        joined + if self.fragments.last().is_some_and(|last| last.cut_after) { " …" } else { "" }
    }
}

fn escape_html(html: &mut String, text: &str) {
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            b'\'' => "&#39;",
            _ => continue,
        };
        html.push_str(&text[done..at]);
        html.push_str(entity);
        done = at + 1;
    }
    html.push_str(&text[done..]);
}

impl fmt::Display for Snippet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.marked("", ""))
    }
}

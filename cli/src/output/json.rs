//! Lines of JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::text::is_control;

/// Writes one line of JSON.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, EscapeAllControls))?;
    out.write_all(b"\n")
}

/// JSON itself escapes only the control characters below the space.
struct EscapeAllControls;

impl Formatter for EscapeAllControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut done = 0;
        if !fragment.is_ascii() || fragment.contains('\x7F') {
            for (at, control) in fragment.char_indices().filter(|&(_, character)| is_control(character)) {
                write!(out, "{}\\u{:04x}", &fragment[done..at], u32::from(control))?;
                done = at + control.len_utf8();
            }
        }
        out.write_all(&fragment.as_bytes()[done..])
    }
}

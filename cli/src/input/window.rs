//! A sliding window on a stream of text, which counts lines.

use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use memchr::{memchr2, memchr2_iter, memrchr2};
use trommel::limits;

use super::bytes::Stream;

/// Formats are told apart by this much of a file.
const FIRST_BYTES: usize = 1 << 16;
/// The longest line or record: a whole document, with room for its quotes and escapes.
pub const RECORD_BYTES: usize = 2 * limits::DOCUMENT_BYTES;

/// The bytes of a stream that have been read and not yet used. A line ends with LF, CR LF or CR.
pub struct Window {
    stream: Stream,
    buffer: Vec<u8>,
    start: usize,
    ended: bool,
    /// The line that `start` is on, from 1.
    line: u64,
}

impl Window {
    pub fn new(stream: Stream) -> Result<Self> {
        let mut window = Self { stream, buffer: Vec::new(), start: 0, ended: false, line: 1 };
        window.extend()?;
        Ok(window)
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// The number of the line that [`unread`](Self::unread) starts on.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Another window on the whole lines among the unread bytes, to look ahead in. A first line is there even if it
    /// is cut short.
    pub fn preview(&self) -> Self {
        let last_end = memrchr2(b'\n', b'\r', self.unread()).filter(|_| !self.ended);
        let buffer = self.unread()[..last_end.unwrap_or(self.unread().len())].to_vec();
        Self { stream: Box::new(std::io::empty()), buffer, start: 0, ended: true, line: self.line }
    }

    /// Reads on, and says whether there was more. The unread part at least doubles, so a caller may start its scan
    /// again each time.
    pub fn extend(&mut self) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.buffer.drain(..self.start);
        self.start = 0;
        ensure!(self.buffer.len() < RECORD_BYTES, "a record is over the limit of {RECORD_BYTES} bytes");
        let wanted = self.buffer.len().max(FIRST_BYTES);
        self.buffer.reserve(wanted);
        let count = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)?;
        self.ended = count < wanted;
        Ok(count > 0)
    }

    /// Uses up `length` bytes, which must not end between a CR and its LF.
    pub fn take(&mut self, length: usize) -> Result<&str> {
        let bytes = &self.buffer[self.start..][..length];
        self.start += length;
        let is_end = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
        self.line += memchr2_iter(b'\n', b'\r', bytes).filter(is_end).count() as u64;
        text_of(bytes)
    }

    /// Uses up the next line, and gives it without its end. Files that were put end to end bring their byte-order
    /// marks and DOS's end-of-file marks, which are dropped.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        let length = loop {
            let end = memchr2(b'\n', b'\r', self.unread());
            // The byte after a CR says whether the line's end is over.
            if end.is_some_and(|end| end + 1 < self.unread().len()) || !self.extend()? {
                break end.unwrap_or(self.unread().len());
            }
        };
        let (line, rest) = self.buffer[self.start..].split_at(length);
        if line.is_empty() && rest.is_empty() {
            return Ok(None);
        }
        self.start += length + if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
        self.line += 1;
        text_of(line).map(|line| Some(line.trim_start_matches(['\u{FEFF}', '\x1A'])))
    }
}

fn text_of(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| {
        let byte = bytes[error.valid_up_to()];
        anyhow!("the byte 0x{byte:02X} is not UTF-8; name the file's encoding, as in --encoding windows-1252")
    })
}

#[cfg(test)]
impl From<&str> for Window {
    fn from(text: &str) -> Self {
        Self::new(Box::new(std::io::Cursor::new(text.to_owned()))).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_is_one_line_wherever_the_window_breaks() {
        for length in FIRST_BYTES - 3..FIRST_BYTES + 2 {
            let first = "x".repeat(length);
            let mut window = Window::from(&*format!("{first}\r\nb\rc\n\nd"));
            for (number, line) in (1..).zip([&first, "b", "c", "", "d"]) {
                assert_eq!(window.line(), number);
                assert_eq!(window.next_line().unwrap(), Some(line));
            }
            assert_eq!(window.next_line().unwrap(), None);
        }
    }
}

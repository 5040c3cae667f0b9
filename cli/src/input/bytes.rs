//! The text of a file, decompressed and as UTF-8.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::zstd::ZstdFrames;
use crate::output::{Progress, note};

/// How much of a file shows whether it is text, and whether that is UTF-8.
const SAMPLE_BYTES: u64 = 1 << 16;
/// Binary files have a zero among this many bytes.
const HEADER_BYTES: usize = 256;

/// Bytes that any thread may read.
pub type Stream = Box<dyn Read + Send>;

/// A file is of a binary format. This says which, and what to do about it.
#[derive(Debug)]
pub struct NotText(&'static str);

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this is {}", self.0)
    }
}

impl std::error::Error for NotText {}

/// Whether `path` stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// What to call the file in a message.
pub fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or of standard input for `-`, decompressed if they are gzip or Zstandard.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let stream = open_raw(path).and_then(decompress).with_context(|| name_of(path))?;
    Ok(Box::new(BufReader::with_capacity(1 << 16, stream)))
}

/// As [`open`], but from `encoding` or that of a byte-order mark to UTF-8. Without either, the bytes pass unchecked.
pub fn open_text(path: &Path, encoding: Option<&'static Encoding>, progress: &Arc<Progress>) -> Result<Stream> {
    let mut stream = decompress(Box::new(Counted { stream: open_raw(path)?, progress: progress.clone() }))?;
    let mut start = Vec::new();
    stream.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start)?;
    if encoding.is_none() && Encoding::for_bom(&start).is_none() {
        check_is_text(&start)?;
    }
    // One flag serves all of a command's files, and decoding those that are UTF-8 would garble them.
    let is_exempt = encoding.is_some_and(Encoding::is_single_byte) && is_plainly_utf8(&start);
    if is_exempt {
        note(&format!("{} is UTF-8, so --encoding does not apply to it", name_of(path)));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding.filter(|_| !is_exempt)).bom_override(true).utf8_passthru(true).strip_bom(true);
    Ok(Box::new(decoder.build(Cursor::new(start).chain(stream))))
}

fn check_is_text(start: &[u8]) -> Result<()> {
    match start {
        [b'B', b'Z', b'h', b'1'..=b'9', ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            bail!(NotText("a bzip2 or xz file; unpack it, or pipe it in as -"))
        }
        [1..0x80, 0, 1..0x80, 0, 1..0x80, 0, ..] => bail!("this looks like UTF-16; pass --encoding utf-16le"),
        [0, 1..0x80, 0, 1..0x80, 0, 1..0x80, ..] => bail!("this looks like UTF-16; pass --encoding utf-16be"),
        _ if start.starts_with(b"%PDF-") || start.iter().take(HEADER_BYTES).any(|&byte| byte == 0) => {
            bail!(NotText("not a text file; save it as CSV, JSON Lines or plain text"))
        }
        _ => Ok(()),
    }
}

/// Whether the start of a file is UTF-8, and more than ASCII.
fn is_plainly_utf8(start: &[u8]) -> bool {
    match str::from_utf8(start) {
        Ok(text) => !text.is_ascii(),
        // The last character may be cut short.
        Err(error) => error.error_len().is_none() && !start[..error.valid_up_to()].is_ascii(),
    }
}

fn open_raw(path: &Path) -> Result<Stream> {
    Ok(if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// Goes by the first bytes, since a pipe has no name and a name may lie.
fn decompress(mut stream: Stream) -> Result<Stream> {
    let mut magic = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stream);
    Ok(match magic[..] {
        [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(whole)),
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            Box::new(ZstdFrames::new(BufReader::with_capacity(1 << 16, whole)))
        }
        [b'P', b'K', 3, 4] => bail!(NotText("a ZIP archive or an office document; unpack it, or save it as CSV")),
        _ => Box::new(whole),
    })
}

struct Counted {
    stream: Stream,
    progress: Arc<Progress>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&count| self.progress.advance(count as u64))
    }
}

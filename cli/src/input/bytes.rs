//! The text of a file, decompressed and as UTF-8.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::output::{Progress, is_standard_stream};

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

/// What to call the file in a message.
pub fn name_of(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or of standard input for `-`, decompressed if they are gzip or Zstandard.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let stream = open_raw(path).and_then(decompress).with_context(|| name_of(path))?;
    Ok(Box::new(BufReader::with_capacity(1 << 16, stream)))
}

/// As [`open`], but from `encoding` or that of a byte-order mark to UTF-8. Without either, the bytes pass unchecked.
pub fn open_text(path: &Path, encoding: Option<&'static Encoding>, progress: &Arc<Progress>) -> Result<Stream> {
    let stream = decompress(Box::new(Counted { stream: open_raw(path)?, progress: progress.clone() }))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true).utf8_passthru(encoding.is_none()).strip_bom(true);
    Ok(Box::new(decoder.build(stream)))
}

/// Refuses a binary file, by the `start` of what [`open_text`] gives.
pub fn check_is_text(start: &[u8]) -> Result<()> {
    ensure!(
        !start.starts_with(b"%PDF-") && !start.iter().take(HEADER_BYTES).any(|&byte| byte == 0),
        NotText("not a text file; save it as CSV, JSON Lines or plain text, or pass --encoding if it is UTF-16")
    );
    Ok(())
}

/// The buffer saves a small file from a system call for each look at its first bytes.
fn open_raw(path: &Path) -> Result<Stream> {
    Ok(if is_standard_stream(path) { Box::new(io::stdin()) } else { Box::new(BufReader::new(File::open(path)?)) })
}

/// Goes by the first bytes, since a pipe has no name and a name may lie.
fn decompress(mut stream: Stream) -> Result<Stream> {
    let mut magic = Vec::new();
    stream.by_ref().take(5).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stream);
    Ok(match magic[..] {
        [0x1F, 0x8B, ..] => Box::new(Unpacked(MultiGzDecoder::new(whole))),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            Box::new(Unpacked(zstd::Decoder::new(whole)?))
        }
        [b'P', b'K', 3, 4, ..] => bail!(NotText("a ZIP archive or an office document; unpack it, or save it as CSV")),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1'] | [0xFD, b'7', b'z', b'X', b'Z'] => {
            bail!(NotText("a bzip2 or xz file; unpack it, or pipe it in as -"))
        }
        _ => Box::new(whole),
    })
}

/// A decompressor, whose own errors do not say what they are about.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| io::Error::new(cause.kind(), format!("cannot decompress it: {cause}")))
    }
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

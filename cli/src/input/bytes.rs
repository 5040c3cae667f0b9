//! The text of a file, decompressed and as UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::zstd::ZstdFrames;
use crate::output::Progress;

/// Bytes that any thread may read.
pub type Stream = Box<dyn Read + Send>;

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
    let stream = decompress(Box::new(Counted { stream: open_raw(path)?, progress: progress.clone() }))?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(stream)))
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
        [b'P', b'K', 3, 4] => bail!("this is a ZIP archive or an office document; unpack it, or save it as CSV"),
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

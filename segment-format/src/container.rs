//! The segment file's shell: a body in which every 4 KiB page has a checksum, verified on first touch.
//!
//! `body (header, sections, directory, 128 zeros), crc32 per page, directory offset: u64, body length: u64, crc32`

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use byteorder::{ByteOrder, LE};

use crate::sealed::{ENVELOPE_BYTES, seal, unseal};
use crate::storage::{FileBytes, Storage, StorageFile};
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"TROMSEG\n";
pub(crate) const PAGE: usize = 4096;
const FOOTER_BYTES: usize = 20;
const WRITE_BUFFER: usize = 256 * PAGE;
/// Bytes that may be loaded, and then masked away, past the end of any range: two vectors.
pub(crate) const SLACK: usize = 128;

/// The identity and the page number are mixed in, so that a page of another file or place fails.
fn checksum(identity: u64, page: usize, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial((identity ^ (identity >> 32)) as u32 ^ page as u32);
    hasher.update(bytes);
    hasher.finalize()
}

pub(crate) struct ContainerWriter<'a> {
    storage: &'a dyn Storage,
    name: String,
    identity: u64,
    file: Box<dyn StorageFile>,
    buffer: Vec<u8>,
    checksums: Vec<u32>,
}

impl<'a> ContainerWriter<'a> {
    pub fn create(storage: &'a dyn Storage, name: &str, identity: u64) -> Result<Self> {
        let file = storage.create(name).map_err(storage.failed("create", name))?;
        let name = name.to_owned();
        Ok(Self { storage, name, identity, file, buffer: seal(MAGIC, identity, &[]), checksums: Vec::new() })
    }

    pub fn position(&self) -> usize {
        self.checksums.len() * PAGE + self.buffer.len()
    }

    /// Appends `bytes`, and gives the range that they take.
    pub fn write(&mut self, bytes: &[u8]) -> Result<Range<usize>> {
        let start = self.position();
        for piece in bytes.chunks(WRITE_BUFFER) {
            self.buffer.extend_from_slice(piece);
            if self.buffer.len() >= WRITE_BUFFER {
                let whole_pages = self.buffer.len() / PAGE * PAGE;
                self.add_checksums(whole_pages);
                self.file.write_all(&self.buffer[..whole_pages]).map_err(self.storage.failed("write", &self.name))?;
                self.buffer.drain(..whole_pages);
            }
        }
        Ok(start..self.position())
    }

    fn add_checksums(&mut self, bytes: usize) {
        for page in self.buffer[..bytes].chunks(PAGE) {
            self.checksums.push(checksum(self.identity, self.checksums.len(), page));
        }
    }

    /// Ends the file with its directory, and syncs it.
    pub fn finish(mut self, directory: &[u8]) -> Result<()> {
        self.write_end(directory)?;
        self.file.sync().map_err(self.storage.failed("sync", &self.name))
    }

    /// Ends a scratch file, which need not outlast a crash.
    pub fn finish_unsynced(mut self) -> Result<()> {
        self.write_end(&[])?;
        self.file.flush().map_err(self.storage.failed("write", &self.name))
    }

    fn write_end(&mut self, directory: &[u8]) -> Result<()> {
        let directory = self.write(directory)?;
        let body = self.write(&[0; SLACK])?.end;
        self.add_checksums(self.buffer.len());
        self.buffer.extend(self.checksums.iter().flat_map(|checksum| checksum.to_le_bytes()));
        let footer = [(directory.start as u64).to_le_bytes(), (body as u64).to_le_bytes()].concat();
        self.buffer.extend(&footer);
        self.buffer.extend(checksum(self.identity, usize::MAX, &footer).to_le_bytes());
        self.file.write_all(&self.buffer).map_err(self.storage.failed("write", &self.name))
    }
}

pub(crate) struct Container {
    path: PathBuf,
    identity: u64,
    bytes: FileBytes,
    body: usize,
    directory: usize,
    /// One bit a page.
    verified: Box<[AtomicU64]>,
}

impl Container {
    pub fn open(storage: &dyn Storage, name: &str, identity: u64) -> Result<Self> {
        let bytes = storage.map(name).map_err(storage.failed("open", name))?;
        let path = storage.path(name);
        unseal(&path, MAGIC, identity, &bytes[..bytes.len().min(ENVELOPE_BYTES)])?;
        let footer_start = bytes.len() - FOOTER_BYTES;
        let footer = &bytes[footer_start..];
        let (directory, body) = (LE::read_u64(footer) as usize, LE::read_u64(&footer[8..]) as usize);
        let sound = checksum(identity, usize::MAX, &footer[..16]) == LE::read_u32(&footer[16..])
            && body.checked_add(body.div_ceil(PAGE) * 4) == Some(footer_start)
            && directory.saturating_add(SLACK) <= body;
        if !sound {
            return Err(Error::Corrupt { file: path, section: "footer", offset: footer_start as u64 });
        }
        let verified = (0..body.div_ceil(PAGE * 64)).map(|_| AtomicU64::new(0)).collect();
        Ok(Self { path, identity, bytes, body, directory, verified })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn directory(&self) -> Range<usize> {
        self.directory..self.body - SLACK
    }

    #[cold]
    pub fn corrupt(&self, section: &'static str, offset: usize) -> Error {
        Error::Corrupt { file: self.path.clone(), section, offset: offset as u64 }
    }

    /// The bytes of `range`, verified.
    #[inline]
    pub fn read(&self, section: &'static str, range: Range<usize>) -> Result<&[u8]> {
        self.verify(section, range.clone())?;
        Ok(&self.bytes[range])
    }

    /// The bytes of `range`, verified, followed by [`SLACK`] bytes that are not.
    #[inline]
    pub fn read_with_slack(&self, section: &'static str, range: Range<usize>) -> Result<&[u8]> {
        self.verify(section, range.clone())?;
        Ok(&self.bytes[range.start..range.end + SLACK])
    }

    /// The whole file, for callers that [`verify`](Self::verify) each range before they use it.
    #[inline]
    pub fn unverified(&self) -> &[u8] {
        &self.bytes
    }

    #[inline(always)]
    pub fn verify(&self, section: &'static str, range: Range<usize>) -> Result<()> {
        if range.start > range.end || range.end > self.body - SLACK {
            return Err(self.corrupt(section, range.start));
        }
        let (first, last) = (range.start / PAGE, range.end.saturating_sub(1).max(range.start) / PAGE);
        let is_verified = |page: usize| self.verified[page / 64].load(Relaxed) >> (page % 64) & 1 == 1;
        if (last - first < 2) & is_verified(first) & is_verified(last) {
            Ok(())
        } else {
            self.verify_pages(section, first..last + 1)
        }
    }

    /// Verifies every page.
    pub fn verify_all(&self) -> Result<()> {
        self.verify_pages("pages", 0..self.body.div_ceil(PAGE))
    }

    #[inline(never)]
    fn verify_pages(&self, section: &'static str, pages: Range<usize>) -> Result<()> {
        let mut page = pages.start;
        while page < pages.end {
            let word = &self.verified[page / 64];
            let done = (word.load(Relaxed) >> (page % 64)).trailing_ones() as usize;
            if done == 0 {
                let bytes = &self.bytes[page * PAGE..self.body.min((page + 1) * PAGE)];
                if checksum(self.identity, page, bytes) != LE::read_u32(&self.bytes[self.body + page * 4..]) {
                    return Err(self.corrupt(section, page * PAGE));
                }
                word.fetch_or(1 << (page % 64), Relaxed);
            }
            page += done.max(1);
        }
        Ok(())
    }

    pub fn release(&self) {
        self.bytes.release();
    }
}

//! The envelope of small files, which is also the header of a segment:
//! `magic: [u8; 8], version: u32, identity: u64, payload, crc32: u32`.
//!
//! It is the same in every version, so that any release can tell a newer file from a damaged one.

use std::path::Path;

use byteorder::{ByteOrder, LE};

use crate::{Error, Result};

/// The version of the format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

const HEADER_BYTES: usize = 20;
/// The size of an envelope with no payload.
pub(crate) const ENVELOPE_BYTES: usize = HEADER_BYTES + 4;

/// Wraps `payload` in a checksummed envelope that says what the file is.
pub fn seal(magic: &[u8; 8], identity: u64, payload: &[u8]) -> Vec<u8> {
    let mut bytes = [magic, &FORMAT_VERSION.to_le_bytes()[..], &identity.to_le_bytes(), payload].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The payload of a file made by [`seal`] with this `magic` and `identity`. `path` names the file in errors.
pub fn unseal<'a>(path: &Path, magic: &[u8; 8], identity: u64, bytes: &'a [u8]) -> Result<&'a [u8]> {
    let corrupt = |section| Error::Corrupt { file: path.to_owned(), section, offset: 0 };
    if bytes.len() < ENVELOPE_BYTES || !bytes.starts_with(magic) {
        return Err(corrupt("header"));
    }
    let (sealed, checksum) = bytes.split_at(bytes.len() - 4);
    if crc32fast::hash(sealed) != LE::read_u32(checksum) {
        return Err(corrupt(if bytes.len() == ENVELOPE_BYTES { "header" } else { "contents" }));
    }
    match LE::read_u32(&sealed[8..]) {
        found if found > FORMAT_VERSION => {
            Err(Error::NewerVersion { file: path.to_owned(), found, supported: FORMAT_VERSION })
        }
        FORMAT_VERSION if LE::read_u64(&sealed[12..]) == identity => Ok(&sealed[HEADER_BYTES..]),
        _ => Err(corrupt("header")),
    }
}

/// A random number to name a new file by, so that no name is ever used twice.
pub fn new_identity() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one((std::time::SystemTime::now(), std::process::id()))
}

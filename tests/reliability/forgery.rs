//! Changes a segment and makes its checksums valid again, as a faulty writer would leave it.

const PAGE: usize = 4096;
const HEADER_BYTES: usize = 24;
const FOOTER_BYTES: usize = 20;
/// The zeros that end the body.
const SLACK: usize = 128;

/// Lets `forge` change all that lies between the header and the end of the directory.
pub fn forge_segment(file: &mut [u8], forge: impl FnOnce(&mut [u8])) {
    let number_at = |at: usize| u64::from_le_bytes(*file[at..].first_chunk().unwrap());
    let (identity, body_len) = (number_at(12), number_at(file.len() - FOOTER_BYTES + 8) as usize);
    let (body, checksums) = file.split_at_mut(body_len);
    forge(&mut body[HEADER_BYTES..body_len - SLACK]);
    for (number, (page, checksum)) in body.chunks(PAGE).zip(checksums.as_chunks_mut().0).enumerate() {
        let mut hasher = crc32fast::Hasher::new_with_initial((identity ^ identity >> 32) as u32 ^ number as u32);
        hasher.update(page);
        *checksum = hasher.finalize().to_le_bytes();
    }
}

//! A manifest or a deletions file with a valid checksum and any contents: an error or an answer, and no panic.
//!
//! The input is a list of splices, since random bytes would hardly ever name the files of the index.
#![no_main]

use std::sync::LazyLock;

use trommel_fuzz::{Sample, options, use_all};
use trommel_segment_format::seal;

const HEADER_BYTES: usize = 20;

static SAMPLE: LazyLock<Sample> = LazyLock::new(|| Sample::new(&[12, 3], "packed"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, splices)) = bytes.split_first() else { return };
    let storage = SAMPLE.forged(if choice % 8 == 0 { "del" } else { "manifest" }, |file| {
        let mut payload = file[HEADER_BYTES..file.len() - 4].to_vec();
        for splice in splices.split(|&byte| byte == b'\n') {
            let [low, high, removed, inserted @ ..] = splice else { continue };
            let start = usize::from(u16::from_le_bytes([*low, *high])) % (payload.len() + 1);
            payload.splice(start..payload.len().min(start + usize::from(removed % 32)), inserted.iter().copied());
        }
        let identity = u64::from_le_bytes(*file[..HEADER_BYTES].last_chunk().unwrap());
        *file = seal(file.first_chunk().unwrap(), identity, &payload);
    });
    let _ = options().open_in(storage).and_then(|index| use_all(&index));
});

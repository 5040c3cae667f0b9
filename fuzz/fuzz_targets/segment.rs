//! A segment with valid checksums and any contents: an error or an answer, and no panic. One that passes the check
//! gives no error.
//!
//! The input picks a sample index, and is then a list of bytes to overwrite.
#![no_main]

#[path = "../../tests/reliability/forgery.rs"]
mod forgery;

use std::panic;
use std::sync::LazyLock;

use trommel_fuzz::{Sample, options, use_all};

/// The large one has a long list that is not a bitmap.
static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let packed = [12, 12, 140, 140, 2700].map(|size| (size, "packed"));
    let others = ["vbyte", "pfor", "elias-fano", "interpolative"].map(|codec| (140, codec));
    packed.into_iter().chain(others).map(|(size, codec)| Sample::new(&[size], codec)).collect()
});

libfuzzer_sys::fuzz_target!(init: let_fst_panic(), |bytes: &[u8]| {
    let _ = panic::catch_unwind(|| forge_and_use(bytes));
});

/// The `fst` crate's bytes rest on their checksum alone. A panic anywhere else still stops the fuzzer.
fn let_fst_panic() {
    let stop = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("fst-")) {
            stop(panic);
        }
    }));
}

fn forge_and_use(bytes: &[u8]) {
    let Some((&choice, edits)) = bytes.split_first() else { return };
    let overwrite = |body: &mut [u8]| {
        for &[low, high, byte] in edits.as_chunks().0 {
            body[body.len() - 1 - usize::from(u16::from_le_bytes([low, high])) % body.len()] = byte;
        }
    };
    let sample = &SAMPLES[usize::from(choice) % SAMPLES.len()];
    let storage = sample.forged("seg", |file| forgery::forge_segment(file, overwrite));
    let is_sound = options().check_in(storage.clone()).is_ok_and(|report| report.is_sound());
    let used = options().open_in(storage).and_then(|index| use_all(&index));
    assert!(!is_sound || used.is_ok(), "{used:?}");
}

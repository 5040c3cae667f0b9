//! Typed text, with each of its options: it never fails.
#![no_main]

use std::sync::LazyLock;

use trommel::{Query, Snapshot, Typed};
use trommel_fuzz::{Sample, assert_searches_agree};

static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| Sample::new(&[140, 10], "packed").snapshot());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&options, text)) = bytes.split_first() else { return };
    let mut typed = Typed::new(String::from_utf8_lossy(text));
    if options & 1 != 0 {
        typed = typed.prefix();
    }
    if options & 2 != 0 {
        typed = typed.typos();
    }
    let mut query = Query::from(typed);
    if options & 4 != 0 {
        query = query.in_fields(SNAPSHOT.schema().fields().map(|field| (field.name(), 1.5)));
    }
    assert_searches_agree(&SNAPSHOT, &query).unwrap();
});

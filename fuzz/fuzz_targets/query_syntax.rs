//! Lucene's syntax: a text is refused, or is a query that can be searched for and printed.
#![no_main]

use std::sync::LazyLock;

use trommel::{Error, Query, Snapshot};
use trommel_fuzz::{Sample, assert_searches_agree};

static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| Sample::new(&[140, 10], "packed").snapshot());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let query = match Query::parse(text) {
        Ok(query) => query,
        Err(Error::Syntax { position, .. }) => return assert!(position <= text.chars().count()),
        Err(_) => return,
    };
    let printed = query.to_string();
    let Ok(count) = assert_searches_agree(&SNAPSHOT, &query) else { return };
    match Query::parse(&printed).and_then(|again| SNAPSHOT.count(&again)) {
        // Printing adds brackets, which count as levels.
        Err(Error::Limit { .. }) => {}
        again => assert_eq!(again.expect(&printed), count, "{printed}"),
    }
});

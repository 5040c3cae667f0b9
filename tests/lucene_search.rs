//! Searches give Lucene's counts and scores.

mod search_cases;

use trommel::IndexOptions;
use trommel::format::Codec;

#[test]
fn every_recorded_answer_matches() {
    search_cases::check(IndexOptions::new(), Codec::DEFAULT_NAME);
}

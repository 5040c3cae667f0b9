//! A token buffer for each thread, kept between searches.

use std::cell::Cell;

use crate::analysis::Tokens;

/// A buffer that grew past this for one huge text is freed.
const KEPT_BYTES: usize = 1 << 18;

thread_local! {
    static TOKENS: Cell<Option<Box<Tokens>>> = const { Cell::new(None) };
}

/// Lends the thread's buffer. Analysing a few words takes less time than allocating one, and it remembers stems.
pub(crate) fn with_tokens<T>(work: impl FnOnce(&mut Tokens) -> T) -> T {
    let mut tokens = TOKENS.take().unwrap_or_default();
    let result = work(&mut tokens);
    if tokens.bytes().len() <= KEPT_BYTES {
        TOKENS.set(Some(tokens));
    }
    result
}

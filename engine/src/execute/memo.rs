//! Keeps what is dear to find in a segment, since a search may build several matchers there from one plan.

use std::cell::OnceCell;

use crate::Result;

pub(super) struct Memo<T>(OnceCell<T>);

impl<T> Memo<T> {
    pub fn new() -> Self {
        Self(OnceCell::new())
    }

    /// What `find` gave, calling it if need be.
    pub fn get_or_find(&self, find: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get() {
            Some(known) => Ok(known),
            None => find().map(|found| self.0.get_or_init(|| found)),
        }
    }
}

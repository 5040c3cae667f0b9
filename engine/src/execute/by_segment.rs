//! Keeps what is dear to find for as long as a search runs, since it may build several matchers from one plan.

use std::cell::OnceCell;

use crate::Result;

pub(super) struct BySegment<T>(Vec<OnceCell<T>>);

impl<T> BySegment<T> {
    pub fn new(segments: usize) -> Self {
        Self((0..segments).map(|_| OnceCell::new()).collect())
    }

    /// What `find` gave for the segment at `place`, calling it if need be.
    pub fn get_or_find(&self, place: usize, find: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0[place].get() {
            Some(known) => Ok(known),
            None => find().map(|found| self.0[place].get_or_init(|| found)),
        }
    }
}

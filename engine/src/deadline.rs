//! The time limit of a search.

use std::time::Instant;

use crate::{Error, Result};

/// When a search has to give up, if ever.
#[derive(Clone, Copy, Default)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    /// The earlier of this and `instant`.
    pub fn no_later_than(self, instant: Instant) -> Self {
        Self(Some(self.0.map_or(instant, |known| known.min(instant))))
    }

    #[inline]
    pub fn check(self) -> Result<()> {
        if self.0.is_some_and(|deadline| Instant::now() >= deadline) { Err(Error::TimedOut) } else { Ok(()) }
    }
}

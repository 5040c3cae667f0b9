//! Remembers what the index says about each word.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use crate::error::Result;

/// A full cache starts again, so endless new words cannot exhaust memory.
const BUDGET_BYTES: usize = 64 << 20;
/// Roughly what the map and the allocator spend on one word.
const ENTRY_BYTES: usize = 64;

/// A list per word, computed on first use and shared by threads.
pub(crate) struct WordCache<T>(RwLock<Contents<T>>);

struct Contents<T> {
    lists: HashMap<Box<str>, Arc<[T]>>,
    bytes: usize,
}

impl<T> WordCache<T> {
    pub(crate) fn new() -> Self {
        Self(RwLock::new(Contents { lists: HashMap::default(), bytes: 0 }))
    }

    pub(crate) fn get(&self, word: &str, compute: impl FnOnce() -> Result<Vec<T>>) -> Result<Arc<[T]>> {
        if let Some(list) = self.0.read().unwrap_or_else(PoisonError::into_inner).lists.get(word) {
            return Ok(list.clone());
        }
        let list: Arc<[T]> = compute()?.into();
        let mut contents = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if contents.bytes > BUDGET_BYTES {
            *contents = Contents { lists: HashMap::default(), bytes: 0 };
        }
        contents.bytes += ENTRY_BYTES + word.len() + size_of_val(&*list);
        contents.lists.insert(word.into(), list.clone());
        Ok(list)
    }
}

//! Maps files into memory. The only `unsafe` in Trommel is here.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use memmap2::Mmap;

/// The bytes of a finished file.
#[derive(Debug)]
pub struct FileBytes(Backing);

#[derive(Debug)]
enum Backing {
    Mapped(Mmap),
    Heap(Arc<Vec<u8>>),
}

impl FileBytes {
    pub(crate) fn map(file: &File) -> io::Result<Self> {
        // SAFETY: we never rewrite or truncate a finished file, and never reuse its name. Other programs must not
        // either, which the documentation of `Index` says.
        Ok(Self(Backing::Mapped(unsafe { Mmap::map(file)? })))
    }

    /// Hands the mapped pages back to the system's cache, so that reading a file through does not grow the process.
    pub(crate) fn release(&self) {
        #[cfg(unix)]
        if let Backing::Mapped(map) = &self.0 {
            // SAFETY: the map is shared and read-only, so a released page reads the same when it is touched again.
            // This is only a hint, and its failure changes nothing.
            let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }
}

impl From<Arc<Vec<u8>>> for FileBytes {
    fn from(bytes: Arc<Vec<u8>>) -> Self {
        Self(Backing::Heap(bytes))
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Backing::Mapped(map) => map,
            Backing::Heap(bytes) => bytes,
        }
    }
}

//! Arrays that give their memory back to the system when they are dropped.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};

/// A smaller array is not worth two system calls.
const LEAST_MAPPED_BYTES: usize = 128 << 10;

/// An array of a run. Allocators keep freed memory for the thread that took it, and any thread may make most of a
/// segment's runs, so on the heap they would come to take the writer's budget once for each thread.
pub(crate) enum Pages<T> {
    Heap(Vec<T>),
    Mapped(MmapMut),
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Self {
        Self::mapped(len).unwrap_or_else(|| Self::Heap(vec![T::zeroed(); len]))
    }

    pub fn copy_of(values: &[T]) -> Self {
        let Some(mut pages) = Self::mapped(values.len()) else { return Self::Heap(values.to_vec()) };
        pages.copy_from_slice(values);
        pages
    }

    fn mapped(len: usize) -> Option<Self> {
        let bytes = Some(len * size_of::<T>()).filter(|&bytes| bytes >= LEAST_MAPPED_BYTES)?;
        MmapOptions::new().len(bytes).populate().map_anon().ok().map(Self::Mapped)
    }

    pub fn byte_len(&self) -> usize {
        size_of_val(&self[..])
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

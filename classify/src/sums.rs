//! Sums over a few of very many columns.

use std::ops::AddAssign;

/// Adds up positive values by column, in time that does not depend on the number of columns.
pub(crate) struct Sums<T> {
    sums: Vec<T>,
    /// The columns in use come first. One spare place lets `add` write before it knows whether the column is new.
    used: Vec<u32>,
    len: usize,
}

impl<T: Copy + Default + PartialEq + AddAssign> Sums<T> {
    pub(crate) fn new(columns: usize) -> Self {
        Self { sums: vec![T::default(); columns], used: vec![0; columns + 1], len: 0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, column: u32, value: T) {
        let sum = &mut self.sums[column as usize];
        self.used[self.len] = column;
        self.len += usize::from(*sum == T::default() && value != T::default());
        *sum += value;
    }

    /// The sums, in order of first use. Running this to its end leaves all at zero.
    pub(crate) fn drain(&mut self) -> impl ExactSizeIterator<Item = (u32, T)> {
        let used = &self.used[..std::mem::take(&mut self.len)];
        used.iter().map(|&column| (column, std::mem::take(&mut self.sums[column as usize])))
    }
}

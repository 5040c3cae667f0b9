//! Rows of different lengths in one allocation, such as those of a sparse matrix.

use trommel_segment_format::prefetch;

/// A list of lists.
#[derive(Clone, Debug)]
pub(crate) struct Rows<E> {
    /// One more than there are rows.
    starts: Vec<usize>,
    entries: Vec<E>,
}

/// Rows of (column, value) entries.
pub(crate) type Sparse<T = ()> = Rows<(u32, T)>;

impl<E: Copy> Rows<E> {
    pub(crate) fn new() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[E] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    /// Starts loading the first entries of a row.
    #[inline(always)]
    pub(crate) fn prefetch_row(&self, row: usize) {
        (0..4).for_each(|line| prefetch(&self.entries, self.starts[row] + line * 64 / size_of::<E>()));
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[E]> + Clone {
        self.starts.windows(2).map(|bounds| &self.entries[bounds[0]..bounds[1]])
    }

    pub(crate) fn entries(&self) -> &[E] {
        &self.entries
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [E] {
        &mut self.entries
    }

    pub(crate) fn push_row(&mut self, entries: impl IntoIterator<Item = E>) {
        self.entries.extend(entries);
        self.starts.push(self.entries.len());
    }

    /// Lets `edit` change each row in place. It returns how many of the row's first entries to keep.
    pub(crate) fn edit_rows(&mut self, mut edit: impl FnMut(&mut [E]) -> usize) {
        let (mut start, mut written) = (0, 0);
        for end in &mut self.starts[1..] {
            let kept = edit(&mut self.entries[start..*end]);
            self.entries.copy_within(start..start + kept, written);
            written += kept;
            start = std::mem::replace(end, written);
        }
        self.entries.truncate(written);
        self.entries.shrink_to_fit();
    }
}

impl<T: Copy + Default> Sparse<T> {
    #[inline]
    pub(crate) fn columns(&self, row: usize) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_, T> {
        self.row(row).iter().map(|&(column, _)| column)
    }

    /// The matrix whose columns are `rows`. It has `columns` rows, each in ascending order.
    pub(crate) fn transposing<'a>(rows: impl Iterator<Item = &'a [(u32, T)]> + Clone, columns: usize) -> Self
    where
        T: 'a,
    {
        // Each start is kept one place late, so that filling a row moves it on to be the next row's start.
        let mut starts = vec![0; columns + 2];
        rows.clone().flatten().for_each(|&(column, _)| starts[column as usize + 2] += 1);
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut entries = vec![(0, T::default()); starts.pop().unwrap_or(0)];
        for (row, row_entries) in (0..).zip(rows) {
            for &(column, value) in row_entries {
                let next = &mut starts[column as usize + 1];
                entries[*next] = (row, value);
                *next += 1;
            }
        }
        Self { starts, entries }
    }
}

/// Moves the `keep` entries of greatest magnitude to the front, lower columns first among equals, and says how many
/// there are.
pub(crate) fn largest_first(entries: &mut [(u32, f32)], keep: usize) -> usize {
    if entries.len() > keep {
        entries.select_nth_unstable_by_key(keep, |&(column, value)| (!value.abs().to_bits(), column));
    }
    entries.len().min(keep)
}

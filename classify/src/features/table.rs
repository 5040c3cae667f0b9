//! A hash table whose lookups can be started early.
//!
//! A model's tables outgrow the processor's caches. A key's slot here has one address, known from its hash alone, so the
//! cache misses of a whole text can overlap. The standard table has no such address.

use std::hash::BuildHasher;

use trommel_segment_format::prefetch;

/// The number of a stem or a pair.
pub(crate) type Feature = u32;

/// What is not in a table.
pub(crate) const UNKNOWN: Feature = u32::MAX;

const FIRST_SLOTS: usize = 16;

/// From keys of `N` numbers, at most four, to features. It probes linearly, and is never more than half full.
pub(super) struct Table<const N: usize> {
    slots: Vec<([u32; N], Feature)>,
    len: usize,
    /// A hash's highest bits choose its slot, so growing writes the new slots in order.
    shift: u32,
    hasher: foldhash::quality::RandomState,
}

impl<const N: usize> Default for Table<N> {
    fn default() -> Self {
        Self::with_room(0)
    }
}

impl<const N: usize> Table<N> {
    pub(super) fn with_room(entries: usize) -> Self {
        let slots = (2 * entries).next_power_of_two().max(FIRST_SLOTS);
        let shift = u64::BITS - slots.ilog2();
        Self { slots: vec![([0; N], UNKNOWN); slots], len: 0, shift, hasher: Default::default() }
    }

    #[inline(always)]
    fn home(&self, key: [u32; N]) -> usize {
        let whole = key.iter().rev().fold(0, |whole, &part| whole << u32::BITS | u128::from(part));
        (self.hasher.hash_one(whole) >> self.shift) as usize
    }

    /// The slot that holds `key`, or the empty one that would.
    #[inline(always)]
    fn slot(&self, key: [u32; N]) -> usize {
        let mut at = self.home(key);
        loop {
            let (held, feature) = self.slots[at];
            // One branch for both, since a hit and a miss are about as likely.
            let difference = held.iter().zip(key).fold(0, |difference, (held, part)| difference | held ^ part);
            if difference.min(!feature) == 0 {
                return at;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// Starts loading what [`get`](Self::get) will read.
    #[inline(always)]
    pub(super) fn prefetch(&self, key: [u32; N]) {
        prefetch(&self.slots, self.home(key));
    }

    #[inline(always)]
    pub(super) fn get(&self, key: [u32; N]) -> Feature {
        self.slots[self.slot(key)].1
    }

    /// The feature of `key`, which becomes `new` if it has none.
    #[inline(always)]
    pub(super) fn get_or_insert(&mut self, key: [u32; N], new: Feature) -> Feature {
        if 2 * self.len >= self.slots.len() {
            self.grow();
        }
        let at = self.slot(key);
        let is_new = self.slots[at].1 == UNKNOWN;
        self.slots[at] = (key, std::hint::select_unpredictable(is_new, new, self.slots[at].1));
        self.len += usize::from(is_new);
        self.slots[at].1
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = Self { hasher: self.hasher.clone(), ..Self::with_room(self.slots.len()) };
        self.iter().for_each(|(key, feature)| _ = larger.get_or_insert(key, feature));
        *self = larger;
    }

    /// The entries, in an order that differs from run to run.
    pub(super) fn iter(&self) -> impl Iterator<Item = ([u32; N], Feature)> {
        self.slots.iter().copied().filter(|&(_, feature)| feature != UNKNOWN)
    }

    /// With new keys and features, and without the entries whose new feature is [`UNKNOWN`].
    pub(super) fn renumbered(&self, new_key: impl Fn([u32; N]) -> [u32; N], new: impl Fn(Feature) -> Feature) -> Self {
        let kept = self.iter().map(|(key, feature)| (key, new(feature))).filter(|&(_, feature)| feature != UNKNOWN);
        Self::of(&kept.map(|(key, feature)| (new_key(key), feature)).collect::<Vec<_>>())
    }

    pub(super) fn of(entries: &[([u32; N], Feature)]) -> Self {
        let mut table = Self::with_room(entries.len());
        for batch in entries.chunks(32) {
            batch.iter().for_each(|&(key, _)| table.prefetch(key));
            batch.iter().for_each(|&(key, feature)| _ = table.get_or_insert(key, feature));
        }
        table
    }
}

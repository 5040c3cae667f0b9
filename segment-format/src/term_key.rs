//! A term's first bytes as one number, by which terms are hashed, sorted and merged without touching their bytes.

/// Nearly all words are this short, and so have a key of their own.
const WHOLE_BYTES: usize = 11;
const TAG_BITS: u32 = 32;
/// The mark of every longer term.
const LONG: u8 = WHOLE_BYTES as u8 + 2;

/// By a term's length: the bits that its bytes take.
static MASKS: [u128; WHOLE_BYTES + 2] = {
    let mut masks = [!(u128::MAX >> (8 * WHOLE_BYTES)); WHOLE_BYTES + 2];
    let mut len = 0;
    while len < WHOLE_BYTES {
        masks[len] = !(u128::MAX >> (8 * len));
        len += 1;
    }
    masks
};

/// From the top: 11 bytes of the term, padded with zeros; its length plus one, or [`LONG`]; and a 32-bit tag that says
/// whose term it is. Keys order as their terms do, but that long terms may tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TermKey(u128);

impl TermKey {
    /// Bytes after a term's start that make [`new`](Self::new) quick.
    pub const PADDING: usize = 16;
    /// Before the key of any term.
    pub const NONE: Self = Self(0);
    /// After the key of any term.
    pub const END: Self = Self(u128::MAX);

    /// The key of the first `len` of `bytes`, with a tag of 0.
    #[inline(always)]
    pub fn new(bytes: &[u8], len: usize) -> Self {
        let first = bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes));
        let len = len.min(WHOLE_BYTES + 1);
        Self(u128::from_be_bytes(first) & MASKS[len] | (len as u128 + 1) << TAG_BITS)
    }

    /// Gives a tag to a key that has none.
    #[inline(always)]
    pub fn with_tag(self, tag: u32) -> Self {
        Self(self.0 | u128::from(tag))
    }

    #[inline(always)]
    pub fn tag(self) -> u32 {
        self.0 as u32
    }

    /// Whether the key holds only the start of its term.
    #[inline(always)]
    pub fn is_long(self) -> bool {
        (self.0 >> TAG_BITS) as u8 == LONG
    }

    /// Whether the keys differ in their tags at most. Unless they are long, their terms are then the same.
    #[inline(always)]
    pub fn ties_with(self, other: Self) -> bool {
        let differing = self.0 ^ other.0;
        (differing >> 64) as u64 | differing as u64 >> TAG_BITS == 0
    }

    /// Whether only the terms' bytes can order them. It is one comparison, as ties of short terms are hard to predict.
    #[inline(always)]
    pub fn is_long_tie_with(self, other: Self) -> bool {
        let differing = self.0 ^ other.0;
        (differing >> 64) as u64 | differing as u64 >> TAG_BITS | u64::from((self.0 >> TAG_BITS) as u8 ^ LONG) == 0
    }

    #[inline(always)]
    pub fn hash(self, seeds: [u64; 2]) -> usize {
        let product = u128::from((self.0 >> 64) as u64 ^ seeds[0]) * u128::from(self.0 as u64 >> TAG_BITS ^ seeds[1]);
        ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
    }
}

#[inline(never)]
fn padded(bytes: &[u8]) -> [u8; TermKey::PADDING] {
    let mut padded = [0; TermKey::PADDING];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_order_as_their_terms_do_and_only_long_ones_tie() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut term = || {
            let mut term = vec![0; random.usize(..15)];
            term.iter_mut().rev().take(4).for_each(|byte| *byte = [0, 1, 255][random.usize(..3)]);
            let followed = [&term[..], &vec![255; random.usize(..20)]].concat();
            (TermKey::new(&followed, term.len()), term)
        };
        for _ in 0..20_000 {
            let ((key, term), (other_key, other)) = (term(), term());
            assert!(TermKey::NONE < key && key.with_tag(u32::MAX) < TermKey::END);
            assert_eq!(key.is_long(), term.len() > WHOLE_BYTES);
            assert_eq!(key.with_tag(7).ties_with(other_key), key == other_key);
            assert!(key.cmp(&other_key) == term.cmp(&other) || (key == other_key && key.is_long()));
        }
    }
}

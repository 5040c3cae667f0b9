//! Streams of bits, lowest first.

/// The 8 bytes at `at`, with zeros for those past the end.
#[inline(always)]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(&word), _) => u64::from_le_bytes(word),
        (None, Some(&last)) => u64::from_le_bytes(last).unbounded_shr(64 - 8 * rest.len() as u32),
        (None, None) => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Appends bits to a buffer.
pub struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    pending: u128,
    fill: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, fill: 0 }
    }

    /// `bits` must fit in `count` bits.
    #[inline(always)]
    pub fn write(&mut self, bits: u64, count: u32) {
        self.pending |= u128::from(bits) << self.fill;
        self.fill += count;
        if self.fill >= 64 {
            self.out.extend((self.pending as u64).to_le_bytes());
            (self.pending, self.fill) = (self.pending >> 64, self.fill - 64);
        }
    }

    /// Pads the last byte with zeros.
    pub fn finish(self) {
        self.out.extend_from_slice(&self.pending.to_le_bytes()[..self.fill.div_ceil(8) as usize]);
    }
}

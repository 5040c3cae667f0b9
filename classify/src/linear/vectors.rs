//! The training vectors, at four bytes an entry. They are most of the memory that training takes.
//!
//! An entry is a feature in the high 24 bits, and the code of its value in the low 8.

use crate::features::Feature;
use crate::sparse::Rows;

/// Every feature of an entry is below this.
pub(super) const FEATURE_LIMIT: usize = 1 << 24;
/// A code keeps the highest four bits of a float's fraction.
const DROPPED_BITS: u32 = 19;
const ONE: u32 = 1.0_f32.to_bits();

const VALUES: [f32; 256] = {
    let (mut values, mut code) = ([0.0; 256], 0);
    while code < values.len() {
        values[code] = f32::from_bits(ONE - ((code as u32) << DROPPED_BITS));
        code += 1;
    }
    values
};

/// A row of entries per document.
pub(super) type Vectors = Rows<u32>;

/// The code of the value nearest to `value`, among some that fall from 1 to about 2⁻¹⁶ in steps of at most a sixteenth.
#[inline(always)]
pub(super) fn encode(value: f32) -> u8 {
    ((ONE + (1 << (DROPPED_BITS - 1))).saturating_sub(value.to_bits()) >> DROPPED_BITS).min(u8::MAX.into()) as u8
}

#[inline(always)]
pub(super) fn decode(code: u8) -> f32 {
    VALUES[usize::from(code)]
}

#[inline(always)]
pub(super) fn pack(feature: Feature, value: f32) -> u32 {
    debug_assert!((feature as usize) < FEATURE_LIMIT);
    feature << u8::BITS | u32::from(encode(value))
}

/// The features and values of some entries.
#[inline(always)]
pub(super) fn unpack(entries: &[u32]) -> impl ExactSizeIterator<Item = (Feature, f32)> {
    entries.iter().map(|&entry| (entry >> u8::BITS, decode(entry as u8)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_keeps_its_feature_and_nearly_its_value() {
        let last = FEATURE_LIMIT as Feature - 1;
        for value in (0..1000).map(|step| 0.99_f32.powi(step)) {
            let (feature, kept) = unpack(&[pack(last, value)]).next().unwrap();
            assert!(feature == last && (kept - value).abs() <= value / 32.0, "{value} became {kept}");
        }
        assert!((0..=u8::MAX).all(|code| encode(decode(code)) == code));
        assert_eq!([1.001, 1e-9, 0.0].map(encode), [0, u8::MAX, u8::MAX]);
    }
}

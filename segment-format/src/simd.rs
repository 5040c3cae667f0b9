//! Chooses the instruction set.

/// The instruction set that kernels run on.
pub fn simd_level() -> fearless_simd::Level {
    fearless_simd::Level::new()
}

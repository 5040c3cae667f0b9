//! Chooses the instruction set that every kernel runs on.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The instruction sets of this machine by name, from the portable one to the best.
pub fn simd_levels() -> Vec<(&'static str, Level)> {
    #[cfg(target_arch = "x86_64")]
    let better = [
        Level::new().as_sse4_2().map(|token| ("sse4.2", Level::Sse4_2(token))),
        Level::new().as_avx2().map(|token| ("avx2", Level::Avx2(token))),
        Level::new().as_avx512().map(|token| ("avx512", Level::Avx512(token))),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let better = [None];
    std::iter::once(("portable", Level::baseline())).chain(better.into_iter().flatten()).collect()
}

/// The best instruction set of this machine, unless the environment variable `TROMMEL_SIMD` names a lesser one:
/// `portable`, `sse4.2` or `avx2`. On ARM the portable kernels are NEON's.
#[inline]
pub fn simd_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let cap = std::env::var("TROMMEL_SIMD").unwrap_or_default();
        let levels = simd_levels();
        levels.iter().find(|(name, _)| name.eq_ignore_ascii_case(&cap)).unwrap_or(&levels[levels.len() - 1]).1
    });
    *LEVEL
}

/// Asks the processor to start loading `values[at]`. Any `at` is harmless.
#[inline(always)]
pub fn prefetch<T>(values: &[T], at: usize) {
    let address = values.as_ptr().wrapping_add(at).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            hint(sse2, address);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

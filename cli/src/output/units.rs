//! Quantities as people read them.

use std::time::Duration;

/// `1,234,567`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 document` or `1,200 documents`, for a noun whose plural adds an s.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `1.25 MiB`.
pub fn bytes(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string()
}

/// `12.3 µs`, `4.5 ms` or `1.20 s`.
pub fn duration(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 1e-3 => format!("{:.1} µs", seconds * 1e6),
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

/// `91.2%` for 0.912.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A bar that is `share` of `width` columns long.
pub fn bar(share: f64, width: usize) -> String {
    let halves = (share.clamp(0.0, 1.0) * 2.0 * width as f64).round() as usize;
    "━".repeat(halves / 2) + if halves % 2 == 1 { "╸" } else { "" }
}

//! Chooses what to merge. Only neighbours are merged, so documents keep their order.

use std::ops::{Range, RangeInclusive};

/// How many segments a merge joins.
const WINDOW: RangeInclusive<usize> = 8..=32;
/// A merge must make a segment this many times its largest input, so a document is rewritten only a few times.
const LEAST_GROWTH: u64 = 4;
/// A merge of this little costs less than its commit, however uneven its inputs.
const TINY_BYTES: u64 = 64 << 10;
/// Segments are joined no further than this, which also bounds the time that one merge takes.
const MOST_BYTES: u64 = 4 << 30;
/// With this many segments, the cheapest merge is made even if it is uneven.
const CROWD: usize = 48;

/// What the policy knows of a segment.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub bytes: u64,
    pub doc_count: u32,
    pub deleted_count: u32,
    pub is_merging: bool,
}

impl Candidate {
    fn live_bytes(&self) -> u64 {
        (self.bytes as f64 * f64::from(self.doc_count - self.deleted_count) / f64::from(self.doc_count)) as u64
    }
}

/// The segments to merge next: the window that costs least for each segment that it removes, or else a segment of
/// which over a third is deleted.
pub(super) fn choose(segments: &[Candidate]) -> Option<Range<usize>> {
    let mut best: Option<((bool, u64), Range<usize>)> = None;
    for start in 0..segments.len() {
        let (mut total, mut largest) = (0, 0);
        let free = segments[start..].iter().take_while(|segment| !segment.is_merging);
        for (count, segment) in (1..=*WINDOW.end()).zip(free) {
            (total, largest) = (total + segment.live_bytes(), largest.max(segment.live_bytes()));
            let is_uneven = largest * LEAST_GROWTH > total && total > TINY_BYTES;
            if WINDOW.contains(&count) && total <= MOST_BYTES && (!is_uneven || segments.len() >= CROWD) {
                let cost = (is_uneven, total / (count as u64 - 1));
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, start..start + count));
                }
            }
        }
    }
    let is_wasteful = |segment: &Candidate| !segment.is_merging && segment.deleted_count > segment.doc_count / 3;
    best.map(|(_, window)| window).or_else(|| segments.iter().position(is_wasteful).map(|at| at..at + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_sizes(sizes: impl IntoIterator<Item = u64>) -> Vec<Candidate> {
        sizes.into_iter().map(|bytes| Candidate { bytes, doc_count: 9, deleted_count: 0, is_merging: false }).collect()
    }

    #[test]
    fn eight_like_neighbours_merge_without_a_large_one() {
        assert_eq!(choose(&of_sizes([1 << 20; 7])), None);
        assert_eq!(choose(&of_sizes([1 << 30].into_iter().chain([1 << 20; 7]))), None);
        assert_eq!(choose(&of_sizes([1 << 30].into_iter().chain([1 << 20; 8]))), Some(1..9));
        assert_eq!(choose(&of_sizes([1 << 30; 8])), None);
    }

    #[test]
    fn a_running_merge_parts_its_neighbours() {
        let mut segments = of_sizes([1 << 20; 12]);
        segments[3].is_merging = true;
        assert_eq!(choose(&segments), Some(4..12));
        segments[4].is_merging = true;
        assert_eq!(choose(&segments), None);
    }

    #[test]
    fn deletions_count_only_above_a_third() {
        let mut segments = of_sizes([100, 100]);
        segments[1].deleted_count = 3;
        assert_eq!(choose(&segments), None);
        segments[1].deleted_count = 4;
        assert_eq!(choose(&segments), Some(1..2));
    }

    #[test]
    fn any_sizes_leave_few_segments_and_little_rewriting() {
        for (seed, largest_bits) in [(1, 11), (2, 16), (3, 22)] {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut segments, mut added, mut rewritten) = (Vec::new(), 0, 0);
            for _ in 0..5_000 {
                let bytes = 1 << random.u32(10..largest_bits);
                added += bytes;
                segments.extend(of_sizes([bytes]));
                while let Some(window) = choose(&segments) {
                    let bytes = segments[window.clone()].iter().map(|segment| segment.bytes).sum();
                    rewritten += bytes;
                    segments.splice(window, of_sizes([bytes]));
                }
                assert!(segments.len() < CROWD, "seed {seed}");
            }
            assert!(rewritten < 10 * added, "seed {seed}: {rewritten} of {added}");
        }
    }
}

//! Keeps the best hits in a buffer that is cut by selection when it fills.

use trommel_segment_format::{BLOCK, Block, Lanes, each_lane};

use crate::snapshot::DocId;

/// A match and its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredDoc {
    /// The document's number in the snapshot.
    pub doc: DocId,
    /// Its score.
    pub score: f32,
}

/// Sorts as hits rank: a lower key has a higher score, or the same score and an earlier document.
type Key = u64;

#[inline(always)]
fn key(doc: DocId, score: f32) -> Key {
    Key::from(!score.to_bits()) << 32 | Key::from(doc)
}

fn hit(key: Key) -> ScoredDoc {
    ScoredDoc { doc: key as u32, score: f32::from_bits(!(key >> 32) as u32) }
}

pub struct TopK {
    k: usize,
    keys: Vec<Key>,
    /// No lower key enters.
    least: Key,
    /// The `k`th best key at the last cut.
    worst: Key,
    /// The number of the current segment's first document.
    base: DocId,
}

impl TopK {
    /// `k` is at least 1, and at most the number of documents. With `after`, only hits that rank after it enter.
    pub fn new(k: usize, after: Option<ScoredDoc>) -> Self {
        let least = after.map_or(0, |hit| key(hit.doc, hit.score).saturating_add(1));
        Self { k, keys: Vec::with_capacity((2 * k).min(1 << 12) + BLOCK), least, worst: Key::MAX, base: 0 }
    }

    pub fn k(&self) -> usize {
        self.k
    }

    /// Whether any `k` matches give a floor, as they do not if the best are turned away.
    pub fn is_first_page(&self) -> bool {
        self.least == 0
    }

    /// Goes on with the segment that starts at `base`.
    pub fn enter(&mut self, base: DocId) {
        self.base = base;
    }

    fn is_full(&self) -> bool {
        self.worst != Key::MAX
    }

    /// The least score with which a document of the segment, from `doc` on, could enter.
    #[inline]
    pub fn floor_from(&self, doc: u32) -> f64 {
        let worst = hit(self.worst);
        match self.base + doc >= worst.doc {
            _ if !self.is_full() => f64::NEG_INFINITY,
            true => worst.score.next_up().into(),
            false => worst.score.into(),
        }
    }

    /// Takes hits in any order, but none twice.
    #[inline]
    pub fn offer(&mut self, docs: &Block, lanes: Lanes, scores: &[f32; BLOCK]) {
        if lanes == 0 {
            return;
        }
        let (start, mut taken) = (self.keys.len(), 0);
        self.keys.resize(start + lanes.count_ones() as usize, 0);
        let room = &mut self.keys[start..];
        for lane in each_lane(lanes) {
            let key = key(self.base + docs[lane], scores[lane]);
            room[taken] = key;
            taken += usize::from((self.least <= key) & (key < self.worst));
        }
        self.keys.truncate(start + taken);
        if self.keys.len() >= self.k + if self.is_full() { self.slack() } else { 0 } {
            self.cut();
        }
    }

    /// How many keys past `k` set off a cut. A small buffer is cut so quickly that a fresh floor is worth more.
    fn slack(&self) -> usize {
        if self.k < 16 { 1 } else { self.k }
    }

    /// Brings the floor up to date.
    pub fn tighten(&mut self) {
        if self.keys.len() > self.k {
            self.cut();
        }
    }

    fn cut(&mut self) {
        self.worst = *self.keys.select_nth_unstable(self.k - 1).1;
        self.keys.truncate(self.k);
    }

    /// The hits, best first.
    pub fn finish(mut self) -> Vec<ScoredDoc> {
        self.tighten();
        self.keys.sort_unstable();
        self.keys.into_iter().map(hit).collect()
    }
}

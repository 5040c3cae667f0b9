//! Counts the matches of a sloppy phrase in one document.
//!
//! A word's *offset* is its position less its place in the phrase. A match is a choice of one occurrence for each word,
//! none twice, whose offsets span at most the slop. For each offset that a choice can start at, the tightest choice
//! counts 1 / (1 + span), so closer matches score higher and a slop of 0 counts exact phrases.

use trommel_segment_format::PositionList;

pub struct Sloppy {
    slop: i64,
    /// By term, and then by place. A repeated word takes its occurrences in order.
    words: Vec<Word>,
}

struct Word {
    /// Its number among the caller's.
    number: usize,
    place: i64,
    term: usize,
    /// The index of the chosen occurrence.
    chosen: usize,
}

impl Sloppy {
    /// Each word is its place, and a number that is equal for equal terms.
    pub fn new(slop: u32, words: impl Iterator<Item = (u32, usize)>) -> Self {
        let word =
            |(number, (place, term)): (usize, (u32, usize))| Word { number, place: place.into(), term, chosen: 0 };
        let mut words: Vec<_> = words.enumerate().map(word).collect();
        words.sort_unstable_by_key(|word| (word.term, word.place));
        Self { slop: slop.into(), words }
    }

    /// `positions` gives those of the word with a number.
    #[inline]
    pub fn frequency<'p>(&mut self, positions: impl Fn(usize) -> PositionList<'p>) -> f32 {
        self.words.iter_mut().for_each(|word| word.chosen = 0);
        let (mut frequency, mut least_offset) = (0.0, i64::MIN);
        loop {
            let (mut low, mut high, mut before) = (i64::MAX, i64::MIN, (usize::MAX, 0));
            for word in &mut self.words {
                let positions = positions(word.number);
                if before.0 == word.term {
                    word.chosen = word.chosen.max(before.1 + 1);
                }
                let offset = loop {
                    if word.chosen >= positions.count() {
                        return frequency;
                    }
                    let offset = i64::from(positions.get(word.chosen)) - word.place;
                    if offset >= least_offset {
                        break offset;
                    }
                    word.chosen += 1;
                };
                (low, high, before) = (low.min(offset), high.max(offset), (word.term, word.chosen));
            }
            if high - low <= self.slop {
                frequency += 1.0 / (1 + high - low) as f32;
            }
            least_offset = (low + 1).max(high - self.slop);
        }
    }
}

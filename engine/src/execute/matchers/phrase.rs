//! A phrase: the documents that have all its words, and then the places where they stand side by side.

use fearless_simd::dispatch;
use trommel_segment_format::{
    BLOCK, Block, DocSet, FieldReader, Lanes, PositionLists, TermInfo, each_lane, flagged_lanes, simd_level,
};

use super::matcher::{Matcher, NO_FLOOR, Scope, Scores};
use super::sloppy::Sloppy;
use super::term::{Scorer, Term};
use crate::Result;

struct Word<'s> {
    term: Term<'s>,
    /// Its place in the phrase.
    place: u32,
    positions: PositionLists<'s>,
}

/// Where the phrase may start in one document of the batch. The position wraps if it would be negative.
#[derive(Clone, Copy, Default)]
pub struct Start {
    pub lane: u32,
    pub position: u32,
}

pub struct Phrase<'s> {
    /// The rarest first. Its score with the phrase's weight bounds that of an exact phrase, which is never more frequent.
    words: Vec<Word<'s>>,
    scorer: Option<Scorer<'s>>,
    sloppy: Option<Sloppy>,
    starts: Vec<Start>,
    freqs: Scores,
}

impl<'s> Phrase<'s> {
    /// Each word comes with its place. There is at least one.
    pub fn new(
        field: FieldReader<'s>,
        mut terms: Vec<(u32, &TermInfo)>,
        slop: u32,
        scorer: Option<Scorer<'s>>,
    ) -> Result<Self> {
        terms.sort_unstable_by_key(|(_, term)| term.doc_freq);
        let sloppy = (slop > 0).then(|| Sloppy::new(slop, terms.iter().map(|&(place, term)| (place, term.ordinal))));
        let mut words = Vec::with_capacity(terms.len());
        for (place, term) in terms {
            let term = Term::new(field.postings(term)?, scorer.filter(|_| slop == 0));
            words.push(Word { term, place, positions: PositionLists::default() });
        }
        Ok(Self { words, scorer, sloppy, starts: Vec::with_capacity(2 * BLOCK), freqs: [0.0; BLOCK] })
    }

    /// Where an exact phrase starts in the last batch, in order.
    pub(super) fn starts(&self) -> &[Start] {
        &self.starts
    }

    /// Adds to `set` the documents that have the rarest word.
    pub(super) fn add_candidates(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        self.words[0].term.add_to(set, scope)
    }

    /// Narrows lanes that have the rarest word to those that have the phrase.
    fn confirm(&mut self, docs: &Block, mut lanes: Lanes, floor: f64) -> Result<Lanes> {
        for word in &mut self.words[1..] {
            lanes = word.term.postings.probe(docs, lanes)?;
            if lanes == 0 {
                return Ok(0);
            }
        }
        if floor > 0.0 {
            lanes = self.words[0].term.score(docs, lanes, floor, &mut self.freqs)?;
        }
        match &mut self.sloppy {
            _ if lanes == 0 => Ok(0),
            None => self.side_by_side(docs, lanes),
            Some(sloppy) => {
                self.words
                    .iter_mut()
                    .try_for_each(|word| word.term.postings.locate(docs, lanes, &mut word.positions))?;
                Ok(each_lane(lanes).fold(0, |found, lane| {
                    self.freqs[lane] = sloppy.frequency(|word| self.words[word].positions.lane(lane));
                    found | Lanes::from(self.freqs[lane] > 0.0) << lane
                }))
            }
        }
    }

    /// Lists the starts that the rarest word allows, and thins the list out word by word.
    fn side_by_side(&mut self, docs: &Block, mut lanes: Lanes) -> Result<Lanes> {
        let Self { words, starts, .. } = self;
        // Both are located before either is read, so that their positions load at the same time.
        words.iter_mut().take(2).try_for_each(|word| word.term.postings.locate(docs, lanes, &mut word.positions))?;
        starts.clear();
        let rarest = &words[0];
        dispatch!(simd_level(), _ => {
            let (positions, place, mut list) = (rarest.positions.lanes(), rarest.place, std::mem::take(starts));
            for lane in each_lane(lanes) {
                let positions = positions(lane);
                for index in 0..positions.count() {
                    list.push(Start { lane: lane as u32, position: positions.get(index).wrapping_sub(place) });
                }
            }
            *starts = list;
        });
        for (index, word) in words.iter_mut().enumerate().skip(1) {
            if index > 1 {
                word.term.postings.locate(docs, lanes, &mut word.positions)?;
            }
            lanes = dispatch!(simd_level(), simd => {
                let (mut flags, mut kept, list, place) = ([0; BLOCK], 0, &mut starts[..], word.place);
                let positions = word.positions.lanes();
                for at in 0..list.len() {
                    let start = list[at];
                    let lane = start.lane as usize % BLOCK;
                    let found = positions(lane).contains(simd, start.position.wrapping_add(place));
                    list[kept] = start;
                    kept += usize::from(found);
                    flags[lane] |= u8::from(found);
                }
                starts.truncate(kept);
                flagged_lanes(simd, &flags)
            });
            if lanes == 0 {
                break;
            }
        }
        Ok(lanes)
    }
}

impl Matcher for Phrase<'_> {
    fn cost(&self) -> u64 {
        self.words[0].term.cost()
    }

    fn max_score(&self) -> f32 {
        match &self.scorer {
            Some(scorer) if self.sloppy.is_some() => scorer.weight(),
            _ => self.words.iter().map(|word| word.term.max_score()).fold(f32::INFINITY, f32::min),
        }
    }

    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>> {
        self.words[0].term.lead(floor, docs)?.map(|lanes| self.confirm(docs, lanes, floor)).transpose()
    }

    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        match self.words[0].term.probe(docs, lanes)? {
            0 => Ok(0),
            lanes => self.confirm(docs, lanes, NO_FLOOR),
        }
    }

    fn score(&mut self, docs: &Block, lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes> {
        let Some(scorer) = &self.scorer else {
            *scores = [0.0; BLOCK];
            return Ok(lanes);
        };
        if self.sloppy.is_none() {
            self.freqs = [0.0; BLOCK];
            self.starts.iter().for_each(|start| self.freqs[start.lane as usize % BLOCK] += 1.0);
        }
        Ok(scorer.score(docs, lanes, |lane| self.freqs[lane], floor, scores))
    }

    fn frequency(&self, _: u32) -> f32 {
        self.freqs[0]
    }
}

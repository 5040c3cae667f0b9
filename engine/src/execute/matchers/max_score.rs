//! Leads a union in document order by MaxScore (Turtle and Flood, 1995), a window of documents at a time.
//!
//! The *essential* clauses are added up term by term. The others, which together cannot reach the floor, are only
//! probed for the documents that are still in the running.

use trommel_segment_format::{BLOCK, Block, Lanes, each_lane, first_lanes, ones};

use super::clauses::{Clause, add_optional, most_of};
use super::gate::Gate;
use super::matcher::{Scope, Scores};
use super::tally::{SUM_ERROR, Tally};
use crate::Result;

const WINDOW: usize = 4096;
/// Clauses stay essential until the others add up to less than this share of the floor. Nearer to the floor, too many
/// documents would have to be probed.
const PROBED_SHARE: f64 = 0.65;

pub struct MaxScore {
    /// One for each essential clause. These are the first ones.
    streams: Vec<Stream>,
    window: Window,
    /// Documents in the running with their essential sums, and how many have been handed out.
    candidates: Vec<(u32, f64)>,
    handed_out: usize,
}

impl MaxScore {
    pub fn new(clauses: usize) -> Self {
        let stream = |_| Stream { docs: [0; BLOCK], scores: [0.0; BLOCK], left: 0..0, is_over: false };
        let sums = vec![0.0; WINDOW].try_into().expect("the length is the window's");
        let window = Window { sums, touched: Vec::new(), marks: [0; WINDOW / 64] };
        Self { streams: (0..clauses).map(stream).collect(), window, candidates: Vec::new(), handed_out: 0 }
    }

    /// Makes the next batch of documents whose sums may reach `needed`, and puts the sums in `tally`.
    pub fn lead(
        &mut self,
        (clauses, gate): (&mut [Clause], &mut Gate),
        needed: f64,
        docs: &mut Block,
        tally: &mut Tally,
        scope: Scope,
    ) -> Result<Option<Lanes>> {
        if self.handed_out == self.candidates.len() {
            self.find_candidates(clauses, gate, needed, scope)?;
        }
        let batch = self.candidates[self.handed_out..].iter().take(BLOCK);
        let count = batch.len();
        for (lane, &(doc, sum)) in batch.enumerate() {
            (docs[lane], tally.sums[lane]) = (doc, sum);
        }
        self.handed_out += count;
        if count == 0 {
            return Ok(None);
        }
        let lanes = gate.after_scoring(docs, first_lanes(count))?;
        add_optional(&mut clauses[self.streams.len()..], tally, docs, lanes, needed).map(Some)
    }

    fn find_candidates(&mut self, clauses: &mut [Clause], gate: &mut Gate, needed: f64, scope: Scope) -> Result<()> {
        self.candidates.clear();
        self.handed_out = 0;
        let most = most_of(clauses);
        if most < needed {
            return Ok(());
        }
        // A clause that is far dearer than all before it is not worth keeping.
        let mut cost_before: u64 = clauses[..self.streams.len()].iter().map(|clause| clause.cost).sum();
        while let Some(last) = self.streams.len().checked_sub(1).map(|last| &clauses[last]) {
            cost_before -= last.cost;
            if last.onwards() >= if last.cost > 4 * cost_before { needed } else { needed * PROBED_SHARE } {
                break;
            }
            self.streams.pop();
        }
        let essential_needed = needed - most_of(&clauses[self.streams.len()..]);
        let floor_of = |clause: &Clause| needed - (most * (1.0 + SUM_ERROR) - clause.max_score);
        while self.candidates.len() < BLOCK / 2 {
            let mut start = u32::MAX;
            for (stream, clause) in self.streams.iter_mut().zip(&mut *clauses) {
                if stream.fill(floor_of(clause), clause, gate, scope)? {
                    start = start.min(stream.docs[stream.left.start]);
                }
            }
            if start == u32::MAX {
                break;
            }
            for (stream, clause) in self.streams.iter_mut().zip(&mut *clauses) {
                while stream.fill(floor_of(clause), clause, gate, scope)? {
                    stream.left.start += self.window.add(start, stream, essential_needed);
                    if !stream.left.is_empty() {
                        break;
                    }
                }
            }
            self.window.drain(start, &mut self.candidates);
        }
        Ok(())
    }
}

/// A clause's current batch, scored and without gaps.
struct Stream {
    docs: Block,
    scores: Scores,
    left: std::ops::Range<usize>,
    is_over: bool,
}

impl Stream {
    /// Says whether a document is left.
    #[inline]
    fn fill(&mut self, floor: f64, clause: &mut Clause, gate: &mut Gate, scope: Scope) -> Result<bool> {
        while self.left.is_empty() && !self.is_over {
            scope.deadline.check()?;
            let Some(lanes) = clause.matcher.lead(floor, &mut self.docs)? else {
                self.is_over = true;
                break;
            };
            let mut lanes = gate.before_scoring(&self.docs, lanes)?;
            if lanes != 0 {
                lanes = clause.matcher.score(&self.docs, lanes, floor, &mut self.scores)?;
            }
            self.left = 0..lanes.trailing_ones() as usize;
            for lane in each_lane(lanes & !first_lanes(self.left.end)) {
                let to = self.left.end % BLOCK;
                (self.docs[to], self.scores[to]) = (self.docs[lane], self.scores[lane]);
                self.left.end += 1;
            }
        }
        Ok(!self.is_over)
    }
}

struct Window {
    sums: Box<[f64; WINDOW]>,
    /// The sums to clear.
    touched: Vec<u16>,
    /// The sums that are high enough.
    marks: [u64; WINDOW / 64],
}

impl Window {
    /// Adds the documents of `stream` that are in the window at `start`, and gives their number.
    #[inline]
    fn add(&mut self, start: u32, stream: &Stream, needed: f64) -> usize {
        let (docs, scores) = (&stream.docs[stream.left.clone()], &stream.scores[stream.left.clone()]);
        let (sums, marks, mut count) = (&mut *self.sums, &mut self.marks, 0);
        for (&doc, &score) in docs.iter().zip(scores) {
            let slot = doc.wrapping_sub(start) as usize;
            let Some(sum) = sums.get_mut(slot) else { break };
            *sum += f64::from(score);
            if *sum >= needed {
                marks[slot / 64] |= 1 << (slot % 64);
            }
            count += 1;
        }
        self.touched.extend(docs[..count].iter().map(|&doc| doc.wrapping_sub(start) as u16));
        count
    }

    fn drain(&mut self, start: u32, candidates: &mut Vec<(u32, f64)>) {
        for (index, word) in self.marks.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            for slot in ones(std::mem::take(word)).map(|bit| index * 64 + bit) {
                candidates.push((start + slot as u32, self.sums[slot]));
            }
        }
        let sums = &mut *self.sums;
        self.touched.drain(..).for_each(|slot| sums[usize::from(slot) % WINDOW] = 0.0);
    }
}

//! What every algorithm can do.

use trommel_segment_format::{BLOCK, Bits, Block, DocSet, Lanes, each_lane, lanes_end};

use super::top_k::TopK;
use crate::Result;
use crate::deadline::Deadline;

/// A score for each lane.
pub type Scores = [f32; BLOCK];
pub type Boxed<'s> = Box<dyn Matcher + 's>;

/// The floor that every match reaches.
pub const NO_FLOOR: f64 = f64::NEG_INFINITY;

/// What all matchers of one segment share.
#[derive(Clone, Copy)]
pub struct Scope {
    pub doc_count: u32,
    pub deadline: Deadline,
    /// Whether a scan of a column is worth its memory, because another matcher will need it too.
    pub keeps_scans: bool,
}

/// The matches of a query in one segment.
///
/// A *batch* is up to 128 ascending documents, with lanes that say which of them count. A matcher *leads* by making
/// batches, once through the segment; it can be *probed* with anyone's batches at any time.
///
/// A *floor* is the least score that the caller has a use for. A match below it may be dropped, or scored too low.
pub trait Matcher {
    /// About how many documents leading would go through.
    fn cost(&self) -> u64;

    /// No match scores higher.
    fn max_score(&self) -> f32;

    /// Makes the next batch, which may be empty, or gives `None` at the end. The floor must never fall.
    fn lead(&mut self, floor: f64, docs: &mut Block) -> Result<Option<Lanes>>;

    /// Offers to take the batches out of order, so that the `k` best matches may come sooner. Says whether they will.
    fn lead_best_first(&mut self, _k: usize) -> bool {
        false
    }

    /// Those of `lanes` that match.
    fn probe(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes>;

    /// Scores some lanes that the last `lead` or `probe` gave, once, and gives those that may reach the floor.
    fn score(&mut self, docs: &Block, lanes: Lanes, floor: f64, scores: &mut Scores) -> Result<Lanes>;

    /// For an explanation: the frequency that BM25 was given for the first lane, which has just been scored.
    fn frequency(&self, _doc: u32) -> f32 {
        1.0
    }

    /// The matches, if they are at hand as a bitmap.
    fn bits(&self) -> Option<Bits<'_>> {
        None
    }

    /// Whether `count` and `add_to` are much faster than leading.
    fn is_bulk(&self) -> bool {
        false
    }

    /// Counts the matches, in place of leading.
    fn count(&mut self, scope: Scope) -> Result<u32> {
        count_by_leading(self, scope)
    }

    /// Adds the matches to `set`, in place of leading.
    fn add_to(&mut self, set: &mut DocSet, scope: Scope) -> Result<()> {
        add_by_leading(self, set, scope)
    }

    /// Offers `top` every match that could enter it, in place of leading.
    fn rank(&mut self, top: &mut TopK, scope: Scope) -> Result<()> {
        rank_by_leading(self, top, scope)
    }
}

/// Leads through all matches. `visit` sees each batch that has one.
pub fn each_batch<M: Matcher + ?Sized>(
    matcher: &mut M,
    scope: Scope,
    mut visit: impl FnMut(&mut M, &Block, Lanes) -> Result<()>,
) -> Result<()> {
    let mut docs = [0; BLOCK];
    while let Some(lanes) = matcher.lead(NO_FLOOR, &mut docs)? {
        scope.deadline.check()?;
        if lanes != 0 {
            visit(matcher, &docs, lanes)?;
        }
    }
    Ok(())
}

pub fn collect_set<M: Matcher + ?Sized>(matcher: &mut M, scope: Scope) -> Result<DocSet> {
    let mut set = DocSet::empty(scope.doc_count);
    matcher.add_to(&mut set, scope)?;
    Ok(set)
}

/// Lends the matches as a bitmap, in place of leading.
pub(super) fn with_bits<T>(matcher: &mut dyn Matcher, scope: Scope, work: impl FnOnce(Bits) -> T) -> Result<T> {
    match matcher.bits() {
        Some(bits) => Ok(work(bits)),
        None => Ok(work(collect_set(matcher, scope)?.bits())),
    }
}

pub(super) fn count_by_leading<M: Matcher + ?Sized>(matcher: &mut M, scope: Scope) -> Result<u32> {
    let mut count = 0;
    each_batch(matcher, scope, |_, _, lanes| {
        count += lanes.count_ones();
        Ok(())
    })?;
    Ok(count)
}

pub(super) fn add_by_leading<M: Matcher + ?Sized>(matcher: &mut M, set: &mut DocSet, scope: Scope) -> Result<()> {
    each_batch(matcher, scope, |_, docs, lanes| {
        each_lane(lanes).for_each(|lane| set.insert(docs[lane]));
        Ok(())
    })
}

pub(super) fn rank_by_leading<M: Matcher + ?Sized>(matcher: &mut M, top: &mut TopK, scope: Scope) -> Result<()> {
    let (mut docs, mut scores) = ([0; BLOCK], [0.0; BLOCK]);
    let (max_score, mut floor) = (f64::from(matcher.max_score()), top.floor_from(0));
    let is_in_order = floor > 0.0 || !matcher.lead_best_first(top.k());
    while floor <= max_score
        && let Some(lanes) = matcher.lead(floor, &mut docs)?
    {
        scope.deadline.check()?;
        if lanes != 0 {
            let kept = matcher.score(&docs, lanes, floor, &mut scores)?;
            top.offer(&docs, kept, &scores);
            floor = top.floor_from(if is_in_order { docs[lanes_end(lanes) - 1] } else { 0 });
        }
    }
    Ok(())
}

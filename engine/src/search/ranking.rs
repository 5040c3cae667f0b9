//! Keeps the first hits in the order of several keys.
//!
//! Within a segment every key is a number, its rank; a keyword's comes from its ordinal. The cursor and the worst hit
//! kept so far are turned into ranks on entering a segment, and only that segment's best become strings on leaving.

use std::cmp::{Ordering, Reverse};

use fearless_simd::dispatch;
use trommel_segment_format::simd_level;

use super::sort::{Place, SortValue, score_key};
use super::values::{Batch, SegmentValues};
use crate::SegmentView;
use crate::error::Result;
use crate::model::{FieldId, Kind};

/// A key's value within one segment. Lower sorts first.
type Rank = u128;
const MISSING: Rank = 1 << 64;
/// Matches are tested this many at a time, with no branch for each.
const LANES: usize = 32;

/// One key of a sort, checked against the schema.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Score,
    Field { id: FieldId, kind: Kind, descending: bool },
}

impl Key {
    /// Whether a cursor's value can be one of this key.
    pub fn fits(&self, value: &SortValue) -> bool {
        match (self, value) {
            (Self::Field { kind: Kind::Keyword, descending, .. }, SortValue::Ascending(_)) => !descending,
            (Self::Field { kind: Kind::Keyword, descending, .. }, SortValue::Descending(_)) => *descending,
            (Self::Field { kind: Kind::Keyword, .. }, SortValue::Number(_)) => false,
            (_, value) => matches!(value, SortValue::Number(_) | SortValue::Missing),
        }
    }
}

/// A hit, and where it stands.
pub(super) struct Ranked {
    pub place: Place,
    pub score: f32,
}

pub(super) struct Ranking<'s> {
    keys: &'s [Key],
    limit: usize,
    after: Option<&'s Place>,
    /// The best of the segments that are done, in order.
    best: Vec<Ranked>,
    current: Option<SegmentRanking<'s>>,
}

impl<'s> Ranking<'s> {
    /// `limit` is at least 1, and there is a key.
    pub fn new(keys: &'s [Key], limit: usize, after: Option<&'s Place>) -> Self {
        Self { keys, limit, after, best: Vec::new(), current: None }
    }

    pub fn needs_scores(&self) -> bool {
        self.keys.iter().any(|key| matches!(key, Key::Score))
    }

    pub fn enter(&mut self, segment: &'s SegmentView) -> Result<()> {
        self.leave()?;
        let keys = self.keys.iter().map(|key| SegmentKey::open(key, segment)).collect::<Result<_>>()?;
        let order = Order { keys, base: segment.base() };
        let after = self.after.map(|place| order.edge_at(place)).transpose()?;
        let before = self.best.get(self.limit - 1).map(|worst| order.edge_at(&worst.place)).transpose()?;
        self.current = Some(SegmentRanking { order, after, before, kept: Vec::new() });
        Ok(())
    }

    pub fn collect(&mut self, docs: &[u32], scores: &[f32], batch: &mut Batch) {
        if let Some(current) = &mut self.current {
            dispatch!(simd_level(), _ => current.collect(docs, scores, batch, self.limit));
        }
    }

    fn leave(&mut self) -> Result<()> {
        let Some(mut done) = self.current.take() else { return Ok(()) };
        done.cut(self.limit);
        done.kept.sort_unstable_by(|a, b| done.order.compare(a, b));
        for candidate in &done.kept {
            let values = done.order.keys.iter().map(|key| key.value(key.rank(candidate.doc, candidate.score)));
            let place = Place(values.collect::<Result<_>>()?, done.order.base + candidate.doc);
            self.best.push(Ranked { place, score: candidate.score });
        }
        // This sort merges the two runs in one pass.
        self.best.sort_by(|a, b| a.place.cmp(&b.place));
        self.best.truncate(self.limit);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Ranked>> {
        self.leave()?;
        Ok(self.best)
    }
}

enum SegmentKey<'s> {
    Score,
    /// `flip` inverts the bits for a descending order.
    Number {
        values: SegmentValues<'s>,
        flip: u64,
    },
    /// A term's rank is odd, which leaves the even ones for strings that fall between this segment's terms.
    Keyword {
        values: SegmentValues<'s>,
        flip: u64,
    },
}

impl<'s> SegmentKey<'s> {
    fn open(key: &Key, segment: &'s SegmentView) -> Result<Self> {
        let Key::Field { id, kind, descending } = *key else { return Ok(Self::Score) };
        let (values, flip) = (SegmentValues::open(segment, id)?, if descending { u64::MAX } else { 0 });
        Ok(if kind == Kind::Keyword { Self::Keyword { values, flip } } else { Self::Number { values, flip } })
    }

    #[inline]
    fn rank(&self, doc: u32, score: f32) -> Rank {
        let rank = match self {
            Self::Score => Some(score_key(score)),
            Self::Number { values, flip } => values.column.values(doc).map(|key| key ^ flip).min(),
            Self::Keyword { values, flip } => values.column.values(doc).map(|ordinal| (ordinal << 1 | 1) ^ flip).min(),
        };
        rank.map_or(MISSING, Rank::from)
    }

    /// The ranks of a batch, with that of a missing value rounded down to fit.
    #[inline(always)]
    fn ranks<'b>(&self, docs: &[u32], scores: &[f32], batch: &'b mut Batch) -> &'b [u64] {
        match self {
            Self::Score => batch.filled(scores.iter().map(|&score| score_key(score))),
            Self::Number { values, flip } => batch.least(values, docs, |key| key ^ flip),
            Self::Keyword { values, flip } => batch.least(values, docs, |ordinal| (ordinal << 1 | 1) ^ flip),
        }
    }

    fn value(&self, rank: Rank) -> Result<SortValue> {
        let Ok(rank) = u64::try_from(rank) else { return Ok(SortValue::Missing) };
        let Self::Keyword { values, flip } = self else { return Ok(SortValue::Number(rank)) };
        let mut terms = values.terms();
        values.seek(&mut terms, (rank ^ flip) >> 1)?;
        let term = terms.text()?.to_owned();
        Ok(if *flip == 0 { SortValue::Ascending(term) } else { SortValue::Descending(Reverse(term)) })
    }

    fn rank_of(&self, value: &SortValue) -> Result<Rank> {
        Ok(match (self, value) {
            (Self::Keyword { values, flip }, SortValue::Ascending(term) | SortValue::Descending(Reverse(term))) => {
                let mut terms = values.terms();
                let rank = match terms.seek(term.as_bytes())? {
                    true => terms.ordinal() << 1 | usize::from(terms.term() == term.as_bytes()),
                    false => values.term_count() << 1,
                };
                (rank as u64 ^ flip).into()
            }
            (_, SortValue::Number(rank)) => (*rank).into(),
            _ => MISSING,
        })
    }
}

/// The keys in one segment.
struct Order<'s> {
    keys: Vec<SegmentKey<'s>>,
    base: u32,
}

/// A match that may make the page. Its later keys are read only to break ties.
struct Candidate {
    first: u64,
    doc: u32,
    score: f32,
}

/// A [`Place`] in the ranks of one segment.
struct Edge {
    ranks: Vec<Rank>,
    doc: u32,
}

impl Edge {
    /// As [`Candidate::first`].
    fn first(&self) -> u64 {
        self.ranks[0].try_into().unwrap_or(u64::MAX)
    }
}

impl Order<'_> {
    fn edge_at(&self, Place(values, doc): &Place) -> Result<Edge> {
        Ok(Edge {
            ranks: self.keys.iter().zip(values).map(|(key, value)| key.rank_of(value)).collect::<Result<_>>()?,
            doc: *doc,
        })
    }

    /// The keys that are left to compare when the first ranks are equal. The highest may hide a missing value.
    #[inline]
    fn undecided(&self, first: u64) -> std::ops::Range<usize> {
        usize::from(first != u64::MAX)..self.keys.len()
    }

    #[inline]
    fn ranks(&self, candidate: &Candidate) -> impl Iterator<Item = Rank> {
        self.keys[self.undecided(candidate.first)].iter().map(|key| key.rank(candidate.doc, candidate.score))
    }

    #[inline]
    fn compare(&self, a: &Candidate, b: &Candidate) -> Ordering {
        a.first.cmp(&b.first).then_with(|| self.ranks(a).cmp(self.ranks(b)).then(a.doc.cmp(&b.doc)))
    }

    #[inline]
    fn compare_to_edge(&self, candidate: &Candidate, edge: &Edge) -> Ordering {
        candidate.first.cmp(&edge.first()).then_with(|| {
            let ranks = edge.ranks[self.undecided(candidate.first)].iter().copied();
            self.ranks(candidate).cmp(ranks).then((self.base + candidate.doc).cmp(&edge.doc))
        })
    }
}

struct SegmentRanking<'s> {
    order: Order<'s>,
    /// A match has to stand between these.
    after: Option<Edge>,
    before: Option<Edge>,
    kept: Vec<Candidate>,
}

impl SegmentRanking<'_> {
    #[inline(always)]
    fn collect(&mut self, docs: &[u32], scores: &[f32], batch: &mut Batch, limit: usize) {
        let firsts = self.order.keys[0].ranks(docs, scores, batch);
        let lowest = self.after.as_ref().map_or(0, Edge::first);
        let Some(mut highest) = self.highest(docs) else { return };
        // For the newest first, each match beats all before it. Going backwards, the last ones turn the rest away.
        for (chunk, firsts) in firsts.chunks(LANES).enumerate().rev() {
            let is_between = |any, &first| any | ((lowest <= first) & (first <= highest));
            if <&[u64; LANES]>::try_from(firsts).is_ok_and(|firsts| !firsts.iter().fold(false, is_between)) {
                continue;
            }
            for (at, &first) in (chunk * LANES..).zip(firsts).filter(|(_, first)| (lowest..=highest).contains(first)) {
                let candidate = Candidate { first, doc: docs[at], score: scores.get(at).copied().unwrap_or_default() };
                let is = |side, edge: &Option<Edge>| {
                    edge.as_ref().is_none_or(|edge| self.order.compare_to_edge(&candidate, edge) == side)
                };
                if is(Ordering::Less, &self.before) && is(Ordering::Greater, &self.after) {
                    self.kept.push(candidate);
                }
            }
            if self.kept.len() >= limit.saturating_mul(2) {
                self.cut(limit);
                highest = self.before.as_ref().map_or(highest, Edge::first);
            }
        }
    }

    /// The highest first rank that can make the page. With one key, a later document loses a tie unseen.
    fn highest(&self, docs: &[u32]) -> Option<u64> {
        let Some(edge) = &self.before else { return Some(u64::MAX) };
        let loses_ties =
            self.order.keys.len() == 1 && self.order.base + docs.first()? > edge.doc && edge.first() < u64::MAX;
        edge.first().checked_sub(loses_ties.into())
    }

    /// Keeps the best `limit`, and turns away whatever is behind them from now on.
    fn cut(&mut self, limit: usize) {
        if self.kept.len() > limit {
            let (_, worst, _) = self.kept.select_nth_unstable_by(limit - 1, |a, b| self.order.compare(a, b));
            let mut ranks = self.before.take().map_or_else(Vec::new, |edge| edge.ranks);
            ranks.clear();
            ranks.extend(self.order.keys.iter().map(|key| key.rank(worst.doc, worst.score)));
            self.before = Some(Edge { ranks, doc: self.order.base + worst.doc });
            self.kept.truncate(limit);
        }
    }
}

//! The filters and exclusions of a union, and when to apply them.

use trommel_segment_format::{Block, Lanes};

use super::matcher::{Boxed, Scope};
use crate::Result;

/// A selective gate is probed before a batch is scored. Any other is probed after, when few lanes are left.
#[derive(Default)]
pub struct Gate<'s> {
    pub matcher: Option<Boxed<'s>>,
    is_selective: bool,
}

impl<'s> Gate<'s> {
    pub fn new(matcher: Boxed<'s>, scope: Scope) -> Self {
        Self { is_selective: is_selective(matcher.cost(), scope), matcher: Some(matcher) }
    }

    #[inline]
    pub fn pass(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        match &mut self.matcher {
            Some(matcher) if lanes != 0 => matcher.probe(docs, lanes),
            _ => Ok(lanes),
        }
    }

    #[inline]
    pub fn before_scoring(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        if self.is_selective { self.pass(docs, lanes) } else { Ok(lanes) }
    }

    #[inline]
    pub fn after_scoring(&mut self, docs: &Block, lanes: Lanes) -> Result<Lanes> {
        if self.is_selective { Ok(lanes) } else { self.pass(docs, lanes) }
    }
}

pub fn is_selective(cost: u64, scope: Scope) -> bool {
    cost * 2 < scope.doc_count.into()
}

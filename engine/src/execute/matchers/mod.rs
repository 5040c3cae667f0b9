//! The algorithms that find and score the matches of a query in one segment, 128 documents at a time.

mod all_of;
mod any_of;
mod best_first;
mod clauses;
mod constant;
mod gate;
mod listed;
mod matcher;
mod max_score;
mod phrase;
mod phrase_prefix;
mod range;
mod set;
mod sloppy;
mod tally;
mod term;
mod term_at_a_time;
mod top_k;

pub(super) use all_of::AllOf;
pub(super) use any_of::{AnyOf, Rule};
pub(super) use constant::{Constant, Everything};
pub(super) use listed::Listed;
pub(super) use matcher::{Boxed, Matcher, NO_FLOOR, Scope, collect_set, each_batch};
pub(super) use phrase::Phrase;
pub(super) use phrase_prefix::completed_phrases;
pub(super) use range::Range;
pub(super) use set::Set;
pub(super) use term::{Scorer, Term};
pub use top_k::ScoredDoc;
pub(super) use top_k::TopK;

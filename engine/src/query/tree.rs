//! The data that a query is made of.

use std::ops::Bound;

use crate::limits::QUERY_DEPTH;
use crate::model::Value;

/// What to search for. It is plain data and knows no schema, so one query serves any index.
///
/// There are three ways to write one: from a string, which is [`Typed`] text and never fails; with
/// [`Query::parse`], in Lucene's syntax; and with the constructors here. A fault that needs the schema to be
/// seen, such as an unknown field, is an error of the search. A query displays in the syntax that `parse` reads.
///
/// ```
/// use trommel_engine::Query;
///
/// let query = Query::phrase("body", "paper jam").filter(Query::range("priority", 2..));
/// assert_eq!(query.to_string(), r#"(+body:"paper jam" #priority:[2 TO *])"#);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub(super) node: Node,
    depth: usize,
}

/// The part that a clause plays in a Boolean query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occur {
    /// Has to match, and adds its score.
    Must,
    /// Adds its score if it matches.
    Should,
    /// Has to match, and adds no score.
    Filter,
    /// May not match.
    MustNot,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    All,
    Nothing,
    /// Stands for a query that was nested past the limit, so that no recursion over a query is unbounded.
    TooDeep,
    /// With no field, the test is put to each of the default fields.
    Leaf {
        field: Option<String>,
        test: Test,
    },
    Typed(Typed),
    Boolean {
        clauses: Vec<(Occur, Query)>,
        minimum_match: u32,
    },
    DisMax {
        queries: Vec<Query>,
        tie_breaker: f32,
    },
    Boost(Box<Query>, f32),
    Constant(Box<Query>, f32),
    InFields(Box<Query>, Vec<(String, f32)>),
}

/// What a leaf asks of one field.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    Word(String),
    Prefix(String),
    Phrase {
        text: String,
        slop: u32,
    },
    PhrasePrefix(String),
    AnyWord(String),
    Term {
        term: String,
        doc_freq: Option<u32>,
    },
    Equals(Value),
    OneOf(Vec<Value>),
    Range(Bound<Value>, Bound<Value>),
    /// `*` and `?` are wild, and a backslash makes the next character plain.
    Wildcard(String),
    Regex(String),
    Fuzzy(String, Fuzziness),
    Exists,
    LikeThis(Box<MoreLikeThis>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fuzziness {
    pub edits: u8,
    pub fixed_prefix: usize,
    pub max_expansions: usize,
}

impl Fuzziness {
    pub const DEFAULT: Self = Self { edits: 2, fixed_prefix: 0, max_expansions: 50 };
}

/// What a person typed into a search box. Any string is valid, and none can name a field.
///
/// Words are optional and rank by BM25. Quotes make a phrase. A `+` directly before a word or phrase requires it,
/// and a `-` excludes it. A string converts to a query this way; this type adds the options.
///
/// ```
/// use trommel_engine::{Query, Typed};
///
/// let query = Query::from(Typed::new("pritner conf").prefix().typos()).in_fields([("subject", 2.0), ("body", 1.0)]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub(super) text: String,
    pub(super) prefix: bool,
    pub(super) typos: bool,
}

/// Finds documents like a text, by searching for the terms that set it apart.
///
/// Each term is rated by its count in the text and its rarity in the index, and boosted by its rating.
#[derive(Clone, Debug, PartialEq)]
pub struct MoreLikeThis {
    pub(crate) field: String,
    pub(crate) text: String,
    pub(crate) min_doc_freq: u32,
    pub(crate) min_term_freq: u32,
    pub(crate) max_terms: Option<usize>,
    pub(crate) max_tokens: Option<usize>,
    pub(crate) log_counts: bool,
    pub(crate) boost: f32,
}

impl Query {
    pub(super) fn new(node: Node) -> Self {
        let below = match &node {
            Node::TooDeep => QUERY_DEPTH,
            Node::All | Node::Nothing | Node::Leaf { .. } | Node::Typed(_) => return Self { node, depth: 0 },
            Node::Boolean { clauses, .. } => clauses.iter().map(|(_, query)| query.depth).max().unwrap_or(0),
            Node::DisMax { queries, .. } => queries.iter().map(|query| query.depth).max().unwrap_or(0),
            Node::Boost(query, _) | Node::Constant(query, _) | Node::InFields(query, _) => query.depth,
        };
        if below >= QUERY_DEPTH {
            Self { node: Node::TooDeep, depth: QUERY_DEPTH }
        } else {
            Self { node, depth: below + 1 }
        }
    }

    pub(super) fn leaf(field: Option<String>, test: Test) -> Self {
        Self::new(Node::Leaf { field, test })
    }

    /// A group as people write it, where negative clauses on their own mean everything else.
    pub(super) fn written_group(mut clauses: Vec<(Occur, Query)>, minimum_match: u32) -> Self {
        if only_negative(&clauses) {
            clauses.insert(0, (Occur::Filter, Self::new(Node::All)));
        }
        if minimum_match == 0 && matches!(clauses[..], [(Occur::Must | Occur::Should, _)]) {
            return clauses.swap_remove(0).1;
        }
        Self::new(Node::Boolean { clauses, minimum_match })
    }
}

/// Whether there are clauses, and every one excludes.
pub(super) fn only_negative<Q>(clauses: &[(Occur, Q)]) -> bool {
    !clauses.is_empty() && clauses.iter().all(|(occur, _)| *occur == Occur::MustNot)
}

/// One character of a wildcard pattern.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Glob {
    Plain(char),
    AnyOne,
    AnyRun,
}

pub(super) fn globs(pattern: &str) -> impl Iterator<Item = Glob> {
    let mut chars = pattern.chars();
    std::iter::from_fn(move || {
        Some(match chars.next()? {
            '*' => Glob::AnyRun,
            '?' => Glob::AnyOne,
            '\\' => Glob::Plain(chars.next().unwrap_or('\\')),
            plain => Glob::Plain(plain),
        })
    })
}

impl Test {
    /// The strings that it looks for.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let values = match self {
            Self::Word(text)
            | Self::Prefix(text)
            | Self::Phrase { text, .. }
            | Self::PhrasePrefix(text)
            | Self::AnyWord(text)
            | Self::Term { term: text, .. }
            | Self::Wildcard(text)
            | Self::Regex(text)
            | Self::Fuzzy(text, _) => return vec![text],
            Self::LikeThis(like) => return vec![&mut like.text],
            Self::Exists => Vec::new(),
            Self::Equals(value) => vec![value],
            Self::OneOf(values) => values.iter_mut().collect(),
            Self::Range(lower, upper) => [lower, upper]
                .into_iter()
                .filter_map(|bound| match bound {
                    Bound::Included(value) | Bound::Excluded(value) => Some(value),
                    Bound::Unbounded => None,
                })
                .collect(),
        };
        values.into_iter().filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None }).collect()
    }

    /// The simplest test that a wildcard pattern stands for.
    pub fn wildcard(pattern: String) -> Self {
        let mut prefix = String::new();
        let mut rest = globs(&pattern);
        let is_prefix = loop {
            match rest.next() {
                Some(Glob::Plain(plain)) => prefix.push(plain),
                first_wild => break first_wild == Some(Glob::AnyRun) && rest.next().is_none(),
            }
        };
        drop(rest);
        match is_prefix {
            true if prefix.is_empty() => Self::Exists,
            true => Self::Prefix(prefix),
            false => Self::Wildcard(pattern),
        }
    }
}

//! Writes queries in code.

use std::ops::RangeBounds;

use super::tree::{Fuzziness, MoreLikeThis, Node, Occur, Query, Test};
use crate::model::Value;

impl Query {
    fn on(field: impl Into<String>, test: Test) -> Self {
        Self::leaf(Some(field.into()), test)
    }

    /// Every document, with a score of 1.
    pub fn all() -> Self {
        Self::new(Node::All)
    }

    /// No document.
    pub fn nothing() -> Self {
        Self::new(Node::Nothing)
    }

    /// One term exactly as the index holds it: it is not analysed. Scored by BM25.
    pub fn term(field: impl Into<String>, term: impl Into<String>) -> Self {
        Self::on(field, Test::Term { term: term.into(), doc_freq: None })
    }

    /// Like [`term`](Self::term), but scored as if `doc_freq` documents held the term.
    pub fn term_with_doc_freq(field: impl Into<String>, term: impl Into<String>, doc_freq: u32) -> Self {
        Self::on(field, Test::Term { term: term.into(), doc_freq: Some(doc_freq) })
    }

    /// Any of the words of a text, analysed as the field is. No character is special.
    pub fn words(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self::on(field, Test::AnyWord(text.into()))
    }

    /// A whole value of a field that is not text. A plain date covers that day.
    pub fn equals(field: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::on(field, Test::Equals(value.into()))
    }

    /// Any of these whole values of a field that is not text, with a score of 1. It counts as one clause.
    pub fn one_of(field: impl Into<String>, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::on(field, Test::OneOf(values.into_iter().map(Into::into).collect()))
    }

    /// The words of a text, in order and side by side, within one value.
    pub fn phrase(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self::sloppy_phrase(field, text, 0)
    }

    /// A phrase whose words may be up to `slop` positions out of place, in all. Closer matches score higher.
    pub fn sloppy_phrase(field: impl Into<String>, text: impl Into<String>, slop: u32) -> Self {
        Self::on(field, Test::Phrase { text: text.into(), slop })
    }

    /// A phrase whose last word is a prefix.
    pub fn phrase_prefix(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self::on(field, Test::PhrasePrefix(text.into()))
    }

    /// Any word or keyword that starts this way, with a score of 1.
    pub fn prefix(field: impl Into<String>, prefix: impl Into<String>) -> Self {
        let prefix = prefix.into();
        Self::on(field, if prefix.is_empty() { Test::Exists } else { Test::Prefix(prefix) })
    }

    /// Any term that fits, with a score of 1. `?` is one character, `*` is any number, and `\` escapes.
    pub fn wildcard(field: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self::on(field, Test::wildcard(pattern.into()))
    }

    /// Any term that fits as a whole, with a score of 1. The syntax is that of the `regex` crate.
    pub fn regex(field: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self::on(field, Test::Regex(pattern.into()))
    }

    /// The 50 closest terms within `edits` (at most 2) of a word. See [`Fuzzy`] for more options.
    pub fn fuzzy(field: impl Into<String>, word: impl Into<String>, edits: u8) -> Self {
        Fuzzy::new(field, word).edits(edits).into()
    }

    /// Any value in a range, with a score of 1. As a bound, a plain date stands for that whole day.
    ///
    /// ```
    /// use trommel_engine::Query;
    ///
    /// let urgent = Query::range("priority", 3..);
    /// let in_march = Query::range("opened", "2026-03-01"..="2026-03-31");
    /// ```
    pub fn range<V: Into<Value> + Clone>(field: impl Into<String>, range: impl RangeBounds<V>) -> Self {
        let value = |bound: &V| bound.clone().into();
        Self::on(field, Test::Range(range.start_bound().map(value), range.end_bound().map(value)))
    }

    /// Documents with a value in the field, with a score of 1.
    pub fn exists(field: impl Into<String>) -> Self {
        Self::on(field, Test::Exists)
    }

    /// Any of the queries. The score is the best one plus `tie_breaker` (0 to 1) times the others.
    pub fn dis_max(queries: impl IntoIterator<Item = impl Into<Query>>, tie_breaker: f32) -> Self {
        Self::new(Node::DisMax { queries: queries.into_iter().map(Into::into).collect(), tie_breaker })
    }

    /// Any of the queries, adding their scores.
    pub fn any_of(queries: impl IntoIterator<Item = impl Into<Query>>) -> Self {
        queries.into_iter().fold(Boolean::new(), Boolean::should).into()
    }

    /// All of the queries, adding their scores. With no query, it matches nothing.
    pub fn all_of(queries: impl IntoIterator<Item = impl Into<Query>>) -> Self {
        queries.into_iter().fold(Boolean::new(), Boolean::must).into()
    }

    /// Multiplies the scores. The factor has to be finite and not negative.
    pub fn boost(self, factor: f32) -> Self {
        Self::new(Node::Boost(Box::new(self), factor))
    }

    /// Gives every match the same score, which has to be finite and not negative.
    pub fn constant_score(self, score: f32) -> Self {
        Self::new(Node::Constant(Box::new(self), score))
    }

    /// Keeps the matches that `filter` matches too. Scores do not change.
    pub fn filter(self, filter: impl Into<Query>) -> Self {
        match self.node {
            // Joining the clauses keeps a chain of filters flat.
            Node::Boolean { clauses, minimum_match }
                if matches!(clauses[..], [(Occur::Must, _), (Occur::Filter, _), ..]) =>
            {
                Boolean { clauses, minimum_match }.filter(filter).into()
            }
            _ => Boolean::new().must(self).filter(filter).into(),
        }
    }

    /// Sets the fields, each with a boost, for typed text and for clauses that name no field. Their scores add up.
    /// The default is every text field.
    pub fn in_fields(self, fields: impl IntoIterator<Item = (impl Into<String>, f32)>) -> Self {
        let fields = fields.into_iter().map(|(name, boost)| (name.into(), boost)).collect();
        Self::new(Node::InFields(Box::new(self), fields))
    }

    /// Replaces the name of every field in the query, as for aliases.
    ///
    /// ```
    /// # use trommel_engine::Query;
    /// let query = Query::parse("+Title:tide -(BODY:flood^2 road)")?.rename_fields(str::to_lowercase);
    /// assert_eq!(query, Query::parse("+title:tide -(body:flood^2 road)")?);
    /// # Ok::<(), trommel_engine::Error>(())
    /// ```
    pub fn rename_fields(self, rename: impl Fn(&str) -> String) -> Self {
        self.edited(|node| match node {
            Node::Leaf { field, test } => {
                field.iter_mut().for_each(|name| *name = rename(name));
                if let Test::LikeThis(like) = test {
                    like.field = rename(&like.field);
                }
            }
            Node::InFields(_, fields) => fields.iter_mut().for_each(|(name, _)| *name = rename(name)),
            _ => {}
        })
    }

    /// Passes each word, phrase, pattern or string that the query looks for in a named field through `respell`,
    /// after the name of that field.
    ///
    /// ```
    /// # use trommel_engine::Query;
    /// let upper = |field: &str, text: &str| if field == "tag" { text.to_uppercase() } else { text.to_owned() };
    /// let query = Query::parse("+tide -tag:(a b*) tag:[c TO d] body:e")?.respell_values(upper);
    /// assert_eq!(query, Query::parse("+tide -tag:(A B*) tag:[C TO D] body:e")?);
    /// # Ok::<(), trommel_engine::Error>(())
    /// ```
    pub fn respell_values(self, respell: impl Fn(&str, &str) -> String) -> Self {
        self.edited(|node| {
            if let Node::Leaf { field: Some(field), test } = node {
                test.texts_mut().into_iter().for_each(|text| *text = respell(field, text));
            }
        })
    }

    fn edited(mut self, edit: impl Fn(&mut Node)) -> Self {
        let mut waiting = vec![&mut self];
        while let Some(query) = waiting.pop() {
            edit(&mut query.node);
            match &mut query.node {
                Node::All | Node::Nothing | Node::TooDeep | Node::Typed(_) | Node::Leaf { .. } => {}
                Node::Boolean { clauses, .. } => waiting.extend(clauses.iter_mut().map(|(_, query)| query)),
                Node::DisMax { queries, .. } => waiting.extend(queries),
                Node::Boost(query, _) | Node::Constant(query, _) | Node::InFields(query, _) => waiting.push(query),
            }
        }
        self
    }
}

impl From<&Query> for Query {
    fn from(query: &Query) -> Self {
        query.clone()
    }
}

/// Combines queries, by Lucene's rules.
///
/// A document has to match every `must` and `filter` clause and no `must_not` clause. If there is neither `must`
/// nor `filter`, it has to match a `should` clause, so `must_not` clauses on their own match nothing.
///
/// ```
/// use trommel_engine::{Boolean, Query};
///
/// let query: Query = Boolean::new().must("printer jam").must_not(Query::equals("status", "closed")).into();
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Boolean {
    clauses: Vec<(Occur, Query)>,
    minimum_match: u32,
}

impl Boolean {
    /// Starts with no clause.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a clause in any part.
    pub fn clause(mut self, occur: Occur, query: impl Into<Query>) -> Self {
        self.clauses.push((occur, query.into()));
        self
    }

    /// Adds a clause that has to match, and adds its score.
    pub fn must(self, query: impl Into<Query>) -> Self {
        self.clause(Occur::Must, query)
    }

    /// Adds a clause that adds its score if it matches.
    pub fn should(self, query: impl Into<Query>) -> Self {
        self.clause(Occur::Should, query)
    }

    /// Adds a clause that has to match, and adds no score.
    pub fn filter(self, query: impl Into<Query>) -> Self {
        self.clause(Occur::Filter, query)
    }

    /// Adds a clause that may not match.
    pub fn must_not(self, query: impl Into<Query>) -> Self {
        self.clause(Occur::MustNot, query)
    }

    /// Requires at least this many `should` clauses to match.
    pub fn minimum_match(self, minimum_match: u32) -> Self {
        Self { minimum_match, ..self }
    }
}

impl From<Boolean> for Query {
    fn from(Boolean { clauses, minimum_match }: Boolean) -> Self {
        Self::new(Node::Boolean { clauses, minimum_match })
    }
}

/// Finds the terms within a few edits of a word; closer ones score higher.
///
/// An edit inserts, deletes or replaces a character, or swaps two neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct Fuzzy {
    field: String,
    word: String,
    fuzziness: Fuzziness,
}

impl Fuzzy {
    /// Allows 2 edits, anywhere in the word, and searches for the 50 closest terms.
    pub fn new(field: impl Into<String>, word: impl Into<String>) -> Self {
        Self { field: field.into(), word: word.into(), fuzziness: Fuzziness::DEFAULT }
    }

    /// Allows this many edits: 0, 1 or 2.
    pub fn edits(mut self, edits: u8) -> Self {
        self.fuzziness.edits = edits;
        self
    }

    /// Allows no edit in this many characters at the start.
    pub fn fixed_prefix(mut self, chars: usize) -> Self {
        self.fuzziness.fixed_prefix = chars;
        self
    }

    /// Searches for at most this many terms, the closest first.
    pub fn max_expansions(mut self, terms: usize) -> Self {
        self.fuzziness.max_expansions = terms;
        self
    }
}

impl From<Fuzzy> for Query {
    fn from(fuzzy: Fuzzy) -> Self {
        Self::on(fuzzy.field, Test::Fuzzy(fuzzy.word, fuzzy.fuzziness))
    }
}

impl MoreLikeThis {
    /// Searches `field` for the 25 best terms among the first 5,000 words of `text`.
    pub fn new(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            field: field.into(),
            text: text.into(),
            min_doc_freq: 1,
            min_term_freq: 1,
            max_terms: Some(25),
            max_tokens: Some(5_000),
            log_counts: false,
            boost: 1.0,
        }
    }

    /// Ignores terms that fewer documents hold. The default is 1.
    pub fn min_doc_freq(self, min_doc_freq: u32) -> Self {
        Self { min_doc_freq, ..self }
    }

    /// Ignores terms that occur less often in the text. The default is 1.
    pub fn min_term_freq(self, min_term_freq: u32) -> Self {
        Self { min_term_freq, ..self }
    }

    /// Keeps this many of the best terms, or all of them.
    pub fn max_terms(self, max_terms: Option<usize>) -> Self {
        Self { max_terms, ..self }
    }

    /// Reads this many words of the text, or all of them.
    pub fn max_tokens(self, max_tokens: Option<usize>) -> Self {
        Self { max_tokens, ..self }
    }

    /// Takes a term's count in the text as 1 + log2(count), so that repeats weigh less.
    pub fn log_counts(self, log_counts: bool) -> Self {
        Self { log_counts, ..self }
    }

    /// Multiplies the boost of every term.
    pub fn boost(self, boost: f32) -> Self {
        Self { boost, ..self }
    }
}

impl From<MoreLikeThis> for Query {
    fn from(like: MoreLikeThis) -> Self {
        Self::on(like.field.clone(), Test::LikeThis(Box::new(like)))
    }
}

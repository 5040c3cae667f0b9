//! The grammar of Lucene's classic syntax.
//!
//! ```text
//! query  = group ("|" group)*
//! group  = chain ("OR"? chain)*
//! chain  = clause ("AND" clause)*
//! clause = ("+" | "#" | "-" | "!" | "NOT")? (field ":")? value ("~" setting | "^" boost | "^=" score)*
//! value  = "(" query ")" | word | phrase | regex | range | comparison
//! ```

use std::ops::Bound;
use std::str::FromStr;

use super::fuzzy::MAX_EDITS;
use super::pattern;
use super::scanner::{Raw, Scanner};
use super::tree::{Fuzziness, MoreLikeThis, Node, Occur, Query, Test, only_negative};
use crate::error::{Error, Result};
use crate::limits::{QUERY_CLAUSES, QUERY_DEPTH};
use crate::model::Value;

type Clauses = Vec<(Occur, Query)>;

impl Query {
    /// Reads Lucene's classic syntax, which `docs/search.md` lists. A fault is an error that gives its position.
    ///
    /// A clause that names no field searches every text field, or those given to [`in_fields`](Self::in_fields).
    /// `AND` binds tighter than `OR`, and a group of negative clauses means everything else.
    /// For text from a search box, use [`Typed`](super::Typed) text, which never fails.
    ///
    /// ```
    /// use trommel_engine::Query;
    ///
    /// let query = Query::parse("printer AND NOT offline AND priority:>2")?;
    /// assert_eq!(query.to_string(), "(+printer -offline +priority:{2 TO *])");
    /// # Ok::<(), trommel_engine::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { scanner: Scanner::new(text), depth: 0, leaves: 0 };
        let alternatives = parser.alternatives(None)?;
        if parser.scanner.peek().is_some() {
            return Err(parser.scanner.error_at(parser.scanner.at, "this bracket was never opened"));
        }
        let query = parser.close(alternatives, None)?;
        if matches!(query.node, Node::TooDeep) { Err(too_deep()) } else { Ok(query) }
    }
}

impl FromStr for Query {
    type Err = Error;

    /// The same as [`Query::parse`].
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

pub(super) fn too_deep() -> Error {
    Error::Limit { what: "the nesting of the query".into(), limit: QUERY_DEPTH as u64 }
}

struct Parser<'q> {
    scanner: Scanner<'q>,
    depth: usize,
    leaves: usize,
}

/// The groups between `|` signs. There is nearly always just the last.
struct Alternatives {
    earlier: Vec<Query>,
    last: Clauses,
}

impl<'q> Parser<'q> {
    fn alternatives(&mut self, field: Option<&str>) -> Result<Alternatives> {
        let mut earlier = Vec::new();
        loop {
            let last = self.group(field)?;
            if !self.scanner.eat("|") {
                return Ok(Alternatives { earlier, last });
            }
            earlier.push(Query::written_group(last, 0));
        }
    }

    /// `setting` follows a `~`: the minimum match of a group, or the tie breaker of alternatives.
    fn close(&self, Alternatives { mut earlier, last }: Alternatives, setting: Option<Raw>) -> Result<Query> {
        if earlier.is_empty() {
            let minimum_match = setting.map_or(Ok(0), |raw| self.number(raw, "how many clauses have to match"))?;
            return Ok(Query::written_group(last, minimum_match));
        }
        earlier.push(Query::written_group(last, 0));
        Ok(Query::dis_max(earlier, setting.map_or(Ok(0.0), |raw| self.factor(raw, "a tie breaker"))?))
    }

    /// Reads clauses up to a `)`, a `|` or the end.
    fn group(&mut self, field: Option<&str>) -> Result<Clauses> {
        let mut clauses = Vec::new();
        let mut after_or = false;
        loop {
            let start = clauses.len();
            clauses.push(self.clause(field)?);
            while self.scanner.eat("&&") || self.scanner.eat_keyword("AND") {
                clauses.push(self.clause(field)?);
            }
            let before_or = self.scanner.eat("||") || self.scanner.eat_keyword("OR");
            // Negative clauses exclude from the whole group, unless an OR offers them as a choice.
            let stands_apart =
                if only_negative(&clauses[start..]) { after_or || before_or } else { clauses.len() - start > 1 };
            if stands_apart {
                let required = |(occur, query)| (if occur == Occur::Should { Occur::Must } else { occur }, query);
                let chain = clauses.drain(start..).map(required).collect();
                clauses.push((Occur::Should, Query::written_group(chain, 0)));
            }
            after_or = before_or;
            if !after_or && matches!(self.scanner.peek(), None | Some(b')' | b'|')) {
                return Ok(clauses);
            }
        }
    }

    /// Reads one clause, and the space around it.
    fn clause(&mut self, outer_field: Option<&str>) -> Result<(Occur, Query)> {
        self.scanner.skip_space();
        let occur = self.modifier();
        if ["AND", "OR", "NOT"].iter().any(|keyword| self.scanner.sees_keyword(keyword)) || self.sees_sign() {
            return Err(self
                .scanner
                .error_at(self.scanner.at, "expected a word, a phrase or a group, found an operator"));
        }
        let start = self.scanner.at;
        let name = (self.scanner.peek() != Some(b'/')).then(|| self.scanner.word(false));
        self.scanner.skip_space();
        let query = match name {
            Some(name) if !name.text.is_empty() && self.scanner.eat(":") => {
                self.scanner.skip_space();
                if self.sees_sign()
                    && !self.scanner.rest()[1..].starts_with(|next: char| next.is_ascii_digit() || next == '.')
                {
                    return Err(self
                        .scanner
                        .error_at(self.scanner.at, "put this sign before the field's name, or escape it"));
                }
                let field = if name.text == "*" { None } else { Some(self.scanner.unescape(name, &[])?) };
                self.value(field.as_deref())?
            }
            _ => {
                self.scanner.at = start;
                self.value(outer_field)?
            }
        };
        self.scanner.skip_space();
        Ok((occur, query))
    }

    /// As in Lucene, a sign with a space after it is an ordinary word.
    fn sees_sign(&self) -> bool {
        matches!(self.scanner.peek(), Some(b'+' | b'-' | b'#' | b'!'))
            && !self.scanner.rest()[1..].starts_with(char::is_whitespace)
    }

    fn modifier(&mut self) -> Occur {
        if self.scanner.eat_keyword("NOT") {
            self.scanner.skip_space();
            return Occur::MustNot;
        }
        let occur = match self.scanner.peek().filter(|_| self.sees_sign()) {
            None => return Occur::Should,
            Some(b'+') => Occur::Must,
            Some(b'#') => Occur::Filter,
            Some(_) => Occur::MustNot,
        };
        self.scanner.at += 1;
        occur
    }

    fn value(&mut self, field: Option<&str>) -> Result<Query> {
        let start = self.scanner.at;
        let (query, weight) = if self.scanner.eat("(") {
            // Printing adds a few brackets to a query, which have to read back.
            self.depth += 1;
            if self.depth > QUERY_DEPTH + 8 {
                return Err(too_deep());
            }
            let alternatives = self.alternatives(field)?;
            if !self.scanner.eat(")") {
                return Err(self.scanner.error_at(start, "this bracket is never closed"));
            }
            self.depth -= 1;
            let (setting, weight) = self.suffixes()?;
            (self.close(alternatives, setting)?, weight)
        } else {
            self.leaves += 1;
            Error::check_limit("the number of clauses in the query", self.leaves, QUERY_CLAUSES)?;
            let test = self.test(field.is_some())?;
            let (setting, weight) = self.suffixes()?;
            let query =
                match setting.map_or(Ok(None), |setting| self.loosen(&test, field, setting).map(Some))?.unwrap_or(test)
                {
                    Test::Exists if field.is_none() => Query::all(),
                    test => Query::leaf(field.map(str::to_owned), test),
                };
            (query, weight)
        };
        Ok(match weight {
            Some(Weight::Boost(factor)) => query.boost(factor),
            Some(Weight::Constant(score)) => query.constant_score(score),
            None => query,
        })
    }

    /// Reads a `~` and a `^`, in either order.
    fn suffixes(&mut self) -> Result<(Option<Raw<'q>>, Option<Weight>)> {
        let (mut setting, mut weight) = (None, None);
        loop {
            if setting.is_none() && self.scanner.eat("~") {
                setting = Some(self.scanner.word(false));
            } else if weight.is_none() && self.scanner.eat("^") {
                let kind = if self.scanner.eat("=") { Weight::Constant } else { Weight::Boost };
                let raw = self.scanner.word(false);
                weight = Some(kind(self.factor(raw, "a boost")?));
            } else {
                return Ok((setting, weight));
            }
        }
    }

    fn test(&mut self, has_field: bool) -> Result<Test> {
        Ok(match self.scanner.peek() {
            Some(b'"') => {
                let text = self.quoted()?;
                if self.scanner.eat("*") { Test::PhrasePrefix(text) } else { Test::Phrase { text, slop: 0 } }
            }
            Some(b'/') => self.regex()?,
            Some(b'[' | b'{') => self.range()?,
            Some(sign @ (b'<' | b'>' | b'=')) if has_field => self.comparison(sign)?,
            _ => {
                let word = self.word(has_field)?;
                match word.has_wildcard() {
                    true => Test::wildcard(self.scanner.unescape(word, &['*', '?', '\\'])?),
                    false => Test::Word(self.scanner.unescape(word, &[])?),
                }
            }
        })
    }

    fn word(&mut self, colons: bool) -> Result<Raw<'q>> {
        let lone_bar = self.scanner.peek() == Some(b'|');
        let word = (!lone_bar).then(|| self.scanner.word(colons)).filter(|word| !word.text.is_empty());
        word.ok_or_else(|| self.scanner.expected("a word, a phrase or a group"))
    }

    fn quoted(&mut self) -> Result<String> {
        let raw = self.scanner.between('"', "quote")?;
        self.scanner.unescape(raw, &[])
    }

    fn regex(&mut self) -> Result<Test> {
        let raw = self.scanner.between('/', "regular expression")?;
        pattern::check_length(raw.text)?;
        match regex_syntax::ast::parse::Parser::new().parse(raw.text) {
            Ok(_) => Ok(Test::Regex(raw.text.to_owned())),
            Err(error) => Err(self.scanner.error_at(raw.start + error.span().start.offset, error.kind().to_string())),
        }
    }

    fn range(&mut self) -> Result<Test> {
        let includes_lower = self.scanner.peek() == Some(b'[');
        self.scanner.at += 1;
        let lower = self.range_bound()?;
        if !self.scanner.eat_keyword("TO") {
            return Err(self.scanner.expected("TO"));
        }
        let upper = self.range_bound()?;
        let includes_upper = self.scanner.eat("]");
        if !includes_upper && !self.scanner.eat("}") {
            return Err(self.scanner.expected("] or } to close the range"));
        }
        Ok(Test::Range(bound(lower, includes_lower), bound(upper, includes_upper)))
    }

    fn range_bound(&mut self) -> Result<Option<String>> {
        self.scanner.skip_space();
        let value = if self.scanner.peek() == Some(b'"') {
            Some(self.quoted()?)
        } else {
            match self.scanner.bound() {
                Raw { text: "", .. } => return Err(self.scanner.expected("a bound, or * for none")),
                Raw { text: "*", .. } => None,
                raw => Some(self.scanner.unescape(raw, &[])?),
            }
        };
        self.scanner.skip_space();
        Ok(value)
    }

    fn comparison(&mut self, sign: u8) -> Result<Test> {
        self.scanner.at += 1;
        let inclusive = sign != b'=' && self.scanner.eat("=");
        self.scanner.skip_space();
        let value = match self.scanner.peek() {
            Some(b'"') => self.quoted()?,
            _ => self.word(true).and_then(|word| self.scanner.unescape(word, &[]))?,
        };
        Ok(match sign {
            b'>' => Test::Range(bound(Some(value), inclusive), Bound::Unbounded),
            b'<' => Test::Range(Bound::Unbounded, bound(Some(value), inclusive)),
            _ => Test::Term { term: value, doc_freq: None },
        })
    }

    /// Applies what follows a `~`: a first part, then any number of `;name=value`.
    fn loosen(&self, test: &Test, field: Option<&str>, setting: Raw) -> Result<Test> {
        let (first, options) = setting.text.split_once(';').unwrap_or((setting.text, ""));
        let amount = Raw { text: first, ..setting };
        let mut test = match (test, first, field) {
            (Test::Word(word), ..) => {
                Test::Fuzzy(word.clone(), Fuzziness { edits: self.edits(word, amount)?, ..Fuzziness::DEFAULT })
            }
            (Test::Phrase { text, .. }, "any", _) => Test::AnyWord(text.clone()),
            (Test::Phrase { text, .. }, "like", Some(field)) => {
                Test::LikeThis(Box::new(MoreLikeThis::new(field, text)))
            }
            (Test::Phrase { .. }, "", _) => test.clone(),
            (Test::Phrase { text, .. }, ..) => {
                Test::Phrase { text: text.clone(), slop: self.number(amount, "a whole number as the slop")? }
            }
            _ => {
                return Err(self
                    .scanner
                    .error_at(setting.start - 1, "~ only follows a plain word, a phrase or a group"));
            }
        };
        for option in options.split_terminator(';') {
            set_option(&mut test, option).ok_or_else(|| {
                self.scanner.error_at(setting.start, format!("the option {option:?} does not fit here"))
            })?;
        }
        Ok(test)
    }

    /// A fraction is Lucene's older form: the least similarity.
    fn edits(&self, word: &str, amount: Raw) -> Result<u8> {
        match amount.text.parse::<f32>() {
            _ if amount.text.is_empty() => Ok(MAX_EDITS),
            Ok(edits @ (0.0 | 1.0 | 2.0)) => Ok(edits as u8),
            Ok(similarity @ 0.0..1.0) => {
                Ok((((1.0 - f64::from(similarity)) * word.chars().count() as f64) as u8).min(MAX_EDITS))
            }
            _ => Err(self.scanner.error_at(amount.start, "expected 0, 1 or 2 edits")),
        }
    }

    fn number(&self, raw: Raw, what: &str) -> Result<u32> {
        raw.text.parse().map_err(|_| self.scanner.error_at(raw.start, format!("expected {what}")))
    }

    fn factor(&self, raw: Raw, what: &str) -> Result<f32> {
        let factor = raw.text.parse().ok().filter(|factor| (0.0..=f32::MAX).contains(factor));
        factor.ok_or_else(|| self.scanner.error_at(raw.start, format!("expected {what}: a finite number, 0 or more")))
    }
}

enum Weight {
    Boost(f32),
    Constant(f32),
}

fn bound(value: Option<String>, inclusive: bool) -> Bound<Value> {
    value.map(Value::Text).map_or(Bound::Unbounded, if inclusive { Bound::Included } else { Bound::Excluded })
}

fn set_option(test: &mut Test, option: &str) -> Option<()> {
    let (name, value) = option.split_once('=')?;
    let cap = || if value == "all" { Some(None) } else { value.parse().ok().map(Some) };
    match (test, name) {
        (Test::Fuzzy(_, fuzziness), "fixed_prefix") => fuzziness.fixed_prefix = value.parse().ok()?,
        (Test::Fuzzy(_, fuzziness), "max_expansions") => fuzziness.max_expansions = value.parse().ok()?,
        (Test::LikeThis(like), "min_doc_freq") => like.min_doc_freq = value.parse().ok()?,
        (Test::LikeThis(like), "min_term_freq") => like.min_term_freq = value.parse().ok()?,
        (Test::LikeThis(like), "max_terms") => like.max_terms = cap()?,
        (Test::LikeThis(like), "max_tokens") => like.max_tokens = cap()?,
        (Test::LikeThis(like), "log_counts") => like.log_counts = value.parse().ok()?,
        (Test::LikeThis(like), "boost") => like.boost = value.parse().ok()?,
        _ => return None,
    }
    Some(())
}

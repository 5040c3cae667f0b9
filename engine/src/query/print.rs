//! Prints a query in the syntax that the parser reads.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Bound;

use super::tree::{Fuzziness, Glob, MoreLikeThis, Node, Occur, Query, Test, globs, only_negative};
use crate::model::Value;

/// Everything but everything.
const NOTHING: &str = "(-*:*)";

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printed { query: self, fields: None }.fmt(f)
    }
}

/// A query, with the fields for its clauses that name none.
#[derive(Clone, Copy)]
struct Printed<'q> {
    query: &'q Query,
    fields: Option<&'q [(String, f32)]>,
}

impl Display for Printed<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let inner = |query| Printed { query, ..*self };
        match &self.query.node {
            Node::All => f.write_str("*:*"),
            Node::Nothing => f.write_str(NOTHING),
            Node::TooDeep => f.write_str("[nested too deeply]"),
            Node::Leaf { field, test } => match (field, self.fields) {
                (None, Some([])) => f.write_str(NOTHING),
                (None, Some(fields)) => list(f, " ", fields, |f, (field, boost)| {
                    leaf(f, Some(field), test)?;
                    if *boost == 1.0 { Ok(()) } else { write!(f, "^{boost}") }
                }),
                _ => leaf(f, field.as_deref(), test),
            },
            Node::Typed(typed) => match typed.clauses().collect::<Vec<_>>() {
                clauses if clauses.is_empty() => f.write_str("\"\""),
                clauses => Printed { query: &Query::written_group(clauses, 0), fields: self.fields }.fmt(f),
            },
            Node::Boolean { clauses, .. } if clauses.is_empty() || only_negative(clauses) => f.write_str(NOTHING),
            Node::Boolean { clauses, minimum_match } => {
                list(f, " ", clauses, |f, (occur, query)| write!(f, "{}{}", sign(*occur), inner(query)))?;
                if *minimum_match == 0 { Ok(()) } else { write!(f, "~{minimum_match}") }
            }
            Node::DisMax { queries, tie_breaker } => match &queries[..] {
                [] => f.write_str(NOTHING),
                [only] => inner(only).fmt(f),
                _ => {
                    list(f, " | ", queries, |f, query| inner(query).fmt(f))?;
                    write!(f, "~{tie_breaker}")
                }
            },
            Node::Boost(query, factor) => write!(f, "({})^{factor}", inner(query)),
            Node::Constant(query, score) => write!(f, "({})^={score}", inner(query)),
            Node::InFields(query, fields) => Printed { query, fields: Some(fields) }.fmt(f),
        }
    }
}

fn sign(occur: Occur) -> &'static str {
    match occur {
        Occur::Must => "+",
        Occur::Should => "",
        Occur::Filter => "#",
        Occur::MustNot => "-",
    }
}

fn list<'i, T>(
    f: &mut Formatter,
    separator: &str,
    items: &'i [T],
    item: impl Fn(&mut Formatter, &'i T) -> fmt::Result,
) -> fmt::Result {
    f.write_char('(')?;
    for (index, each) in items.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { separator })?;
        item(f, each)?;
    }
    f.write_char(')')
}

fn leaf(f: &mut Formatter, field: Option<&str>, test: &Test) -> fmt::Result {
    if let Some(field) = field {
        write!(f, "{}:", Escaped(field))?;
    }
    match test {
        Test::Word(word) => Escaped(word).fmt(f),
        Test::Prefix(prefix) => write!(f, "{}*", Escaped(prefix)),
        Test::Phrase { text, slop: 0 } => Quoted(text).fmt(f),
        Test::Phrase { text, slop } => write!(f, "{}~{slop}", Quoted(text)),
        Test::PhrasePrefix(text) => write!(f, "{}*", Quoted(text)),
        Test::AnyWord(text) => write!(f, "{}~any", Quoted(text)),
        Test::Term { term, .. } => write!(f, "={}", Escaped(term)),
        Test::Equals(value) => whole_value(f, value),
        Test::OneOf(values) if values.is_empty() => f.write_str(NOTHING),
        Test::OneOf(values) => list(f, " ", values, whole_value).and_then(|()| f.write_str("^=1")),
        Test::Range(lower, upper) => {
            f.write_char(if matches!(lower, Bound::Excluded(_)) { '{' } else { '[' })?;
            bound(f, lower)?;
            f.write_str(" TO ")?;
            bound(f, upper)?;
            f.write_char(if matches!(upper, Bound::Excluded(_)) { '}' } else { ']' })
        }
        Test::Wildcard(pattern) => wildcard(f, pattern),
        Test::Regex(pattern) => regex(f, pattern),
        Test::Fuzzy(word, fuzziness) => {
            write!(f, "{}~{}", Escaped(word), fuzziness.edits)?;
            option(f, "fixed_prefix", fuzziness.fixed_prefix, Fuzziness::DEFAULT.fixed_prefix)?;
            option(f, "max_expansions", fuzziness.max_expansions, Fuzziness::DEFAULT.max_expansions)
        }
        Test::Exists => f.write_char('*'),
        Test::LikeThis(like) => like_this(f, like),
    }
}

fn whole_value(f: &mut Formatter, value: &Value) -> fmt::Result {
    Quoted(&value.to_string()).fmt(f)
}

fn bound(f: &mut Formatter, bound: &Bound<Value>) -> fmt::Result {
    let (Bound::Included(value) | Bound::Excluded(value)) = bound else { return f.write_char('*') };
    let text = value.to_string();
    let is_plain = !text.is_empty() && text.chars().all(|each| each.is_alphanumeric() || "-.:".contains(each));
    if is_plain { f.write_str(&text) } else { Quoted(&text).fmt(f) }
}

fn wildcard(f: &mut Formatter, pattern: &str) -> fmt::Result {
    // With nothing wild in it, it would read back as a word, and be analysed.
    let plain = |glob| if let Glob::Plain(plain) = glob { Some(plain) } else { None };
    if let Some(literal) = globs(pattern).map(plain).collect::<Option<String>>() {
        return regex(f, &regex_syntax::escape(&literal));
    }
    globs(pattern).enumerate().try_for_each(|(index, glob)| match glob {
        Glob::Plain(plain) => escape(f, plain, index == 0),
        Glob::AnyOne => f.write_char('?'),
        Glob::AnyRun => f.write_char('*'),
    })
}

fn regex(f: &mut Formatter, pattern: &str) -> fmt::Result {
    f.write_char('/')?;
    let mut escaped = false;
    for each in pattern.chars() {
        f.write_str(if each == '/' && !escaped { "\\" } else { "" })?;
        f.write_char(each)?;
        escaped = !escaped && each == '\\';
    }
    // A backslash at the end is a fault, and may not swallow the closing slash.
    f.write_str(if escaped { "x/" } else { "/" })
}

fn like_this(f: &mut Formatter, like: &MoreLikeThis) -> fmt::Result {
    let default = MoreLikeThis::new("", "");
    let cap = |cap: Option<usize>| cap.map_or("all".to_owned(), |cap| cap.to_string());
    write!(f, "{}~like", Quoted(&like.text))?;
    option(f, "min_doc_freq", like.min_doc_freq, default.min_doc_freq)?;
    option(f, "min_term_freq", like.min_term_freq, default.min_term_freq)?;
    option(f, "max_terms", cap(like.max_terms), cap(default.max_terms))?;
    option(f, "max_tokens", cap(like.max_tokens), cap(default.max_tokens))?;
    option(f, "log_counts", like.log_counts, default.log_counts)?;
    option(f, "boost", like.boost, default.boost)
}

fn option<T: Display + PartialEq>(f: &mut Formatter, name: &str, value: T, default: T) -> fmt::Result {
    if value == default { Ok(()) } else { write!(f, ";{name}={value}") }
}

/// Text that reads back as one plain word.
struct Escaped<'t>(&'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            "" => f.write_str("\"\""),
            "AND" | "OR" | "NOT" => write!(f, "\\{}", self.0),
            text => text.chars().enumerate().try_for_each(|(index, each)| escape(f, each, index == 0)),
        }
    }
}

fn escape(f: &mut Formatter, plain: char, is_first: bool) -> fmt::Result {
    if plain.is_whitespace() || "\\()[]{}^\"~*?:&|/!".contains(plain) || (is_first && "+-#<>=".contains(plain)) {
        f.write_char('\\')?;
    }
    f.write_char(plain)
}

struct Quoted<'t>(&'t str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

//! Reads the words, quotes and signs of Lucene's syntax.

use crate::error::{Error, Result};

/// A place in a query string.
pub(super) struct Scanner<'q> {
    text: &'q str,
    /// In bytes.
    pub at: usize,
}

/// A stretch of the query string, with its escapes still in it.
#[derive(Clone, Copy)]
pub(super) struct Raw<'q> {
    pub text: &'q str,
    pub start: usize,
}

impl Raw<'_> {
    pub fn has_wildcard(&self) -> bool {
        let mut escaped = false;
        self.text.bytes().any(|byte| {
            let wild = !escaped && matches!(byte, b'*' | b'?');
            escaped = !escaped && byte == b'\\';
            wild
        })
    }
}

impl<'q> Scanner<'q> {
    pub fn new(text: &'q str) -> Self {
        Self { text, at: 0 }
    }

    pub fn rest(&self) -> &'q str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn error_at(&self, at: usize, reason: impl Into<String>) -> Error {
        Error::Syntax { position: self.text[..at].chars().count(), reason: reason.into() }
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = self.rest().chars().next().map_or("the end of the query".into(), |found| format!("{found:?}"));
        self.error_at(self.at, format!("expected {what}, found {found}"))
    }

    pub fn skip_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    #[inline]
    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        self.at += if found { sign.len() } else { 0 };
        found
    }

    /// Whether `keyword` comes next as a word of its own.
    #[inline]
    pub fn sees_keyword(&self, keyword: &str) -> bool {
        let ends = |next: char| next.is_whitespace() || matches!(next, '(' | ')' | '"' | '[' | '{');
        self.rest().strip_prefix(keyword).is_some_and(|after| after.chars().next().is_none_or(ends))
    }

    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    /// Reads up to a space or a sign, which may leave nothing. A colon is a sign unless `colons` is set.
    pub fn word(&mut self, colons: bool) -> Raw<'q> {
        self.until(|next, after| match next {
            'a'..='z' => false,
            '(' | ')' | '[' | ']' | '{' | '}' | '^' | '"' | '~' => true,
            ':' => !colons,
            '&' | '|' => after.starts_with(next),
            _ => next.is_whitespace(),
        })
    }

    /// Reads the bound of a range, in which few characters are signs.
    pub fn bound(&mut self) -> Raw<'q> {
        self.until(|next, _| next.is_whitespace() || matches!(next, ']' | '}'))
    }

    /// Reads what stands between the `mark` that comes next and its partner.
    pub fn between(&mut self, mark: char, what: &str) -> Result<Raw<'q>> {
        let start = self.at;
        self.at += 1;
        let inside = self.until(|next, _| next == mark);
        if self.peek().is_none() {
            return Err(self.error_at(start, format!("this {what} is never closed; write \\{mark} for a plain {mark}")));
        }
        self.at += 1;
        Ok(inside)
    }

    #[inline]
    fn until(&mut self, ends: impl Fn(char, &str) -> bool) -> Raw<'q> {
        let start = self.at;
        let mut chars = self.rest().chars();
        while let Some(next) = chars.next().filter(|&next| !ends(next, chars.as_str())) {
            if next == '\\' {
                chars.next();
            }
            self.at = self.text.len() - chars.as_str().len();
        }
        Raw { text: &self.text[start..self.at], start }
    }

    /// Resolves the escapes, but leaves a backslash before the characters in `keep`.
    pub fn unescape(&self, raw: Raw, keep: &[char]) -> Result<String> {
        let mut plain = String::with_capacity(raw.text.len());
        let mut rest = raw.text;
        while let Some(slash) = rest.bytes().position(|byte| byte == b'\\') {
            plain.push_str(&rest[..slash]);
            let fault = |reason| self.error_at(raw.start + raw.text.len() - rest.len() + slash, reason);
            let after = &rest[slash + 1..];
            let (escaped, length) = match after.chars().next() {
                None => return Err(fault("nothing follows this backslash")),
                Some('u') => unicode_escape(after)
                    .ok_or_else(|| fault("\\u needs the four hexadecimal digits of a character"))?,
                Some(escaped) => (escaped, escaped.len_utf8()),
            };
            if keep.contains(&escaped) {
                plain.push('\\');
            }
            plain.push(escaped);
            rest = &after[length..];
        }
        plain.push_str(rest);
        Ok(plain)
    }
}

/// Reads `u00e9`, or a surrogate pair such as `ud83d\ude00`. Gives the character and the bytes read.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let unit =
        |at: usize| u16::from_str_radix(text.get(at..at + 4).filter(|digits| !digits.starts_with('+'))?, 16).ok();
    let second = text.get(5..7).filter(|&next| next == "\\u").and_then(|_| unit(7));
    let escaped = char::decode_utf16([unit(1)?].into_iter().chain(second)).next()?.ok()?;
    Some((escaped, 6 * escaped.len_utf16() - 1))
}

//! Resolves one test on one field.

use std::ops::Bound;

use super::completions::outgrown_stems;
use super::fuzzy::FuzzyAutomaton;
use super::keys;
use super::logical::{Logical, TermSelector, VALUE_GAP};
use super::pattern::PatternAutomaton;
use super::tree::{Fuzziness, MoreLikeThis, Occur, Test};
use crate::analysis::{Token, Tokens};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::limits::{DOCUMENT_BYTES, PATTERN_AUTOMATON_BYTES, QUERY_CLAUSES};
use crate::model::{Date, Field, FieldId, Kind, Schema, Value};

/// Bytes of all the automata of one query.
const QUERY_AUTOMATON_BYTES: usize = 16 * PATTERN_AUTOMATON_BYTES;

/// What a query has used of its limits.
#[derive(Default)]
pub(super) struct Budget {
    clauses: usize,
    automaton_bytes: usize,
}

impl Budget {
    pub fn spend_clauses(&mut self, clauses: usize) -> Result<()> {
        self.clauses += clauses;
        Error::check_limit("the number of clauses in the query", self.clauses, QUERY_CLAUSES)
    }

    fn spend_automaton(&mut self, bytes: usize) -> Result<()> {
        self.automaton_bytes += bytes;
        Error::check_limit(
            "the size in bytes of the query's patterns and fuzzy words",
            self.automaton_bytes,
            QUERY_AUTOMATON_BYTES,
        )
    }

    pub fn is_spent(&self) -> bool {
        self.clauses >= QUERY_CLAUSES
    }
}

/// Terms, each with its place in a phrase.
type Words = Vec<(u32, String)>;

pub(super) struct LeafResolver<'r> {
    pub schema: &'r Schema,
    pub deadline: Deadline,
    pub id: FieldId,
    pub field: &'r Field,
    /// Whether the query named this field, and did not just reach it as a default.
    pub named: bool,
    pub typed: bool,
    pub tokens: &'r mut Tokens,
    pub budget: &'r mut Budget,
}

impl LeafResolver<'_> {
    /// `None` if the text holds no word.
    pub fn resolve(&mut self, test: &Test) -> Result<Option<Logical>> {
        self.deadline.check()?;
        self.budget.spend_clauses(1)?;
        let field = self.id;
        Ok(Some(match (self.field.kind(), test) {
            (_, Test::Exists | Test::Range(Bound::Unbounded, Bound::Unbounded)) => Logical::Exists { field },
            (Kind::Text, Test::Word(text)) => return self.phrase(text, 0, false),
            (Kind::Text, Test::Phrase { text, slop }) => return self.phrase(text, *slop, true),
            (Kind::Text, Test::Prefix(text)) => return self.phrase_prefix(text, false),
            (Kind::Text, Test::PhrasePrefix(text)) => return self.phrase_prefix(text, true),
            (Kind::Text, Test::AnyWord(text)) => return self.any_word(text),
            (Kind::Text, Test::Fuzzy(word, fuzziness)) => return self.fuzzy_word(word, *fuzziness),
            (Kind::Text, Test::Equals(_) | Test::OneOf(_)) => {
                return Err(self.needs_whole_values("testing for a value"));
            }
            (Kind::Text, Test::Range(lower, upper)) if is_quantity(lower) || is_quantity(upper) => {
                return Err(self.needs_whole_values("a range of numbers or dates"));
            }
            (Kind::Text | Kind::Keyword, _) => self.among_terms(test)?,
            (_, Test::Word(text) | Test::Phrase { text, .. } | Test::AnyWord(text) | Test::Term { term: text, .. }) => {
                keys::any_of(field, self.field, &[text.into()])?
            }
            (_, Test::Equals(value)) => keys::any_of(field, self.field, std::slice::from_ref(value))?,
            (_, Test::OneOf(values)) => keys::any_of(field, self.field, values)?,
            (_, Test::Range(lower, upper)) => keys::between(field, self.field, lower, upper)?,
            (kind, _) => {
                let reason = format!(
                    "it holds {kind} values, so search it for a value or a range; patterns and similar words need text or a keyword"
                );
                return Err(Error::field(self.field.name(), reason));
            }
        }))
    }

    /// Tests that go straight to the dictionary.
    fn among_terms(&mut self, test: &Test) -> Result<Logical> {
        let (field, declared) = (self.id, self.field);
        let normalize = |text: &str| {
            if declared.kind() == Kind::Text { declared.analyzer().normalize(text) } else { text.to_owned() }
        };
        let bound = |bound: &Bound<Value>| bound.as_ref().map(|value| normalize(&value.to_text()));
        let selector = match test {
            Test::Word(text) | Test::Phrase { text, .. } | Test::AnyWord(text) => {
                return Ok(Logical::term(field, text));
            }
            Test::Equals(value) => return Ok(Logical::term(field, value.to_text())),
            Test::Term { term, doc_freq } => {
                return Ok(Logical::Term { field, term: term.clone(), doc_freq: *doc_freq });
            }
            Test::OneOf(values) => return Ok(Logical::term_set(field, values.iter().map(Value::to_string).collect())),
            Test::Fuzzy(word, fuzziness) => return self.fuzzy(word, *fuzziness),
            Test::LikeThis(like) => return self.like_this(like),
            Test::Exists => return Ok(Logical::Exists { field }),
            Test::Prefix(text) | Test::PhrasePrefix(text) => TermSelector::Prefix(text.clone()),
            Test::Range(lower, upper) => TermSelector::Range(bound(lower), bound(upper)),
            Test::Wildcard(pattern) => TermSelector::Pattern(PatternAutomaton::wildcard(pattern, &normalize)?),
            Test::Regex(pattern) => TermSelector::Pattern(PatternAutomaton::regex(pattern, &normalize)?),
        };
        if let TermSelector::Pattern(automaton) = &selector {
            self.budget.spend_automaton(automaton.bytes())?;
        }
        Ok(Logical::Terms { field, selector })
    }

    fn needs_whole_values(&self, purpose: &str) -> Error {
        self.schema.exact(self.field.name(), purpose).expect_err("the field is text")
    }

    fn tokenize(&mut self, text: &str) -> Result<()> {
        Error::check_limit("the length in bytes of a text in the query", text.len(), DOCUMENT_BYTES)?;
        self.field.analyzer().tokenize(text, self.tokens);
        Ok(())
    }

    fn any_word(&mut self, text: &str) -> Result<Option<Logical>> {
        self.tokenize(text)?;
        let Some(more) = self.tokens.len().checked_sub(1) else { return Ok(None) };
        self.budget.spend_clauses(more)?;
        let terms = self.tokens.iter().map(|token| (Occur::Should, Logical::term(self.id, token.text)));
        Ok(Some(Logical::boolean(terms.collect(), 0)))
    }

    fn phrase(&mut self, text: &str, slop: u32, quoted: bool) -> Result<Option<Logical>> {
        self.tokenize(text)?;
        if self.tokens.len() <= 1 {
            return Ok(self.tokens.iter().next().map(|token| Logical::term(self.id, token.text)));
        }
        let words = self.words(self.tokens.len(), slop, quoted)?;
        Ok(Some(self.side_by_side(words, slop, false)))
    }

    /// The first `count` tokens as a phrase. Typed text keeps as many of them as a phrase can span.
    fn words(&mut self, count: usize, slop: u32, quoted: bool) -> Result<Words> {
        if count > 1 && quoted && self.named && !self.field.has_positions() {
            let reason = "a phrase needs the positions of words; declare the field without without_positions()";
            return Err(Error::field(self.field.name(), reason));
        }
        let first = self.tokens.iter().next().map_or(0, |token| token.position);
        let tokens = self
            .tokens
            .iter()
            .take(count)
            .take_while(|token| (token.position - first).saturating_add(slop) < VALUE_GAP);
        let fitting = tokens.clone().count();
        if fitting < count && !self.typed {
            return Err(Error::Limit {
                what: "a phrase's length in words plus its slop".into(),
                limit: VALUE_GAP.into(),
            });
        }
        self.budget.spend_clauses(fitting - 1)?;
        Ok(tokens.map(|token| (token.position - first, token.text.to_owned())).collect())
    }

    /// A phrase; or, where the field has no positions, all of its words.
    fn side_by_side(&self, mut words: Words, slop: u32, last_is_prefix: bool) -> Logical {
        let field = self.id;
        if words.len() > 1 && self.field.has_positions() {
            return Logical::Phrase { field, words, slop, last_is_prefix };
        }
        let prefix = words
            .pop_if(|_| last_is_prefix)
            .map(|(_, prefix)| Logical::Terms { field, selector: TermSelector::Prefix(prefix) });
        let terms = words.into_iter().map(|(_, term)| Logical::term(field, term));
        Logical::boolean(terms.chain(prefix).map(|clause| (Occur::Must, clause)).collect(), 0)
    }

    fn phrase_prefix(&mut self, text: &str, quoted: bool) -> Result<Option<Logical>> {
        let Some((index, start)) = self.unfinished_word(text)? else { return self.phrase(text, 0, quoted) };
        let mut words = self.words(index + 1, 0, quoted)?;
        if words.len() <= index {
            return Ok(Some(self.side_by_side(words, 0, false)));
        }
        let analyzer = self.field.analyzer();
        words[index].1 = analyzer.normalize(&text[start..]);
        let stems = outgrown_stems(analyzer, &text[start..], &words[index].1, self.tokens);
        self.budget.spend_clauses(stems.len() * words.len())?;
        if stems.is_empty() {
            return Ok(Some(self.side_by_side(words, 0, true)));
        }
        let mut choices = vec![self.side_by_side(words.clone(), 0, true)];
        if index == 0 {
            choices.push(Logical::term_set(self.id, stems));
        } else {
            for stem in stems {
                words[index].1 = stem;
                choices.push(self.side_by_side(words.clone(), 0, false));
            }
        }
        Ok(Some(Logical::dis_max(choices, 0.0)))
    }

    /// Analyses `text`. If it ends within a word, gives the number of that token and the byte at which it starts.
    fn unfinished_word(&mut self, text: &str) -> Result<Option<(usize, usize)>> {
        let at_end = |tokens: &Tokens| -> Vec<_> {
            let holds_end = |token: &Token| token.source.start < text.len() && token.source.end >= text.len();
            tokens
                .iter()
                .enumerate()
                .filter(|(_, token)| holds_end(token))
                .map(|(index, token)| (index, token.source.start))
                .collect()
        };
        self.tokenize(text)?;
        match at_end(self.tokens)[..] {
            [only] => Ok(Some(only)),
            // With more letters, a stop word or `can'` is the start of a word after all.
            [] => self.tokenize(&[text, "zq"].concat()).map(|()| at_end(self.tokens).first().copied()),
            // These are n-grams, whose phrase already matches the start of a word.
            _ => Ok(None),
        }
    }

    /// On a stemmed field, it is the stems that have to be close.
    fn fuzzy_word(&mut self, word: &str, fuzziness: Fuzziness) -> Result<Option<Logical>> {
        self.tokenize(word)?;
        let term = match self.tokens.iter().next() {
            None => return Ok(None),
            Some(token) if self.tokens.len() == 1 => token.text.to_owned(),
            Some(_) => self.field.analyzer().normalize(word),
        };
        self.fuzzy(&term, fuzziness).map(Some)
    }

    fn fuzzy(&mut self, term: &str, Fuzziness { edits, fixed_prefix, max_expansions }: Fuzziness) -> Result<Logical> {
        // Typed text carries on past the limit, and should not go on building automata.
        self.budget.spend_automaton(0)?;
        let automaton = FuzzyAutomaton::new(term, edits, fixed_prefix)?;
        self.budget.spend_automaton(automaton.bytes())?;
        Ok(Logical::Fuzzy { field: self.id, automaton, chars: term.chars().count(), max_expansions })
    }

    fn like_this(&mut self, like: &MoreLikeThis) -> Result<Logical> {
        let mut terms = vec![like.text.as_str()];
        if self.field.kind() == Kind::Text {
            self.tokenize(&like.text)?;
            terms = self.tokens.iter().take(like.max_tokens.unwrap_or(usize::MAX)).map(|token| token.text).collect();
        }
        terms.sort_unstable();
        let runs = terms.chunk_by(|a, b| a == b).filter(|run| run.len() >= like.min_term_freq as usize);
        let counts = runs.map(|run| (run[0].to_owned(), run.len() as u32)).collect();
        Ok(Logical::LikeThis { field: self.id, counts, settings: like.clone() })
    }
}

/// Whether a bound is a number or a date, whose order is not that of its letters.
fn is_quantity(bound: &Bound<Value>) -> bool {
    let (Bound::Included(value) | Bound::Excluded(value)) = bound else { return false };
    value.as_str().is_none_or(|text| {
        text.contains(|each: char| each.is_ascii_digit())
            && (text.parse::<f64>().is_ok() || text.parse::<Date>().is_ok())
    })
}

//! Random queries of every kind, each with the scan's answer.

use std::ops::{Bound, RangeBounds};

use fastrand::Rng;
use trommel::{Boolean, Fuzzy, MoreLikeThis, Occur, Query};

use crate::records::{LETTERS, TAGS, due, price, word};
use crate::scan::{self, Scan, Scores};

pub type Question = (Query, Scores);

pub struct Asker<'a> {
    pub scan: &'a Scan<'a>,
    pub random: &'a mut Rng,
}

impl Asker<'_> {
    /// The shapes that have algorithms of their own come up most.
    pub fn question(&mut self) -> Question {
        let plain = match self.random.u8(..16) {
            0 => self.term(),
            1..4 => self.union(2..6),
            4..6 => self.union(6..101),
            6..8 => self.terms_as(&[Occur::Must]),
            8 => self.terms_as(&[Occur::Must, Occur::Should, Occur::Should, Occur::MustNot, Occur::Filter]),
            9 | 10 => self.phrase(),
            15 => self.some_of(),
            11 | 12 => self.leaf(),
            _ => self.tree(3),
        };
        match self.random.u8(..8) {
            0 | 1 => boolean(vec![(Occur::Must, plain), (Occur::Filter, self.filter())], 0),
            2 => boolean(vec![(Occur::Should, plain), (Occur::MustNot, self.filter())], 0),
            _ => plain,
        }
    }

    /// Keeps anything from a few documents to all, scattered or side by side.
    pub fn filter(&mut self) -> Question {
        if self.random.bool() { self.tag() } else { self.numbers() }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn text_field(&mut self) -> &'static str {
        self.pick(&["text", "text", "text", "text", "title"])
    }

    fn words(&mut self, counts: std::ops::Range<usize>) -> Vec<String> {
        (0..self.random.usize(counts)).map(|_| word(self.random)).collect()
    }

    fn boost(&mut self) -> f32 {
        self.pick(&[0.0, 1e-3, 0.5, 1.0, 1.0, 2.5, 40.0])
    }

    fn tree(&mut self, depth: usize) -> Question {
        if depth == 0 {
            return self.leaf();
        }
        let below = |asker: &mut Self| {
            let depth = asker.random.usize(..depth);
            asker.tree(depth)
        };
        match self.random.u8(..8) {
            0 => {
                let ((query, scores), boost) = (below(self), self.boost());
                (query.boost(boost), scores.iter().map(|score| score.map(|score| score * f64::from(boost))).collect())
            }
            1 => {
                let ((query, scores), constant) = (below(self), self.boost());
                (query.constant_score(constant), scores.iter().map(|score| score.map(|_| constant.into())).collect())
            }
            2 => {
                let (queries, scores): (Vec<_>, Vec<_>) = (0..self.random.usize(1..5)).map(|_| below(self)).unzip();
                let tie_breaker = self.pick(&[0.0, 0.1, 1.0]);
                (Query::dis_max(queries, tie_breaker), scan::dis_max(&scores, tie_breaker.into()))
            }
            _ => {
                let parts = [Occur::Should, Occur::Should, Occur::Should, Occur::Must, Occur::Filter, Occur::MustNot];
                let clauses = (0..self.random.usize(1..6)).map(|_| (self.pick(&parts), below(self))).collect();
                boolean(clauses, self.pick(&[0, 0, 0, 0, 1, 2, 3]))
            }
        }
    }

    fn leaf(&mut self) -> Question {
        match self.random.u8(..16) {
            0..4 => self.term(),
            4 => self.union(2..4),
            5 => self.tag(),
            6 | 7 => self.phrase(),
            8 | 9 => self.pattern(),
            10 | 11 => self.numbers(),
            12 | 13 => self.fuzzy(),
            14 => self.like_this(),
            _ => self.whole_field(),
        }
    }

    fn term(&mut self) -> Question {
        let (field, term) = (self.text_field(), word(self.random));
        (Query::term(field, &term), self.scan.boosted_terms(field, &[(term, 1.0)]))
    }

    fn tag(&mut self) -> Question {
        let (tag, _) = self.pick(&TAGS);
        (Query::equals("tag", tag), self.scan.boosted_terms("tag", &[(tag.to_owned(), 1.0)]))
    }

    fn union(&mut self, sizes: std::ops::Range<usize>) -> Question {
        let (words, boosted) = (self.words(sizes), self.random.bool());
        let terms: Vec<_> = words.into_iter().map(|word| (word, if boosted { self.boost() } else { 1.0 })).collect();
        let in_field = |field| Query::any_of(terms.iter().map(|(term, boost)| Query::term(field, term).boost(*boost)));
        let [text, title] = ["text", "title"].map(|field| (in_field(field), self.scan.boosted_terms(field, &terms)));
        if self.random.u8(..4) == 0 { boolean(vec![(Occur::Should, text), (Occur::Should, title)], 0) } else { text }
    }

    fn terms_as(&mut self, parts: &[Occur]) -> Question {
        let clauses = (0..self.random.usize(2..5)).map(|_| (self.pick(parts), self.term())).collect();
        boolean(clauses, if parts.len() > 1 { self.pick(&[0, 0, 0, 1, 2]) } else { 0 })
    }

    fn some_of(&mut self) -> Question {
        let clauses: Vec<_> = (0..self.random.usize(3..24)).map(|_| (Occur::Should, self.term())).collect();
        let minimum_match = self.random.u32(2..=2 + clauses.len() as u32 / 5);
        boolean(clauses, minimum_match)
    }

    /// Words that stand together in some record, or else random ones.
    fn phrase(&mut self) -> Question {
        let mut words = self.words(2..5);
        if let Some(record) = self.random.choice(&self.scan.records).filter(|_| self.random.u8(..4) > 0) {
            let all: Vec<_> = record.text.concat();
            words = self.random.choice(all.windows(words.len())).map_or(words, <[_]>::to_vec);
        }
        if self.random.u8(..5) == 0 {
            let prefix: String = words.pop().unwrap().chars().take(self.random.usize(1..3)).collect();
            let query = Query::phrase_prefix("text", format!("{} {prefix}", words.join(" ")));
            return (query, self.scan.phrase_prefix(&words, &prefix));
        }
        let slop = self.pick(&[0, 0, 0, 0, 1, 2, 3, 9]);
        if slop > 0 && self.random.bool() {
            self.random.shuffle(&mut words);
        }
        (Query::sloppy_phrase("text", words.join(" "), slop as u32), self.scan.phrase(&words, slop))
    }

    fn pattern(&mut self) -> Question {
        let (field, word, other) = (self.text_field(), word(self.random), word(self.random));
        let mut pattern: Vec<char> = (0..self.random.usize(1..5)).map(|_| self.pick(&LETTERS)).collect();
        for _ in 0..self.random.usize(1..3) {
            pattern.insert(self.random.usize(..=pattern.len()), self.pick(&['*', '?']));
        }
        let written: String = pattern.iter().collect();
        let fitting = || self.scan.any_term(field, |term| scan::fits_wildcard(&pattern, &Vec::from_iter(term.chars())));
        match self.random.u8(..5) {
            0 => (Query::prefix(field, &word), self.scan.any_term(field, |term| term.starts_with(&word))),
            1 => (Query::wildcard(field, written), fitting()),
            2 => (Query::regex(field, written.replace('?', ".").replace('*', ".*")), fitting()),
            3 => {
                let fits = |term: &str| {
                    term == word || term.strip_prefix(&other).is_some_and(|rest| rest.chars().all(|c| c < 'c'))
                };
                (Query::regex(field, format!("{word}|{other}[ab]*")), self.scan.any_term(field, fits))
            }
            _ => {
                let range = (self.bound(word.as_str()), self.bound(other.as_str()));
                (
                    Query::range::<&str>(field, range),
                    self.scan.any_term(field, |term| RangeBounds::<&str>::contains(&range, &term)),
                )
            }
        }
    }

    fn bound<T>(&mut self, value: T) -> Bound<T> {
        match self.random.u8(..7) {
            0 => Bound::Unbounded,
            1..4 => Bound::Included(value),
            _ => Bound::Excluded(value),
        }
    }

    fn numbers(&mut self) -> Question {
        let (low, width) = (self.random.i64(-5..1000), self.pick(&[0, 1, 10, 100, 900]));
        let range = (self.bound(low), self.bound(low + width));
        let with_lot = self.scan.those(|record| record.lots.iter().any(|lot| range.contains(lot)));
        match self.random.u8(..6) {
            0 => (Query::range("lot", range), with_lot),
            1 => (Query::range("price", (range.0.map(price), range.1.map(price))), with_lot),
            2 => (Query::range("due", (range.0.map(due), range.1.map(due))), with_lot),
            3 => {
                let lots: Vec<i64> = (0..=width / 10).map(|_| self.random.i64(0..1000)).collect();
                (
                    Query::one_of("lot", lots.clone()),
                    self.scan.those(|record| record.lots.iter().any(|lot| lots.contains(lot))),
                )
            }
            _ => {
                let last = self.scan.records.last().map_or(0, |record| record.serial);
                let serials = low * last / 1000..=(low + width) * last / 1000;
                (Query::range("serial", serials.clone()), self.scan.those(|record| serials.contains(&record.serial)))
            }
        }
    }

    fn fuzzy(&mut self) -> Question {
        let (field, word) = (self.text_field(), word(self.random));
        let (edits, fixed, expansions) = (self.random.u8(..3), self.pick(&[0, 0, 1, 2]), self.pick(&[1, 5, 50, 50]));
        let query = Fuzzy::new(field, &word).edits(edits).fixed_prefix(fixed).max_expansions(expansions);
        (query.into(), self.scan.fuzzy(field, &word, edits.into(), fixed, expansions))
    }

    fn like_this(&mut self) -> Question {
        let (field, words, most) = (self.text_field(), self.words(1..60), self.pick(&[3, 25, 100]));
        let query = MoreLikeThis::new(field, words.join(" ")).max_terms(Some(most));
        (query.into(), self.scan.like_this(field, &words, most))
    }

    fn whole_field(&mut self) -> Question {
        let (scan, open, tags) = (self.scan, self.random.bool(), [self.pick(&TAGS).0, self.pick(&TAGS).0]);
        match self.random.u8(..7) {
            0 => (Query::all(), scan.those(|_| true)),
            1 => (Query::nothing(), scan.those(|_| false)),
            2 => (Query::exists("title"), scan.those(|record| !record.title.is_empty())),
            3 => (Query::exists("price"), scan.those(|record| !record.lots.is_empty())),
            4 => (Query::exists("open"), scan.those(|record| record.open.is_some())),
            5 => (Query::equals("open", open), scan.those(|record| record.open == Some(open))),
            _ => (Query::one_of("tag", tags), scan.any_term("tag", |tag| tags.contains(&tag))),
        }
    }
}

fn boolean(clauses: Vec<(Occur, Question)>, minimum_match: u32) -> Question {
    let mut query = Boolean::new().minimum_match(minimum_match);
    let mut answers = Vec::new();
    for (occur, (clause, scores)) in clauses {
        query = query.clause(occur, clause);
        answers.push((occur, scores));
    }
    (query.into(), scan::boolean(&answers, minimum_match as usize))
}

//! What each query means, worked out for one document after another in 64-bit floats.

use std::collections::BTreeMap;

use trommel::{Bm25, Occur};

use crate::records::Record;

/// For each record, its score if it matches.
pub type Scores = Vec<Option<f64>>;

/// The records that count in statistics, whether or not they are visible.
pub struct Scan<'r> {
    pub records: Vec<&'r Record>,
    pub scoring: Bm25,
    fields: BTreeMap<&'static str, Terms<'r>>,
}

#[derive(Default)]
struct Terms<'r> {
    /// For each term, the number of a record for each occurrence, in order.
    occurrences: BTreeMap<&'r str, Vec<usize>>,
    lengths: Vec<usize>,
    doc_count: usize,
    token_count: usize,
}

impl<'r> Terms<'r> {
    fn of<I: Iterator<Item = &'r str>>(records: &[&'r Record], terms_of: impl Fn(&'r Record) -> I) -> Self {
        let mut terms = Self::default();
        for (number, record) in records.iter().enumerate() {
            terms_of(record).for_each(|term| terms.occurrences.entry(term).or_default().push(number));
            let length = terms_of(record).count();
            terms.lengths.push(length);
            terms.doc_count += usize::from(length > 0);
            terms.token_count += length;
        }
        terms
    }
}

impl<'r> Scan<'r> {
    pub fn new(records: Vec<&'r Record>) -> Self {
        let fields = BTreeMap::from([
            ("text", Terms::of(&records, |record| record.text.iter().flatten().map(String::as_str))),
            ("title", Terms::of(&records, |record| record.title.iter().map(String::as_str))),
            ("tag", Terms::of(&records, |record| record.tags.iter().copied())),
        ]);
        Self { records, scoring: Bm25::default(), fields }
    }

    /// In the order of their bytes.
    pub fn vocabulary(&self, field: &str) -> impl Iterator<Item = &'r str> {
        self.fields[field].occurrences.keys().copied()
    }

    /// The records with a term, and how often each has it.
    pub fn frequencies(&self, field: &str, term: &str) -> impl Iterator<Item = (usize, usize)> {
        let occurrences = self.fields[field].occurrences.get(term).map_or(&[][..], Vec::as_slice);
        occurrences.chunk_by(usize::eq).map(|run| (run[0], run.len()))
    }

    pub fn doc_freq(&self, field: &str, term: &str) -> usize {
        self.frequencies(field, term).count()
    }

    /// How many records have a term in the field, and how many terms they have in all.
    pub fn statistics(&self, field: &str) -> (usize, usize) {
        (self.fields[field].doc_count, self.fields[field].token_count)
    }

    fn idf(&self, field: &str, doc_freq: usize) -> f64 {
        let (all, with) = (self.fields[field].doc_count as f64, doc_freq as f64);
        (1.0 + (all - with + 0.5) / (with + 0.5)).ln()
    }

    fn saturate(&self, field: &str, record: usize, frequency: f64) -> f64 {
        let Terms { lengths, doc_count, token_count, .. } = &self.fields[field];
        let length = match lengths[record] {
            _ if field == "tag" => 1,
            exact if exact < 24 || self.scoring.exact_lengths => exact,
            exact => {
                let dropped_bits = (usize::BITS - (exact - 24).leading_zeros()).saturating_sub(4);
                24 + ((exact - 24) >> dropped_bits << dropped_bits)
            }
        };
        let (k1, b) = (f64::from(self.scoring.k1), f64::from(self.scoring.b));
        frequency / (frequency + k1 * (1.0 - b + b * length as f64 * *doc_count as f64 / *token_count as f64))
    }

    pub fn those(&self, test: impl Fn(&Record) -> bool) -> Scores {
        self.records.iter().map(|record| test(record).then_some(1.0)).collect()
    }

    /// The sum over terms, each with the document frequency to assume and a boost.
    fn weighted_terms(&self, field: &str, terms: impl IntoIterator<Item = (impl AsRef<str>, usize, f64)>) -> Scores {
        let mut scores = vec![None; self.records.len()];
        for (term, doc_freq, boost) in terms {
            let weight = boost * self.idf(field, doc_freq);
            for (record, frequency) in self.frequencies(field, term.as_ref()) {
                *scores[record].get_or_insert(0.0) += weight * self.saturate(field, record, frequency as f64);
            }
        }
        scores
    }

    pub fn boosted_terms(&self, field: &str, terms: &[(String, f32)]) -> Scores {
        self.weighted_terms(
            field,
            terms.iter().map(|(term, boost)| (term, self.doc_freq(field, term), (*boost).into())),
        )
    }

    pub fn any_term(&self, field: &str, fits: impl Fn(&str) -> bool) -> Scores {
        let mut scores = vec![None; self.records.len()];
        for term in self.vocabulary(field).filter(|term| fits(term)) {
            self.frequencies(field, term).for_each(|(record, _)| scores[record] = Some(1.0));
        }
        scores
    }

    pub fn fuzzy(&self, field: &str, word: &str, most_edits: usize, fixed_prefix: usize, expansions: usize) -> Scores {
        let word: Vec<char> = word.chars().collect();
        let (fixed, rest) = word.split_at(fixed_prefix.min(word.len()));
        let similarity = |term: &'r str| {
            let letters: Vec<char> = term.chars().collect();
            let edits = (0..=most_edits)
                .find(|&edits| letters.strip_prefix(fixed).is_some_and(|end| is_within(end, rest, edits)))?;
            Some((term, 1.0 - edits as f64 / letters.len().min(word.len()) as f64))
        };
        let mut close: Vec<_> = self.vocabulary(field).filter_map(similarity).collect();
        close.sort_by(|a, b| b.1.total_cmp(&a.1));
        close.truncate(expansions);
        let doc_freq = close.iter().map(|(term, _)| self.doc_freq(field, term)).max().unwrap_or(0);
        self.weighted_terms(field, close.into_iter().map(|(term, boost)| (term, doc_freq, boost.max(0.0))))
    }

    pub fn like_this(&self, field: &str, words: &[String], most_terms: usize) -> Scores {
        let mut counts = BTreeMap::<&str, f64>::new();
        words.iter().for_each(|word| *counts.entry(word).or_default() += 1.0);
        let all = self.fields[field].doc_count as f64;
        let rate = |(term, count): (&str, f64)| {
            let doc_freq = self.doc_freq(field, term);
            (term.to_owned(), doc_freq, count * (1.0 + ((all + 1.0) / (doc_freq as f64 + 1.0)).ln()))
        };
        let mut rated: Vec<_> = counts.into_iter().map(rate).filter(|(_, doc_freq, _)| *doc_freq > 0).collect();
        rated.sort_by(|a, b| b.2.total_cmp(&a.2));
        rated.truncate(most_terms);
        let lowest = rated.last().map_or(1.0, |last| last.2);
        self.weighted_terms(field, rated.into_iter().map(|(term, doc_freq, rating)| (term, doc_freq, rating / lowest)))
    }

    /// Scores `text` as a term with the summed rarity of `doc_freqs`, and the frequency that each value adds to.
    fn phrase_like(&self, doc_freqs: impl Iterator<Item = usize>, frequency: impl Fn(&[String]) -> f64) -> Scores {
        let idf: f64 = doc_freqs.map(|doc_freq| self.idf("text", doc_freq)).sum();
        let frequencies = self.records.iter().map(|record| record.text.iter().map(|value| frequency(value)).sum());
        let score = |(record, frequency)| (frequency > 0.0).then(|| idf * self.saturate("text", record, frequency));
        frequencies.enumerate().map(score).collect()
    }

    pub fn phrase(&self, words: &[String], slop: usize) -> Scores {
        self.phrase_like(words.iter().map(|word| self.doc_freq("text", word)), |value| {
            if slop == 0 {
                return value.windows(words.len()).filter(|window| *window == words).count() as f64;
            }
            sloppy_frequency(value, words, slop)
        })
    }

    pub fn phrase_prefix(&self, words: &[String], prefix: &str) -> Scores {
        self.phrase_like(words.iter().map(|word| self.doc_freq("text", word)), |value| {
            let fits = |window: &&[String]| window.starts_with(words) && window[words.len()].starts_with(prefix);
            value.windows(words.len() + 1).filter(fits).count() as f64
        })
    }
}

/// An occurrence's offset is its position less its word's place. For each offset that a match can start at, the
/// tightest match counts 1 / (1 + the span of its offsets). There a repeated word takes its occurrences in order.
fn sloppy_frequency(value: &[String], words: &[String], slop: usize) -> f64 {
    if !words.iter().all(|word| value.contains(word)) {
        return 0.0;
    }
    let starts = -(words.len() as isize)..value.len() as isize;
    let tightest = |start: isize| {
        let mut positions: Vec<isize> = Vec::new();
        for (place, word) in (0..).zip(words) {
            let is_free =
                |position: &isize| value.get(*position as usize) == Some(word) && !positions.contains(position);
            positions.push((start + place..=start + place + slop as isize).find(is_free)?);
        }
        Some((0..).zip(positions).map(|(place, position)| position - place - start).collect::<Vec<_>>())
    };
    let spans = starts.filter_map(tightest).filter(|offsets| offsets.contains(&0));
    spans.map(|offsets| 1.0 / (1 + offsets.iter().max().unwrap()) as f64).sum()
}

/// Whether that many insertions, deletions, replacements and swaps turn one word into the other.
fn is_within(a: &[char], b: &[char], edits: usize) -> bool {
    match (a, b) {
        ([], rest) | (rest, []) => rest.len() <= edits,
        ([x, a @ ..], [y, b @ ..]) if x == y => is_within(a, b, edits),
        _ if edits == 0 => false,
        ([x, y, a @ ..], [z, w, b @ ..]) if (x, y) == (w, z) && is_within(a, b, edits - 1) => true,
        _ => [(1, 0), (0, 1), (1, 1)].into_iter().any(|(i, j)| is_within(&a[i..], &b[j..], edits - 1)),
    }
}

pub fn fits_wildcard(pattern: &[char], term: &[char]) -> bool {
    match (pattern, term) {
        ([], rest) => rest.is_empty(),
        (['*', pattern @ ..], _) => (0..=term.len()).any(|skipped| fits_wildcard(pattern, &term[skipped..])),
        ([wanted, pattern @ ..], [found, term @ ..]) => {
            (wanted == found || *wanted == '?') && fits_wildcard(pattern, term)
        }
        (_, []) => false,
    }
}

pub fn boolean(clauses: &[(Occur, Scores)], minimum_match: usize) -> Scores {
    let has_required = clauses.iter().any(|(occur, _)| matches!(occur, Occur::Must | Occur::Filter));
    let score = |record: usize| {
        let (mut sum, mut optional) = (0.0, 0);
        for (occur, scores) in clauses {
            match (occur, scores[record]) {
                (Occur::Must | Occur::Filter, None) | (Occur::MustNot, Some(_)) => return None,
                (Occur::Must, Some(score)) => sum += score,
                (Occur::Should, Some(score)) => (sum, optional) = (sum + score, optional + 1),
                _ => {}
            }
        }
        (optional >= minimum_match && (has_required || optional > 0)).then_some(sum)
    };
    (0..clauses[0].1.len()).map(score).collect()
}

pub fn dis_max(choices: &[Scores], tie_breaker: f64) -> Scores {
    let score = |record: usize| {
        let scores = choices.iter().filter_map(|scores| scores[record]);
        scores.clone().reduce(f64::max).map(|best| best + tie_breaker * (scores.sum::<f64>() - best))
    };
    (0..choices[0].len()).map(score).collect()
}

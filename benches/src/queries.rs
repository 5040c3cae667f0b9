//! Queries by kind: from the game's file, and drawn from the corpus for each kind that the file lacks.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use contender::{Result, for_each_passage};
use fastrand::Rng;
use serde::Deserialize;

use crate::corpus::Corpus;

const SAMPLED_PASSAGES: usize = 20_000;
const DRAWN_QUERIES: usize = 100;
const LONG_QUERY_TERMS: usize = 25;

#[derive(Deserialize)]
struct Line {
    query: String,
    tags: Vec<String>,
}

pub struct Queries(BTreeMap<String, Vec<String>>);

impl Queries {
    pub fn new(file: Option<&Path>, corpus: &Corpus) -> Result<Self> {
        let mut kinds = BTreeMap::<String, Vec<String>>::new();
        if let Some(path) = file {
            let at_fault = |error: &dyn std::error::Error| format!("{}: {error}", path.display());
            let text = std::fs::read_to_string(path).map_err(|error| at_fault(&error))?;
            for line in serde_json::Deserializer::from_str(&text).into_iter() {
                let Line { query, tags } = line.map_err(|error| at_fault(&error))?;
                kinds.entry(tags.into_iter().next().unwrap_or_default()).or_default().push(query);
            }
        }
        for (kind, queries) in draw(corpus)? {
            kinds.entry(kind.to_owned()).or_insert(queries);
        }
        Ok(Self(kinds))
    }

    pub fn of(&self, kind: &str) -> impl Iterator<Item = &str> + Clone {
        self.0[kind].iter().map(String::as_str)
    }

    /// The longest word of each union, if it has five letters or more, all of them plain.
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        let longest = self.of("union").filter_map(|query| query.split(' ').max_by_key(|word| word.len()));
        longest.filter(|word| word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
    }
}

fn draw(corpus: &Corpus) -> Result<BTreeMap<&'static str, Vec<String>>> {
    let mut texts = Vec::new();
    for_each_passage(&corpus.path, corpus.step(SAMPLED_PASSAGES), SAMPLED_PASSAGES, |passage| {
        texts.push(passage.text);
        Ok(())
    })?;
    let mut passages: Vec<Vec<&str>> = texts.iter().map(|text| text.split_whitespace().collect()).collect();
    passages.retain(|words| words.len() >= 3);
    let mut doc_freqs = HashMap::<&str, usize>::new();
    for words in &passages {
        counts(words).into_keys().for_each(|word| *doc_freqs.entry(word).or_default() += 1);
    }
    let rarity = |word: &str| (passages.len() as f64 / doc_freqs[word] as f64).ln();

    let mut random = Rng::with_seed(1);
    let mut kinds = BTreeMap::<_, Vec<String>>::new();
    for _ in 0..DRAWN_QUERIES {
        let words = random.choice(&passages).ok_or("the corpus has no passage of three words")?;
        // People seldom search for common words alone, so this is the rarest of three tries.
        let length = random.usize(2..=3);
        let tries = (0..3).filter_map(|_| random.choice(words.windows(length)));
        let run = tries.max_by_key(|run| run.iter().map(|word| rarity(word)).sum::<f64>() as u64).unwrap_or(words);
        let mut telling: Vec<_> = counts(words).into_iter().map(|(word, n)| (word, n as f64 * rarity(word))).collect();
        telling.sort_by(|a, b| b.1.total_cmp(&a.1));
        let telling: Vec<_> = telling.into_iter().map(|(word, _)| word).take(LONG_QUERY_TERMS).collect();
        for (kind, query) in [
            ("term", run[0].to_owned()),
            ("union", run.join(" ")),
            ("intersection", format!("+{}", run.join(" +"))),
            ("phrase", format!("\"{}\"", run.join(" "))),
            ("intersection_union", format!("+{}", run.join(" "))),
            ("negated", format!("+{}", run.join(" -"))),
            ("long", telling.join(" ")),
        ] {
            kinds.entry(kind).or_default().push(query);
        }
    }
    Ok(kinds)
}

fn counts<'w>(words: &[&'w str]) -> BTreeMap<&'w str, usize> {
    let mut counts = BTreeMap::new();
    words.iter().for_each(|word| *counts.entry(*word).or_default() += 1);
    counts
}

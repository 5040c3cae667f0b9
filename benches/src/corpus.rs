//! The corpus: one that is given, or a generated one.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use contender::{Passage, Result};
use fastrand::Rng;

const GENERATED_PASSAGES: usize = 200_000;
const GENERATED_WORDS: f64 = 300_000.0;

pub struct Corpus {
    pub path: PathBuf,
    pub passages: usize,
}

impl Corpus {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let passages = BufReader::new(file).split(b'\n').try_fold(0, |count, line| line.map(|_| count + 1))?;
        if passages < 100 {
            return Err(format!("{} has {passages} passages, and the least is 100", path.display()).into());
        }
        Ok(Self { path: path.to_owned(), passages })
    }

    /// Made-up words by Zipf's law, the same on every run. The file is written once.
    pub fn generate(path: &Path) -> Result<Self> {
        if !path.exists() {
            let unfinished = path.with_extension("part");
            let mut out = BufWriter::new(File::create(&unfinished)?);
            let mut random = Rng::with_seed(1);
            for number in 0..GENERATED_PASSAGES {
                let passage = Passage { id: number.to_string(), text: text(&mut random), sort_field: random.u32(..) };
                writeln!(out, "{}", serde_json::to_string(&passage)?)?;
            }
            out.flush()?;
            std::fs::rename(unfinished, path)?;
        }
        Self::open(path)
    }

    /// Names the folder of this corpus's indexes, and changes when the file does.
    pub fn fingerprint(&self) -> Result<String> {
        let file = self.path.metadata()?;
        Ok(format!("indexes-{}-{}", file.len(), file.modified()?.duration_since(UNIX_EPOCH)?.as_secs()))
    }

    /// The step between `count` passages that are spread over the corpus.
    pub fn step(&self, count: usize) -> usize {
        (self.passages / count).max(1)
    }
}

/// As in real text, a passage comes back to its own words.
fn text(random: &mut Rng) -> String {
    let mut words: Vec<String> = Vec::new();
    for _ in 0..random.usize(20..160) {
        let earlier = random.choice(&words).filter(|_| random.u8(..6) == 0).cloned();
        words.push(earlier.unwrap_or_else(|| spell(GENERATED_WORDS.powf(random.f64()) as usize)));
    }
    words.join(" ")
}

fn spell(mut rank: usize) -> String {
    let mut word = String::new();
    while rank > 0 {
        word.extend([b"bcdfghklmnprst"[rank % 14], b"aeiou"[rank / 14 % 5]].map(char::from));
        rank /= 70;
    }
    word
}

//! Makes products of a corpus's texts: random ids, and a field of every kind.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use trommel::{Date, Document, Field, Index, Schema};

use crate::Result;

const MICROS_IN_TEN_YEARS: i64 = 315_360_000_000_000;
/// How many products are kept in memory, for queries and for the operations on one document.
const SAMPLES: usize = 2_000;

#[derive(Serialize, Deserialize)]
pub struct Product {
    pub id: String,
    pub text: String,
    pub shelf: String,
    pub tags: Vec<String>,
    pub serial: u32,
    pub price: f64,
    /// Few products have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discount: Option<u8>,
    pub added: Date,
    pub in_stock: bool,
}

impl Product {
    fn new(number: usize, text: String) -> Result<Self> {
        let mut random = Rng::with_seed(number as u64);
        Ok(Self {
            id: id_of(number),
            text,
            shelf: format!("shelf-{}", random.u32(..1_000)),
            tags: (0..random.u8(..4)).map(|_| format!("tag-{}", 50_000_f64.powf(random.f64()) as u32)).collect(),
            serial: random.u32(..),
            price: f64::from(random.u32(..100_000)) / 100.0,
            discount: (random.u8(..20) == 0).then(|| random.u8(1..90)),
            added: Date::from_unix_micros(random.i64(0..MICROS_IN_TEN_YEARS))?,
            in_stock: random.bool(),
        })
    }

    pub fn document(&self) -> Result<Document> {
        Ok(Document::from_serde(self)?)
    }

    /// `count` neighbouring words from the middle of the text.
    pub fn words(&self, count: usize) -> Vec<&str> {
        let words: Vec<_> =
            self.text.split(|each: char| !each.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        words.iter().copied().skip(words.len().saturating_sub(count) / 2).take(count).collect()
    }

    pub fn longest_word(&self) -> &str {
        self.words(8).into_iter().max_by_key(|word| word.len()).unwrap_or_default()
    }
}

pub fn id_of(number: usize) -> String {
    format!("{:032x}", Rng::with_seed(!(number as u64)).u128(..))
}

pub fn schema() -> Schema {
    let fields = [
        Field::keyword("shelf"),
        Field::keyword("tags"),
        Field::integer("serial"),
        Field::integer("discount"),
        Field::date("added"),
    ];
    Schema::from_iter(fields)
}

pub struct Catalogue {
    corpus: PathBuf,
    most: usize,
    pub folder: PathBuf,
    pub samples: Vec<Product>,
}

impl Catalogue {
    pub fn new(corpus: &Path, most: usize, folder: &Path) -> Result<Self> {
        let mut catalogue = Self { corpus: corpus.to_owned(), most, folder: folder.to_owned(), samples: Vec::new() };
        catalogue.samples = catalogue.products()?.take(SAMPLES).collect::<Result<_>>()?;
        catalogue.samples.retain(|product| product.words(8).len() == 8);
        Rng::with_seed(1).shuffle(&mut catalogue.samples);
        Ok(catalogue)
    }

    pub fn products(&self) -> Result<impl Iterator<Item = Result<Product>> + use<>> {
        #[derive(Deserialize)]
        struct Line {
            text: String,
        }
        let lines = BufReader::new(File::open(&self.corpus)?).lines().take(self.most).enumerate();
        Ok(lines.map(|(number, line)| Product::new(number, serde_json::from_str::<Line>(&line?)?.text)))
    }

    pub fn index_path(&self) -> PathBuf {
        self.folder.join("index")
    }

    pub fn open(&self) -> Result<Index> {
        Ok(Index::open(self.index_path())?)
    }

    /// One input for each of 20 products.
    pub fn inputs<'c, I>(&'c self, make: impl FnMut(&'c Product) -> I) -> Vec<I> {
        self.samples.iter().take(20).map(make).collect()
    }
}

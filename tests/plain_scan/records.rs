//! Random documents, shaped to reach every form of postings and to tie often.

use fastrand::Rng;
use trommel::{Date, Document, Field, Schema};

/// How many words are drawn often. The first dozen or so are in a sixteenth of the documents.
const COMMON_WORDS: f64 = 3000.0;
/// One letter takes two bytes.
pub const LETTERS: [char; 5] = ['a', 'b', 'c', 'd', 'ж'];
/// Each tag, and how many documents in 10,000 have it.
pub const TAGS: [(&str, u32); 7] =
    [("All", 10_000), ("most", 9_000), ("half", 5_000), ("tenth", 1_000), ("some", 300), ("few", 50), ("rare", 3)];
pub const DAY: i64 = 86_400_000_000;

#[derive(Clone)]
pub struct Record {
    pub id: String,
    /// Its place among all the records ever added.
    pub serial: i64,
    /// The words of each value.
    pub text: Vec<Vec<String>>,
    /// Indexed without positions.
    pub title: Vec<String>,
    pub tags: Vec<&'static str>,
    /// From 0 to 999. Each is also a `price` in quarters, and a `due` date in days.
    pub lots: Vec<i64>,
    pub open: Option<bool>,
}

pub fn schema() -> Schema {
    let words = [Field::text("text"), Field::text("title").without_positions(), Field::keyword("tag")];
    let numbers = [Field::integer("serial"), Field::integer("lot"), Field::float("price"), Field::date("due")];
    words.into_iter().chain(numbers).fold(Schema::new().with(Field::bool("open")), Schema::with)
}

/// Spells a number: a, b, c, d, ж, aa, ba and so on, so that each word has many close neighbours.
fn spell(mut number: usize) -> String {
    let mut word = String::new();
    loop {
        word.push(LETTERS[number % LETTERS.len()]);
        let Some(rest) = (number / LETTERS.len()).checked_sub(1) else { return word };
        number = rest;
    }
}

/// A word by Zipf's law, or now and then one that no other document is likely to have.
pub fn word(random: &mut Rng) -> String {
    spell(if random.u8(..100) == 0 { random.usize(..1_000_000) } else { COMMON_WORDS.powf(random.f64()) as usize - 1 })
}

fn words(random: &mut Rng, serial: i64) -> Vec<String> {
    let length = match random.u16(..1000) {
        0 => random.usize(200..1500),
        1..30 => random.usize(20..120),
        _ => random.usize(1..12),
    };
    let mut words: Vec<String> = (0..length).map(|_| word(random)).collect();
    if random.u8(..60) == 0 {
        let repeats = [2, 5, 17, 70, 300][random.usize(..5)];
        words.extend(vec![word(random); repeats]);
    }
    // Neighbours share a topic, so that some postings are dense in places and empty in others.
    if random.u8(..3) == 0 {
        words.push(spell(20 + serial as usize / 700 % 40));
    }
    words
}

impl Record {
    /// A new record, which may repeat the text of one of the `earlier`.
    pub fn random(random: &mut Rng, id: String, earlier: &[Record]) -> Self {
        let serial = earlier.len() as i64;
        let text = match random.u8(..20) {
            0 => Vec::new(),
            1 | 2 => (0..3).map(|_| words(random, serial)).collect(),
            3..8 if serial > 0 => earlier[random.usize(..earlier.len().min(50))].text.clone(),
            _ => vec![words(random, serial)],
        };
        Self {
            id,
            serial,
            text,
            title: (0..random.usize(..4)).map(|_| word(random)).collect(),
            tags: TAGS.into_iter().filter(|(_, share)| random.u32(..10_000) < *share).map(|(tag, _)| tag).collect(),
            lots: (0..[0, 1, 1, 1, 2][random.usize(..5)]).map(|_| random.i64(0..1000)).collect(),
            open: (random.u8(..12) == 0).then(|| random.bool()),
        }
    }

    pub fn document(&self) -> Document {
        let mut document = Document::new().with_id(&self.id).with("serial", self.serial);
        self.text.iter().for_each(|words| document.push("text", words.join(" ")));
        if !self.title.is_empty() {
            document.push("title", self.title.join(" "));
        }
        self.tags.iter().for_each(|&tag| document.push("tag", tag));
        self.open.iter().for_each(|&open| document.push("open", open));
        for &lot in &self.lots {
            document.push("lot", lot);
            document.push("price", price(lot));
            document.push("due", due(lot));
        }
        document
    }
}

pub fn price(lot: i64) -> f64 {
    (lot - 500) as f64 / 4.0
}

pub fn due(lot: i64) -> Date {
    Date::from_unix_micros((lot - 500) * DAY).unwrap()
}

//! Each kind of query, for its top 10 and for a whole page with the total. The items are the matches.

use trommel::{Boolean, MoreLikeThis, Query, Search, Typed};

use crate::Result;
use crate::catalogue::{Catalogue, Product, id_of};
use crate::timer::Timer;

type Make = fn(&Product) -> Query;

fn start_of(word: &str, chars: usize) -> String {
    word.chars().take(chars).collect()
}

fn terms(product: &Product, count: usize) -> impl Iterator<Item = Query> {
    product.words(count).into_iter().map(|word| Query::words("text", word))
}

const KINDS: [(&str, Make); 24] = [
    ("word", |product| Query::words("text", product.longest_word())),
    ("any of 4 words", |product| Query::any_of(terms(product, 4))),
    ("all of 4 words", |product| Query::all_of(terms(product, 4))),
    ("3 of 6 words", |product| terms(product, 6).fold(Boolean::new(), Boolean::should).minimum_match(3).into()),
    ("best of 4 words", |product| Query::dis_max(terms(product, 4), 0.1)),
    ("all but a word", |product| format!("-{}", product.longest_word()).into()),
    ("phrase of 3", |product| Query::phrase("text", product.words(3).join(" "))),
    ("sloppy phrase of 2", |product| Query::sloppy_phrase("text", product.words(2).join(" "), 3)),
    ("phrase prefix", |product| {
        let words = product.words(2);
        Query::phrase_prefix("text", format!("{} {}", words[0], start_of(words[1], 2)))
    }),
    ("prefix of 1 letter", |product| Query::prefix("text", start_of(product.longest_word(), 1))),
    ("prefix of 3 letters", |product| Query::prefix("text", start_of(product.longest_word(), 3))),
    ("wildcard within words", |product| Query::wildcard("text", format!("*{}*", start_of(product.longest_word(), 4)))),
    ("regex", |product| Query::regex("text", format!("{}[a-z]{{2,5}}", start_of(product.longest_word(), 3)))),
    ("fuzzy", |product| Query::fuzzy("text", product.longest_word(), 2)),
    ("as you type", |product| {
        let words = product.words(3);
        Typed::new(format!("{} {} {}", words[0], words[1], start_of(words[2], 2))).prefix().typos().into()
    }),
    ("more like this", |product| MoreLikeThis::new("text", &product.text).into()),
    ("keyword", |product| Query::equals("shelf", &product.shelf)),
    ("one integer", |product| Query::equals("serial", product.serial)),
    ("truth value", |product| Query::equals("in_stock", product.in_stock)),
    ("range of dates", |product| Query::range("added", product.added..)),
    ("word in a range", |product| {
        Query::words("text", product.longest_word()).filter(Query::range("price", ..product.price))
    }),
    ("one of 1,000 ids", |_| Query::one_of("id", (0..1_000).map(id_of))),
    ("one of 1,000 integers", |product| Query::one_of("serial", (0..1_000).map(|step| product.serial ^ step << 20))),
    ("exists", |_| Query::exists("tags")),
];

pub fn time(timer: &Timer, catalogue: &Catalogue) -> Result {
    let snapshot = catalogue.open()?.snapshot();
    for (name, make) in KINDS {
        let queries = catalogue.inputs(make);
        timer
            .mean_row(&format!("{name}, top_docs"), &queries, |query| Ok(snapshot.top_docs(query, 10)?.len() as u64))?;
        timer.mean_row(&format!("{name}, count"), &queries, |query| Ok(snapshot.count(query)?))?;
        timer.mean_row(&format!("{name}, find"), &queries, |query| {
            Ok(snapshot.find(&Search::new(query))?.total.unwrap_or_default())
        })?;
    }
    Ok(())
}

//! Times every public operation of the engine, on the first 100 documents of a corpus and on all of it.
//!
//! ```sh
//! cargo bench --bench operations -- CORPUS.jsonl WORK [ROW...]
//! ```
//!
//! Each line of the corpus has a `text`. The indexes are kept in the folder WORK, and used again. With ROWs, only the
//! rows whose names contain one of them run.

mod catalogue;
mod documents;
mod queries;
mod reading;
mod timer;
mod writing;

use std::path::Path;

use catalogue::Catalogue;
use timer::Timer;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [corpus, work, rows @ ..] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench operations -- CORPUS.jsonl WORK [ROW...]");
        return Ok(());
    };
    let timer = Timer::new(rows);
    for (name, most) in [("small", 100), ("large", usize::MAX)] {
        timer.start_table(name);
        let catalogue = Catalogue::new(Path::new(corpus), most, &Path::new(work).join(name))?;
        writing::build(&timer, &catalogue)?;
        documents::time(&timer, &catalogue)?;
        queries::time(&timer, &catalogue)?;
        reading::time(&timer, &catalogue)?;
        writing::time(&timer, &catalogue)?;
    }
    Ok(())
}

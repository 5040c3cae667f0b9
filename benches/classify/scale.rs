//! One classifier on a large made-up corpus: on all of it, on a hundredth by a filter, and on that hundredth alone.

use trommel::classify::{Evaluation, Method, Settings, TrainingSource};
use trommel::{Document, Index, Query};

use crate::{Result, index_of, timed};

const WORDS_PER_DOCUMENT: usize = 30;
const VOCABULARY: f64 = 200_000.0;
const WORDS_PER_LABEL: u64 = 40;
const TESTS: usize = 2000;

pub fn run(method: Method, documents: usize, labels: u64) -> Result<()> {
    let corpus = |step| (0..documents).step_by(step).map(move |number| document(number, labels));
    let tests: Vec<_> = (documents..documents + TESTS).map(|number| document(number, labels)).collect();
    let settings = Settings { positive: Some("0".into()), threads: 1, ..Settings::default() }.for_method(method);
    let report = |what: &str, index: &Index, filter: Query| -> Result<()> {
        let training = index.snapshot().training_set("label", ["text"])?.filter(filter);
        let examples = training.examples_from(tests.clone());
        let before = reset_peak_megabytes();
        let (classifier, train_seconds) = timed(|| Ok(method.train(&training, &settings)?))?;
        let (evaluation, seconds) = timed(|| Ok(Evaluation::of(&*classifier, &examples, 1)?))?;
        let grown = peak_megabytes().zip(before).map_or("?".to_owned(), |(after, before)| (after - before).to_string());
        println!(
            "{method:10} {what:18} {:>8} documents  build {train_seconds:7.3} s  {:7.0} answers/s  +{grown:>4} MB  accuracy {:.3}",
            training.doc_count()?,
            TESTS as f64 / seconds,
            evaluation.accuracy(),
        );
        Ok(())
    };
    report("1% alone", &index_of(corpus(100))?, Query::all())?;
    let index = index_of(corpus(1))?;
    report("1% by a filter", &index, Query::equals("hundredth", 0))?;
    report("all", &index, Query::all())?;
    let writer = index.writer()?;
    tests[..10].iter().try_for_each(|document| writer.add_document(document))?;
    writer.commit()?;
    report("after ten more", &index, Query::all())
}

/// A fifth of its words are from its label's list. The rest, and those lists, follow Zipf's law.
fn document(number: usize, labels: u64) -> Document {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let label = if number == 0 { 0 } else { random.u64(..labels) };
    let word = |_| {
        let is_own = random.u8(..5) == 0;
        let seed = if is_own { label * WORDS_PER_LABEL + random.u64(..WORDS_PER_LABEL) } else { random.u64(..) };
        format!("w{}", VOCABULARY.powf(fastrand::Rng::with_seed(!seed).f64()) as u32)
    };
    let text = (0..WORDS_PER_DOCUMENT).map(word).collect::<Vec<_>>().join(" ");
    Document::new().with("label", label.to_string()).with("text", text).with("hundredth", number as i64 % 100)
}

/// Only Linux tells.
fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kilobytes.trim().parse::<u64>().ok()? / 1024)
}

fn reset_peak_megabytes() -> Option<u64> {
    std::fs::write("/proc/self/clear_refs", "5").ok()?;
    peak_megabytes()
}

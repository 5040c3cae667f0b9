//! Times the classifiers on one thread, in CPU seconds. docs/classification.md says how to run it.

mod scale;
mod speed;

use trommel::{Document, Field, Index, WriterOptions};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["speed", train, test, ref only @ ..] => speed::run(train.as_ref(), test.as_ref(), only),
        ["scale", method, documents, labels] => scale::run(method.parse()?, documents.parse()?, labels.parse()?),
        _ => {
            eprintln!("arguments: speed TRAIN.jsonl TEST.jsonl [CLASSIFIER...] | scale CLASSIFIER DOCUMENTS LABELS");
            Ok(())
        }
    }
}

/// What `work` gives, and the CPU seconds that the whole process spent on it.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = cpu_time::ProcessTime::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// An index in memory, with default settings but for the one thread.
fn index_of(documents: impl Iterator<Item = impl std::borrow::Borrow<Document>>) -> Result<Index> {
    let index = Index::in_memory()?;
    let writer = index.writer_with(WriterOptions::new().threads(1))?;
    writer.declare(Field::keyword("label"))?;
    for document in documents {
        writer.add_document(document.borrow())?;
    }
    writer.commit()?;
    Ok(index)
}

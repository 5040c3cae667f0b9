//! How a label with no training document can win, and why it cannot here.
//!
//! Lucene's BM25 Bayes classifier takes every term of the label field for a candidate, and a search that finds nothing
//! for a probability of 1. A deleted or held-out label therefore beats the trained ones.

use std::error::Error;
use std::io::{Write, stdout};

use trommel::classify::{Bm25Bayes, Classifier, TrainingSource};
use trommel::{Boolean, Field, Index, Query, Snapshot, WriterOptions};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    run(&mut stdout())
}

pub(crate) fn run(out: &mut impl Write) -> Result<()> {
    let index = index_with("gone")?;
    let writer = index.writer_with(WriterOptions::new().auto_merge(false))?;
    writer.delete_matching(&Query::equals("label", "gone"))?;
    writer.commit()?;
    compare(out, "After deleting the only document labelled gone", &index.snapshot(), None)?;
    writer.merge()?;
    compare(out, "After a merge", &index.snapshot(), None)?;
    let training_query = Query::term("split", "train");
    compare(out, "Under a training query", &index_with("heldout")?.snapshot(), Some(&training_query))
}

fn index_with(fifth_label: &str) -> Result<Index> {
    let index = Index::in_memory()?;
    let writer = index.writer()?;
    writer.declare(Field::keyword("label"))?;
    writer.declare(Field::keyword("split"))?;
    for (label, text, split) in [
        ("fruit", "apple pear", "train"),
        ("fruit", "apple banana", "train"),
        ("vehicle", "car truck", "train"),
        ("vehicle", "car bus", "train"),
        (fifth_label, "zebra", "test"),
    ] {
        writer.add(text, [("label", label), ("text", text), ("split", split)])?;
    }
    writer.commit()?;
    Ok(index)
}

/// Classifies "apple" in three ways.
fn compare(out: &mut impl Write, title: &str, snapshot: &Snapshot, training_query: Option<&Query>) -> Result<()> {
    writeln!(out, "{title}")?;
    let (mut every_label, mut trained) = (Vec::new(), Vec::new());
    for entry in snapshot.terms("label")? {
        let entry = entry?;
        writeln!(out, "  term {:8} doc_freq {}, live {}", entry.term, entry.doc_freq, entry.live_doc_freq)?;
        let of_label = || {
            let label = Boolean::new().must(Query::term("label", &entry.term));
            training_query.into_iter().cloned().fold(label, Boolean::must)
        };
        let top_score =
            |query: Boolean| Ok::<_, trommel::Error>(snapshot.search(query, 1)?.first().map(|hit| hit.score));
        let (prior, likelihood) = (top_score(of_label())?, top_score(of_label().should(Query::term("text", "apple")))?);
        let scored = (entry.term, prior.unwrap_or(1.0) * likelihood.unwrap_or(1.0));
        trained.extend(prior.map(|_| scored.clone()));
        every_label.push(scored);
    }
    writeln!(out, "  Lucene's formula:          {}", winner(&every_label))?;
    writeln!(out, "  skipping untrained labels: {}", winner(&trained))?;

    let training = snapshot.training_set("label", ["text"])?.filter(training_query.cloned().unwrap_or_else(Query::all));
    let answer = Bm25Bayes::lucene(&training)?.classify("apple")?;
    let listed: Vec<_> = answer.ranked().iter().map(|entry| format!("{} {:.3}", entry.label, entry.score)).collect();
    Ok(writeln!(out, "  Trommel:                   {}", listed.join(", "))?)
}

fn winner(scores: &[(String, f32)]) -> String {
    let sum: f32 = scores.iter().map(|(_, score)| score).sum();
    let best = scores.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    best.map_or("no answer".to_owned(), |(label, score)| format!("{label} {:.3}", score / sum))
}

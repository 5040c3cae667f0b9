//! How a filter that removes nothing can change a nearest-neighbour vote, if it is allowed to score.
//!
//! Lucene's classifiers add their restrictions as MUST clauses. Each adds 1 to every hit, which pulls the weight of a
//! distant neighbour towards that of the nearest. FILTER clauses add nothing.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Write, stdout};

use trommel::{Boolean, Field, Index, MoreLikeThis, Query};

const K: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    run(&mut stdout())
}

pub(crate) fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let documents = [("Y", "aa bb"), ("X", "aa"), ("X", "aa")];
    let index = Index::in_memory()?;
    let writer = index.writer()?;
    writer.declare(Field::keyword("label"))?;
    for (id, (label, text)) in documents.into_iter().enumerate() {
        writer.add(id.to_string(), [("label", label), ("text", text)])?;
    }
    writer.commit()?;

    let similar = || Boolean::new().should(MoreLikeThis::new("text", "aa bb bb").min_doc_freq(1).min_term_freq(1));
    let labelled = || Query::wildcard("label", "*");
    for (name, query) in [
        ("MUST label:*", similar().must(labelled())),
        ("MUST label:* and *:*", similar().must(labelled()).must(Query::all())),
        ("FILTER label:* and *:*", similar().filter(labelled()).filter(Query::all())),
    ] {
        let hits = index.search(query, K)?;
        let mut votes = BTreeMap::new();
        write!(out, "{name:24} hits")?;
        for hit in &hits {
            write!(out, " {:.4}", hit.score)?;
            *votes.entry(documents[hit.id.parse::<usize>()?].0).or_insert(0.0) += hit.score / hits[0].score / K as f32;
        }
        let winner = if votes["X"] > votes["Y"] { "X" } else { "Y" };
        writeln!(out, "   votes X {:.4} Y {:.4}   {winner} wins", votes["X"], votes["Y"])?;
    }
    Ok(())
}

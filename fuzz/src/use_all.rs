//! Reads every part of an index.

use std::sync::LazyLock;

use trommel::{Index, Query, Result, Search, Snapshot, Sort, WriterOptions};

static QUERIES: LazyLock<Vec<Query>> = LazyLock::new(|| {
    let texts = [
        "t:a",
        "t:(b jam printer)",
        "t:(+a +b -c)",
        "t:(a b c ab the jam w1 w2 w3 printer)",
        "t:\"b a\"",
        "t:\"a a b\"~3",
        "t:\"a pr\"*",
        "t:w* e:printr~1",
        "t:/[a-w]+1/ p:jam",
        "+k:ab +i:[0 TO 90]",
        "k:[a TO j] f:>3 b:true d:* e:* id:8",
    ];
    texts.into_iter().map(|text| Query::parse(text).unwrap()).collect()
});

/// Makes every call, whether or not an earlier one has failed, and gives the first error.
pub fn use_all(index: &Index) -> Result<()> {
    let snapshot = index.snapshot();
    let mut outcomes = Vec::new();
    for query in QUERIES.iter() {
        outcomes.extend([snapshot.top_docs(query, 2).map(drop), snapshot.count(query).map(drop)]);
    }
    let search = || Search::new("b jam").limit(3);
    for search in [
        search().snippet("t").explain().facet("k").facet("b").facet("d"),
        search().sort(Sort::descending("k")).sort(Sort::ascending("f")).statistics("i").histogram("f", 10.0),
    ] {
        outcomes.push(snapshot.find(&search).map(drop));
    }
    outcomes.push(snapshot.within(&Query::exists("k")).and_then(|view| view.search("a jam", 3)).map(drop));
    outcomes.push(snapshot.get("8").map(drop));
    outcomes.push(index.writer_with(WriterOptions::new().threads(1)).and_then(|writer| {
        writer.add("6", [("t", "a jam")])?;
        writer.merge()
    }));
    outcomes.into_iter().collect()
}

/// Panics unless the pruned search, the exhaustive one and the count agree, or all refuse the query.
pub fn assert_searches_agree(snapshot: &Snapshot, query: &Query) -> Result<u64> {
    let all = snapshot.top_docs(query, usize::MAX)?;
    assert!(all.iter().all(|hit| hit.score.is_finite() && hit.score >= 0.0), "{all:?}");
    assert_eq!(snapshot.top_docs(query, 3).unwrap(), all[..all.len().min(3)]);
    assert_eq!(snapshot.count(query).unwrap(), all.len() as u64);
    snapshot.find(&Search::new(query.clone()).limit(2).snippet("t").snippet("e").explain()).unwrap();
    Ok(all.len() as u64)
}

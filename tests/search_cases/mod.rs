//! Lucene 10.3's answers to 600 queries on three generated indexes, before and after a merge.

use serde::Deserialize;
use trommel::{Document, Field, IndexOptions, Query, Schema, Snapshot, WriterOptions};

#[derive(Deserialize)]
struct Case {
    commits: Vec<Vec<serde_json::Value>>,
    deleted: Vec<String>,
    queries: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    query: String,
    before_merge: Answer,
    after_merge: Answer,
}

#[derive(Deserialize)]
struct Answer {
    count: u64,
    /// The best five. Sloppy phrases have none, as their scores are not Lucene's.
    top: Option<Vec<(String, f32)>>,
}

/// Checks all 1,200 answers on indexes opened with `options`, whose postings are written with `codec`.
pub fn check(options: IndexOptions, codec: &str) {
    let fields =
        [Field::text("text"), Field::text("title"), Field::keyword("tag")].map(|field| field.with_codec(codec));
    let options = options.schema(fields.into_iter().fold(Schema::new().with(Field::integer("year")), Schema::with));
    let mut checked = 0;
    for line in include_str!("../cases/search-cases.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let index = options.clone().in_memory().unwrap();
        let writer = index.writer_with(WriterOptions::new().auto_merge(false)).unwrap();
        for documents in &case.commits {
            for document in documents {
                writer.add_document(&Document::from_json(&document.to_string()).unwrap()).unwrap();
            }
            writer.commit().unwrap();
        }
        case.deleted.iter().for_each(|id| assert!(writer.delete(id).unwrap()));
        writer.commit().unwrap();
        let before = index.snapshot();
        writer.merge().unwrap();
        let after = index.snapshot();
        for Question { query, before_merge, after_merge } in &case.queries {
            compare(&before, query, before_merge, &format!("{query} before the merge, with {codec}"));
            compare(&after, query, after_merge, &format!("{query} after the merge, with {codec}"));
            checked += 2;
        }
    }
    assert_eq!(checked, 1200);
}

fn compare(snapshot: &Snapshot, query: &str, answer: &Answer, context: &str) {
    let query = Query::parse(query).unwrap();
    assert_eq!(snapshot.count(&query).unwrap(), answer.count, "{context}");
    let all = snapshot.search(&query, usize::MAX).unwrap();
    assert_eq!(all.len() as u64, answer.count, "{context}");
    let Some(expected) = &answer.top else { return };
    let top = snapshot.search(&query, 5).unwrap();
    assert_eq!(top.len(), expected.len(), "{context}");
    let is_close = |ours: f32, theirs: f32| (ours - theirs).abs() <= 1e-5 * theirs;
    for (hit, (id, score)) in top.iter().zip(expected) {
        assert!(is_close(hit.score, *score), "{context}: {hit:?} in the place of {id} with {score}");
        // Another id may stand here only if rounding parts the two.
        let named = all.iter().find(|each| each.id == *id).unwrap_or_else(|| panic!("{context}: {id} is missing"));
        assert!(is_close(named.score, *score), "{context}: {named:?} should score {score}");
    }
}

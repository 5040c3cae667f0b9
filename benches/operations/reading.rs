//! The other ways to read an index: pages and summaries, views, documents and terms.

use trommel::{Bm25, Collector, Interval, MoreLikeThis, Query, Search, SegmentView, Snapshot, Sort};

use crate::Result;
use crate::catalogue::Catalogue;
use crate::timer::Timer;

pub fn time(timer: &Timer, catalogue: &Catalogue) -> Result {
    let (index, texts) = (catalogue.open()?, catalogue.inputs(|product| product.words(3).join(" ")));
    timer.row("Index::open", || Ok(catalogue.open()?.snapshot().segments().len() as u64))?;
    timer.mean_row("Index::open and search", &texts, |text| Ok(catalogue.open()?.search(text, 10)?.len() as u64))?;
    timer.row("Index::refresh", || Ok(index.refresh().map(|_| 1)?))?;
    timer.mean_row("Index::search", &texts, |text| Ok(index.search(text, 10)?.len() as u64))?;

    let snapshot = index.snapshot();
    pages(timer, &snapshot, &texts)?;
    views(timer, catalogue, &texts)?;
    documents(timer, catalogue, &snapshot)?;
    terms(timer, catalogue, &snapshot)
}

/// The items are the matches, or the hits if there are many.
fn pages(timer: &Timer, snapshot: &Snapshot, texts: &[String]) -> Result {
    type Ask = fn(Search) -> Search;
    let asks: [(&str, Ask); 13] = [
        ("snippets", |search| search.snippet("text")),
        ("explanations", Search::explain),
        ("sort by a number", |search| search.sort(Sort::descending("price"))),
        ("sort by a keyword and the score", |search| search.sort(Sort::ascending("shelf")).sort(Sort::score())),
        ("sort by a number that few have", |search| search.sort(Sort::descending("discount"))),
        ("sort by the id", |search| search.sort(Sort::ascending("id"))),
        ("facet of 1,000 keywords", |search| search.facet("shelf")),
        ("facet of several tags", |search| search.facet("tags")),
        ("facet of unique keywords", |search| search.facet("id")),
        ("facet of unique numbers", |search| search.facet("serial")),
        ("facet of a number that few have", |search| search.facet("discount")),
        ("statistics", |search| search.statistics("price")),
        ("histogram by month", |search| search.histogram("added", Interval::Month)),
    ];
    let total = |search: &Search| Ok(snapshot.find(search)?.total.unwrap_or_default());
    let texts = &texts[..texts.len().min(5)];
    for (name, ask) in asks {
        timer.mean_row(&format!("find, {name}"), texts, |text| total(&ask(Search::new(text))))?;
    }
    let pattern = Search::new(Query::parse("+text:s* text:water")?).explain();
    timer.row("find, explanations of a prefix", || total(&pattern))?;
    let next_page = |text| Ok(Search::new(text).after(snapshot.find(&Search::new(text))?.next));
    timer.mean_row("find, second page", &texts.iter().map(next_page).collect::<Result<Vec<_>>>()?, total)?;
    timer.mean_row("find, 10,000 documents", texts, |text| {
        Ok(snapshot.find(&Search::new(text).limit(10_000))?.hits.len() as u64)
    })?;
    timer.mean_row("search, 10,000 ids", texts, |text| Ok(snapshot.search(text, 10_000)?.len() as u64))?;
    timer.mean_row("collect, with scores", texts, |text| {
        let mut counter = ScoreCounter(0);
        snapshot.collect(&text.into(), &mut counter)?;
        Ok(counter.0)
    })
}

struct ScoreCounter(u64);

impl Collector for ScoreCounter {
    fn needs_scores(&self) -> bool {
        true
    }

    fn collect(&mut self, _: &SegmentView, _: &[u32], scores: &[f32]) -> trommel::Result<()> {
        self.0 += scores.len() as u64;
        Ok(())
    }
}

/// Each is made in an index that was just opened, and searched once. The items are its documents.
fn views(timer: &Timer, catalogue: &Catalogue, texts: &[String]) -> Result {
    type Make = fn(&Snapshot) -> trommel::Result<Snapshot>;
    let makes: [(&str, Make); 5] = [
        ("within a shelf", |snapshot| snapshot.within(&Query::equals("shelf", "shelf-7"))),
        ("within half", |snapshot| snapshot.within(&Query::equals("in_stock", true))),
        ("within_docs, half", |snapshot| Ok(snapshot.within_docs((0..snapshot.max_doc()).step_by(2)))),
        ("live", |snapshot| Ok(snapshot.live())),
        ("with_scoring, exact lengths", |snapshot| {
            snapshot.with_scoring(Bm25 { exact_lengths: true, ..Bm25::default() })
        }),
    ];
    for (name, make) in makes {
        let first_search = |snapshot: &mut Snapshot| {
            let view = make(snapshot)?;
            Ok(view.search(&texts[0], 10).map(|_| view.doc_count())?)
        };
        timer.prepared_row(&format!("view, {name}"), || Ok(catalogue.open()?.snapshot()), first_search)?;
    }
    Ok(())
}

fn documents(timer: &Timer, catalogue: &Catalogue, snapshot: &Snapshot) -> Result {
    let products = &catalogue.samples;
    timer.mean_row("get", products, |product| Ok(snapshot.get(&product.id).map(|_| 1)?))?;
    timer.mean_row("doc_of", products, |product| Ok(snapshot.doc_of(&product.id).map(|_| 1)?))?;
    let mut docs: Vec<_> = snapshot.docs().step_by(1 + snapshot.doc_count() as usize / 50_000).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut docs);
    timer.mean_row("document", &docs, |&doc| Ok(snapshot.document(doc).map(|_| 1)?))?;
    timer.mean_row("id", &docs, |&doc| Ok(snapshot.id(doc).map(|_| 1)?))?;
    timer.row("docs", || Ok(snapshot.docs().fold(0, |count, doc| count + u64::from(doc < u32::MAX))))?;
    timer.row("ids of all documents", || Ok(snapshot.ids(snapshot.docs())?.len() as u64))?;
    timer.row("for_each_document", || {
        snapshot.segments().iter().try_for_each(|segment| segment.for_each_document(|_, _| Ok(())))?;
        Ok(snapshot.doc_count())
    })
}

fn terms(timer: &Timer, catalogue: &Catalogue, snapshot: &Snapshot) -> Result {
    let words = catalogue.inputs(|product| product.longest_word().to_lowercase());
    timer.mean_row("doc_freq", &words, |word| Ok(snapshot.doc_freq("text", word).map(|_| 1)?))?;
    timer.mean_row("live_doc_freq", &words, |word| Ok(snapshot.live_doc_freq("text", word).map(|_| 1)?))?;
    timer.mean_row("similar_terms", &words, |word| Ok(snapshot.similar_terms("text", word, 2, 0)?.len() as u64))?;
    let likes = catalogue.inputs(|product| MoreLikeThis::new("text", &product.text));
    timer.mean_row("like_this_terms", &likes, |like| Ok(snapshot.like_this_terms(like)?.len() as u64))?;
    for field in ["text", "id"] {
        timer.row(&format!("terms of {field}"), || {
            Ok(snapshot.terms(field)?.try_fold(0, |count, term| term.map(|_| count + 1))?)
        })?;
    }
    Ok(())
}

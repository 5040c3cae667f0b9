//! Trommel in the comparison, through its public API.

use std::hint::black_box;
use std::path::Path;

use contender::{Action, Ask, Engine, Layout, Passage, Reader, Result, Setup};
use trommel_engine::{
    Analyzer, Document, Field, Index, IndexOptions, Query, Schema, Search, Snapshot, Sort, Tokens, Writer,
    WriterOptions,
};

pub struct Trommel;

fn schema(layout: Layout) -> Schema {
    let (id, text) = (Field::keyword("id"), Field::text("text"));
    let mut fields = if layout == Layout::Full { vec![id, text] } else { vec![id.stored_only(), text.not_stored()] };
    fields.push(Field::integer("sort_field").not_stored());
    fields.extend((layout != Layout::Game).then(|| Field::keyword("share").not_stored()));
    fields.extend((layout == Layout::Full).then(|| Field::keyword("group").not_stored()));
    Schema::from_iter(fields)
}

impl Engine for Trommel {
    type Writer = Writing;
    type Reader = Reading;

    fn write(folder: &Path, setup: &Setup) -> Result<Writing> {
        let index = IndexOptions::new().schema(schema(setup.layout)).open_or_create(folder)?;
        let writer = index.writer_with(WriterOptions::new().threads(setup.threads).auto_merge(setup.auto_merge))?;
        Ok(Writing { writer, layout: setup.layout })
    }

    fn open(folder: &Path) -> Result<Reading> {
        Ok(Reading(Index::open(folder)?.snapshot()))
    }

    fn analyze(passages: &[Passage], stems: bool) -> u64 {
        let analyzer = if stems { Analyzer::english().with_stop_words([""; 0]) } else { Analyzer::default() };
        let mut tokens = Tokens::new();
        let count = |passage: &Passage| {
            analyzer.tokenize(&passage.text, &mut tokens);
            tokens.iter().filter(|token| !token.text.is_empty()).count() as u64
        };
        passages.iter().map(count).sum()
    }
}

pub struct Writing {
    writer: Writer,
    layout: Layout,
}

impl contender::Writer for Writing {
    fn add(&mut self, passage: Passage) -> Result<()> {
        let mut document = Document::new().with("sort_field", passage.sort_field);
        if self.layout != Layout::Game {
            passage.shares().for_each(|share| document.push("share", share));
        }
        if self.layout == Layout::Full {
            document.push("group", passage.group());
        }
        Ok(self.writer.add(passage.id, document.with("text", passage.text))?)
    }

    fn replace(&mut self, passage: Passage) -> Result<()> {
        self.add(passage)
    }

    fn delete_share(&mut self, share: &str) -> Result<()> {
        Ok(self.writer.delete_matching(&Query::equals("share", share)).map(drop)?)
    }

    fn commit(&mut self) -> Result<()> {
        Ok(self.writer.commit()?)
    }

    fn merge(&mut self) -> Result<()> {
        Ok(self.writer.merge()?)
    }

    fn close(self) -> Result<()> {
        drop(self.writer);
        Ok(())
    }
}

pub struct Reading(Snapshot);

fn query(ask: Ask) -> Result<Query> {
    Ok(match ask {
        Ask::Parse(query) => Query::parse(query)?,
        Ask::Filtered { query, share } => Query::parse(query)?.filter(Query::equals("share", share)),
        Ask::Fuzzy(word, edits) => Query::fuzzy("text", word, edits),
        Ask::Prefix(prefix) => Query::prefix("text", prefix),
        Ask::Wildcard(pattern) => Query::wildcard("text", pattern),
        Ask::Regex(pattern) => Query::regex("text", pattern),
        Ask::Range(low, high) => Query::range("sort_field", low..=high),
    })
}

impl Reader for Reading {
    fn doc_count(&self) -> u64 {
        self.0.doc_count()
    }

    fn search(&self, action: Action, ask: Ask) -> Result<u64> {
        let (Self(snapshot), query) = (self, query(ask)?);
        Ok(match action {
            Action::Count => snapshot.count(&query)?,
            Action::Top(k) => snapshot.top_docs(&query, k)?.len() as u64,
            Action::TopAndCount(k) => snapshot.top_docs_and_count(&query, k)?.1,
            Action::Sort => {
                let search = Search::new(query).sort(Sort::descending("sort_field")).without_total().without_ids();
                snapshot.find(&search)?.hits.len() as u64
            }
            Action::Facet => {
                let results = snapshot.find(&Search::new(query).limit(0).facet("group"))?;
                results.facets["group"].iter().map(|group| group.count).sum()
            }
            Action::Snippets => {
                let results = snapshot.find(&Search::new(query).without_total().snippet("text"))?;
                let snippets = results.hits.iter().flat_map(|hit| &hit.snippets);
                snippets
                    .inspect(|snippet| drop(black_box(snippet.to_html())))
                    .filter(|snippet| snippet.has_highlights())
                    .count() as u64
            }
        })
    }

    fn fetch(&self, doc: u32) -> Result<bool> {
        Ok(self.0.document(doc)?.get("text").is_some())
    }
}

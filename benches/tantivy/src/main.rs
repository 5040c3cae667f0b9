//! tantivy in the comparison.

use std::hint::black_box;
use std::ops::Bound;
use std::path::Path;

use contender::{Action, Ask, Engine, Layout, Passage, Reader, Result, Setup, Writer};
use tantivy::aggregation::AggregationCollector;
use tantivy::aggregation::agg_req::Aggregations;
use tantivy::aggregation::agg_result::{AggregationResult, BucketResult};
use tantivy::collector::{Count, TopDocs};
use tantivy::directory::MmapDirectory;
use tantivy::indexer::NoMergePolicy;
use tantivy::query::{
    BooleanQuery, ConstScoreQuery, FuzzyTermQuery, Query, QueryParser, RangeQuery, RegexQuery, TermQuery,
};
use tantivy::schema::{FAST, Field, IndexRecordOption, STORED, STRING, Schema, TEXT, Value};
use tantivy::snippet::SnippetGenerator;
use tantivy::tokenizer::{Language, LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer, TextAnalyzer, TokenStream};
use tantivy::{DocAddress, Index, IndexWriter, Order, ReloadPolicy, Searcher, TantivyDocument, Term};

// In the order that `schema` adds them.
const ID: Field = Field::from_field_id(0);
const BODY: Field = Field::from_field_id(1);
const SORT_FIELD: Field = Field::from_field_id(2);
const SHARE: Field = Field::from_field_id(3);
const GROUP: Field = Field::from_field_id(4);

const WRITER_BYTES: usize = 1_000_000_000;

fn schema(layout: Layout) -> Schema {
    let full = layout == Layout::Full;
    let mut fields = Schema::builder();
    fields.add_text_field("id", if full { STRING | STORED } else { STORED.into() });
    fields.add_text_field("text", if full { TEXT | STORED } else { TEXT });
    fields.add_u64_field("sort_field", FAST);
    if layout != Layout::Game {
        fields.add_text_field("share", STRING);
    }
    if full {
        fields.add_text_field("group", STRING | FAST);
    }
    fields.build()
}

/// tantivy's `default` and `en_stem`, but keeping words of 40 to 255 bytes as the other engines do.
fn analyzer(stems: bool) -> TextAnalyzer {
    let plain =
        TextAnalyzer::builder(SimpleTokenizer::default()).filter(RemoveLongFilter::limit(256)).filter(LowerCaser);
    if stems { plain.filter(Stemmer::new(Language::English)).build() } else { plain.build() }
}

struct Tantivy;

impl Engine for Tantivy {
    type Writer = Writing;
    type Reader = Reading;

    fn write(folder: &Path, setup: &Setup) -> Result<Writing> {
        std::fs::create_dir_all(folder)?;
        let index = Index::open_or_create(MmapDirectory::open(folder)?, schema(setup.layout))?;
        index.tokenizers().register("default", analyzer(false));
        let writer = index.writer_with_num_threads(setup.threads, WRITER_BYTES)?;
        if !setup.auto_merge {
            writer.set_merge_policy(Box::new(NoMergePolicy));
        }
        Ok(Writing { writer, layout: setup.layout })
    }

    fn open(folder: &Path) -> Result<Reading> {
        let index = Index::open_in_dir(folder)?;
        let searcher = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
        let groups = serde_json::from_str(r#"{"group": {"terms": {"field": "group", "size": 10}}}"#)?;
        Ok(Reading { searcher, parser: QueryParser::for_index(&index, vec![BODY]), groups })
    }

    fn analyze(passages: &[Passage], stems: bool) -> u64 {
        let mut analyzer = analyzer(stems);
        let mut count = 0;
        for passage in passages {
            let mut tokens = analyzer.token_stream(&passage.text);
            while tokens.advance() {
                count += u64::from(!tokens.token().text.is_empty());
            }
        }
        count
    }
}

struct Writing {
    writer: IndexWriter,
    layout: Layout,
}

impl Writer for Writing {
    fn add(&mut self, passage: Passage) -> Result<()> {
        let mut document = TantivyDocument::new();
        document.add_text(ID, &passage.id);
        document.add_text(BODY, &passage.text);
        document.add_u64(SORT_FIELD, passage.sort_field.into());
        if self.layout != Layout::Game {
            passage.shares().for_each(|share| document.add_text(SHARE, share));
        }
        if self.layout == Layout::Full {
            document.add_text(GROUP, passage.group());
        }
        Ok(self.writer.add_document(document).map(drop)?)
    }

    fn replace(&mut self, passage: Passage) -> Result<()> {
        self.writer.delete_term(Term::from_field_text(ID, &passage.id));
        self.add(passage)
    }

    fn delete_share(&mut self, share: &str) -> Result<()> {
        self.writer.delete_term(Term::from_field_text(SHARE, share));
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        Ok(self.writer.commit().map(drop)?)
    }

    fn merge(&mut self) -> Result<()> {
        let segments = self.writer.index().searchable_segment_ids()?;
        if segments.len() > 1 {
            self.writer.merge(&segments).wait()?;
            self.writer.garbage_collect_files().wait()?;
        }
        Ok(())
    }

    fn close(self) -> Result<()> {
        Ok(self.writer.wait_merging_threads()?)
    }
}

struct Reading {
    searcher: Searcher,
    parser: QueryParser,
    groups: Aggregations,
}

impl Reading {
    fn query(&self, ask: Ask) -> Result<Box<dyn Query>> {
        let word = |word: &str| Term::from_field_text(BODY, word);
        let number = |number: u32| Bound::Included(Term::from_field_u64(SORT_FIELD, number.into()));
        Ok(match ask {
            Ask::Parse(query) => self.parser.parse_query(query)?,
            Ask::Filtered { query, share } => {
                let share = TermQuery::new(Term::from_field_text(SHARE, share), IndexRecordOption::Basic);
                let filter = Box::new(ConstScoreQuery::new(Box::new(share), 0.0));
                Box::new(BooleanQuery::intersection(vec![self.parser.parse_query(query)?, filter]))
            }
            Ask::Fuzzy(text, edits) => Box::new(FuzzyTermQuery::new(word(text), edits, true)),
            // A range of terms, which saves compiling a pattern.
            Ask::Prefix(prefix) => {
                let past = word(&format!("{prefix}{}", char::MAX));
                Box::new(RangeQuery::new(Bound::Included(word(prefix)), Bound::Excluded(past)))
            }
            Ask::Wildcard(pattern) => {
                Box::new(RegexQuery::from_pattern(&pattern.replace('?', ".").replace('*', ".*"), BODY)?)
            }
            Ask::Regex(pattern) => Box::new(RegexQuery::from_pattern(pattern, BODY)?),
            Ask::Range(low, high) => Box::new(RangeQuery::new(number(low), number(high))),
        })
    }

    fn facet(&self, query: &dyn Query) -> Result<u64> {
        let collector = AggregationCollector::from_aggs(self.groups.clone(), Default::default());
        match self.searcher.search(query, &collector)?.0.get("group") {
            Some(AggregationResult::BucketResult(BucketResult::Terms { buckets, .. })) => {
                Ok(buckets.iter().map(|bucket| bucket.doc_count).sum())
            }
            _ => Err("the aggregation gave no terms".into()),
        }
    }

    fn snippets(&self, query: &dyn Query) -> Result<u64> {
        let generator = SnippetGenerator::create(&self.searcher, query, BODY)?;
        let mut marked = 0;
        for (_, doc) in self.searcher.search(query, &TopDocs::with_limit(10).order_by_score())? {
            let snippet = generator.snippet_from_doc(&self.searcher.doc::<TantivyDocument>(doc)?);
            black_box(snippet.to_html());
            marked += u64::from(!snippet.is_empty());
        }
        Ok(marked)
    }
}

impl Reader for Reading {
    fn doc_count(&self) -> u64 {
        self.searcher.num_docs()
    }

    fn search(&self, action: Action, ask: Ask) -> Result<u64> {
        let (searcher, query) = (&self.searcher, self.query(ask)?);
        let top = TopDocs::with_limit;
        Ok(match action {
            Action::Count => query.count(searcher)? as u64,
            Action::Top(k) => searcher.search(&query, &top(k).order_by_score())?.len() as u64,
            Action::TopAndCount(k) => searcher.search(&query, &(top(k).order_by_score(), Count))?.1 as u64,
            Action::Sort => {
                searcher.search(&query, &top(10).order_by_fast_field::<u64>("sort_field", Order::Desc))?.len() as u64
            }
            Action::Facet => self.facet(&*query)?,
            Action::Snippets => self.snippets(&*query)?,
        })
    }

    fn fetch(&self, doc: u32) -> Result<bool> {
        let document: TantivyDocument = self.searcher.doc(DocAddress::new(0, doc))?;
        Ok(document.get_first(BODY).is_some_and(|text| text.as_str().is_some()))
    }
}

fn main() -> Result<()> {
    contender::serve::<Tantivy>()
}

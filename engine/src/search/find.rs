//! Runs a search: finds the page, then reads what was asked about each hit.

use std::borrow::Cow;
use std::time::Instant;

use super::fragments::{Marked, best_fragments};
use super::gather::Gatherer;
use super::marks::{Marker, Vocabulary};
use super::ranking::{Key, Ranked, Ranking};
use super::request::Search;
use super::results::{Found, Results};
use super::snippet::{Highlight, Snippet};
use super::sort::{Cursor, Place, Sort, SortValue, order_name};
use crate::error::{Error, Result};
use crate::execute::Page;
use crate::model::{Document, Field, Kind, Schema};
use crate::query::{Logical, MoreLikeThis, Query, with_tokens};
use crate::{ScoredDoc, Snapshot};

impl Snapshot {
    /// Runs a [`Search`]: hits in any order with their fields and snippets, the total, facets and the next cursor.
    pub fn find(&self, search: &Search) -> Result<Results> {
        let mut snapshot = Cow::Borrowed(self);
        if let Some(scoring) = search.scoring {
            snapshot = Cow::Owned(snapshot.with_scoring(scoring)?);
        }
        if let Some(deadline) = search.time_limit.and_then(|limit| Instant::now().checked_add(limit)) {
            snapshot = Cow::Owned(snapshot.with_deadline(deadline));
        }
        Finder { snapshot: &snapshot, search }.run()
    }
}

struct Finder<'s> {
    snapshot: &'s Snapshot,
    search: &'s Search,
}

impl Finder<'_> {
    fn run(&self) -> Result<Results> {
        let Self { snapshot, search } = *self;
        let by_score = [Sort::score()];
        let sorts = if search.sorts.is_empty() { &by_score[..] } else { &search.sorts };
        let keys = sort_keys(snapshot.schema(), sorts, search.after.as_ref())?;
        let query = self.narrowed(None);
        let mut results = Results::default();

        let (mut ranked, total) = self.rank(&query, &keys, &mut results)?;
        results.total = search.total.then_some(total);
        if ranked.len() > search.limit {
            ranked.truncate(search.limit);
            results.next = ranked.last().map(|last| Cursor { order: order_name(sorts), place: last.place.clone() });
        }
        for (index, facet) in search.facets.iter().enumerate().filter(|(_, facet)| facet.has_selection()) {
            let mut gatherer = Gatherer::new(snapshot);
            gatherer.add_facet(facet)?;
            snapshot.collect(&self.narrowed(Some(index)), &mut gatherer)?;
            gatherer.finish(&mut results)?;
        }
        results.hits = self.describe(&ranked, keys.iter().any(|key| matches!(key, Key::Score)))?;
        Ok(results)
    }

    /// The query within the selections of all facets but one.
    fn narrowed(&self, except: Option<usize>) -> Cow<'_, Query> {
        let others = self.search.facets.iter().enumerate().filter(|(index, _)| Some(*index) != except);
        let selections = others.filter_map(|(_, facet)| facet.selection());
        selections.fold(Cow::Borrowed(&self.search.query), |query, selection| {
            Cow::Owned(query.into_owned().filter(selection))
        })
    }

    /// Gives the page with one hit more, which shows whether another page follows, and the total if it was asked.
    fn rank(&self, query: &Query, keys: &[Key], results: &mut Results) -> Result<(Vec<Ranked>, u64)> {
        let Self { snapshot, search } = *self;
        let mut gatherer = Gatherer::new(snapshot);
        search.facets.iter().filter(|facet| !facet.has_selection()).try_for_each(|facet| gatherer.add_facet(facet))?;
        search.statistics.iter().try_for_each(|field| gatherer.add_statistics(field))?;
        search.histograms.iter().try_for_each(|(field, interval)| gatherer.add_histogram(field, *interval))?;
        let wanted = search.limit.min(snapshot.max_doc() as usize) + 1;
        if !gatherer.has_summaries() && search.limit == 0 {
            return Ok((Vec::new(), snapshot.count(query)?));
        }
        if let Some(page) = self.page_by_score(keys, wanted) {
            let (top, total) = if gatherer.has_summaries() {
                (snapshot.rank_and_collect(query, page, &mut gatherer)?, gatherer.finish(results)?.1)
            } else if search.total {
                snapshot.rank_and_count(query, page)?
            } else {
                (snapshot.rank(query, page)?, 0)
            };
            let ranked =
                |ScoredDoc { doc, score }| Ranked { place: Place(vec![SortValue::of_score(score)], doc), score };
            return Ok((top.into_iter().map(ranked).collect(), total));
        }
        gatherer.ranking =
            (search.limit > 0).then(|| Ranking::new(keys, wanted, search.after.as_ref().map(|cursor| &cursor.place)));
        snapshot.collect(query, &mut gatherer)?;
        gatherer.finish(results)
    }

    /// The hits that are wanted, if the score alone orders them, so that most matches need none.
    fn page_by_score(&self, keys: &[Key], k: usize) -> Option<Page> {
        let after = match &self.search.after {
            Some(Cursor { place: Place(values, doc), .. }) => Some(ScoredDoc { doc: *doc, score: values[0].score()? }),
            None => None,
        };
        (matches!(keys, [Key::Score]) && self.search.limit > 0).then_some(Page { k, after })
    }

    fn describe(&self, ranked: &[Ranked], scored: bool) -> Result<Vec<Found>> {
        let Self { snapshot, search } = *self;
        let logical = if search.snippets.is_empty() { Logical::Nothing } else { snapshot.resolve(&search.query)? };
        let mut markers: Vec<Marker> =
            search.snippets.iter().map(|highlight| self.marker(&logical, highlight)).collect::<Result<_>>()?;
        let docs = ranked.iter().map(|ranked| ranked.place.1);
        let reads_documents = search.documents || !markers.is_empty();
        let mut documents = if reads_documents { snapshot.documents(docs.clone())? } else { Vec::new() }.into_iter();
        let mut ids = if search.ids && !reads_documents { snapshot.ids(docs.clone())? } else { Vec::new() }.into_iter();
        let mut explanations =
            if search.explain { snapshot.explain_each(&search.query, docs)? } else { Vec::new() }.into_iter();
        let mut hits = Vec::with_capacity(ranked.len());
        for &Ranked { place: Place(_, doc), score } in ranked {
            snapshot.check_deadline()?;
            let document = documents.next().unwrap_or_default();
            let id = ids.next().flatten().or_else(|| document.id().filter(|_| search.ids).map(str::to_owned));
            let highlights = search.snippets.iter().zip(&mut markers);
            let texts = if search.snippets.is_empty() { Vec::new() } else { texts_by_field(&document) };
            hits.push(Found {
                id: id.unwrap_or_default(),
                doc,
                score: scored.then_some(score),
                snippets: highlights.map(|(highlight, marker)| snippet(&texts, highlight, marker)).collect(),
                explanation: explanations.next().flatten(),
                document: if search.documents { document } else { Document::new() },
            });
        }
        Ok(hits)
    }

    fn marker<'q>(&'q self, query: &'q Logical, highlight: &Highlight) -> Result<Marker<'q>> {
        let (id, field) = self.snapshot.schema().lookup(&highlight.field)?;
        if !matches!(field.kind(), Kind::Text | Kind::Keyword) {
            return Err(Error::field(
                field.name(),
                format!("a snippet needs text or a keyword, and this field holds {} values", field.kind()),
            ));
        }
        if !field.is_stored() {
            return Err(Error::field(
                field.name(),
                "a snippet needs the stored text; declare the field without not_stored()",
            ));
        }
        Marker::new(query, id, field, &FieldVocabulary { snapshot: self.snapshot, field })
    }
}

fn sort_keys(schema: &Schema, sorts: &[Sort], after: Option<&Cursor>) -> Result<Vec<Key>> {
    let key = |sort: &Sort| match &sort.field {
        None => Ok(Key::Score),
        Some(name) => schema.exact(name, "sorting").map(|(id, field)| Key::Field {
            id,
            kind: field.kind(),
            descending: sort.descending,
        }),
    };
    let keys: Vec<Key> = sorts.iter().map(key).collect::<Result<_>>()?;
    if let Some(Cursor { order, place: Place(values, _) }) = after
        && (*order != order_name(sorts)
            || values.len() != keys.len()
            || !keys.iter().zip(values).all(|(key, value)| key.fits(value)))
    {
        return Err(Error::Invalid(format!("the cursor is not from a search sorted by {}", order_name(sorts))));
    }
    Ok(keys)
}

/// Every value with its field's name, sorted by name, so that many snippets need not each pass over all.
fn texts_by_field(document: &Document) -> Vec<(&str, Cow<'_, str>)> {
    let id = document.id().map(|id| ("id", Cow::Borrowed(id)));
    let mut texts: Vec<_> =
        id.into_iter().chain(document.iter().map(|(name, value)| (name, value.to_text()))).collect();
    texts.sort_by_key(|&(name, _)| name);
    texts
}

fn snippet(texts: &[(&str, Cow<str>)], highlight: &Highlight, marker: &mut Marker) -> Snippet {
    let field = marker.field_name();
    let own = texts[texts.partition_point(|&(name, _)| name < field)..].iter().take_while(|&&(name, _)| name == field);
    let values: Vec<Marked> =
        with_tokens(|tokens| own.map(|(_, text)| Marked { text, marks: marker.marks(text, tokens) }).collect());
    let fragments = best_fragments(&values, marker.weights(), highlight.chars, highlight.fragments);
    Snippet { field: highlight.field.clone(), fragments }
}

struct FieldVocabulary<'s> {
    snapshot: &'s Snapshot,
    field: &'s Field,
}

impl Vocabulary for FieldVocabulary<'_> {
    fn weight(&self, term: &str) -> Result<f32> {
        let doc_freq = self.snapshot.doc_freq(self.field.name(), term)?;
        Ok((self.snapshot.doc_count() as f32 / (doc_freq + 1) as f32).ln_1p())
    }

    fn chosen_terms(&self, like_this: &MoreLikeThis) -> Result<Vec<String>> {
        Ok(self.snapshot.like_this_terms(like_this)?.into_iter().map(|(term, _)| term).collect())
    }
}

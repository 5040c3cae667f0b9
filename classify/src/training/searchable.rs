//! The training documents, as the classifiers that work from postings see them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use trommel_engine::{Document, Field, Index, IndexOptions, Schema, SegmentView, Snapshot, WriterOptions};

use super::labels::{Labels, SegmentLabels};
use super::set::{Members, TrainingSet, require_stored};
use crate::error::{Error, Result};
use crate::fields::{TextFields, texts};

/// A search of a view walks the postings of the whole index. So a training set that is less than one part in this many
/// is indexed again on its own, in memory.
const SMALL_SHARE: u64 = 8;
/// Below this many documents, an index is too small for that to pay.
const SMALL_INDEX: u64 = 256;

/// Where BM25's document frequencies and mean lengths come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Statistics {
    /// The training documents alone.
    #[default]
    Training,
    /// The whole snapshot, as in Lucene: held-out, unlabelled and deleted documents shift the scores, though they are
    /// never neighbours and their labels are never listed.
    Snapshot,
}

impl FromStr for Statistics {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "training" => Ok(Self::Training),
            "snapshot" => Ok(Self::Snapshot),
            _ => Err(Error::Invalid(format!("unknown statistics \"{name}\"; choose from training, snapshot"))),
        }
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Training => "training",
            Self::Snapshot => "snapshot",
        })
    }
}

/// A snapshot in which only the training documents match.
pub(crate) struct Searchable {
    pub(crate) snapshot: Snapshot,
    pub(crate) fields: TextFields,
    searched: Arc<Members>,
    /// The same as `searched`, unless that is a copy.
    original: Arc<Members>,
}

impl Searchable {
    pub(crate) fn new(training: &TrainingSet, statistics: Statistics) -> Result<Self> {
        let (original, fields) = (training.members()?.clone(), training.fields.clone());
        let view = &original.view;
        for field in fields.iter() {
            if !view.schema().field(&field.name)?.is_indexed() {
                return Err(Error::field(&field.name, "this classifier searches it, but it is not indexed"));
            }
        }
        if statistics == Statistics::Snapshot {
            return Ok(Self {
                snapshot: view.with_snapshot_statistics(),
                fields,
                searched: original.clone(),
                original,
            });
        }
        let max_doc = u64::from(view.max_doc());
        let is_small_share = max_doc >= SMALL_INDEX && original.doc_count() * SMALL_SHARE < max_doc;
        let searched = if is_small_share && require_stored(view, &fields).is_ok() {
            training.over(copy(training, view)?.with_scoring(view.scoring())?).members()?.clone()
        } else {
            original.clone()
        };
        Ok(Self { snapshot: searched.view.clone(), fields, searched, original })
    }

    /// The labels, by the document numbers of [`snapshot`](Self::snapshot).
    pub(crate) fn labels(&self) -> &Labels {
        &self.searched.labels
    }

    pub(crate) fn doc_count(&self) -> u64 {
        self.searched.doc_count()
    }

    /// The number and id that a document of [`snapshot`](Self::snapshot) has in the caller's index.
    pub(crate) fn identify(&self, doc: u32) -> Result<(u32, Option<String>)> {
        let view = &self.original.view;
        let is_copy = !Arc::ptr_eq(&self.searched, &self.original);
        let doc = if is_copy { view.docs().nth(doc as usize).unwrap_or(doc) } else { doc };
        Ok((doc, view.id(doc)?))
    }
}

/// An index of just the labels and text of `view`. Each segment's part is kept with it, and is only merged here.
fn copy(training: &TrainingSet, view: &Snapshot) -> Result<Snapshot> {
    let segments = view.segments().iter().filter(|segment| segment.doc_count() > 0);
    let parts = segments.map(|segment| training.derived(segment, "copy", || copy_segment(training, segment)));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    if let [only] = &parts[..] {
        return Ok(Snapshot::clone(only));
    }
    let index = empty_index(training)?;
    let writer = index.writer_with(WriterOptions::new().threads(1).auto_merge(false))?;
    parts.iter().try_for_each(|part| writer.absorb(part))?;
    writer.merge()?;
    Ok(index.snapshot())
}

fn copy_segment(training: &TrainingSet, segment: &SegmentView) -> Result<Snapshot> {
    let labels = SegmentLabels::of(segment, training.label_field())?;
    let index = empty_index(training)?;
    let writer = index.writer_with(WriterOptions::new().threads(1).auto_merge(false))?;
    segment.for_each_document(|local, stored| {
        let mut document = Document::new();
        for label in labels.of_doc(local) {
            document.push(training.label_field(), labels.names[label as usize].as_str());
        }
        for field in training.fields.iter() {
            texts(&stored, &field.name).for_each(|text| document.push(&field.name, text.into_owned()));
        }
        writer.add_document(&document)
    })?;
    writer.commit()?;
    Ok(index.snapshot())
}

fn empty_index(training: &TrainingSet) -> Result<Index> {
    let texts = training.fields.iter().map(|field| Field::text(&field.name).with_analyzer(field.analyzer.clone()));
    let fields = [Field::keyword(training.label_field())].into_iter().chain(texts.map(Field::without_positions));
    let schema: Schema = fields.map(Field::not_stored).collect();
    Ok(IndexOptions::new().schema(schema).in_memory()?)
}

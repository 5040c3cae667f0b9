//! Chooses the training documents.

use std::any::Any;
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use trommel_engine::{Document, Index, Kind, Query, SegmentView, Snapshot};

use super::labels::Labels;
use crate::error::{Error, Result};
use crate::fields::{Input, TextFields};

/// The live documents of a snapshot that have a non-empty label and pass the filters, and the fields to read.
///
/// Labels, priors, vocabulary and every statistic come from these documents alone. Nothing is copied.
#[derive(Clone)]
pub struct TrainingSet {
    snapshot: Snapshot,
    label: String,
    pub(crate) fields: TextFields,
    filters: Vec<Query>,
    members: OnceLock<Arc<Members>>,
    /// Whether it is a part of a split, which a later snapshot is unlikely to ask for again.
    is_part: bool,
}

/// The training documents, once the filters have been run.
pub(crate) struct Members {
    pub(crate) view: Snapshot,
    pub(crate) labels: Labels,
}

/// Adds [`training_set`](Self::training_set) to snapshots and views.
pub trait TrainingSource {
    /// The same as [`TrainingSet::new`].
    fn training_set(&self, label: &str, fields: impl IntoIterator<Item = impl AsRef<str>>) -> Result<TrainingSet>;
}

impl TrainingSource for Snapshot {
    fn training_set(&self, label: &str, fields: impl IntoIterator<Item = impl AsRef<str>>) -> Result<TrainingSet> {
        TrainingSet::new(self, label, fields)
    }
}

impl TrainingSet {
    /// Learns the keyword field `label` from the text `fields`, or from all text fields if none is listed. A field
    /// listed as `title^2` has a boost of 2.
    pub fn new(snapshot: &Snapshot, label: &str, fields: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let field = snapshot.schema().field(label)?;
        if field.kind() != Kind::Keyword || !field.is_indexed() {
            return Err(Error::field(label, "a label must be an indexed keyword; declare the field as a keyword"));
        }
        Ok(Self {
            fields: TextFields::parse(snapshot.schema(), fields)?,
            snapshot: snapshot.clone(),
            label: label.to_owned(),
            filters: Vec::new(),
            members: OnceLock::new(),
            is_part: false,
        })
    }

    /// Keeps only the documents that match `filter`. Its score plays no part. A filter that the schema refuses is an
    /// error when the set is first used.
    #[must_use]
    pub fn filter(mut self, filter: Query) -> Self {
        self.filters.push(filter);
        Self { members: OnceLock::new(), ..self }
    }

    /// The name of the label field.
    pub fn label_field(&self) -> &str {
        &self.label
    }

    /// The names of the text fields.
    pub fn field_names(&self) -> Vec<&str> {
        self.fields.names()
    }

    /// The training documents, as a view that can be searched.
    pub fn view(&self) -> Result<Snapshot> {
        Ok(self.members()?.view.clone())
    }

    /// The number of training documents.
    pub fn doc_count(&self) -> Result<u64> {
        Ok(self.members()?.doc_count())
    }

    /// Each label with its number of training documents, in ascending order of label.
    pub fn label_counts(&self) -> Result<Vec<(String, u64)>> {
        let labels = &self.members()?.labels;
        Ok(labels.names.iter().cloned().zip(labels.counts.iter().copied()).collect())
    }

    /// A document as evaluation presents it to a classifier: as a text if the set has one field and the document one
    /// value for it, and otherwise whole.
    pub fn input<'a>(&self, document: &'a Document) -> Input<'a> {
        self.fields.input(document)
    }

    /// Copies the training documents into `index`, with all their fields and without analysing them again, and commits.
    pub fn export(&self, index: &Index) -> Result<()> {
        let view = &self.members()?.view;
        let writer = index.writer()?;
        writer.absorb(view)?;
        writer.commit()?;
        Ok(())
    }

    pub(crate) fn members(&self) -> Result<&Arc<Members>> {
        if let Some(members) = self.members.get() {
            return Ok(members);
        }
        let labelled = Query::range::<&str>(&self.label, (Bound::Excluded(""), Bound::Unbounded));
        let view = self.snapshot.within(&Query::all_of(self.filters.iter().cloned().chain([labelled])))?;
        let labels = Labels::of(&view, &self.label)?;
        Ok(self.members.get_or_init(|| Arc::new(Members { view, labels })))
    }

    /// Like [`members`](Self::members), for a classifier that analyses their text again.
    pub(crate) fn stored_members(&self) -> Result<&Arc<Members>> {
        require_stored(&self.snapshot, &self.fields)?;
        self.members()
    }

    /// The same label and fields, over other documents.
    pub(super) fn over(&self, snapshot: Snapshot) -> Self {
        let (label, fields) = (self.label.clone(), self.fields.clone());
        Self { snapshot, label, fields, filters: Vec::new(), members: OnceLock::new(), is_part: true }
    }

    /// What `derive` makes of a segment of the view, from the label and the fields. Unless this set is a part of a split,
    /// the result is kept with the segment under the name `what`.
    pub(crate) fn derived<T: Any + Send + Sync>(
        &self,
        segment: &SegmentView,
        what: &str,
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if self.is_part {
            return derive().map(Arc::new);
        }
        segment.derived(&format!("classify/{what}/{:?}/{:?}", self.label, self.field_names()), derive)
    }
}

impl std::fmt::Debug for TrainingSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut set = formatter.debug_struct("TrainingSet");
        set.field("label", &self.label).field("fields", &self.field_names()).field("filters", &self.filters);
        set.finish_non_exhaustive()
    }
}

impl Members {
    pub(crate) fn doc_count(&self) -> u64 {
        self.view.doc_count()
    }

    /// Visits each stored document with its labels, in order of adding.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Document, &[u32])) -> Result<()> {
        let mut labels = Vec::new();
        for (at, segment) in self.view.segments().iter().enumerate() {
            segment.for_each_document(|local, document| {
                labels.clear();
                labels.extend(self.labels.in_segment(at).of_doc(local));
                visit(document, &labels);
                Ok(())
            })?;
        }
        Ok(())
    }
}

pub(crate) fn require_stored(snapshot: &Snapshot, fields: &TextFields) -> Result<()> {
    for field in fields.iter() {
        if !snapshot.schema().field(&field.name)?.is_stored() {
            return Err(Error::field(&field.name, "this needs its text, which is not stored; declare it as stored"));
        }
    }
    Ok(())
}

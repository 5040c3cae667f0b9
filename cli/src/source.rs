//! What `classify` and `evaluate` learn from, and how.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use trommel::classify::{Linear, Method, Settings, Statistics, TrainingSet};
use trommel::{Field, IndexOptions, Kind, Snapshot};

use crate::arguments::{Boosted, Threads, fraction, parse_query};
use crate::declarations::{Declarations, Kinds, Layout};
use crate::exit::Usage;
use crate::ingest::Ingest;
use crate::input::{LABEL, ReadOptions, name_of};
use crate::open;
use crate::output::{self, Progress, listed, units};
use crate::spelling::{field_name, respelt_query, respelt_value};

const HEADING: &str = "Classifier";

#[derive(clap::Args)]
pub struct SourceArgs {
    /// What to learn from: an index, a file or folder of labelled texts, or a saved model
    #[arg(value_name = "SOURCE")]
    pub path: PathBuf,
    /// The field that holds labels
    #[arg(long, value_name = "F", default_value = LABEL, help_heading = HEADING)]
    pub label: String,
    /// The fields to classify by, with boosts as in title^2 [default: all text fields]
    #[arg(long, value_name = "F,..", value_delimiter = ',', help_heading = HEADING)]
    fields: Vec<Boosted>,
    /// Learn only from the documents that match this
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, help_heading = HEADING)]
    train_on: Option<String>,
    /// Give no label that scores less, from 0 to 1
    #[arg(long, value_name = "X", value_parser = fraction, help_heading = HEADING)]
    threshold: Option<f64>,
    /// Use Lucene's formula, for comparison
    #[arg(long, help_heading = HEADING)]
    lucene: bool,
    /// How many neighbours vote, for knn and fuzzy-knn [default: 10]
    #[arg(short = 'k', long, value_name = "N", alias = "neighbors", help_heading = HEADING)]
    neighbours: Option<NonZeroUsize>,
    /// Where BM25's statistics come from: training, or the whole snapshot as in Lucene
    #[arg(long, value_name = "FROM", default_value_t, help_heading = HEADING)]
    statistics: Statistics,
    /// The label that the perceptron tells from all others [default: true]
    #[arg(long, value_name = "LABEL", help_heading = HEADING)]
    positive: Option<String>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    kinds: Kinds,
    #[command(flatten)]
    pub reading: ReadOptions,
}

/// An opened source.
pub struct Source {
    /// Has no documents if the source is a model.
    pub snapshot: Snapshot,
    /// Every labelled document.
    pub labelled: TrainingSet,
    /// Those of them that pass `--train-on`.
    pub training: TrainingSet,
    pub model: Option<Linear>,
}

impl SourceArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            lucene: self.lucene,
            k: self.neighbours.map(NonZeroUsize::get),
            statistics: self.statistics,
            positive: self.positive.clone(),
            threshold: self.threshold,
            threads: self.threads.count(),
            ..Settings::default()
        }
    }

    /// Refuses a flag that none of `methods` takes, before any work is done.
    pub fn check_settings(&self, methods: &[Method]) -> Result<()> {
        let flags = [
            ("--lucene", self.lucene, Method::has_lucene_preset as fn(Method) -> bool),
            ("-k", self.neighbours.is_some(), Method::takes_k),
            ("--statistics snapshot", self.statistics == Statistics::Snapshot, Method::takes_statistics),
            ("--positive", self.positive.is_some(), Method::takes_positive),
        ];
        for (flag, is_given, takes) in flags {
            if is_given && !methods.iter().copied().any(takes) {
                let takers: Vec<&str> =
                    Method::ALL.into_iter().filter(|&method| takes(method)).map(Method::name).collect();
                bail!(Usage(format!("{flag} needs --with {}", takers.join(" or "))));
            }
        }
        Ok(())
    }

    /// Also spells `--positive` as the source does. `will_search` says that the caller has a query of its own to run
    /// on the documents.
    pub fn open(&mut self, will_search: bool) -> Result<Source> {
        let filter = self.train_on.as_deref().map(parse_query).transpose()?;
        let model = self.is_model().then(|| Linear::load(&self.path)).transpose()?;
        let index = open::index_if_any(&self.path)?;
        if (model.is_some() || index.is_some()) && self.kinds != Kinds::default() {
            bail!(Usage(format!("the fields of {} are settled; only a file's can be declared", self.path.display())));
        }
        let snapshot = match (&model, index) {
            (Some(model), _) => self.empty_index_for(model)?,
            (None, Some(index)) => index.refresh()?,
            (None, None) => self.index_in_memory(will_search || filter.is_some())?,
        };
        let schema = snapshot.schema();
        let label = field_name(schema, &self.label);
        if schema.field(&label).is_err() {
            let present: Vec<&str> = schema.fields().skip(1).map(Field::name).collect();
            bail!(self.lacks_labels(&present));
        }
        schema.require_exact(&label, "a label")?;
        self.positive = self.positive.take().map(|positive| respelt_value(&snapshot, &label, &positive));
        let respelt = |field: &Boosted| Boosted { name: field_name(schema, &field.name), ..*field }.to_string();
        let labelled = TrainingSet::new(&snapshot, &label, self.fields.iter().map(respelt))?;
        let filter = filter.map(|filter| respelt_query(&snapshot, filter));
        let training = filter.into_iter().fold(labelled.clone(), TrainingSet::filter);
        Ok(Source { snapshot, labelled, training, model })
    }

    fn is_model(&self) -> bool {
        let mut magic = Linear::MAGIC.map(|_| 0);
        // Reading a pipe here would take its first bytes away.
        self.path.is_file()
            && File::open(&self.path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && magic == Linear::MAGIC
    }

    /// Gives a model what an index gives the others: a schema by which to read documents.
    fn empty_index_for(&self, model: &Linear) -> Result<Snapshot> {
        let Settings { threshold, threads, .. } = self.settings();
        if self.train_on.is_some()
            || !self.fields.is_empty()
            || self.settings() != (Settings { threshold, threads, ..Settings::default() })
        {
            bail!(Usage(format!("{} is a trained model, so it takes no flags about training", self.path.display())));
        }
        let fields = model.field_names().into_iter().map(Field::text).chain([Field::keyword(&self.label)]);
        Ok(IndexOptions::new().schema(fields.collect()).in_memory()?.refresh()?)
    }

    fn index_in_memory(&self, needs_phrases: bool) -> Result<Snapshot> {
        let layout = if needs_phrases { Layout::default() } else { Layout::without_phrases() };
        let declarations = Declarations { kinds: &self.kinds, layout: &layout, label: &self.label };
        declarations.check()?;
        let index = IndexOptions::new().schema(declarations.schema()).in_memory()?;
        let writer = index.writer_with(self.threads.writer())?;
        let wanted: Vec<&str> = self.fields.iter().map(|field| field.name.as_str()).collect();
        let mut ingest = Ingest::new(&writer, &index.refresh()?, &declarations, &self.reading, &wanted)?;
        let added = ingest.add(std::slice::from_ref(&self.path))?;
        ensure!(added > 0, "{} has no documents", name_of(&self.path));
        ensure!(writer.schema().field(&self.label).is_ok(), self.lacks_labels(&ingest.field_names()));
        ingest.finish()?;
        ensure!(
            writer.schema().fields().any(|field| field.kind() == Kind::Text),
            "{} has labels and no text to classify by",
            name_of(&self.path)
        );
        let progress = Progress::spinner("Indexing");
        writer.commit()?;
        drop(progress);
        let snapshot = index.refresh()?;
        if added > snapshot.doc_count() {
            let replaced = units::counted(added - snapshot.doc_count(), "document");
            output::note(&format!("{replaced} replaced an earlier one with the same id; --ignore id keeps them all"));
        }
        Ok(snapshot)
    }

    fn lacks_labels(&self, present: &[&str]) -> String {
        let (source, label) = (name_of(&self.path), &self.label);
        if present.contains(&label.as_str()) {
            return format!("{source}: no document has a value for \"{label}\"");
        }
        let present = if present.is_empty() { "none".to_owned() } else { listed(present) };
        let for_tables = if self.path.is_dir() { "" } else { ", or the columns with --columns if there is no header" };
        format!("{source} has no field \"{label}\" (it has {present}); name the labels' field with --label{for_tables}")
    }
}

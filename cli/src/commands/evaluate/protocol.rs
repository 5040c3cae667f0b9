//! Which documents are trained on, and which are tested.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;
use trommel::classify::{Classifier, Examples, Split, TrainingSet};
use trommel::{Boolean, Query};

use super::trial::Round;
use crate::arguments::{fraction, parse_query};
use crate::input::{Expected, ReadOptions, Reader, name_of};
use crate::open;
use crate::output::{self, listed, units};
use crate::source::Source;
use crate::spelling::respelt_query;

const FOLDS: usize = 5;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("tested").args(["test", "test_on", "folds", "split"]))]
pub struct Protocol {
    /// Test on this file, folder or index
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// Test on the source's documents that match this, and train on the others
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    pub test_on: Option<String>,
    /// Test each of N parts on what the others teach [default: 5]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(2..))]
    folds: Option<usize>,
    /// Test on this share of each label's documents, such as 0.2
    #[arg(long, value_name = "SHARE", value_parser = fraction)]
    split: Option<f64>,
    /// Write the split's parts as indexes in this folder
    #[arg(long, value_name = "FOLDER", requires = "split")]
    export_split: Option<PathBuf>,
    /// Set aside this share too, as the exported validation.idx
    #[arg(long, value_name = "SHARE", value_parser = fraction, requires = "export_split")]
    validation: Option<f64>,
    /// Decides which documents go in which fold or part
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Protocol {
    /// The rounds, and how they came about in words.
    pub fn rounds(&self, source: &Source, reading: &ReadOptions) -> Result<(Vec<Round>, String)> {
        let training = &source.training;
        let documents = units::counted(training.doc_count()?, "document");
        ensure!(source.model.is_some() || training.doc_count()? > 0, "no labelled document is left to learn from");
        let round = if let Some(path) = &self.test {
            Round { train: training.clone(), test: read_test(path, source, reading)? }
        } else if let Some(query) = &self.test_on {
            let query = respelt_query(&source.snapshot, parse_query(query)?);
            let train = training.clone().filter(Boolean::new().filter(Query::all()).must_not(&query).into());
            Round { train, test: source.labelled.clone().filter(query).examples()? }
        } else if let Some(share) = self.split {
            let split = training.split(self.validation.unwrap_or(0.0), share, self.seed)?;
            self.export_split.iter().try_for_each(|folder| export(&split, folder))?;
            Round { test: split.test.examples()?, train: split.train }
        } else {
            let count = self.folds.unwrap_or(FOLDS);
            let rounds = training
                .folds(count, self.seed)?
                .into_iter()
                .map(|fold| Ok(Round { test: fold.test.examples()?, train: fold.train }));
            return Ok((rounds.collect::<Result<_>>()?, format!("{count}-fold cross-validation on {documents}")));
        };
        ensure!(!round.test.is_empty(), "no labelled document is left to test on");
        let tested = units::counted(round.test.len() as u64, "document");
        let protocol = match source.model {
            Some(_) => format!("tested on {tested}"),
            None => format!("tested on {tested}, after training on {}", units::count(round.train.doc_count()?)),
        };
        Ok((vec![round], protocol))
    }
}

fn read_test(path: &Path, source: &Source, reading: &ReadOptions) -> Result<Examples> {
    let (label, fields) = (source.training.label_field(), source.training.field_names());
    if let Some(index) = open::index_if_any(path)? {
        let set = TrainingSet::new(&index.refresh()?, label, &fields);
        return set.and_then(|set| set.examples()).with_context(|| name_of(path));
    }
    let mut expected = Expected::of_index(&source.snapshot, label)?;
    expected.labels.extend(source.model.iter().flat_map(|model| model.labels()).cloned());
    let (mut reader, mut documents) = (Reader::new(reading, expected), Vec::new());
    reader.read(&[path.to_owned()], Some("Reading"), |record| {
        documents.push(record.document);
        Ok(())
    })?;
    let (name, present) = (name_of(path), reader.field_names());
    ensure!(!documents.is_empty(), "{name} has no documents");
    ensure!(present.contains(&label), "{name} has no field \"{label}\"; it has {}", listed(&present));
    let missing: Vec<&str> = fields.iter().copied().filter(|field| !present.contains(field)).collect();
    ensure!(missing.len() < fields.len(), "{name} lacks {}, which the classifier reads", listed(&missing));
    if !missing.is_empty() {
        output::note(&format!("{name} lacks {}; --fields chooses what the classifier reads", listed(&missing)));
    }
    let examples = source.training.examples_from(documents);
    if examples.unlabelled() > 0 {
        output::note(&format!(
            "{name}: left out {} with no label",
            units::counted(examples.unlabelled() as u64, "document")
        ));
    }
    Ok(examples)
}

fn export(split: &Split, folder: &Path) -> Result<()> {
    let parts = [("train.idx", &split.train), ("validation.idx", &split.validation), ("test.idx", &split.test)];
    // Adding to an earlier export could put a document in two parts.
    if let Some(taken) = parts.iter().map(|(name, _)| folder.join(name)).find(|path| path.exists()) {
        bail!("{} is there already; export the split to a new folder", taken.display());
    }
    for (name, part) in parts {
        if part.doc_count()? > 0 {
            part.export(&open::options().open_or_create(folder.join(name))?)?;
        }
    }
    Ok(())
}

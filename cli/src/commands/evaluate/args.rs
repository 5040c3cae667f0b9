//! From the flags to trials of classifiers.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;
use trommel::classify::{Classifier, Examples, Method, Split, TrainingSet, html_report};
use trommel::{Boolean, Query};

use super::figures;
use super::trial::{Round, Trial};
use crate::arguments::{check_not_read, fraction, parse_query};
use crate::exit::Usage;
use crate::ingest::expected_by;
use crate::input::{Reader, name_of};
use crate::names::respelt_query;
use crate::open;
use crate::output::{self, listed, units};
use crate::source::{Source, SourceArgs};

const FOLDS: usize = 5;

/// Measure how well classifiers do on labelled texts that they have not seen
#[derive(clap::Args)]
#[command(group = ArgGroup::new("protocol").args(["test", "test_on", "folds", "split"]))]
#[command(after_help = output::examples(&[
    "trommel evaluate tickets.csv --with all",
    "trommel evaluate train.csv --test test.csv --label category --report report.html",
    "trommel evaluate tickets.idx --test-on 'opened:>=2026-03-01' --threshold 0.6",
]))]
pub struct Args {
    /// Test on this file, folder or index
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Test on the source's documents that match this, and train on the others
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    test_on: Option<String>,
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
    /// Write a page with a confusion heat map, each label's figures and the worst mistakes
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Show every label's figures, however many there are
    #[arg(long)]
    per_label: bool,
    /// Print a line of JSON for each classifier
    #[arg(long)]
    json: bool,
    /// Any of linear, knn, fuzzy-knn, bayes, bm25-bayes and perceptron, or all
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', default_value = "linear", value_parser = method_named, help_heading = "Classifier")]
    with: Vec<Option<Method>>,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let methods = self.methods();
        self.source.check_settings(&methods)?;
        check_not_read(self.report.as_ref(), self.test.iter().chain([&self.source.path]))?;
        let started = Instant::now();
        let mut source = self.source.open(self.test_on.is_some())?;
        let opening = started.elapsed();
        if source.model.is_some() && (self.test.is_none() || methods != [Method::Linear]) {
            bail!(Usage(
                "a saved model is linear, and has no documents of its own; test it alone, with --test".to_owned()
            ));
        }
        let (rounds, protocol) = self.rounds(&source)?;
        // A column that gives the label away is easy to overlook.
        let protocol = format!("{protocol}, reading {}", listed(&source.training.field_names()));
        let settings = self.source.settings();
        let trials = match source.model.take() {
            Some(model) => {
                vec![Trial::of_trained("linear", &*settings.limit(model)?, opening, &rounds[0].test, settings.threads)?]
            }
            None => methods
                .iter()
                .map(|&method| Trial::of_method(method, &rounds, &settings, opening))
                .collect::<Result<_>>()?,
        };
        if let Some(path) = &self.report {
            let named: Vec<_> = trials.iter().map(|trial| (trial.name.as_str(), &trial.evaluation)).collect();
            let source_name = self.source.path.file_name().unwrap_or_default().to_string_lossy();
            let page = html_report(&format!("{source_name}: {protocol}"), &named);
            output::write_file(path, |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        output::print(|out| {
            if self.json {
                figures::write_json(out, &trials)
            } else {
                figures::write_tables(out, &protocol, &trials, self.per_label)
            }
        })
    }

    /// `all` has the perceptron only if it is told which label to find.
    fn methods(&self) -> Vec<Method> {
        let has_positive = self.source.settings().positive.is_some();
        let all = || Method::ALL.into_iter().filter(|method| has_positive || !method.takes_positive()).collect();
        self.with.iter().flat_map(|chosen| chosen.map_or_else(all, |method| vec![method])).collect()
    }

    /// The rounds, and how they came about in words.
    fn rounds(&self, source: &Source) -> Result<(Vec<Round>, String)> {
        let training = &source.training;
        let documents = units::counted(training.doc_count()?, "document");
        ensure!(source.model.is_some() || training.doc_count()? > 0, "no labelled document is left to learn from");
        let round = if let Some(path) = &self.test {
            Round { train: training.clone(), test: self.read_test(path, source)? }
        } else if let Some(query) = &self.test_on {
            let query = respelt_query(source.snapshot.schema(), parse_query(query)?);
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

    fn read_test(&self, path: &Path, source: &Source) -> Result<Examples> {
        let (label, fields) = (source.training.label_field(), source.training.field_names());
        if let Some(index) = open::index_if_any(path)? {
            let set = TrainingSet::new(&index.refresh()?, label, &fields);
            return set.and_then(|set| set.examples()).with_context(|| name_of(path));
        }
        let mut expected = expected_by(&source.snapshot, label)?;
        expected.labels.extend(source.model.iter().flat_map(|model| model.labels()).cloned());
        let (mut reader, mut documents) = (Reader::new(&self.source.reading, expected), Vec::new());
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

/// `None` is all of them.
fn method_named(name: &str) -> trommel::classify::Result<Option<Method>> {
    (name != "all").then(|| name.parse()).transpose()
}

//! From the flags to answers.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ArgGroup;
use trommel::classify::{Classifier, Linear, LinearOptions, Method, Settings, TrainingSet};

use super::answer::{JsonLines, Question, Sink};
use super::asker::Asker;
use super::listing::Listing;
use super::rows::Rows;
use crate::arguments::check_not_read;
use crate::exit::Usage;
use crate::input::{Format, ReadOptions, SimilarLabels};
use crate::output::{self, Progress, is_standard_stream, units};
use crate::source::{Source, SourceArgs};

const LABELS_SHOWN: usize = 3;

/// Label texts, by what labelled ones teach
#[derive(clap::Args)]
#[command(group = ArgGroup::new("work").required(true).multiple(true).args(["texts", "input", "save"]))]
#[command(override_usage = "trommel classify [OPTIONS] <SOURCE> <TEXT...|--input FILE|--save MODEL>")]
#[command(after_help = output::examples(&[
    "trommel classify tickets.csv \"I was charged twice\" --explain",
    "trommel classify tickets.idx \"app crashes\" --with knn --train-on tenant:acme",
    "trommel classify tickets.csv --save router.model",
    "trommel classify router.model --input new.csv --threshold 0.6 --output routed.csv",
]))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The texts to label
    #[arg(value_name = "TEXT", help_heading = None::<&str>)]
    texts: Vec<String>,
    /// linear, knn, fuzzy-knn, bayes, bm25-bayes or perceptron
    #[arg(long, value_name = "NAME", default_value_t, help_heading = "Classifier", display_order = 0)]
    with: Method,
    /// Label each row or line of a file, or of standard input for -
    #[arg(long, value_name = "FILE", conflicts_with = "texts", help_heading = None::<&str>)]
    input: Option<PathBuf>,
    /// The format of --input, where it differs from the source's
    #[arg(long, value_name = "FORMAT", requires = "input", hide_possible_values = true, help_heading = None::<&str>)]
    input_format: Option<Format>,
    /// The most labels for each text [default: 3 for a TEXT, 1 for --input, all with --json]
    #[arg(long, value_name = "N", help_heading = None::<&str>)]
    top: Option<NonZeroUsize>,
    /// Show the words or the neighbours behind each answer
    #[arg(long, help_heading = None::<&str>)]
    explain: bool,
    /// Print a line of JSON for each text
    #[arg(long, help_heading = None::<&str>)]
    json: bool,
    /// Print the rows as CSV, with each one's predicted label and its score
    #[arg(long, conflicts_with_all = ["json", "explain"], help_heading = None::<&str>)]
    csv: bool,
    /// Write to a file: as with --csv, unless --json is given or the name ends in .tsv or .jsonl
    #[arg(short, long, value_name = "FILE", help_heading = None::<&str>)]
    output: Option<PathBuf>,
    /// Save the linear classifier, so that it can be the SOURCE later
    #[arg(long, value_name = "MODEL", help_heading = None::<&str>)]
    save: Option<PathBuf>,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        self.check()?;
        let Source { snapshot, training, model, .. } = self.source.open(false)?;
        let classifier = self.classifier(&training, model)?;
        if self.texts.is_empty() && self.input.is_none() {
            return Ok(());
        }
        let fields = training.field_names();
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let mut sink: Box<dyn Sink> = if self.json || (!self.csv && (extension == "jsonl" || extension == "json")) {
            Box::new(JsonLines)
        } else if self.csv || self.output.is_some() {
            let separator = if extension == "tsv" { b'\t' } else { b',' };
            Box::new(Rows::new(separator, is_standard_stream(path) && output::is_terminal()))
        } else {
            let in_paragraphs = self.input.is_none() || self.explain;
            let labels = self.top.map(NonZeroUsize::get).or(in_paragraphs.then_some(LABELS_SHOWN));
            Box::new(Listing { snapshot: &snapshot, fields: &fields, labels })
        };
        let threads = self.source.settings().threads;
        let asker =
            Asker { classifier: &*classifier, training: &training, fields: &fields, explain: self.explain, threads };
        // Progress would get in the way of answers on the same terminal.
        let doing = (self.output.is_some() || !output::is_terminal()).then_some("Classifying");
        output::write_file(path, |out| match &self.input {
            Some(input) => asker.answer_file(input, &self.input_options(), doing, &mut *sink, out),
            None => {
                sink.write(out, &[], &asker.answer(self.texts.iter().map(|text| Question::of_text(text)).collect())?)
            }
        })
    }

    /// Any labels in the input are not used, so their spelling does not matter.
    fn input_options(&self) -> ReadOptions {
        let reading = self.source.reading.clone();
        ReadOptions {
            format: self.input_format.or(reading.format),
            similar_labels: Some(SimilarLabels::Keep),
            ..reading
        }
    }

    fn check(&self) -> Result<()> {
        if self.save.is_some() && self.with != Method::Linear {
            bail!(Usage(format!("only the linear classifier can be saved; {} answers from an index", self.with)));
        }
        if self.input.as_deref().is_some_and(is_standard_stream) && is_standard_stream(&self.source.path) {
            bail!(Usage("standard input cannot be both the source and --input".to_owned()));
        }
        // A table may be given its answers in place, since its rows are written back.
        let is_table = |path: &&PathBuf| {
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv") || end.eq_ignore_ascii_case("tsv"))
        };
        let lost_input = self.input.iter().filter(|input| self.json || !is_table(input));
        check_not_read(self.output.as_ref(), lost_input.chain([&self.source.path]))?;
        check_not_read(self.save.as_ref(), self.input.iter().chain([&self.source.path]))?;
        if let Some(file) = self.texts.iter().find(|text| Path::new(text).is_file()) {
            output::note(&format!("{file} is taken as a text; to label the file's rows, pass --input {file}"));
        }
        self.source.check_settings(&[self.with])
    }

    fn classifier(&self, training: &TrainingSet, model: Option<Linear>) -> Result<Box<dyn Classifier>> {
        let settings = Settings { max_labels: self.top.map(NonZeroUsize::get), ..self.source.settings() };
        if model.is_some() && self.with != Method::Linear {
            bail!(Usage(format!("a saved model is linear; {} needs an index or a file", self.with)));
        }
        let is_untrained = model.is_none() && training.doc_count()? == 0;
        ensure!(!is_untrained || self.save.is_none(), "no labelled document is left to learn from");
        if is_untrained {
            output::note("no labelled document is left to learn from, so there are no answers");
        }
        let progress = Progress::spinner("Training");
        let linear = match model {
            Some(model) => model,
            None if self.save.is_none() => return Ok(self.with.train(training, &settings)?),
            None => Linear::with(training, &LinearOptions { threads: settings.threads, ..LinearOptions::default() })?,
        };
        drop(progress);
        if let Some(path) = &self.save {
            linear.save(path)?;
            let labels = units::counted(linear.labels().len() as u64, "label");
            output::note(&format!("saved a model of {labels} as {}", path.display()));
        }
        Ok(settings.limit(linear)?)
    }
}

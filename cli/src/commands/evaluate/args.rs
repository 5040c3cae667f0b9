//! From the flags to trials of classifiers.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use trommel::classify::{Method, html_report};

use super::figures;
use super::protocol::Protocol;
use super::trial::Trial;
use crate::arguments::check_not_read;
use crate::exit::Usage;
use crate::output::{self, listed};
use crate::source::SourceArgs;

/// Measure how well classifiers do on labelled texts that they have not seen
#[derive(clap::Args)]
#[command(after_help = output::examples(&[
    "trommel evaluate tickets.csv --with all",
    "trommel evaluate train.csv --test test.csv --label category --report report.html",
    "trommel evaluate tickets.idx --test-on 'opened:>=2026-03-01' --threshold 0.6",
]))]
pub struct Args {
    #[command(flatten)]
    protocol: Protocol,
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
    pub fn run(mut self) -> Result<()> {
        let methods = self.methods();
        self.source.check_settings(&methods)?;
        check_not_read(self.report.as_ref(), self.protocol.test.iter().chain([&self.source.path]))?;
        let started = Instant::now();
        let mut source = self.source.open(self.protocol.test_on.is_some())?;
        let opening = started.elapsed();
        if source.model.is_some() && (self.protocol.test.is_none() || methods != [Method::Linear]) {
            bail!(Usage(
                "a saved model is linear, and has no documents of its own; test it alone, with --test".to_owned()
            ));
        }
        let (rounds, protocol) = self.protocol.rounds(&source, &self.source.reading)?;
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
}

/// `None` is all of them.
fn method_named(name: &str) -> trommel::classify::Result<Option<Method>> {
    (name != "all").then(|| name.parse()).transpose()
}

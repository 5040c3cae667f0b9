//! Puts questions to a classifier.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use trommel::classify::{Classifier, Explanation, TrainingSet};

use super::answer::{Answer, Question, Sink};
use crate::input::{Expected, ReadOptions, Reader, TEXT, name_of};
use crate::output::{self, listed};

/// A batch ends at whichever of these comes first.
const BATCH_DOCUMENTS: usize = 4096;
const BATCH_BYTES: usize = 16 << 20;
const BATCH_SCORES: usize = 4 << 20;

pub struct Asker<'a> {
    pub classifier: &'a dyn Classifier,
    pub training: &'a TrainingSet,
    /// The fields that the classifier reads.
    pub fields: &'a [&'a str],
    pub explain: bool,
    /// Zero is one for each core.
    pub threads: usize,
}

impl Asker<'_> {
    pub fn answer(&self, questions: Vec<Question>) -> Result<Vec<Answer>> {
        let inputs: Vec<_> = questions.iter().map(|question| question.input(self.training, self.fields)).collect();
        let outcomes: Vec<_> = if self.explain {
            let explained = |&input| {
                self.classifier.explain(input).map(|Explanation { prediction, evidence }| (prediction, Some(evidence)))
            };
            inputs.iter().map(explained).collect::<Result<_, _>>()?
        } else {
            let predictions = self.classifier.classify_batch(&inputs, self.threads)?;
            predictions.into_iter().map(|prediction| (prediction, None)).collect()
        };
        let answer = |(question, (prediction, evidence))| Answer { question, prediction, evidence };
        Ok(questions.into_iter().zip(outcomes).map(answer).collect())
    }

    /// Works through the file in batches, so that its size does not matter.
    pub fn answer_file(
        &self,
        path: &Path,
        options: &ReadOptions,
        doing: Option<&str>,
        sink: &mut dyn Sink,
        out: &mut dyn Write,
    ) -> Result<()> {
        let fields = self.fields.iter().map(|&name| (name.to_owned(), None)).collect();
        let label = self.training.label_field().to_owned();
        let mut reader = Reader::new(options, Expected { fields, label, labels: Vec::new(), plain_lines: true });
        let most = (BATCH_SCORES / self.classifier.labels().len().max(1)).clamp(16, BATCH_DOCUMENTS);
        let (mut batch, mut bytes, mut headings, mut has_text) = (Vec::new(), 0, Vec::new(), false);
        let mut flush = |batch: Vec<Question>, headings: &[String]| {
            has_text |= batch.iter().any(|question| question.has_text(self.fields));
            ensure!(has_text, "{} has no text in {}, which the classifier reads", name_of(path), listed(self.fields));
            sink.write(out, headings, &self.answer(batch)?)
        };
        reader.read(&[path.to_owned()], doing, |record| {
            let own_headings = record.row.map_or(&[][..], |(headings, _)| headings);
            if !batch.is_empty() && (batch.len() == most || bytes > BATCH_BYTES || own_headings != headings) {
                flush(std::mem::take(&mut batch), &headings)?;
                bytes = 0;
            }
            if batch.is_empty() {
                headings = own_headings.to_vec();
            }
            bytes += record.document.iter().filter_map(|(_, value)| value.as_str()).map(str::len).sum::<usize>();
            batch.push(Question::of_record(record));
            Ok(())
        })?;
        if batch.is_empty() {
            output::note(&format!("{} has nothing to classify", name_of(path)));
            return Ok(());
        }
        flush(batch, &headings)?;
        let present = reader.field_names();
        let (found, missing): (Vec<&str>, Vec<&str>) = self.fields.iter().partition(|field| present.contains(field));
        if !found.is_empty() && !missing.is_empty() && present != [TEXT] {
            output::note(&format!("{} lacks {}, which the classifier also reads", name_of(path), listed(&missing)));
        }
        Ok(())
    }
}

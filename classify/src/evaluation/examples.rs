//! Labelled documents to test on.

use trommel_engine::Document;

use crate::error::Result;
use crate::fields::{Input, TextFields, texts};
use crate::training::TrainingSet;

/// Characters of a document that are kept to show with a mistake.
const EXCERPT_CHARS: usize = 400;

/// At most the first `chars` characters of `text`, with a mark where it was cut.
pub(super) fn shortened(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Documents with their right labels, held in memory.
#[derive(Clone, Debug)]
pub struct Examples {
    fields: TextFields,
    pub(super) examples: Vec<Example>,
    unlabelled: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Example {
    pub(super) document: Document,
    /// At least one, in ascending order.
    pub(super) labels: Vec<String>,
}

impl TrainingSet {
    /// This set's own documents, to test a classifier that was trained on others. The fields must be stored.
    pub fn examples(&self) -> Result<Examples> {
        let members = self.stored_members()?;
        let mut examples = Vec::new();
        members.for_each(|document, labels| {
            let labels = labels.iter().map(|&label| members.labels.names[label as usize].clone()).collect();
            examples.push(Example { document, labels });
        })?;
        Ok(Examples { fields: self.fields.clone(), examples, unlabelled: 0 })
    }

    /// Documents from elsewhere that have this set's label field and text fields. Those with no label are left out.
    pub fn examples_from(&self, documents: impl IntoIterator<Item = Document>) -> Examples {
        let (mut examples, mut unlabelled) = (Vec::new(), 0);
        for document in documents {
            let labels = texts(&document, self.label_field()).filter(|label| !label.is_empty());
            let mut labels: Vec<String> = labels.map(String::from).collect();
            labels.sort();
            if labels.is_empty() {
                unlabelled += 1;
            } else {
                examples.push(Example { document, labels });
            }
        }
        Examples { fields: self.fields.clone(), examples, unlabelled }
    }
}

impl Examples {
    /// The number of labelled documents.
    pub fn len(&self) -> usize {
        self.examples.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.examples.is_empty()
    }

    /// How many documents were left out for having no label.
    pub fn unlabelled(&self) -> usize {
        self.unlabelled
    }

    pub(super) fn input<'a>(&self, example: &'a Example) -> Input<'a> {
        self.fields.input(&example.document)
    }

    /// The start of the example's text, a line per value.
    pub(super) fn excerpt(&self, example: &Example) -> String {
        let values: Vec<_> = self.fields.iter().flat_map(|field| texts(&example.document, &field.name)).collect();
        shortened(&values.join("\n"), EXCERPT_CHARS)
    }
}

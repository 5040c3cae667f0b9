//! Documents that wait to be analysed, and their inversion into a run.

use trommel_segment_format::{Run, RunBuilder};

use crate::model::{Admitted, FieldId, Indexed};
use crate::query::VALUE_GAP;
use crate::{Schema, Tokens};

/// Only a custom analyser can count this far, and its later words then share the position.
const LAST_POSITION: u32 = i32::MAX as u32;

/// Admitted documents, copied end to end.
#[derive(Default)]
pub(super) struct Batch {
    text: String,
    stored: Vec<u8>,
    items: Vec<Item>,
    /// The bytes of `text`, each counted as often as its analyser multiplies the words.
    text_weight: usize,
}

/// Lengths are of the next bytes of `text`, or at the end of a document of `stored`.
enum Item {
    Text { field: FieldId, len: u32 },
    Keyword { field: FieldId, len: u32 },
    Number { field: FieldId, key: u64 },
    End { stored_len: usize },
}

impl Batch {
    pub fn push(&mut self, schema: &Schema, indexed_id: Option<&str>, document: &Admitted) {
        if let Some(id) = indexed_id {
            self.text.push_str(id);
            self.text_weight += id.len();
            self.items.push(Item::Keyword { field: 0, len: id.len() as u32 });
        }
        for &(field, ref value) in &document.values {
            if let Indexed::Text(text) | Indexed::Keyword(text) = value {
                self.text.push_str(text);
                self.text_weight +=
                    text.len() * schema.by_id(field).map_or(1, |field| field.analyzer().terms_per_word());
            }
            self.items.push(match *value {
                Indexed::Text(ref text) => Item::Text { field, len: text.len() as u32 },
                Indexed::Keyword(ref keyword) => Item::Keyword { field, len: keyword.len() as u32 },
                Indexed::Number(key) => Item::Number { field, key },
            });
        }
        let start = self.stored.len();
        document.write_stored(&mut self.stored);
        self.items.push(Item::End { stored_len: self.stored.len() - start });
    }

    /// Its size in bytes if it is plain words. The memory that inverting it takes is in proportion.
    pub fn weight(&self) -> usize {
        self.text_weight + self.stored.len() + size_of_val(&self.items[..])
    }
}

/// Turns batches into runs. It keeps its buffers from one to the next.
#[derive(Default)]
pub(super) struct Inverter {
    builder: RunBuilder,
    tokens: Tokens,
}

impl Inverter {
    /// Empties `batch`, whose documents `schema` has admitted.
    pub fn invert(&mut self, schema: &Schema, batch: &mut Batch) -> Run {
        // Each field, the last document that had words in it, and where that document's next value starts.
        let mut fields: Vec<_> = schema.fields().map(|field| (field, 0, 0u32)).collect();
        let (mut text, mut stored, mut doc) = (batch.text.as_str(), batch.stored.as_slice(), 0);
        let mut take_text = |len: u32| {
            let taken;
            (taken, text) = text.split_at(len as usize);
            taken
        };
        for item in batch.items.drain(..) {
            match item {
                Item::Text { field: number, len } => {
                    let (field, last_doc, next_position) = &mut fields[number as usize];
                    field.analyzer().tokenize(take_text(len), &mut self.tokens);
                    let Some(last) = self.tokens.spans().last() else { continue };
                    let first = if std::mem::replace(last_doc, doc) == doc { *next_position } else { 0 };
                    *next_position = first.saturating_add(last.position).saturating_add(1 + VALUE_GAP);
                    let most = if field.has_positions() { LAST_POSITION } else { 0 };
                    let tokens = self.tokens.spans().iter().map(|span| {
                        (span.start as usize..span.end as usize, first.saturating_add(span.position).min(most))
                    });
                    self.builder.field(number).add_tokens(self.tokens.bytes(), tokens);
                }
                Item::Keyword { field, len } => self.builder.field(field).add_keyword(take_text(len).as_bytes()),
                Item::Number { field, key } => self.builder.field(field).add_number(key),
                Item::End { stored_len } => {
                    self.builder.end_document(&stored[..stored_len]);
                    stored = &stored[stored_len..];
                    doc += 1;
                }
            }
        }
        batch.text.clear();
        batch.text_weight = 0;
        batch.stored.clear();
        self.builder.finish()
    }
}

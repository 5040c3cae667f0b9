//! Flattens nested data into a document, and records its shape.

use super::document::{Document, ID, Origin, is_id};
use super::field::check_name_length;
use super::shape::{END, KEY, MAX_DEPTH, NULL, NUMERAL, VALUE};
use super::stored::write_bytes;
use super::value::Value;
use crate::{Error, Result};

/// Takes the members of one object as a series of calls.
#[derive(Default)]
pub(super) struct Builder {
    pub document: Document,
    /// The dotted name of the place that has been reached.
    path: String,
    /// For each open array or object, the length of its own path.
    open: Vec<usize>,
    /// Where the current key starts in `path`, until the shape has recorded it.
    unrecorded_key: Option<usize>,
}

impl Builder {
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Starts a member of the innermost object.
    pub fn key(&mut self, key: &str) -> Result<()> {
        match self.open.last() {
            Some(&parent) => {
                self.path.truncate(parent);
                self.path.push('.');
            }
            None => self.path.clear(),
        }
        self.unrecorded_key = Some(self.path.len());
        self.path.push_str(key);
        check_name_length(&self.path)
    }

    /// Starts an `ARRAY` or an `OBJECT`.
    pub fn open(&mut self, token: u8) -> Result<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(Error::field(&self.path, format!("nesting is over the limit of {MAX_DEPTH} levels")));
        }
        self.record(token);
        self.open.push(self.path.len());
        Ok(())
    }

    /// Ends the innermost array or object.
    pub fn close(&mut self) {
        if let Some(length) = self.open.pop() {
            self.path.truncate(length);
            self.unrecorded_key = None;
            self.document.shape.push(END);
        }
    }

    /// A null is no value. The shape keeps it where it holds a place in an array, or where a struct needs it back.
    pub fn null(&mut self) {
        if self.unrecorded_key.is_none() || self.document.keeps_spellings {
            self.record(NULL);
        }
    }

    pub fn value(&mut self, value: Value) {
        if is_id(&self.path) && value.as_str().is_none() {
            self.record(NUMERAL);
        } else if !self.open.is_empty() || self.path.contains('.') || (is_id(&self.path) && self.path != ID) {
            self.record(VALUE);
        }
        self.document.push_entry(&self.path, value, Origin::Plain);
    }

    /// Takes an integer of any width.
    pub fn integer(&mut self, number: impl Into<Value>) {
        match number.into() {
            digits @ Value::Text(_) => {
                self.record(NUMERAL);
                self.document.push_entry(&self.path, digits, Origin::WideInteger);
            }
            number => self.value(number),
        }
    }

    fn record(&mut self, token: u8) {
        let shape = &mut self.document.shape;
        if let Some(start) = self.unrecorded_key.take() {
            shape.push(KEY);
            write_bytes(&self.path.as_bytes()[start..], shape);
        }
        shape.push(token);
    }
}

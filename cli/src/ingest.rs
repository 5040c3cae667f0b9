//! Adds users' files to an index.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use foldhash::HashSet;
use trommel::{Document, Error, Field, Kind, Schema, Snapshot, Writer};

use crate::declarations::Declarations;
use crate::input::{Expected, LABEL, ReadOptions, Reader, is_id, is_within};
use crate::output::{self, listed};

/// Feeds a writer, and declares each field as the flags say when its first value comes.
pub struct Ingest<'a> {
    writer: &'a Writer,
    declarations: &'a Declarations<'a>,
    options: &'a ReadOptions,
    reader: Reader<'a>,
    declared: HashSet<String>,
}

impl<'a> Ingest<'a> {
    /// `before` is the index so far. `wanted` are fields that will be used, so a heading in another case means them.
    pub fn new(
        writer: &'a Writer,
        before: &Snapshot,
        declarations: &'a Declarations,
        options: &'a ReadOptions,
        wanted: &[&str],
    ) -> Result<Self> {
        let mut expected = Expected::of_index(before, declarations.label)?;
        let named = declarations.names().chain(wanted.iter().copied());
        expected.fields.extend(named.map(|name| (name.to_owned(), declarations.kind_of(name))));
        Ok(Self { writer, declarations, options, reader: Reader::new(options, expected), declared: HashSet::default() })
    }

    /// Adds the documents of files and folders, and gives their number.
    pub fn add(&mut self, paths: &[PathBuf]) -> Result<u64> {
        let Self { writer, declarations, reader, declared, .. } = self;
        reader.read(paths, Some("Indexing"), |record| {
            for (name, value) in record.document.iter() {
                if !declared.contains(name) {
                    let field = declarations.field(name, Some(value), &writer.schema());
                    field.map_or(Ok(()), |field| writer.declare(field))?;
                    declared.insert(name.to_owned());
                }
            }
            writer
                .add_document(&record.document)
                .map_err(|error| advised(error, &record.document, declarations, writer))
        })
    }

    /// The fields that the files have had.
    pub fn field_names(&self) -> Vec<&str> {
        self.reader.field_names()
    }

    /// Declares the fields that a flag names and no value has had. One that looks like a slip of the finger is refused.
    pub fn finish(&self) -> Result<()> {
        let schema = self.writer.schema();
        self.check_flagged_names(&schema)?;
        let unseen = self.declarations.names().filter(|name| !self.declared.contains(*name));
        Ok(unseen
            .filter_map(|name| self.declarations.field(name, None, &schema))
            .try_for_each(|field| self.writer.declare(field))?)
    }

    fn check_flagged_names(&self, schema: &Schema) -> Result<()> {
        let present = self.field_names();
        let joined = self.options.join.iter().flat_map(|join| &join.parts);
        let needed: Vec<&str> = self.options.id.iter().chain(joined).map(String::as_str).collect();
        let label = Some(self.declarations.label).filter(|&label| label != LABEL);
        let ignored = self.options.ignore.iter().map(String::as_str);
        let flagged: Vec<&str> = self.declarations.names().chain(label).chain(ignored).chain(needed.clone()).collect();
        // A slip can only have been meant for a field that no flag names.
        let others = present.iter().filter(|name| !flagged.contains(name));
        let others: Schema = others.map(|&name| Field::text(name)).collect();
        let is_known = |name: &str| present.iter().any(|field| is_within(field, name)) || schema.field(name).is_ok();
        for name in flagged.into_iter().filter(|name| !present.is_empty() && !is_known(name)) {
            if let Err(error @ Error::UnknownField { suggestion: Some(_), .. }) = others.field(name) {
                return Err(error.into());
            }
            ensure!(!needed.contains(&name), "no file has the field \"{name}\"; they have {}", listed(&present));
            output::note(&format!("no file has a value for the field \"{name}\""));
        }
        Ok(())
    }
}

/// Two ids need a flag, as does a field that took its kind from a number or truth value and then meets a string.
fn advised(error: Error, document: &Document, declarations: &Declarations, writer: &Writer) -> anyhow::Error {
    match &error {
        Error::Field { field, .. } if is_id(field) && document.iter().any(|(name, _)| is_id(name)) => {
            anyhow!("{error}; choose between id and _id with --id, or pass --ignore id beside an --id of another name")
        }
        Error::Field { field, .. }
            if declarations.kind_of(field).is_none()
                && writer.schema().field(field).is_ok_and(|known| matches!(known.kind(), Kind::Float | Kind::Bool))
                && document.values(field).any(|value| value.as_str().is_some()) =>
        {
            anyhow!("{error}; a field that mixes kinds needs --keyword {field} or --text {field} from the start")
        }
        _ => error.into(),
    }
}

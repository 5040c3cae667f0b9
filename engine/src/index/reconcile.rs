//! Brings the fields of another schema into that of an index.

use trommel_segment_format::Codec;

use crate::model::FieldId;
use crate::{Analyzer, Field, Result, Schema};

/// The saved schema, with what the one in the open options adds to it. What that one leaves at its default stays as
/// it was saved.
pub(super) fn with_declared(mut saved: Schema, declared: &Schema) -> Result<Schema> {
    for field in declared.fields().filter(|&field| *field != Field::keyword("id")) {
        saved.declare(with_saved_codec(&saved, field))?;
        if field.codec().is_some() {
            saved = saved.with(field.clone());
        }
    }
    if *declared.default_analyzer() != Analyzer::default() {
        saved = saved.with_default_analyzer(declared.default_analyzer().clone());
    }
    Ok(if declared.is_strict() { saved.strict() } else { saved })
}

/// `own` with the fields of another index, and the number that each of those has in it.
pub(super) fn with_absorbed(own: &Schema, other: &Schema) -> Result<(Schema, Vec<FieldId>)> {
    let (mut schema, mut numbers) = (own.clone(), Vec::new());
    for field in other.fields() {
        if own.is_strict() {
            own.lookup(field.name())?;
        }
        schema.declare(with_saved_codec(own, field))?;
        numbers.push(schema.lookup(field.name())?.0);
    }
    Ok((schema, numbers))
}

/// `field` with the codec that it has in `saved`. A codec changes no answer, so another one is no conflict.
pub(super) fn with_saved_codec(saved: &Schema, field: &Field) -> Field {
    let codec = saved.find(field.name()).and_then(|(_, known)| known.codec());
    field.clone().with_codec(codec.unwrap_or(Codec::DEFAULT_NAME))
}

/// Every analyser that `schema` holds, to give custom ones their code after loading.
pub(super) fn analyzers_of(schema: &Schema) -> impl Iterator<Item = Analyzer> {
    schema.fields().map(Field::analyzer).chain([schema.default_analyzer()]).cloned()
}

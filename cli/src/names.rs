//! Lets flags and queries name a field in any letter case, as the headings of tables may.

use trommel::{Query, Schema};
use unicode_normalization::UnicodeNormalization;

/// The name that `schema` has for the field `name`. It is `name` itself unless exactly one other field fits.
pub fn field_name(schema: &Schema, name: &str) -> String {
    let names = || schema.fields().map(|field| field.name());
    if names().any(|known| known == name) {
        return name.to_owned();
    }
    let folded = |name: &str| name.nfc().collect::<String>().to_lowercase();
    let wanted = folded(name);
    match names().filter(|known| folded(known) == wanted).collect::<Vec<_>>()[..] {
        [only] => only.to_owned(),
        _ => name.to_owned(),
    }
}

/// Gives each of `names` the spelling that `schema` has for it.
pub fn respell<'n>(schema: &Schema, names: impl IntoIterator<Item = &'n mut String>) {
    names.into_iter().for_each(|name| *name = field_name(schema, name));
}

/// `query` with its fields spelt as in `schema`.
pub fn respelt_query(schema: &Schema, query: Query) -> Query {
    query.rename_fields(|name| field_name(schema, name))
}

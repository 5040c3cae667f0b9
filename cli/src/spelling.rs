//! Spells flags and queries as the index does: a field may be named in any letter case, and a keyword typed with its
//! accents decomposed, just as in a file.

use trommel::{Kind, Query, Schema, Snapshot};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::input::is_id;

/// The name that `schema` has for the field `name`. It is `name` itself unless exactly one other field fits.
pub fn field_name(schema: &Schema, name: &str) -> String {
    if schema.get(name).is_some() {
        return name.to_owned();
    }
    let folded = |name: &str| name.nfc().collect::<String>().to_lowercase();
    let wanted = folded(name);
    match schema.fields().map(|field| field.name()).filter(|known| folded(known) == wanted).collect::<Vec<_>>()[..] {
        [only] => only.to_owned(),
        _ => name.to_owned(),
    }
}

/// Gives each of `names` the spelling that `schema` has for it.
pub fn respell<'n>(schema: &Schema, names: impl IntoIterator<Item = &'n mut String>) {
    names.into_iter().for_each(|name| *name = field_name(schema, name));
}

/// `text` as a value of `field`. Files give a keyword composed accents, but another program may have added this one.
pub fn respelt_value(snapshot: &Snapshot, field: &str, text: &str) -> String {
    let is_keyword = !is_id(field) && snapshot.schema().get(field).is_some_and(|field| field.kind() == Kind::Keyword);
    let composes = is_keyword && !is_nfc(text) && snapshot.live_doc_freq(field, text).is_ok_and(|count| count == 0);
    if composes { text.nfc().collect() } else { text.to_owned() }
}

/// `query` with its fields and keywords spelt as in `snapshot`.
pub fn respelt_query(snapshot: &Snapshot, query: Query) -> Query {
    let query = query.rename_fields(|name| field_name(snapshot.schema(), name));
    query.respell_values(|field, text| respelt_value(snapshot, field, text))
}

//! Notices a whole table that is saved as one JSON object, and would pass for a single document.

use anyhow::{Result, ensure};
use serde_json::{Map, Value};
use trommel::Document;

/// How to save a table so that it can be read.
pub const TABLE_ADVICE: &str =
    r#"save an object for each row, as pandas does with to_json(orient="records", date_format="iso")"#;

/// Refuses an object that is all of its file, if it is laid out as a table.
pub fn check_is_no_table(document: &Document) -> Result<()> {
    ensure!(
        document.get("schema.pandas_version").is_none(),
        "the file is one object that holds a whole table; pass --records data"
    );
    ensure!(
        !is_table(document),
        "the file is one object, which seems to hold a whole table; {TABLE_ADVICE}, or pass --one-document if it is one"
    );
    Ok(())
}

/// Whether it is laid out as pandas' `columns`, `index` or `split`, or has an array for each column.
fn is_table(document: &Document) -> bool {
    let Ok(Value::Object(members)) = serde_json::to_value(document) else { return false };
    if let Some(objects) = members.values().map(Value::as_object).collect::<Option<Vec<_>>>() {
        return are_rows_or_columns(&objects);
    }
    let lengths: Option<Vec<usize>> = members.values().map(|member| Some(member.as_array()?.len())).collect();
    let is_split = members.contains_key("columns") && members.contains_key("data");
    lengths.is_some_and(|lengths| {
        is_split || (lengths.len() > 1 && lengths.iter().all(|&length| length > 1 && length == lengths[0]))
    })
}

/// A document has dropped its nulls, so only the fullest row or column need have every key.
fn are_rows_or_columns(objects: &[&Map<String, Value>]) -> bool {
    let Some(fullest) = objects.iter().max_by_key(|object| object.len()).filter(|object| !object.is_empty()) else {
        return false;
    };
    let keys = || objects.iter().flat_map(|object| object.keys());
    keys().all(|key| key.parse::<u64>().is_ok()) || (objects.len() > 1 && keys().all(|key| fullest.contains_key(key)))
}

/// Whether it has no id, and is mostly nested values, as the answer of a web service is.
pub fn looks_like_wrapper(document: &Document) -> bool {
    let nested = document.iter().filter(|(name, _)| name.contains('.')).count();
    document.id().is_none() && nested > 3 && 2 * nested > document.iter().len()
}

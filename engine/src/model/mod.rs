//! Values, documents and the schema.

mod admit;
mod builder;
mod date;
mod document;
mod field;
mod from_json;
mod from_serde;
mod schema;
mod shape;
mod stored;
#[cfg(test)]
mod tests;
mod to_serde;
mod value;

pub(crate) use admit::{Admitted, Indexed};
pub use date::Date;
pub use document::Document;
pub use field::{Field, Kind};
pub(crate) use schema::FieldId;
pub use schema::Schema;
pub(crate) use stored::renumber_stored;
pub use value::Value;

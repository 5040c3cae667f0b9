//! The one reader of users' files.
//!
//! `bytes` and `window` give text, a format (`json`, `table` or `text`) cuts it into records, and `fields` settles
//! their names and spellings. `reader` drives them.

mod bytes;
mod cells;
mod dates;
mod expected;
mod fields;
mod files;
mod json;
mod json_tables;
mod keywords;
mod layout;
mod numbers;
mod options;
mod reader;
mod records;
mod table;
mod text;
mod window;

pub use bytes::{name_of, open, open_text};
pub use expected::Expected;
pub use fields::{ID, LABEL, TEXT, is_id, is_within};
pub use options::{Format, ReadOptions, SimilarLabels};
pub use reader::Reader;
pub use records::Record;

//! The Common Index File Format (Lin et al., SIGIR 2020), in which Anserini, PISA and others exchange one field's
//! postings. A file is a header, the postings lists and then the document records, each a protobuf message after its
//! length.

mod export;
mod import;
mod messages;
mod wire;

pub use export::export_ciff;
pub use import::CiffReader;
pub use messages::CiffHeader;

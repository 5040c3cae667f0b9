//! The figures of one codec.

use serde::Serialize;

/// The size and speed of one codec on the compared fields. Speeds are on one thread.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CodecReport {
    /// The codec's name.
    pub codec: String,
    /// The bytes of documents, frequencies and positions, with their tables.
    pub postings_bytes: u64,
    /// The bytes of the whole index, as one segment.
    pub index_bytes: u64,
    /// The bits of a document number. Like the next two, it leaves out the tables.
    pub bits_per_doc: f64,
    /// The bits of a frequency.
    pub bits_per_freq: f64,
    /// The bits of a position, if the fields keep any.
    pub bits_per_position: Option<f64>,
    /// Documents with their frequencies decoded in a second, in the lists that fill a block (or all, if none does).
    /// Of a large index, an even sample of them is timed.
    pub postings_per_second: f64,
    /// Positions decoded in a second in the same lists, counting the time for their documents and frequencies.
    pub positions_per_second: Option<f64>,
    /// The mean over the queries, if any were given, of each one's best time.
    pub query_seconds: Option<f64>,
}

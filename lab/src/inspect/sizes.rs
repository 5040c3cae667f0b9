//! Where the bytes of segments go.

use std::ops::AddAssign;

use serde::Serialize;
use trommel_engine::format::{FieldLayout, FieldReader, FieldSizes, Segment};
use trommel_engine::{SegmentView, Snapshot};
use trommel_segment_format::{map_in_order, threads_or_cores};

use crate::Result;

const TERMS_IN_JOB: usize = 1 << 12;

/// What one segment holds. Its parts add up to its file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SegmentReport {
    /// The name of its file.
    pub file: String,
    /// Its documents that are not deleted.
    pub live_docs: u32,
    /// Its documents that are deleted and wait for a merge.
    pub deleted_docs: u32,
    /// The size of its file.
    pub bytes: u64,
    /// The bytes of the stored documents.
    pub stored_bytes: u64,
    /// The bytes of checksums, the header and the directory.
    pub other_bytes: u64,
    /// Its indexed fields.
    pub fields: Vec<FieldReport>,
}

/// What a segment holds of one field, deleted documents included.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FieldReport {
    /// The field's name.
    pub name: String,
    /// The name of the codec of its postings.
    pub codec: String,
    /// How many terms it has.
    pub terms: u64,
    /// How many pairs of a term and a document.
    pub postings: u64,
    /// How many positions.
    pub positions: u64,
    /// Where its bytes go.
    pub bytes: FieldBytes,
}

/// The bytes of a field, by section.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FieldBytes {
    /// The term dictionary.
    pub dictionary: u64,
    /// Document numbers.
    pub docs: u64,
    /// Frequencies.
    pub freqs: u64,
    /// Positions. With a plugged-in codec, this includes the size that comes before each run of 128.
    pub positions: u64,
    /// The terms' headers, skip tables and score bounds, and the sizes of a plugged-in codec's blocks.
    pub tables: u64,
    /// Field lengths.
    pub lengths: u64,
    /// The column of a field that is not text.
    pub column: u64,
}

impl FieldBytes {
    /// The bytes of all sections.
    pub fn total(&self) -> u64 {
        self.dictionary + self.postings() + self.lengths + self.column
    }

    /// The bytes that a codec has a bearing on: documents, frequencies, positions and tables.
    pub fn postings(&self) -> u64 {
        self.docs + self.freqs + self.positions + self.tables
    }
}

/// Adds up the numbers, and leaves the names.
impl AddAssign<&Self> for FieldReport {
    fn add_assign(&mut self, other: &Self) {
        self.terms += other.terms;
        self.postings += other.postings;
        self.positions += other.positions;
        self.bytes.dictionary += other.bytes.dictionary;
        self.bytes.docs += other.bytes.docs;
        self.bytes.freqs += other.bytes.freqs;
        self.bytes.positions += other.bytes.positions;
        self.bytes.tables += other.bytes.tables;
        self.bytes.lengths += other.bytes.lengths;
        self.bytes.column += other.bytes.column;
    }
}

/// Accounts for every byte of each segment, by field and section. This reads the tables of every term.
pub fn inspect(snapshot: &Snapshot) -> Result<Vec<SegmentReport>> {
    let names: Vec<_> = snapshot.schema().fields().map(|field| field.name()).collect();
    snapshot.segments().iter().map(|view| segment_report(view, &names)).collect()
}

fn segment_report(view: &SegmentView, names: &[&str]) -> Result<SegmentReport> {
    let segment = view.segment();
    let fields: Vec<_> = segment.fields().map(|layout| field_report(segment, layout, names)).collect::<Result<_>>()?;
    let stored_bytes = segment.stored_byte_len()?;
    let accounted = stored_bytes + fields.iter().map(|field| field.bytes.total()).sum::<u64>();
    Ok(SegmentReport {
        file: file_name(segment),
        live_docs: view.max_doc() - view.deleted_count(),
        deleted_docs: view.deleted_count(),
        bytes: segment.byte_len(),
        stored_bytes,
        other_bytes: segment.byte_len().saturating_sub(accounted),
        fields,
    })
}

pub(super) fn file_name(segment: &Segment) -> String {
    segment.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn field_report(segment: &Segment, layout: &FieldLayout, names: &[&str]) -> Result<FieldReport> {
    let name = names.get(layout.number as usize).ok_or_else(|| segment.corrupt("directory"))?;
    let field = segment.field(layout.number);
    let FieldSizes { dictionary, lengths, column, .. } = field.sizes();
    let mut report = FieldReport {
        name: (*name).to_owned(),
        codec: layout.codec.name().to_owned(),
        bytes: FieldBytes { dictionary, lengths, column, ..FieldBytes::default() },
        ..FieldReport::default()
    };
    let jobs = field.term_count().div_ceil(TERMS_IN_JOB);
    let add = |terms| {
        report += &terms;
        Ok(())
    };
    map_in_order(threads_or_cores(0), jobs, || (), |(), job| terms_report(field, job * TERMS_IN_JOB), add)?;
    Ok(report)
}

/// The counts and the postings' bytes of one job's terms, from the ordinal `first` on.
fn terms_report(field: FieldReader, first: usize) -> Result<FieldReport> {
    let (mut report, mut terms) = (FieldReport::default(), field.terms());
    for ordinal in first..first + TERMS_IN_JOB {
        if !terms.seek_ordinal(ordinal)? {
            break;
        }
        let list = terms.postings()?;
        let sizes = list.sizes();
        report.terms += 1;
        report.postings += u64::from(list.doc_freq());
        report.positions += if list.has_positions() { list.total_freq() } else { 0 };
        report.bytes.docs += sizes.docs;
        report.bytes.freqs += sizes.freqs;
        report.bytes.positions += sizes.positions;
        report.bytes.tables += sizes.tables;
    }
    Ok(report)
}

//! Writes a segment from runs and other segments, keeping the order of their documents. Flushing, merging and
//! recoding are all this.

use std::sync::atomic::{AtomicBool, Ordering};

use super::directory::{Content, Directory, FieldEntry, FieldLayout, FieldStatistics};
use super::sources::{RELEASE_BYTES, SegmentSource, Source};
use super::term_merge::{encode_range, split_terms};
use crate::column::{ColumnLayout, Visit};
use crate::container::ContainerWriter;
use crate::dictionary::{DictionaryLayout, DictionaryWriter};
use crate::doc_map::DocMap;
use crate::lengths::{LengthsLayout, length_code};
use crate::parallel::map_in_order;
use crate::postings::PostingsEncoder;
use crate::run::Run;
use crate::spool::Spool;
use crate::storage::Storage;
use crate::stored::StoredWriter;
use crate::{Error, Result};

/// The sources of a new segment, in the order of their documents.
pub struct SegmentWriter<'a> {
    sources: Vec<Source<'a>>,
    doc_count: u64,
    threads: usize,
    cancelled: &'a AtomicBool,
}

impl<'a> SegmentWriter<'a> {
    /// A writer that works on up to `threads` threads, and stops with an error soon after `cancelled` is set.
    pub fn new(threads: usize, cancelled: &'a AtomicBool) -> Self {
        Self { sources: Vec::new(), doc_count: 0, threads, cancelled }
    }

    /// Adds the documents of a run.
    pub fn add_run(&mut self, run: &'a Run) {
        self.sources.push(Source::Run { run, base: self.doc_count as u32 });
        self.doc_count += u64::from(run.doc_count());
    }

    /// Adds the postings of a text field without positions, for the documents of the runs that are added next. Those
    /// must hold every document that the postings name, with its length in the field and no tokens.
    pub fn add_spool(&mut self, field: u32, spool: &'a Spool) {
        self.sources.push(Source::Spool { spool, field, base: self.doc_count as u32 });
    }

    /// Adds documents of a segment.
    pub fn add_segment(&mut self, source: SegmentSource<'a>) {
        let map = DocMap::new(self.doc_count as u32, source.segment.doc_count(), source.keep);
        self.doc_count += u64::from(map.count());
        if map.count() > 0 {
            self.sources.push(Source::Segment { source, map });
        }
    }

    /// How many documents the segment will hold. It cannot be written with none.
    pub fn doc_count(&self) -> u64 {
        self.doc_count
    }

    /// Writes and syncs the new file `name`. `fields` ascend by number.
    pub fn write(&self, storage: &dyn Storage, name: &str, identity: u64, fields: &[FieldLayout]) -> Result<()> {
        let doc_count = i32::try_from(self.doc_count).map_err(|_| Error::TooLarge("2^31 documents or more"))? as u32;
        let mut out = ContainerWriter::create(storage, name, identity)?;
        let mut entries = Vec::new();
        for layout in fields {
            entries.extend(self.write_field(&mut out, layout)?);
        }
        let mut stored = StoredWriter::new(&mut out);
        for source in &self.sources {
            self.check_cancelled()?;
            source.write_stored(&mut stored)?;
        }
        let directory = Directory { doc_count, stored: stored.finish()?, fields: entries };
        out.finish(&directory.to_bytes())
    }

    fn check_cancelled(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Gives `None`, and writes nothing, if no document has the field.
    fn write_field(&self, out: &mut ContainerWriter, layout: &FieldLayout) -> Result<Option<FieldEntry>> {
        let (doc_count, is_text) = (self.doc_count as u32, layout.content.is_text());
        let values = |visit: Visit| {
            self.sources.iter().try_for_each(|source| source.visit_values(layout.number, is_text, visit))
        };
        let mut entry = FieldEntry::empty(layout.clone());
        if is_text {
            let mut codes = vec![0; doc_count as usize];
            values(&mut |doc, length| {
                codes[doc as usize] = length_code(length as u32);
                entry.statistics.doc_count += 1;
                entry.statistics.token_count += u64::from(length as u32);
                Ok(())
            })?;
            let FieldStatistics { doc_count, token_count } = entry.statistics;
            if doc_count > 0 {
                entry.lengths = LengthsLayout::write(out, &codes, doc_count, &values)?;
                entry.dictionary =
                    self.write_terms(out, layout, &codes, token_count as f32 / doc_count as f32, &mut Vec::new())?;
            }
        } else if layout.content == Content::Keywords {
            let mut ordinals = Vec::new();
            entry.dictionary = self.write_terms(out, layout, &[], 1.0, &mut ordinals)?;
            ordinals.sort_unstable();
            let values = |visit: Visit| {
                ordinals.iter().try_for_each(|&pair| visit((pair >> 32) as u32, pair & u64::from(u32::MAX)))
            };
            self.write_column(out, &mut entry, &values)?;
        } else {
            self.write_column(out, &mut entry, &values)?;
        }
        Ok((entry.statistics.doc_count > 0).then_some(entry))
    }

    fn write_column(
        &self,
        out: &mut ContainerWriter,
        entry: &mut FieldEntry,
        values: &dyn Fn(Visit) -> Result<()>,
    ) -> Result<()> {
        let (statistics, mut previous) = (&mut entry.statistics, u32::MAX);
        values(&mut |doc, _| {
            statistics.doc_count += u64::from(std::mem::replace(&mut previous, doc) != doc);
            statistics.token_count += 1;
            Ok(())
        })?;
        if statistics.token_count > u32::MAX.into() {
            return Err(Error::TooLarge("2^32 values or more in one field"));
        }
        entry.column = ColumnLayout::write(out, self.doc_count as u32, values)?;
        Ok(())
    }

    /// For keywords, `ordinals` gets `document << 32 | term ordinal` for each posting.
    fn write_terms(
        &self,
        out: &mut ContainerWriter,
        layout: &FieldLayout,
        length_codes: &[u8],
        mean_length: f32,
        ordinals: &mut Vec<u64>,
    ) -> Result<DictionaryLayout> {
        let firsts = split_terms(&self.sources, layout.number, self.threads)?;
        let (mut dictionary, mut released_at) = (DictionaryWriter::default(), out.position());
        let (has_positions, are_keywords) = (layout.content == Content::Text, layout.content == Content::Keywords);
        map_in_order(
            self.threads,
            firsts.len(),
            || PostingsEncoder::new(&layout.codec, has_positions, self.doc_count as u32, length_codes, mean_length),
            |encoder, job| {
                self.check_cancelled()?;
                let range = (firsts[job], firsts.get(job + 1).copied());
                encode_range(&self.sources, layout.number, range, are_keywords, encoder)
            },
            |encoded| {
                for (term, postings, docs) in encoded.iter() {
                    ordinals.extend(docs.iter().map(|&doc| u64::from(doc) << 32 | dictionary.term_count() as u64));
                    dictionary.add(out, term, postings)?;
                }
                if out.position() - released_at >= RELEASE_BYTES {
                    self.sources.iter().for_each(Source::release);
                    released_at = out.position();
                }
                Ok(())
            },
        )?;
        dictionary.finish(out)
    }
}

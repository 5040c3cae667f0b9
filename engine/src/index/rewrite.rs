//! Operations that copy whole segments: merging all, absorbing another index, and recoding.

use trommel_segment_format::{DocSet, SegmentSource, SegmentWriter};

use super::commit::SegmentEntry;
use super::draft::{Draft, Failure, Outcome};
use super::reconcile::with_absorbed;
use crate::model::renumber_stored;
use crate::{Error, Field, Kind, Result, Schema, Snapshot};

/// Adds to `writer` the documents of each segment that are in its set of `live` ones.
pub(super) fn add_live<'a>(writer: &mut SegmentWriter<'a>, segments: &'a [SegmentEntry], live: &'a [Option<DocSet>]) {
    for (entry, keep) in segments.iter().zip(live) {
        writer.add_segment(SegmentSource { segment: &entry.segment, keep: keep.as_ref(), renumbering: None });
    }
}

impl Draft {
    pub fn merge_all(&mut self) -> Result<()> {
        // The buffer goes straight into the merged segment, unless it has documents to drop or a large merge needs
        // its memory.
        let bytes: u64 = self.segments.iter().map(|entry| entry.segment.byte_len()).sum();
        if self.buffer.has_deletions() || bytes > self.options.memory_budget as u64 {
            self.flush()?;
        }
        let (runs, _) = self.take_buffer()?;
        let live: Vec<_> = self.segments.iter().map(SegmentEntry::live_docs).collect();
        if !runs.is_empty() || !matches!(live[..], [] | [None]) {
            let mut writer = self.segment_writer();
            add_live(&mut writer, &self.segments, &live);
            runs.iter().for_each(|run| writer.add_run(run));
            let merged = self.write_segment(&writer)?;
            self.replace(0..self.segments.len(), merged);
            self.is_dirty = true;
        }
        self.commit()
    }

    pub fn absorb(&mut self, other: &Snapshot) -> Outcome {
        let (schema, numbers) = with_absorbed(&self.schema, other.schema()).map_err(Failure::Refused)?;
        self.check_room(other.doc_count() as usize)?;
        self.flush()?;
        self.set_schema(schema);
        let rewrite = |stored: &[u8], out: &mut Vec<u8>| renumber_stored(stored, &numbers, out);
        let is_renumbered = (0..).zip(&numbers).any(|(old, &new)| old != new);
        let mut writer = self.segment_writer();
        for view in other.segments() {
            let renumbering = is_renumbered.then_some((&numbers[..], &rewrite as _));
            writer.add_segment(SegmentSource { segment: view.segment(), keep: view.visible(), renumbering });
        }
        Ok(self.append(&writer)?)
    }

    /// Writes a segment whose documents replace those with the same ids. The buffer must be empty.
    pub fn append(&mut self, writer: &SegmentWriter) -> Result<()> {
        let Some(entry) = self.write_segment(writer)? else { return Ok(()) };
        let (segment, older) = (entry.segment.clone(), self.segments.len());
        self.replace(older..older, Some(entry));
        self.is_dirty = true;
        let mut ids = segment.field(0).terms();
        while older > 0 && ids.advance()? {
            self.saved_ids.delete(&mut self.segments[..older], ids.term())?;
        }
        Ok(())
    }

    /// The schema in which `fields`, or all that have postings, use `codec`.
    pub fn recoded_schema(&self, fields: &[&str], codec: &str) -> Result<Schema> {
        self.index().files().codec(Some(codec))?;
        let has_postings = |field: &&Field| field.is_indexed() && matches!(field.kind(), Kind::Text | Kind::Keyword);
        let mut chosen = Vec::new();
        for &name in fields {
            let field = Some(self.schema.field(name)?).filter(has_postings);
            chosen.push(field.ok_or_else(|| Error::field(name, "only indexed text and keywords have a codec"))?);
        }
        if fields.is_empty() {
            chosen.extend(self.schema.fields().filter(has_postings));
        }
        let recode = |schema: Schema, field: &Field| schema.with(field.clone().with_codec(codec));
        Ok(chosen.into_iter().fold(Schema::clone(&self.schema), recode))
    }

    /// Writes each segment again with its deleted documents, so that no score changes.
    pub fn recode(&mut self, schema: Schema) -> Result<()> {
        self.set_schema(schema);
        for at in 0..self.segments.len() {
            let (old, mut writer) = (&self.segments[at], self.segment_writer());
            writer.add_segment(SegmentSource { segment: &old.segment, keep: None, renumbering: None });
            let mut recoded = self.write_segment(&writer)?;
            if let Some(recoded) = &mut recoded {
                old.deleted().for_each(|doc| _ = recoded.delete(doc));
            }
            self.replace(at..at + 1, recoded);
            self.is_dirty = true;
        }
        self.commit()
    }
}

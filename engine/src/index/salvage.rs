//! Copies what can still be read of a damaged index to a new one.

use std::path::Path;
use std::sync::Arc;

use trommel_segment_format::Storage;

use super::check::{Survey, SurveyedSegment};
use super::commit::snapshot_of;
use super::ids::superseded;
use super::manifest::Manifest;
use super::options::{IndexOptions, folder_storage, new_folder_storage};
use super::writer::Writer;
use crate::{Error, Result, Schema};

/// What [`IndexOptions::salvage`] copied, and what it could not.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SalvageReport {
    /// How many documents the new index holds.
    pub documents: u64,
    /// One for each segment that has a damaged file.
    pub losses: Vec<Loss>,
}

/// What the damage to one segment has cost.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Loss {
    /// What is wrong with the segment's file, its deletions, or both.
    pub faults: Vec<Error>,
    /// How many documents were left out.
    pub documents: u64,
    /// The ids of those whose id can still be read.
    pub ids: Vec<String>,
    /// Fields that the copied documents have lost, since they were indexed again and these are not stored.
    pub fields: Vec<String>,
    /// How many deletions were lost. Those documents are back, unless a later one has their id.
    pub deletions: u64,
}

impl IndexOptions {
    /// Copies the live documents that can be read to a new index in the folder `to`, in order, and changes nothing in
    /// `path`. Documents whose postings or columns are damaged are indexed again from their stored fields.
    ///
    /// It fails if `to` holds an index, or if the manifest is damaged, which alone names the fields.
    pub fn salvage(&self, path: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<SalvageReport> {
        self.salvage_with(folder_storage(path.as_ref())?, || new_folder_storage(to.as_ref()))
    }

    /// As [`salvage`](Self::salvage), in any storage.
    pub fn salvage_in(&self, storage: Arc<dyn Storage>, to: Arc<dyn Storage>) -> Result<SalvageReport> {
        self.salvage_with(storage, || Ok(to))
    }

    fn salvage_with(
        &self,
        storage: Arc<dyn Storage>,
        make_target: impl FnOnce() -> Result<Arc<dyn Storage>>,
    ) -> Result<SalvageReport> {
        let Survey { schema, segments } = Survey::of(&self.files(storage))?;
        let schema = Arc::new(self.bound(schema, None)?);
        let target = self.files(make_target()?);
        if Manifest::read(&target)?.is_some() {
            let folder = target.folder();
            return Err(Error::Invalid(format!("{} already holds an index; name a new folder", folder.display())));
        }
        let index = self.clone().schema(Schema::clone(&schema)).open_or_create_in(target.storage)?;
        let (writer, mut losses) = (index.writer()?, Vec::new());
        for segment in segments {
            losses.extend(Some(copy(segment, &schema, &writer)?).filter(|loss| !loss.faults.is_empty()));
        }
        writer.commit()?;
        writer.wait_for_merges()?;
        Ok(SalvageReport { documents: index.snapshot().doc_count(), losses })
    }
}

fn copy(surveyed: SurveyedSegment, schema: &Arc<Schema>, writer: &Writer) -> Result<Loss> {
    let SurveyedSegment { record, entry, fault, deletions_fault, has_sound_fields } = surveyed;
    let (is_sound, has_deletions) = (fault.is_none(), deletions_fault.is_none());
    let mut loss = Loss { faults: fault.into_iter().chain(deletions_fault).collect(), ..Loss::default() };
    let Some(mut entry) = entry else { return Ok(Loss { documents: record.live.into(), ..loss }) };
    if !has_deletions {
        loss.deletions = entry.segment.doc_count().saturating_sub(record.live).into();
    }
    if has_sound_fields && !loss.faults.is_empty() {
        superseded(&entry.segment)?.into_iter().for_each(|doc| _ = entry.delete(doc));
    }
    let snapshot = snapshot_of(schema, std::slice::from_ref(&entry));
    if is_sound {
        return writer.absorb(&snapshot).map(|()| loss);
    }
    let mut readable = Vec::new();
    for (doc, document) in snapshot.segments()[0].documents() {
        match document {
            Ok(_) if has_sound_fields => readable.push(doc),
            Ok(document) => writer.add_document(&document)?,
            Err(_) => {
                loss.documents += 1;
                loss.ids.extend(snapshot.id(doc).ok().flatten());
            }
        }
    }
    if has_sound_fields {
        writer.absorb(&snapshot.within_docs(readable))?;
    } else {
        let fields =
            entry.segment.fields().filter_map(|field| schema.by_id(field.number)).filter(|field| field.name() != "id");
        loss.fields = fields.filter(|field| !field.is_stored()).map(|field| field.name().to_owned()).collect();
    }
    Ok(loss)
}

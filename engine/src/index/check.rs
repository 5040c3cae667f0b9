//! Reads every byte of an index, and reports each file that is damaged.

use std::path::Path;
use std::sync::Arc;

use trommel_segment_format::{self as format, Storage, map_all};

use super::commit::SegmentEntry;
use super::files::Files;
use super::ids::{SavedIds, superseded};
use super::manifest::{Manifest, SegmentRecord};
use super::options::{IndexOptions, folder_storage};
use crate::{Error, Result, Schema};

/// What [`IndexOptions::check`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CheckReport {
    /// How many segments the manifest names.
    pub segments: usize,
    /// How many live documents it says that they hold.
    pub documents: u64,
    /// The size that it gives for them.
    pub bytes: u64,
    /// The first fault of each file that is damaged, missing or unreadable.
    pub faults: Vec<Error>,
}

impl CheckReport {
    /// Whether nothing is wrong.
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }
}

impl IndexOptions {
    /// Verifies every checksum of the latest commit, and that its parts agree with each other. It writes nothing, may
    /// run beside a writer, and needs no custom analyser.
    ///
    /// Damage is in the report. An error means that there is no index, or that it needs a codec or a newer release.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<CheckReport> {
        self.check_in(folder_storage(path.as_ref())?)
    }

    /// As [`check`](Self::check), in any storage.
    pub fn check_in(&self, storage: Arc<dyn Storage>) -> Result<CheckReport> {
        let survey = match Survey::of(&self.files(storage)) {
            Err(fault) if is_damage(&fault) => return Ok(CheckReport { faults: vec![fault], ..Default::default() }),
            survey => survey?,
        };
        let mut report = CheckReport { segments: survey.segments.len(), ..CheckReport::default() };
        for segment in survey.segments {
            report.documents += u64::from(segment.record.live);
            report.bytes = report.bytes.saturating_add(segment.record.bytes);
            report.faults.extend(segment.fault.into_iter().chain(segment.deletions_fault));
        }
        Ok(report)
    }
}

fn is_damage(error: &Error) -> bool {
    matches!(error, Error::Format(format::Error::Corrupt { .. } | format::Error::Io { .. }))
}

/// The latest commit, with as much of it open as will open.
pub(super) struct Survey {
    pub schema: Schema,
    pub segments: Vec<SurveyedSegment>,
}

pub(super) struct SurveyedSegment {
    pub record: SegmentRecord,
    /// With no deletions, if they cannot be read.
    pub entry: Option<SegmentEntry>,
    pub fault: Option<Error>,
    pub deletions_fault: Option<Error>,
    /// Whether all but the stored documents is known to be sound.
    pub has_sound_fields: bool,
}

impl Survey {
    /// Fails if the manifest cannot be read.
    pub fn of(files: &Files) -> Result<Self> {
        let mut survey = Self::open(files)?;
        let entries = survey.segments.iter().filter_map(|segment| segment.entry.as_ref());
        let parts: Vec<_> = entries.flat_map(|entry| [(entry, Part::Fields), (entry, Part::Documents)]).collect();
        let mut faults = map_all(0, &parts, |&(entry, part)| part.check(entry, &survey.schema).err()).into_iter();
        for segment in survey.segments.iter_mut().filter(|segment| segment.entry.is_some()) {
            let [in_fields, in_documents] = [(); 2].map(|()| faults.next().flatten());
            (segment.has_sound_fields, segment.fault) = (in_fields.is_none(), in_fields.or(in_documents));
        }
        survey.check_ids();
        Ok(survey)
    }

    fn open(files: &Files) -> Result<Self> {
        let mut bytes = Manifest::read_existing(files)?;
        loop {
            let Manifest { schema, segments } = Manifest::parse(files, &bytes)?;
            let open = |record| SurveyedSegment::open(files, record, &schema);
            let segments = segments.into_iter().map(open).collect::<Result<Vec<_>>>()?;
            // A writer may have replaced the manifest, and then removed files that it named.
            if segments.iter().all(SurveyedSegment::is_sound) || !Manifest::reread(files, &mut bytes)? {
                return Ok(Self { schema, segments });
            }
        }
    }

    /// Only the last document with an id may be live.
    fn check_ids(&mut self) {
        for at in 0..self.segments.len() {
            let mut sound =
                self.segments[at..].iter().map(|segment| segment.entry.as_ref().filter(|_| segment.is_sound()));
            if let Some(entry) = sound.next().flatten() {
                self.segments[at].fault = check_replaced(entry, sound.flatten()).err();
            }
        }
    }
}

impl SurveyedSegment {
    fn open(files: &Files, record: SegmentRecord, schema: &Schema) -> Result<Self> {
        let mut surveyed = Self { record, entry: None, fault: None, deletions_fault: None, has_sound_fields: false };
        match SegmentEntry::open(files, &record, schema) {
            Ok(entry) => match entry.with_deletions(files, &record) {
                Ok(entry) if entry.live_count() != record.live => return Err(Manifest::corrupt(files)),
                Ok(entry) => surveyed.entry = Some(entry),
                Err(fault) if is_damage(&fault) => {
                    (surveyed.entry, surveyed.deletions_fault) = (Some(entry), Some(fault))
                }
                Err(error) => return Err(error),
            },
            Err(fault) if is_damage(&fault) => surveyed.fault = Some(fault),
            Err(error) => return Err(error),
        }
        Ok(surveyed)
    }

    pub fn is_sound(&self) -> bool {
        self.fault.is_none() && self.deletions_fault.is_none()
    }
}

/// The halves of a segment, which are checked side by side.
#[derive(Clone, Copy)]
enum Part {
    Fields,
    /// With every page's checksum, since nothing leads to some.
    Documents,
}

impl Part {
    fn check(self, SegmentEntry { segment, .. }: &SegmentEntry, schema: &Schema) -> Result<()> {
        if let Self::Fields = self {
            return Ok(segment.fields().try_for_each(|field| segment.field(field.number).check())?);
        }
        segment.check_stored_table()?;
        let mut stored = segment.stored();
        for doc in 0..segment.doc_count() {
            stored.read(doc, |bytes| schema.read_stored(bytes))?;
        }
        Ok(segment.verify_checksums()?)
    }
}

/// Fails if `entry` has a live document whose id comes again, in it or in a `later` segment.
fn check_replaced<'a>(entry: &SegmentEntry, later: impl Iterator<Item = &'a SegmentEntry>) -> Result<()> {
    let (mut ids, mut replaced) = (SavedIds::new(usize::MAX), superseded(&entry.segment)?);
    for other in later {
        let mut other_ids = other.segment.field(0).terms();
        while other_ids.advance()? {
            replaced.extend(ids.find(entry, other_ids.term())?);
        }
    }
    let are_deleted = replaced.into_iter().all(|doc| entry.is_deleted(doc));
    if are_deleted { Ok(()) } else { Err(entry.segment.corrupt("ids").into()) }
}

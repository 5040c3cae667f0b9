//! The ids of the documents that a run found.

use trommel_engine::format::DocSet;
use trommel_engine::{ScoredDoc, Snapshot};
use trommel_segment_format::{DocMap, map_in_order};

use crate::{Error, Result};

const IDS_IN_JOB: usize = 4096;

/// Ids end to end. Many queries find the same document, whose id is read and kept only once.
#[derive(Clone, Debug)]
pub struct Ids {
    text: String,
    /// Where each id starts, and where the last ends.
    starts: Vec<usize>,
}

impl Ids {
    /// Reads the ids of the documents in `rankings`, and replaces each document's number with the place of its id.
    pub fn read(snapshot: &Snapshot, rankings: &mut [&mut [ScoredDoc]], threads: usize) -> Result<Self> {
        let mut found = DocSet::empty(snapshot.max_doc());
        rankings.iter().flat_map(|ranking| ranking.iter()).for_each(|hit| found.insert(hit.doc));
        let places = DocMap::new(0, snapshot.max_doc(), Some(&found));
        for hit in rankings.iter_mut().flat_map(|ranking| ranking.iter_mut()) {
            hit.doc = places.get(hit.doc).expect("every hit was inserted");
        }

        let no_id =
            || Error::Invalid("a document that was found has no id; name its field \"id\" or \"_id\"".to_owned());
        let docs: Vec<_> = found.iter().collect();
        let jobs: Vec<_> = docs.chunks(IDS_IN_JOB).collect();
        let mut ids = Self { text: String::new(), starts: vec![0] };
        let read = |(): &mut (), job: usize| Ok(snapshot.ids(jobs[job].iter().copied())?);
        let keep = |batch: Vec<Option<String>>| {
            batch.iter().try_for_each(|id| id.as_ref().map(|id| ids.push(id)).ok_or_else(no_id))
        };
        map_in_order(threads, jobs.len(), || (), read, keep)?;
        Ok(ids)
    }

    fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.starts.push(self.text.len());
    }

    pub fn get(&self, place: u32) -> &str {
        &self.text[self.starts[place as usize]..self.starts[place as usize + 1]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.starts.windows(2).map(|ends| &self.text[ends[0]..ends[1]])
    }
}

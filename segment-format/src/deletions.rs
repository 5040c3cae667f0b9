//! The file beside a segment that lists its deleted documents: a portable Roaring bitmap in an envelope.

use roaring::RoaringBitmap;

use crate::doc_set::DocSet;
use crate::sealed::{seal, unseal};
use crate::storage::Storage;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"TROMDEL\n";

/// The deleted documents of one segment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deletions(RoaringBitmap);

impl Deletions {
    /// Reads the file `name`, which belongs to a segment of `doc_count` documents.
    pub fn read(storage: &dyn Storage, name: &str, identity: u64, doc_count: u32) -> Result<Self> {
        let bytes = storage.read(name).map_err(storage.failed("read", name))?;
        let file = storage.path(name);
        let bitmap = RoaringBitmap::deserialize_from(unseal(&file, MAGIC, identity, &bytes)?).ok();
        let sound = bitmap.filter(|bitmap| bitmap.max().is_none_or(|doc| doc < doc_count));
        sound.map(Self).ok_or(Error::Corrupt { file, section: "deletions", offset: 0 })
    }

    /// Writes and syncs the new file `name`.
    pub fn write(&self, storage: &dyn Storage, name: &str, identity: u64) -> Result<()> {
        let mut payload = Vec::with_capacity(self.0.serialized_size());
        self.0.serialize_into(&mut payload).map_err(storage.failed("write", name))?;
        storage.write_file(name, &seal(MAGIC, identity, &payload))
    }

    /// Deletes `doc`, and says whether it was live.
    pub fn insert(&mut self, doc: u32) -> bool {
        self.0.insert(doc)
    }

    /// Whether `doc` is deleted.
    pub fn contains(&self, doc: u32) -> bool {
        self.0.contains(doc)
    }

    /// How many documents are deleted.
    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// The deleted documents, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter()
    }

    /// The other documents of a segment of `doc_count`.
    pub fn live_docs(&self, doc_count: u32) -> DocSet {
        let mut live = DocSet::full(doc_count);
        self.iter().for_each(|doc| live.remove(doc));
        live
    }
}

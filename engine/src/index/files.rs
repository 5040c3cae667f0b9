//! The files of an index: their names, and how their fields are laid out.

use std::path::PathBuf;
use std::sync::Arc;

use trommel_segment_format::{BlockCodec, Codec, Content, FieldLayout, Storage};

use crate::{Field, Kind, Result, Schema};

/// The name of a file that is written once. Its identity is random, so no name is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FileName {
    Segment(u64),
    Deletions(u64),
    /// A manifest before it is renamed.
    Temporary(u64),
}

impl FileName {
    pub fn text(self) -> String {
        let (identity, extension) = match self {
            Self::Segment(identity) => (identity, "seg"),
            Self::Deletions(identity) => (identity, "del"),
            Self::Temporary(identity) => (identity, "tmp"),
        };
        format!("trommel-{identity:016x}.{extension}")
    }

    /// `None` unless the name is exactly one that we make.
    fn parse(text: &str) -> Option<Self> {
        let identity = u64::from_str_radix(text.strip_prefix("trommel-")?.split_once('.')?.0, 16).ok()?;
        let names = [Self::Segment, Self::Deletions, Self::Temporary].map(|kind| kind(identity));
        names.into_iter().find(|name| name.text() == text)
    }
}

/// A storage, with the codecs that its segments may use.
pub(super) struct Files {
    pub storage: Arc<dyn Storage>,
    pub codecs: Vec<Arc<dyn BlockCodec>>,
}

impl Files {
    pub fn folder(&self) -> PathBuf {
        self.storage.path("")
    }

    /// The files that a writer has made, without the manifest and the lock.
    pub fn list(&self) -> Result<Vec<FileName>> {
        let names = self.storage.list().map_err(self.storage.failed("list", ""))?;
        Ok(names.iter().filter_map(|name| FileName::parse(name)).collect())
    }

    /// Says whether the file is gone. Windows may refuse while it is mapped, so a failure is not an error.
    pub fn remove(&self, name: FileName) -> bool {
        self.storage.remove(&name.text()).err().is_none_or(|error| error.kind() == std::io::ErrorKind::NotFound)
    }

    pub fn sync_folder(&self) -> Result<()> {
        Ok(self.storage.sync_folder().map_err(self.storage.failed("sync", ""))?)
    }

    /// Calls `write` with a new file's name, and removes what it leaves if it fails.
    pub fn write<T>(&self, name: FileName, write: impl FnOnce(&str) -> trommel_segment_format::Result<T>) -> Result<T> {
        Ok(write(&name.text()).inspect_err(|_| _ = self.remove(name))?)
    }

    pub fn codec(&self, name: Option<&str>) -> Result<Codec> {
        name.map_or(Ok(Codec::Packed), |name| Ok(Codec::find(name, &self.codecs, &self.folder())?))
    }

    /// Refuses a schema that names a codec which is not at hand.
    pub fn check_codecs(&self, schema: &Schema) -> Result<()> {
        self.layouts(schema).map(drop)
    }

    pub fn layouts(&self, schema: &Schema) -> Result<Vec<FieldLayout>> {
        let indexed =
            (0..).zip(schema.fields()).filter_map(|(number, field)| Some((number, field, content_of(field)?)));
        let layout = |(number, field, content): (u32, &Field, Content)| {
            Ok(FieldLayout { number, content, codec: self.codec(field.codec())? })
        };
        indexed.map(layout).collect()
    }
}

/// What a segment holds of `field` beside its stored values, if anything.
pub(super) fn content_of(field: &Field) -> Option<Content> {
    field.is_indexed().then(|| match field.kind() {
        Kind::Text if field.has_positions() => Content::Text,
        Kind::Text => Content::TextWithoutPositions,
        Kind::Keyword => Content::Keywords,
        Kind::Integer | Kind::Float | Kind::Bool | Kind::Date => Content::Numbers,
    })
}

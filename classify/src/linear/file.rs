//! Saves and loads a model.
//!
//! A file is the engine's checksummed envelope around [`Saved`] in the postcard format.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};
use trommel_engine::{Analyzer, limits};
use trommel_segment_format::{seal, unseal};

use super::calibration::Curve;
use super::model::Linear;
use super::replace::replace_file;
use super::train::Coefficients;
use crate::error::{Error, Result};
use crate::features::{Recipe, SavedVocabulary, Weights};
use crate::fields::{BOOSTS, TextField, TextFields};

/// Changes whenever the layout does, or the features that a text gives.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    version: u32,
    fields: Vec<SavedField>,
    labels: Cow<'a, [String]>,
    vocabulary: SavedVocabulary,
    idfs: Cow<'a, [f32]>,
    unknown_idf: f32,
    weights: Cow<'a, Weights>,
    biases: Cow<'a, [f32]>,
    curve: Curve,
}

#[derive(Serialize, Deserialize)]
struct SavedField {
    name: String,
    boost: f32,
    is_marked: bool,
    /// As JSON, which is how an index keeps it.
    analyzer: String,
}

impl Linear {
    /// The first bytes of a saved model.
    pub const MAGIC: [u8; 8] = *b"TRMLLINR";

    /// Writes the model to a file, durably. A file that is already there is replaced in one step, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace_file(path, &self.to_bytes()).map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }

    /// Reads a model that [`save`](Self::save) wrote. It gives the same answers, bit for bit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
        Self::decode(path, &bytes, &[])
    }

    /// The contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let field = |(at, field): (usize, &TextField)| SavedField {
            name: field.name.clone(),
            boost: field.boost,
            is_marked: self.recipe.marked_fields.contains(&at),
            analyzer: serde_json::to_string(&field.analyzer).expect("an analyser is plain data"),
        };
        let saved = Saved {
            version: VERSION,
            fields: self.recipe.fields.iter().enumerate().map(field).collect(),
            labels: Cow::Borrowed(&self.labels),
            vocabulary: SavedVocabulary::of(&self.vocabulary),
            idfs: Cow::Borrowed(&self.idfs),
            unknown_idf: self.unknown_idf,
            weights: Cow::Borrowed(&self.coefficients.weights),
            biases: Cow::Borrowed(&self.coefficients.biases),
            curve: self.coefficients.curve,
        };
        seal(&Self::MAGIC, 0, &postcard::to_allocvec(&saved).expect("a model is plain data"))
    }

    /// Reads the contents of a model file. Anything else is an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &[])
    }

    /// Like [`from_bytes`](Self::from_bytes), for a model whose fields have custom analysers.
    pub fn from_bytes_with(bytes: &[u8], custom: &[Analyzer]) -> Result<Self> {
        Self::decode(Path::new("the model"), bytes, custom)
    }

    fn decode(path: &Path, bytes: &[u8], custom: &[Analyzer]) -> Result<Self> {
        let bad = |reason: &str| Error::BadModel { path: path.to_owned(), reason: reason.to_owned() };
        if !bytes.starts_with(&Self::MAGIC) {
            return Err(bad("is not a saved classifier"));
        }
        let payload = unseal(path, &Self::MAGIC, 0, bytes).map_err(trommel_engine::Error::from)?;
        if postcard::from_bytes::<u32>(payload).is_ok_and(|version| version > VERSION) {
            return Err(bad("was saved by a newer release"));
        }
        let malformed = || bad("is malformed");
        let saved = postcard::from_bytes::<Saved>(payload).ok().filter(Saved::is_sound).ok_or_else(malformed)?;

        let marked_fields = (0..saved.fields.len()).filter(|&at| saved.fields[at].is_marked).collect();
        let mut fields = Vec::new();
        for SavedField { name, boost, analyzer, .. } in saved.fields {
            let mut analyzer: Analyzer = serde_json::from_str(&analyzer).map_err(|_| malformed())?;
            analyzer.bind(custom)?;
            fields.push(TextField { name, boost, analyzer });
        }
        let (weights, biases) = (saved.weights.into_owned(), saved.biases.into_owned());
        Ok(Self {
            recipe: Recipe { fields: TextFields::new(fields), marked_fields },
            labels: saved.labels.into(),
            vocabulary: saved.vocabulary.restore(saved.idfs.len()).ok_or_else(malformed)?,
            idfs: saved.idfs.into_owned(),
            unknown_idf: saved.unknown_idf,
            coefficients: Coefficients { weights, biases, curve: saved.curve },
        })
    }
}

impl Saved<'_> {
    /// A checksum shows only that the file is as its writer left it. This shows that using it cannot fail.
    fn is_sound(&self) -> bool {
        self.version == VERSION
            && self.fields.len() <= limits::FIELDS
            && self.fields.iter().all(|field| BOOSTS.contains(&field.boost))
            && self.labels.is_sorted_by(|a, b| a < b)
            && (self.idfs.is_empty() || !self.labels.is_empty())
            && self.idfs.iter().chain([&self.unknown_idf]).all(|idf| (0.0..100.0).contains(idf))
            && self.weights.fit(self.idfs.len(), self.labels.len())
            && self.biases.len() == self.labels.len()
            && self.biases.iter().all(|bias| bias.abs() <= Weights::LARGEST)
            && self.curve.is_sound()
    }
}

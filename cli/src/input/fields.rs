//! Turns the names and values of a file into those of the index.

use anyhow::{Context, Result};
use foldhash::HashMap;
use trommel::{Document, Kind, Value};
use unicode_normalization::UnicodeNormalization;

use super::dates::Dates;
use super::expected::Expected;
use super::keywords::{Labels, respell_keyword};
use super::numbers::{Numbers, is_missing, respell_truth};
use super::options::ReadOptions;

pub const ID: &str = "id";
/// The field of labels, unless a flag names another.
pub const LABEL: &str = "label";
/// The field of files that have only text.
pub const TEXT: &str = "text";

/// A field as the files have it: an index into [`Fields`].
#[derive(Clone, Copy)]
pub struct Slot(usize);

struct Target {
    name: String,
    treatment: Treatment,
}

enum Treatment {
    Keep,
    Keyword,
    Label,
    Number(Numbers),
    Truth,
    Date(Dates),
    Ignore,
    /// The join, and the place among its parts.
    Join(usize, usize),
}

/// The fields that files have had so far, and what to do with each one's values.
pub struct Fields {
    options: ReadOptions,
    /// The expected fields with their kinds, by their names in lower case.
    known: HashMap<String, Vec<(String, Option<Kind>)>>,
    label: String,
    labels: Labels,
    targets: Vec<Target>,
    by_name: HashMap<String, Slot>,
    /// For the document at hand: the values that wait to be joined.
    parts: Vec<((usize, usize), Value)>,
}

impl Fields {
    pub fn new(options: &ReadOptions, expected: Expected) -> Self {
        let joined = options.join.iter().flat_map(|join| &join.parts);
        let flagged = options.id.iter().chain(&options.ignore).chain(joined).chain([&expected.label]);
        let flagged = flagged.map(String::as_str).chain([ID, "_id"]).map(|name| (name.to_owned(), None));
        let mut known: HashMap<_, Vec<_>> = HashMap::default();
        for (name, kind) in expected.fields.into_iter().chain(flagged) {
            known.entry(name.to_lowercase()).or_default().push((name, kind));
        }
        Self {
            options: options.clone(),
            known,
            label: expected.label,
            labels: Labels::new(expected.labels, options.similar_labels),
            targets: Vec::new(),
            by_name: HashMap::default(),
            parts: Vec::new(),
        }
    }

    /// The field of labels, for formats that do not name it.
    pub fn label_slot(&mut self) -> Slot {
        self.by_name.get(&self.label).copied().unwrap_or_else(|| self.slot(&self.label.clone()))
    }

    /// Every field that the files have had, in order of appearance, and those that were joined from them.
    pub fn names(&self) -> Vec<&str> {
        let joined = self.options.join.iter().map(|join| join.name.as_str());
        let mut seen = foldhash::HashSet::default();
        self.targets.iter().map(|target| target.name.as_str()).chain(joined).filter(|name| seen.insert(*name)).collect()
    }

    /// A label that may have been meant as none, once after it has first come.
    pub fn take_doubtful_label(&mut self) -> Option<String> {
        self.labels.doubtful.take()
    }

    /// Whether some field's values have to show how they are spelt.
    pub fn has_numbers_or_dates(&self) -> bool {
        self.known.values().flatten().any(|(_, kind)| matches!(kind, Some(Kind::Integer | Kind::Float | Kind::Date)))
    }

    /// Whether a flag or the index has a field of this name, in any letter case.
    pub fn expects(&self, name: &str) -> bool {
        self.known_as(name).is_some() || name.eq_ignore_ascii_case(TEXT)
    }

    /// The field of a table's column. A heading that is neither expected nor an earlier key is put in lower case.
    pub fn column(&mut self, heading: &str) -> Slot {
        let heading: String = heading.nfc().collect();
        let earlier = || self.by_name.contains_key(&heading).then_some(&*heading);
        let name = self.known_as(&heading).or_else(earlier).map_or_else(|| heading.to_lowercase(), str::to_owned);
        self.slot(&name)
    }

    /// The field that a file calls `name`.
    pub fn slot(&mut self, name: &str) -> Slot {
        if let Some(&slot) = self.by_name.get(name) {
            return slot;
        }
        let slot = Slot(self.targets.len());
        let target = self.known_as(name).unwrap_or(name).to_owned();
        self.targets.push(Target { treatment: self.treatment_of(&target), name: target });
        self.by_name.insert(name.to_owned(), slot);
        slot
    }

    /// Adds a value to a document, which then needs [`finish`](Self::finish).
    pub fn push(&mut self, document: &mut Document, slot: Slot, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        let value = self.respell(slot, &value)?.map_or(value, Value::Text);
        let Target { name, treatment } = &self.targets[slot.0];
        match *treatment {
            Treatment::Ignore => {}
            Treatment::Join(join, place) => self.parts.push(((join, place), value)),
            // Of `id` and `_id`, the flag chooses one.
            _ if is_id(name) && document.id().is_some() && self.options.id.as_deref().is_some_and(is_id) => {
                if self.options.id.as_ref() == Some(name) {
                    document.set_id(value.to_text());
                }
            }
            _ if self.options.id.as_ref() == Some(name) => document.push(ID, value),
            _ => document.push(name, value),
        }
        Ok(())
    }

    /// Adds the joined fields.
    pub fn finish(&mut self, document: &mut Document) {
        self.parts.sort_by_key(|(place, _)| *place);
        for parts in self.parts.chunk_by(|(one, _), (other, _)| one.0 == other.0) {
            let texts: Vec<_> =
                parts.iter().map(|(_, value)| value.to_text()).filter(|text| !text.is_empty()).collect();
            document.push(&self.options.join[parts[0].0.0].name, texts.join("\n"));
        }
        self.parts.clear();
    }

    /// Treats every value of a document from JSON. It keeps its arrays and objects unless a name has to change.
    pub fn tidy(&mut self, mut document: Document) -> Result<Document> {
        let mut respelt = Vec::new();
        for (position, (name, value)) in document.iter().enumerate() {
            let slot = self.slot(name);
            let target = &self.targets[slot.0];
            let moves = matches!(target.treatment, Treatment::Ignore | Treatment::Join(..));
            if moves || target.name != name || self.options.id.as_deref().is_some_and(|id| id == name || is_id(name)) {
                return self.rebuild(&document);
            }
            respelt.extend(self.respell(slot, value)?.map(|text| (position, text)));
        }
        if document.id().is_some() && self.options.ignore.iter().any(|name| is_id(name)) {
            return self.rebuild(&document);
        }
        respelt.into_iter().for_each(|(position, text)| document.set_value(position, text));
        Ok(document)
    }

    fn rebuild(&mut self, original: &Document) -> Result<Document> {
        let mut document = Document::new();
        for (name, value) in original.get(ID).map(|id| (ID, id)).into_iter().chain(original.iter()) {
            let slot = self.slot(name);
            self.push(&mut document, slot, value)?;
        }
        self.finish(&mut document);
        Ok(document)
    }

    fn respell(&mut self, slot: Slot, value: &Value) -> Result<Option<String>> {
        let Target { name, treatment } = &mut self.targets[slot.0];
        let Some(text) = value.as_str() else { return Ok(None) };
        let respelt = match treatment {
            Treatment::Keep | Treatment::Ignore | Treatment::Join(..) => Ok(None),
            Treatment::Keyword => Ok(respell_keyword(text)),
            Treatment::Label => self.labels.respell(text),
            _ if is_missing(text.trim()) => Ok(Some(String::new())),
            Treatment::Number(numbers) => numbers.respell(text.trim()),
            Treatment::Truth => Ok(respell_truth(text.trim())),
            Treatment::Date(dates) => dates.respell(text.trim()),
        };
        respelt.with_context(|| format!("field \"{name}\""))
    }

    fn known_as(&self, name: &str) -> Option<&str> {
        let alike = self.known.get(&name.to_lowercase())?;
        alike.iter().find(|(known, _)| known == name).or(alike.first()).map(|(known, _)| known.as_str())
    }

    fn treatment_of(&self, name: &str) -> Treatment {
        let place_in = |(join, parts): (usize, &Vec<String>)| Some((join, parts.iter().position(|part| part == name)?));
        if self.options.ignore.iter().any(|ignored| is_within(name, ignored)) {
            return Treatment::Ignore;
        }
        if let Some((join, place)) = self.options.join.iter().map(|join| &join.parts).enumerate().find_map(place_in) {
            return Treatment::Join(join, place);
        }
        let alike = self.known.get(&name.to_lowercase()).into_iter().flatten();
        match alike.filter(|(known, _)| known == name).find_map(|(_, kind)| *kind) {
            None | Some(Kind::Keyword) if name == self.label => Treatment::Label,
            _ if is_id(name) => Treatment::Keep,
            None | Some(Kind::Text) => Treatment::Keep,
            Some(Kind::Keyword) => Treatment::Keyword,
            Some(kind @ (Kind::Integer | Kind::Float)) => Treatment::Number(Numbers::new(kind, self.options.decimal)),
            Some(Kind::Bool) => Treatment::Truth,
            Some(Kind::Date) => Treatment::Date(Dates::new(self.options.date_order)),
        }
    }
}

/// Whether a field of this name holds ids.
pub fn is_id(name: &str) -> bool {
    name == ID || name == "_id"
}

/// Whether the field `name` is `outer`, or is nested in it.
pub fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) || is_id(name) && is_id(outer)
}

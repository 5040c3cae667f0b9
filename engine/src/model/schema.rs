//! The fields of an index.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::document::{ID, is_id};
use super::field::{Field, Kind, NAME_BYTES, excerpt};
use crate::analysis::Analyzer;
use crate::{Error, Result, limits};

/// A field's place in its schema. Number 0 is the id.
pub(crate) type FieldId = u32;

/// The fields of an index. The first is always the keyword `id`.
///
/// A field that is not declared takes the kind of its first value, unless the schema is [`strict`](Self::strict).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct Schema {
    fields: Vec<Field>,
    ids: HashMap<String, FieldId>,
    strict: bool,
    default_analyzer: Analyzer,
    /// The first declaration that `with` could not take.
    refused: Option<Field>,
}

impl Schema {
    /// A schema with only the id, which takes new fields as they come.
    pub fn new() -> Self {
        Self {
            fields: vec![Field::keyword(ID)],
            ids: HashMap::from_iter([(ID.to_owned(), 0)]),
            strict: false,
            default_analyzer: Analyzer::default(),
            refused: None,
        }
    }

    /// Declares a field, in place of any of that name. A declaration that makes no sense is an error on first use.
    pub fn with(mut self, field: Field) -> Self {
        let field = self.complete(field);
        if self.check_declaration(&field).is_err() {
            self.refused.get_or_insert(field);
        } else if let Some((id, _)) = self.find(field.name()) {
            self.fields[id as usize] = field;
        } else {
            self.append(field);
        }
        self
    }

    /// Refuses documents that have a field which is not declared.
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Sets the analyser of the text fields that name none, declared or not.
    pub fn with_default_analyzer(mut self, analyzer: Analyzer) -> Self {
        for field in self.fields.iter_mut().filter(|field| field.inherits_analyzer) {
            field.analyzer = Some(analyzer.clone());
        }
        Self { default_analyzer: analyzer, ..self }
    }

    /// Whether fields that are not declared are refused.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// The analyser of the text fields that name none.
    pub fn default_analyzer(&self) -> &Analyzer {
        &self.default_analyzer
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Result<&Field> {
        Ok(self.lookup(name)?.1)
    }

    /// The field of this name, if there is one. Unlike [`field`](Self::field), it spends no time on a suggestion.
    pub fn get(&self, name: &str) -> Option<&Field> {
        self.find(name).map(|(_, field)| field)
    }

    /// All fields, in the order of their first appearance.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &Field> + Clone {
        self.fields.iter()
    }

    /// The text fields that can be searched.
    pub fn text_fields(&self) -> impl Iterator<Item = &Field> + Clone {
        self.fields().filter(|field| field.kind() == Kind::Text && field.is_indexed())
    }

    /// The field of this name, if it is indexed and not text. Otherwise an error that says how to declare it for
    /// `purpose`, which is a noun phrase such as "a label" or "sorting".
    pub fn require_exact(&self, name: &str, purpose: &str) -> Result<&Field> {
        Ok(self.exact(name, purpose)?.1)
    }

    pub(crate) fn exact(&self, name: &str, purpose: &str) -> Result<(FieldId, &Field)> {
        let (id, field) = self.lookup(name)?;
        if !field.is_indexed() {
            Err(field.error(format!("{purpose} needs an indexed field; declare this one without stored_only()")))
        } else if field.kind() == Kind::Text {
            Err(field.error(format!(
                "{purpose} needs whole values, and this field is text; declare it as a keyword, integer, float or date \
                 before indexing, as with Field::keyword({name:?}) or --keyword {name}"
            )))
        } else {
            Ok((id, field))
        }
    }

    pub(crate) fn lookup(&self, name: &str) -> Result<(FieldId, &Field)> {
        self.find(name).ok_or_else(|| self.unknown(name))
    }

    /// As `lookup`, without the cost of an error.
    pub(crate) fn find(&self, name: &str) -> Option<(FieldId, &Field)> {
        let id = if is_id(name) { 0 } else { *self.ids.get(name)? };
        Some((id, &self.fields[id as usize]))
    }

    pub(crate) fn by_id(&self, id: FieldId) -> Option<&Field> {
        self.fields.get(id as usize)
    }

    /// Adds a field. Does nothing if the same one is there, and refuses to change one.
    pub(crate) fn declare(&mut self, field: Field) -> Result<()> {
        let field = self.complete(field);
        self.check_declaration(&field)?;
        match self.find(field.name()) {
            None => self.append(field),
            Some((_, known)) if *known == field => {}
            Some((_, known)) => {
                let (old, new) = (known.describe(), field.describe());
                return Err(field.error(format!("it is already declared ({old}) and cannot change ({new})")));
            }
        }
        Ok(())
    }

    /// Reports the first declaration that `with` could not take.
    pub(crate) fn check(&self) -> Result<()> {
        self.refused.as_ref().map_or(Ok(()), |field| self.check_declaration(field))
    }

    /// Gives the custom analysers of a deserialised schema their code back.
    pub(crate) fn bind_analyzers(&mut self, custom: &[Analyzer]) -> Result<()> {
        self.check()?;
        let of_fields = self.fields.iter_mut().filter_map(|field| field.analyzer.as_mut());
        of_fields.chain([&mut self.default_analyzer]).try_for_each(|analyzer| analyzer.bind(custom))
    }

    /// Gives a text field that names no analyser the default one.
    fn complete(&self, mut field: Field) -> Field {
        field.inherits_analyzer = field.kind() == Kind::Text && field.analyzer.is_none();
        if field.inherits_analyzer {
            field.analyzer = Some(self.default_analyzer.clone());
        }
        field
    }

    fn check_declaration(&self, field: &Field) -> Result<()> {
        field.check()?;
        if self.fields.len() >= limits::FIELDS && self.find(field.name()).is_none() {
            let what = format!("with \"{}\", the number of fields", field.name());
            return Err(Error::Limit { what, limit: limits::FIELDS as u64 });
        }
        Ok(())
    }

    fn append(&mut self, field: Field) {
        self.ids.insert(field.name().to_owned(), self.fields.len() as FieldId);
        self.fields.push(field);
    }

    pub(super) fn unknown(&self, name: &str) -> Error {
        if name.len() > NAME_BYTES {
            return Error::UnknownField { field: excerpt(name), suggestion: None };
        }
        let wanted = name.to_lowercase();
        let most_edits = (wanted.chars().count() / 3).max(1);
        let suggestion = self
            .fields()
            .filter(|field| field.name().len().abs_diff(name.len()) <= 2 * most_edits)
            .map(|field| (strsim::osa_distance(&wanted, &field.name().to_lowercase()), field.name()))
            .filter(|(edits, _)| *edits <= most_edits)
            .min();
        Error::UnknownField { field: name.to_owned(), suggestion: suggestion.map(|(_, name)| name.to_owned()) }
    }
}

impl Default for Schema {
    fn default() -> Self {
        Self::new()
    }
}

impl FromIterator<Field> for Schema {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Self {
        fields.into_iter().fold(Self::new(), Self::with)
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.strict == other.strict && self.default_analyzer == other.default_analyzer
    }
}

/// A schema as it is serialised.
#[derive(Serialize, Deserialize)]
struct Saved {
    fields: Vec<Field>,
    strict: bool,
    default_analyzer: Analyzer,
}

impl From<Schema> for Saved {
    fn from(Schema { fields, strict, default_analyzer, .. }: Schema) -> Self {
        Self { fields, strict, default_analyzer }
    }
}

impl TryFrom<Saved> for Schema {
    type Error = Error;

    fn try_from(Saved { fields, strict, default_analyzer }: Saved) -> Result<Self> {
        let names: Vec<String> = fields.iter().map(|field| field.name().to_owned()).collect();
        let schema = fields.into_iter().fold(Self { strict, default_analyzer, ..Self::new() }, Self::with);
        schema.check()?;
        if !schema.fields().map(Field::name).eq(&names) {
            return Err(Error::Invalid("a schema starts with the id and names each field once".to_owned()));
        }
        Ok(schema)
    }
}

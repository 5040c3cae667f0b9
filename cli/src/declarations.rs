//! The flags that declare fields.

use std::str::FromStr;

use anyhow::{Result, bail};
use trommel::{Analyzer, Field, Kind, Schema, Value};

use crate::arguments::codec_names;
use crate::exit::Usage;
use crate::input::{ID, is_id};

/// What the fields of a file hold. Without a flag a string or cell is text, and a JSON number is a float.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Fields")]
pub struct Kinds {
    /// Fields that match only as a whole: tags, tenants, statuses
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    keyword: Vec<String>,
    /// Fields of whole numbers
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    integer: Vec<String>,
    /// Fields of any numbers
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    float: Vec<String>,
    /// Fields of true or false
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    bool: Vec<String>,
    /// Fields of dates and times
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    date: Vec<String>,
    /// Fields of prose, which strings and cells are unless declared otherwise
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    text: Vec<String>,
    /// How text becomes words: default, standard, whitespace, ngrams-2-4, or a language such as english. F=A is for
    /// one field
    #[arg(long, value_name = "[F=]A", value_delimiter = ',', alias = "analyser")]
    analyzer: Vec<AnalyzerChoice>,
}

/// What the index keeps of each field.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Fields")]
pub struct Layout {
    /// Fields that can be searched and not shown
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    not_stored: Vec<String>,
    /// Fields that can be shown and not searched
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    stored_only: Vec<String>,
    /// Text fields that need no phrase search, and so less space
    #[arg(long, value_name = "F,..", value_delimiter = ',')]
    no_positions: Vec<String>,
    /// Refuse fields that no flag declares, now and later
    #[arg(long)]
    strict: bool,
    /// The encoding of new fields' postings [default: packed]
    #[arg(long, value_name = "NAME", value_parser = codec_names())]
    codec: Option<String>,
    /// Whether no text field needs phrase search.
    #[arg(skip)]
    no_phrases: bool,
}

impl Kinds {
    /// The fields that the flags name.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { keyword, integer, float, bool, date, text, analyzer } = self;
        let analysed = analyzer.iter_mut().flat_map(|choice| &mut choice.field);
        [keyword, integer, float, bool, date, text].into_iter().flatten().chain(analysed)
    }
}

impl Layout {
    /// The fields that the flags name.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.not_stored, &mut self.stored_only, &mut self.no_positions].into_iter().flatten()
    }

    pub fn without_phrases() -> Self {
        Self { no_phrases: true, ..Self::default() }
    }
}

#[derive(Clone, PartialEq)]
struct AnalyzerChoice {
    field: Option<String>,
    analyzer: Analyzer,
}

impl FromStr for AnalyzerChoice {
    type Err = trommel::Error;

    fn from_str(text: &str) -> trommel::Result<Self> {
        let (field, name) = text.rsplit_once('=').map_or((None, text), |(field, name)| (Some(field.to_owned()), name));
        Ok(Self { field, analyzer: Analyzer::named(name)? })
    }
}

/// All that the flags say about fields.
pub struct Declarations<'a> {
    pub kinds: &'a Kinds,
    pub layout: &'a Layout,
    /// The field that is a keyword without being declared as one.
    pub label: &'a str,
}

impl Declarations<'_> {
    /// Refuses flags that contradict each other.
    pub fn check(&self) -> Result<()> {
        for (name, kind) in self.with_kinds() {
            if let Some(first) = self.kind_of(name).filter(|&first| first != kind) {
                bail!(Usage(format!("the field \"{name}\" cannot be both --{first} and --{kind}")));
            }
        }
        if let Some(name) = self.layout.not_stored.iter().find(|name| self.layout.stored_only.contains(name)) {
            bail!(Usage(format!("the field \"{name}\" cannot be both --not-stored and --stored-only")));
        }
        Ok(())
    }

    /// What cannot wait until an index has been made: how it keeps ids.
    pub fn first_schema(&self) -> Schema {
        let is_stored_only = self.layout.stored_only.iter().any(|name| is_id(name));
        if is_stored_only { Schema::new().with(Field::keyword(ID).stored_only()) } else { Schema::new() }
    }

    /// The settings that belong to no one field.
    pub fn schema(&self) -> Schema {
        let schema = Schema::new().with_default_analyzer(self.analyzer_of(None).cloned().unwrap_or_default());
        if self.layout.strict { schema.strict() } else { schema }
    }

    /// The fields that some flag names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let Layout { not_stored, stored_only, no_positions, .. } = self.layout;
        let analysed = self.kinds.analyzer.iter().flat_map(|choice| &choice.field);
        let others = analysed.chain(not_stored).chain(stored_only).chain(no_positions).map(String::as_str);
        self.with_kinds().map(|(name, _)| name).chain(others)
    }

    pub fn kind_of(&self, name: &str) -> Option<Kind> {
        self.with_kinds().find(|(declared, _)| *declared == name).map(|(_, kind)| kind)
    }

    /// The declaration of a field whose first value is `value`, unless a strict `schema` should refuse the field.
    /// Where the flags are silent, a field that `schema` has stays as it is.
    pub fn field(&self, name: &str, value: Option<&Value>, schema: &Schema) -> Option<Field> {
        let (known, is_label) = (schema.get(name), name == self.label);
        if known.is_none() && schema.is_strict() && !is_label && !self.names().any(|named| named == name) {
            return None;
        }
        let kind = self.kind_of(name).or(known.map(Field::kind)).unwrap_or(match value {
            _ if is_label => Kind::Keyword,
            Some(Value::Integer(_) | Value::Float(_)) => Kind::Float,
            Some(Value::Bool(_)) => Kind::Bool,
            _ => Kind::Text,
        });
        let mut field = known.filter(|known| known.kind() == kind).cloned().unwrap_or_else(|| Field::new(name, kind));
        let for_all_text = self.analyzer_of(None).filter(|_| kind == Kind::Text);
        if let Some(analyzer) = self.analyzer_of(Some(name)).or(for_all_text) {
            field = field.with_analyzer(analyzer.clone());
        }
        let is_in = |names: &[String]| names.iter().any(|listed| listed == name);
        if self.layout.no_phrases || is_in(&self.layout.no_positions) {
            field = field.without_positions();
        }
        if is_in(&self.layout.not_stored) {
            field = field.not_stored();
        }
        if is_in(&self.layout.stored_only) {
            field = field.stored_only();
        }
        match &self.layout.codec {
            Some(codec) if matches!(kind, Kind::Text | Kind::Keyword) => Some(field.with_codec(codec)),
            _ => Some(field),
        }
    }

    fn with_kinds(&self) -> impl Iterator<Item = (&str, Kind)> {
        let Kinds { keyword, integer, float, bool, date, text, .. } = self.kinds;
        let kinds = [Kind::Keyword, Kind::Integer, Kind::Float, Kind::Bool, Kind::Date, Kind::Text];
        let lists = [keyword, integer, float, bool, date, text].into_iter().zip(kinds);
        lists.flat_map(|(names, kind)| names.iter().map(move |name| (name.as_str(), kind)))
    }

    fn analyzer_of(&self, field: Option<&str>) -> Option<&Analyzer> {
        self.kinds.analyzer.iter().rfind(|choice| choice.field.as_deref() == field).map(|choice| &choice.analyzer)
    }
}

//! Puts a document's flat values back into the arrays and objects that they came from.
//!
//! Dotted names and their values do not tell `"a"` from `["a"]`, an empty array from none, or which object of an array
//! a value was in. A document's shape does. It is the JSON without its values, for those top-level members that are
//! more than a plain name with one value. Most documents have none. docs/format-documents.md gives the bytes.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Serialize, Serializer};

use super::date::Date;
use super::document::{Document, Entry, ID, Origin, is_id};
use super::field::NAME_BYTES;
use super::stored::read_str;
use super::value::Value;

/// Levels of arrays and objects in a document.
pub(super) const MAX_DEPTH: usize = 100;

/// A member of an object: its key follows, and then its shape.
pub(super) const KEY: u8 = b':';
pub(super) const OBJECT: u8 = b'{';
pub(super) const ARRAY: u8 = b'[';
/// Ends an object or an array.
pub(super) const END: u8 = b']';
pub(super) const NULL: u8 = b'-';
/// The next value of the field that the enclosing keys name.
pub(super) const VALUE: u8 = b'.';
/// The same, where the value is kept as text but was a number: an id, or an integer too wide for an `i64`.
pub(super) const NUMERAL: u8 = b'#';

/// A document, or part of one, as JSON sees it.
pub(super) enum Node<'d> {
    Null,
    Text(&'d str),
    Integer(i128),
    /// An integer too large for `Integer`.
    Unsigned(u128),
    Float(f64),
    Bool(bool),
    Date(Date),
    Array(Vec<Node<'d>>),
    Object(Vec<(&'d str, Node<'d>)>),
}

impl<'d> Node<'d> {
    /// The whole document. An id that the shape does not mention is left out unless `with_id`.
    pub fn of(document: &'d Document, with_id: bool) -> Self {
        let mut nester = Nester::new(document);
        let mut members = nester.shaped_members().unwrap_or_else(|| {
            // A malformed shape loses only the nesting.
            nester = Nester::new(document);
            Vec::new()
        });
        let places: HashMap<&str, usize> = members.iter().enumerate().map(|(place, m)| (m.key, place)).collect();
        for (key, leaves) in nester.unused.into_iter().filter(|(key, _)| with_id || *key != ID) {
            let Some(&(rank, _)) = leaves.front() else { continue };
            let mut nodes: Vec<Self> = leaves.into_iter().map(|(_, node)| node).collect();
            match places.get(key) {
                Some(&place) => members[place].node.extend(nodes),
                None if nodes.len() == 1 => members.extend(nodes.pop().map(|node| Member { rank, key, node })),
                None => members.push(Member { rank, key, node: Self::Array(nodes) }),
            }
        }
        members.sort_by_key(|member| member.rank);
        Self::Object(members.into_iter().map(|member| (member.key, member.node)).collect())
    }

    fn leaf(entry: &'d Entry) -> Self {
        match (&entry.origin, &entry.value) {
            (Origin::Spelled(text), _) => Self::Text(text),
            (_, Value::Text(text)) => Self::Text(text),
            (_, &Value::Integer(number)) => Self::Integer(number.into()),
            (_, &Value::Float(number)) => Self::Float(number),
            (_, &Value::Bool(truth)) => Self::Bool(truth),
            (_, &Value::Date(date)) => Self::Date(date),
        }
    }

    /// The number or truth value that this string spells, or else the node as it is.
    pub fn unquoted(self) -> Self {
        let Self::Text(text) = self else { return self };
        (text.parse().map(Self::Integer).ok())
            .or_else(|| text.parse().map(Self::Unsigned).ok())
            .or_else(|| text.parse().ok().filter(|number: &f64| number.is_finite()).map(Self::Float))
            .or_else(|| text.parse().map(Self::Bool).ok())
            .unwrap_or(self)
    }

    /// Takes in values that were pushed after the shape was recorded.
    fn extend(&mut self, mut more: Vec<Self>) {
        *self = match std::mem::replace(self, Self::Null) {
            Self::Null if more.len() == 1 => more.remove(0),
            Self::Null => Self::Array(more),
            Self::Array(items) => Self::Array(items.into_iter().chain(more).collect()),
            other => Self::Array([other].into_iter().chain(more).collect()),
        };
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Null => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Integer(number) => match i64::try_from(number) {
                Ok(number) => serializer.serialize_i64(number),
                Err(_) => serializer.serialize_i128(number),
            },
            Self::Unsigned(number) => serializer.serialize_u128(number),
            Self::Float(number) => serializer.serialize_f64(number),
            Self::Bool(truth) => serializer.serialize_bool(truth),
            Self::Date(date) => date.serialize(serializer),
            Self::Array(ref items) => serializer.collect_seq(items),
            Self::Object(ref members) => serializer.collect_map(members.iter().map(|(key, node)| (key, node))),
        }
    }
}

/// A top-level member.
struct Member<'d> {
    /// The place in the document of its first value.
    rank: usize,
    key: &'d str,
    node: Node<'d>,
}

/// Walks a shape and hands out the document's values.
struct Nester<'d> {
    shape: &'d [u8],
    /// For each name, the values not yet handed out, with their places in the document.
    unused: HashMap<&'d str, VecDeque<(usize, Node<'d>)>>,
    path: String,
    /// The least place handed out for the current top-level member.
    rank: usize,
}

impl<'d> Nester<'d> {
    fn new(document: &'d Document) -> Self {
        let mut unused: HashMap<_, VecDeque<_>> = HashMap::default();
        let entries = document.entries.iter().map(|entry| (document.name_of(entry), Node::leaf(entry)));
        for (rank, (name, node)) in document.id().map(|id| (ID, Node::Text(id))).into_iter().chain(entries).enumerate()
        {
            unused.entry(name).or_default().push_back((rank, node));
        }
        Self { shape: &document.shape, unused, path: String::new(), rank: 0 }
    }

    /// `None` if the shape is malformed.
    fn shaped_members(&mut self) -> Option<Vec<Member<'d>>> {
        let mut members = Vec::new();
        while !self.shape.is_empty() {
            self.rank = usize::MAX;
            let (key, node) = self.member(0)?;
            members.extend(node.map(|node| Member { rank: self.rank, key, node }));
        }
        Some(members)
    }

    fn member(&mut self, depth: usize) -> Option<(&'d str, Option<Node<'d>>)> {
        self.take(KEY).then_some(())?;
        let key = read_str(&mut self.shape)?;
        let parent = self.path.len();
        self.path.extend([if depth == 0 { "" } else { "." }, key]);
        let node = self.node(depth)?;
        self.path.truncate(parent);
        Some((key, node))
    }

    /// `None` if the shape is malformed, and `Some(None)` if it had values here and none of them is stored.
    fn node(&mut self, depth: usize) -> Option<Option<Node<'d>>> {
        if depth > MAX_DEPTH || self.path.len() > NAME_BYTES {
            return None;
        }
        let token = *self.shape.split_off_first()?;
        let was_empty = self.shape.first() == Some(&END);
        Some(match token {
            NULL => Some(Node::Null),
            VALUE => self.next_value(),
            NUMERAL => self.next_value().map(Node::unquoted),
            ARRAY => {
                let mut items = Vec::new();
                while !self.take(END) {
                    items.extend(self.node(depth + 1)?);
                }
                (was_empty || !items.is_empty()).then_some(Node::Array(items))
            }
            OBJECT => {
                let mut members = Vec::new();
                while !self.take(END) {
                    let (key, node) = self.member(depth + 1)?;
                    members.extend(node.map(|node| (key, node)));
                }
                (was_empty || !members.is_empty()).then_some(Node::Object(members))
            }
            _ => return None,
        })
    }

    fn take(&mut self, token: u8) -> bool {
        self.shape.strip_prefix(&[token]).map(|rest| self.shape = rest).is_some()
    }

    fn next_value(&mut self) -> Option<Node<'d>> {
        let name = if is_id(&self.path) { ID } else { &self.path };
        let (rank, node) = self.unused.get_mut(name)?.pop_front()?;
        self.rank = self.rank.min(rank);
        Some(node)
    }
}

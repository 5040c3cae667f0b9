//! The judged documents of one query.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

/// A grade by document id. The ids lie end to end, since an allocation for each would take most of a file's reading.
#[derive(Clone, Debug, Default)]
pub struct Grades {
    ids: String,
    entries: HashTable<(Range<usize>, i32)>,
    hasher: DefaultHashBuilder,
}

impl Grades {
    pub fn get(&self, document: &str) -> Option<i32> {
        let found = self.entries.find(self.hasher.hash_one(document), |(id, _)| self.ids[id.clone()] == *document);
        found.map(|&(_, grade)| grade)
    }

    /// Gives the grade that the document had.
    pub fn insert(&mut self, document: &str, grade: i32) -> Option<i32> {
        let Self { ids, entries, hasher } = self;
        let hash = hasher.hash_one(document);
        if let Some((_, known)) = entries.find_mut(hash, |(id, _)| ids[id.clone()] == *document) {
            return Some(std::mem::replace(known, grade));
        }
        ids.push_str(document);
        let id = ids.len() - document.len()..ids.len();
        entries.insert_unique(hash, (id, grade), |(id, _)| hasher.hash_one(&ids[id.clone()]));
        None
    }

    /// The grades of the best possible ranking.
    pub fn descending(&self) -> Vec<i32> {
        let mut grades: Vec<_> = self.entries.iter().map(|&(_, grade)| grade).collect();
        grades.sort_unstable_by(|a, b| b.cmp(a));
        grades
    }
}

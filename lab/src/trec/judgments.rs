//! Relevance judgments, and the files that hold them.

use std::io::Read;

use hashbrown::HashMap;

use super::grades::Grades;
use super::lines::{QUERY_ID_NAMES, bare, content_lines, fault, find_heading, read_text, unquoted};
use crate::{Error, Result};

const DOCUMENT_NAMES: [&str; 5] = ["corpusid", "docid", "documentid", "docno", "pid"];
const GRADE_NAMES: [&str; 6] = ["score", "relevance", "rel", "label", "grade", "judgment"];

/// How relevant some documents are to each query. A document that is not judged is not relevant.
#[derive(Clone, Debug, Default)]
pub struct Judgments(HashMap<String, Grades>);

impl Judgments {
    /// Reads BEIR's form (query, document and grade, under a heading) or TREC's (query, iteration, document and grade).
    pub fn read(input: impl Read) -> Result<Self> {
        let (text, mut judgments) = (read_text(input)?, Self::default());
        // The number of cells in a line, and the places of the query, the document and the grade.
        let mut layout: Option<(usize, [usize; 3])> = None;
        let (mut cells, mut has_heading) = (Vec::new(), false);
        for (line, row) in content_lines(&text) {
            // A judgment nearly always ends in its grade, and then need not be tried as a heading.
            if !row.ends_with(|last: char| last.is_ascii_digit()) || layout.is_none() {
                split(row, true, &mut cells);
                if let Some(places) = heading_places(&cells) {
                    (layout, has_heading) = (Some((cells.len(), places)), true);
                    continue;
                }
            }
            split(row, has_heading, &mut cells);
            let (count, places) = match (layout, cells.len()) {
                (Some(layout), _) => layout,
                (None, count @ (3 | 4)) => *layout.insert((count, [0, count - 2, count - 1])),
                (None, count) => {
                    let forms = "\"query document grade\" or \"query 0 document grade\", parted by tabs or spaces";
                    return Err(fault(line, format!("a judgment is {forms}, and this line has {count} parts")));
                }
            };
            if cells.len() != count {
                return Err(fault(line, format!("this line has {} parts, and those before have {count}", cells.len())));
            }
            let [query, document, grade] = places.map(|place| cells[place]);
            let grade =
                grade_of(grade).ok_or_else(|| fault(line, format!("the grade {grade:?} is not a whole number")))?;
            if query.is_empty() || document.is_empty() {
                return Err(fault(line, "the id of the query or of the document is empty"));
            }
            if let Some(other) = judgments.insert(query, document, grade).filter(|&other| other != grade) {
                return Err(fault(line, format!("{document:?} already has the grade {other} for the query {query:?}")));
            }
        }
        if judgments.0.is_empty() {
            Err(Error::Invalid("the file holds no judgment".to_owned()))
        } else {
            Ok(judgments)
        }
    }

    /// Sets the grade of a document for a query, and gives the one that it had.
    pub fn insert(&mut self, query: &str, document: &str, grade: i32) -> Option<i32> {
        self.0.entry_ref(query).or_default().insert(document, grade)
    }

    /// The grade of a document for a query, if it is judged.
    pub fn grade(&self, query: &str, document: &str) -> Option<i32> {
        self.grades(query)?.get(document)
    }

    /// Whether any document is judged for the query with this id.
    pub fn has_query(&self, query: &str) -> bool {
        self.0.contains_key(query)
    }

    /// How many queries have judgments.
    pub fn query_count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn grades(&self, query: &str) -> Option<&Grades> {
        self.0.get(query)
    }
}

/// Under a heading, tabs part the cells, so that an id may hold a space. TREC's files have none, and mix tabs and spaces.
fn split<'t>(row: &'t str, has_heading: bool, cells: &mut Vec<&'t str>) {
    cells.clear();
    if has_heading && row.trim_end().contains('\t') {
        cells.extend(row.trim_end().split('\t').map(bare));
    } else if row.is_ascii() {
        cells.extend(row.split_ascii_whitespace().map(unquoted));
    } else {
        cells.extend(row.split_whitespace().map(unquoted));
    }
}

/// The places of the query, the document and the grade, if these cells are a heading.
fn heading_places(cells: &[&str]) -> Option<[usize; 3]> {
    if cells.iter().any(|cell| grade_of(cell).is_some()) {
        return None;
    }
    let place = |names: &[&str]| find_heading(cells.iter().copied(), names);
    Some([place(&QUERY_ID_NAMES)?, place(&DOCUMENT_NAMES)?, place(&GRADE_NAMES)?])
}

/// Data frames and arrays write whole numbers as `1.0` or `1e+00`.
fn grade_of(cell: &str) -> Option<i32> {
    let whole = |number: f64| Some(number as i32).filter(|&grade| f64::from(grade) == number);
    cell.parse().ok().or_else(|| whole(cell.parse().ok()?))
}

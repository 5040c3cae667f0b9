//! Tells from a table's first rows what separates its cells, and whether it has a header.

use super::cells::Cells;
use super::text::is_label;
use super::window::Window;

const SAMPLE_ROWS: usize = 30;
/// More words than this are a sentence.
const HEADING_WORDS: usize = 4;

/// The first rows that are not blank, up to any that cannot be read in this way.
pub fn sample(window: &Window, separator: u8, quoting: bool) -> Vec<Cells> {
    let (mut preview, mut cells, mut rows) = (window.preview(), Cells::default(), Vec::new());
    while rows.len() < SAMPLE_ROWS && cells.read(&mut preview, separator, quoting).unwrap_or(false) {
        if !cells.is_blank() {
            rows.push(cells.clone());
        }
    }
    rows
}

/// The separator that gives the most rows as many cells as the header has. Among equals, `usual` wins.
///
/// `columns` is the number of columns, where the first row is not a header.
pub fn find_separator(window: &Window, usual: u8, quoting: bool, columns: Option<usize>) -> u8 {
    let merit = |separator: u8| {
        let rows = sample(window, separator, quoting);
        let width = columns.or(rows.first().map(Cells::len)).unwrap_or(0);
        if width > 1 {
            return (2, rows.iter().filter(|row| row.len() == width).count(), width);
        }
        // A first row of one cell may be a title, over rows that all have this separator.
        let divided = rows.iter().filter(|row| row.len() > 1).count();
        if columns.is_none() && 2 * divided > rows.len() { (1, divided, 0) } else { (0, 0, 0) }
    };
    [b'|', b',', b';', b'\t', usual].into_iter().max_by_key(|&separator| merit(separator)).unwrap_or(usual)
}

/// A cell of the first row that looks like a value and not like a heading: a number, a label of fastText's,
/// a sentence, or what its column also holds.
pub fn value_among_headings(rows: &[Cells]) -> Option<&str> {
    let (first, rest) = rows.split_first()?;
    let is_value = |&(column, cell): &(usize, &str)| {
        let mut below = rest.iter().filter(|row| !row.iter().eq(first.iter())).filter_map(|row| row.get(column));
        let is_number = cell.contains(|character: char| character.is_ascii_digit()) && cell.parse::<f64>().is_ok();
        !cell.is_empty()
            && (is_number
                || is_label(cell.as_bytes())
                || cell.split_whitespace().count() > HEADING_WORDS
                || below.any(|other| other == cell))
    };
    first.iter().enumerate().find(is_value).map(|(_, cell)| cell)
}

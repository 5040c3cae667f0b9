//! The results as an SVG chart: a bar for Trommel's lead in each row.

use crate::measure::Row;
use crate::table::{geometric_mean, groups};

const WIDTH: f64 = 760.0;
const LINE: f64 = 20.0;
/// Where bars start, and the room for them.
const LEFT: f64 = 290.0;
const BARS: f64 = 410.0;
/// A longer bar is cut off here, so that one row cannot flatten the rest. Its label still tells its length.
const LONGEST: f64 = 10.0;

pub fn svg(rows: &[Row]) -> String {
    let longest = rows.iter().filter_map(Row::lead).fold(2.0, f64::max).ceil().min(LONGEST);
    let x = |lead: f64| LEFT + BARS * lead.min(longest) / longest;
    let mut shapes =
        vec![text(12.0, 24.0, r#"font-size="15" font-weight="600""#, "Trommel's lead over the better peer")];
    let mut y = 34.0;
    for rows in groups(rows) {
        let Some(mean) = geometric_mean(rows.iter().filter_map(Row::lead)) else { continue };
        y += 1.4 * LINE;
        shapes.push(text(
            12.0,
            y,
            r#"font-weight="600""#,
            &format!("{}: geometric mean {mean:.1}x", rows[0].workload.group),
        ));
        let top = y + 4.0;
        for (name, lead) in rows.iter().filter_map(|row| Some((&row.workload.name, row.lead()?))) {
            y += LINE;
            let (width, colour) = (x(lead) - LEFT, if lead < 1.0 { "#cf5c36" } else { "#2f7fb8" });
            shapes.push(text(LEFT - 8.0, y, r#"text-anchor="end""#, name));
            shapes
                .push(format!(r#"<rect x="{LEFT}" y="{}" width="{width:.1}" height="14" fill="{colour}"/>"#, y - 11.0));
            shapes.push(text(x(lead.max(1.0)) + 6.0, y, "", &format!("{lead:.1}x")));
        }
        shapes.push(format!(
            r##"<path d="M{:.1} {top}V{}" stroke="#1f2328" stroke-dasharray="3 2"/>"##,
            x(1.0),
            y + 8.0
        ));
    }
    shapes.push(text(x(1.0), y + 24.0, r#"text-anchor="middle""#, "the peer"));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{}\" font-family=\"sans-serif\" \
         font-size=\"12\" fill=\"#1f2328\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        y + 36.0,
        shapes.join("\n")
    )
}

/// Every label is the benchmark's own, and holds no markup.
fn text(x: f64, y: f64, attributes: &str, label: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{label}</text>"#)
}

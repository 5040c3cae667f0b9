//! Draws size against speed.

use std::fmt::{self, Write};

use super::report::CodecReport;

const PANEL_WIDTH: f64 = 480.0;
const HEIGHT: f64 = 400.0;
/// The edges of the plot within its panel.
const LEFT: f64 = 64.0;
const RIGHT: f64 = PANEL_WIDTH - 28.0;
const TOP: f64 = 80.0;
const BOTTOM: f64 = HEIGHT - 56.0;
/// The room that a label takes, roughly.
const LETTER_WIDTH: f64 = 7.5;
const LINE_HEIGHT: f64 = 15.0;
/// Okabe and Ito's palette, which the colour-blind can tell apart.
const COLOURS: [&str; 6] = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// An SVG picture of each codec's size against its time to decode and, if queries were timed, to answer one.
pub fn comparison_svg(title: &str, reports: &[CodecReport]) -> String {
    let mut svg = String::new();
    draw(&mut svg, title, reports).expect("a string takes any text");
    svg
}

fn draw(svg: &mut String, title: &str, reports: &[CodecReport]) -> fmt::Result {
    let decoding = Some(reports.iter().map(|report| 1e9 / report.postings_per_second).collect());
    let queries: Option<Vec<_>> = reports.iter().map(|report| Some(report.query_seconds? * 1e6)).collect();
    let panels = [("Decoding, ns a posting", decoding), ("Searching, µs a query", queries)];
    let panels: Vec<_> = panels.into_iter().filter_map(|(heading, times)| Some((heading, times?))).collect();
    let (width, title) = (PANEL_WIDTH * panels.len() as f64, escape(title));
    writeln!(
        svg,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {HEIGHT}" width="{width}" height="{HEIGHT}" role="img" font-family="sans-serif" font-size="13" fill="#24292f">
<title>{title}</title>
<rect width="{width}" height="{HEIGHT}" fill="#fff"/>
<text x="{LEFT}" y="30" font-size="17" font-weight="bold">{title}</text>"##
    )?;
    for (index, (heading, times)) in panels.iter().enumerate() {
        writeln!(svg, r#"<g transform="translate({})">"#, PANEL_WIDTH * index as f64)?;
        writeln!(svg, r#"<text x="{LEFT}" y="{}" font-weight="bold">{heading}</text>"#, TOP - 16.0)?;
        draw_panel(svg, reports, times)?;
        writeln!(svg, "</g>")?;
    }
    writeln!(svg, "</svg>")
}

fn draw_panel(svg: &mut String, reports: &[CodecReport], times: &[f64]) -> fmt::Result {
    let largest = reports.iter().map(|report| report.postings_bytes).max().unwrap_or(0);
    let (unit, unit_bytes) = if largest < 2 << 20 { ("KiB", 1024.0) } else { ("MiB", 1024.0 * 1024.0) };
    let sizes: Vec<_> = reports.iter().map(|report| report.postings_bytes as f64 / unit_bytes).collect();
    let least_size = sizes.iter().copied().fold(f64::INFINITY, f64::min);
    let (across, up) = (Axis::new(least_size * 0.97, &sizes, LEFT, RIGHT), Axis::new(0.0, times, BOTTOM, TOP));
    for (x, label) in across.ticks() {
        writeln!(svg, r##"<path d="M{x:.1} {TOP}V{BOTTOM}" stroke="#e1e4e8"/>"##)?;
        writeln!(svg, r#"<text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#, BOTTOM + 18.0)?;
    }
    for (y, label) in up.ticks() {
        writeln!(svg, r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#e1e4e8"/>"##)?;
        writeln!(svg, r#"<text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#, LEFT - 8.0, y + 4.0)?;
    }
    let (middle, caption) = (LEFT.midpoint(RIGHT), format!("Postings, {unit} (lower left is better)"));
    writeln!(svg, r#"<text x="{middle}" y="{}" text-anchor="middle">{caption}</text>"#, BOTTOM + 40.0)?;

    let points: Vec<_> = sizes.iter().zip(times).map(|(&size, &time)| (across.place(size), up.place(time))).collect();
    let mut taken: Vec<_> = points.iter().map(|&(x, y)| Patch { left: x - 6.0, right: x + 6.0, y }).collect();
    for ((report, &(x, y)), colour) in reports.iter().zip(&points).zip(COLOURS.iter().cycle()) {
        let label = Patch::beside(x, y, LETTER_WIDTH * report.codec.chars().count() as f64, &taken);
        let (anchor, edge) = if label.left > x { ("start", label.left) } else { ("end", label.right) };
        writeln!(svg, r#"<g fill="{colour}"><circle cx="{x:.1}" cy="{y:.1}" r="5.5"/>"#)?;
        let (baseline, name) = (label.y + 4.5, escape(&report.codec));
        writeln!(
            svg,
            r#"<text x="{edge:.1}" y="{baseline:.1}" text-anchor="{anchor}" font-weight="bold">{name}</text></g>"#
        )?;
        taken.push(label);
    }
    Ok(())
}

/// A linear scale between two round numbers.
struct Axis {
    step: f64,
    /// The ends, in steps.
    first: i64,
    last: i64,
    from: f64,
    to: f64,
}

impl Axis {
    /// Covers `least` and `values`, and maps them to the pixels `from..to`.
    fn new(least: f64, values: &[f64], from: f64, to: f64) -> Self {
        let most = 1.03 * values.iter().copied().filter(|value| value.is_finite()).fold(1e-6, f64::max);
        let least = least.min(most * 0.9);
        let rough = (most - least) / 6.0;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * power)
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * power);
        Self { step, first: (least / step).floor() as i64, last: (most / step).ceil() as i64, from, to }
    }

    fn place(&self, value: f64) -> f64 {
        let share = (value / self.step - self.first as f64) / (self.last - self.first) as f64;
        self.from + share.min(1.0) * (self.to - self.from)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        (self.first..=self.last)
            .map(|tick| tick as f64 * self.step)
            .map(move |value| (self.place(value), format!("{value:.decimals$}")))
    }
}

/// The room of a point or of a label, one line high.
#[derive(Clone, Copy)]
struct Patch {
    left: f64,
    right: f64,
    y: f64,
}

impl Patch {
    /// The nearest room for a label of `width` beside a point that is inside the panel and covers nothing.
    fn beside(x: f64, y: f64, width: f64, taken: &[Self]) -> Self {
        let at = |left: f64, lines: f64| Self { left, right: left + width, y: y + lines * LINE_HEIGHT };
        let sides = |lines| [at(x + 9.0, lines), at(x - 9.0 - width, lines)];
        let is_free = |room: &Self| {
            let covers =
                |other: &Self| room.left < other.right && other.left < room.right && (room.y - other.y).abs() < 12.0;
            room.left > LEFT && room.right < PANEL_WIDTH && room.y < BOTTOM && !taken.iter().any(covers)
        };
        [0.0, -1.0, 1.0, -2.0, 2.0, -3.0].into_iter().flat_map(sides).find(is_free).unwrap_or(sides(0.0)[0])
    }
}

/// `text` as the content of an element. XML has no way to write most control characters, so they are replaced.
fn escape(text: &str) -> String {
    let is_forbidden = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_forbidden, "\u{fffd}")
}

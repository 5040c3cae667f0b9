//! Chooses the stretches of a text that best show why it matched.

use std::ops::Range;

use super::marks::Mark;
use super::snippet::Fragment;

/// A part of the query that matches again in a fragment adds this share of its weight.
const REPEAT_WEIGHT: f32 = 0.05;

/// One value of a field, and its matches in order of their starts.
pub(super) struct Marked<'t> {
    pub text: &'t str,
    pub marks: Vec<Mark>,
}

/// A stretch of a value that no fragment has taken yet, with its best run of marks.
struct Free<'m> {
    value: usize,
    bytes: Range<usize>,
    marks: &'m [Mark],
    best: Range<usize>,
    score: f32,
}

/// Up to `count` fragments of about `chars` characters, in the order of the text. If nothing is marked, the start
/// of the first value.
pub(super) fn best_fragments(values: &[Marked], weights: &[f32], chars: usize, count: usize) -> Vec<Fragment> {
    let lengths: Vec<usize> = values.iter().map(|value| length_in_bytes(value.text, chars)).collect();
    let mut repeats = vec![0; weights.len()];
    let mut free = |value: usize, bytes, marks| {
        best_run(marks, lengths[value], weights, &mut repeats).map(|(best, score)| Free {
            value,
            bytes,
            marks,
            best,
            score,
        })
    };
    let mut stretches: Vec<Free> =
        values.iter().enumerate().filter_map(|(index, value)| free(index, 0..value.text.len(), &value.marks)).collect();
    let mut fragments = Vec::new();
    while fragments.len() < count {
        let rank = |stretch: &Free| (stretch.score.to_bits(), std::cmp::Reverse((stretch.value, stretch.bytes.start)));
        let Some(best) = (0..stretches.len()).max_by_key(|&index| rank(&stretches[index])) else { break };
        let Free { value, bytes, marks, best, .. } = stretches.swap_remove(best);
        let end = marks[best.clone()].iter().map(|mark| mark.source.end).max().unwrap_or(0).min(bytes.end);
        let taken = widen(values[value].text, marks[best.start].source.start..end, &bytes, lengths[value]);
        let [first, after] = [taken.start, taken.end].map(|at| marks.partition_point(|mark| mark.source.start < at));
        fragments.push(fragment(values[value].text, value, taken.clone(), &marks[first..after]));
        if fragments.len() < count {
            stretches.extend(free(value, bytes.start..taken.start, &marks[..first]));
            stretches.extend(free(value, taken.end..bytes.end, &marks[after..]));
        }
    }
    if let Some(Marked { text, .. }) = values.first().filter(|_| fragments.is_empty() && count > 0) {
        fragments.push(fragment(text, 0, widen(text, 0..0, &(0..text.len()), lengths[0]), &[]));
    }
    fragments.sort_unstable_by_key(|fragment| (fragment.value, fragment.source.start));
    fragments
}

/// How many bytes that many characters of this text take, on average.
fn length_in_bytes(text: &str, chars: usize) -> usize {
    if text.len() <= chars || text.is_ascii() {
        return chars.min(text.len());
    }
    (chars as u64 * text.len() as u64 / text.chars().count() as u64) as usize
}

/// The run of marks within `length` bytes that scores most, and of those the first. `repeats` is all zero before and after.
fn best_run(marks: &[Mark], length: usize, weights: &[f32], repeats: &mut [u32]) -> Option<(Range<usize>, f32)> {
    // Whole numbers, so that adding and taking away leave no rounding behind.
    let worth = |mark: &Mark, earlier: u32| {
        (weights[mark.part] * if earlier == 0 { 1e3 } else { 1e3 * REPEAT_WEIGHT }) as u64 + 1
    };
    let (mut best, mut best_score) = (None, 0);
    let (mut end, mut score) = (0, 0);
    for (start, first) in marks.iter().enumerate() {
        while let Some(mark) =
            marks.get(end).filter(|mark| end == start || mark.source.end - first.source.start <= length)
        {
            score += worth(mark, repeats[mark.part]);
            repeats[mark.part] += 1;
            end += 1;
        }
        if score > best_score {
            (best, best_score) = (Some(start..end), score);
        }
        repeats[first.part] -= 1;
        score -= worth(first, repeats[first.part]);
    }
    Some((best?, best_score as f32))
}

/// Adds context to `core`, within `room` and up to `length` bytes in all, and ends it at spaces where there are any.
fn widen(text: &str, core: Range<usize>, room: &Range<usize>, length: usize) -> Range<usize> {
    let spare = length.saturating_sub(core.len());
    let (room_before, room_after) = (core.start - room.start, room.end - core.end);
    let before = if room_before <= spare { room_before } else { (spare / 3).max(spare.saturating_sub(room_after)) };
    let mut start = (core.start - before..core.start).find(|&at| text.is_char_boundary(at)).unwrap_or(core.start);
    if start > 0 && !text[..start].ends_with(char::is_whitespace) {
        start += text[start..core.start].find(char::is_whitespace).unwrap_or(0);
    }
    start = core.start - text[start..core.start].trim_start().len();
    let after = room_after.min(spare - (core.start - start));
    let mut end = (core.end..=core.end + after).rfind(|&at| text.is_char_boundary(at)).unwrap_or(core.end);
    if end < text.len() && !text[end..].starts_with(char::is_whitespace) {
        end = text[core.end..end].rfind(char::is_whitespace).map_or(end, |space| core.end + space);
    }
    start..core.end + text[core.end..end].trim_end().len()
}

fn fragment(text: &str, value: usize, source: Range<usize>, marks: &[Mark]) -> Fragment {
    let mut highlights: Vec<Range<usize>> = Vec::with_capacity(marks.len());
    for mark in marks {
        let (start, end) = (mark.source.start - source.start, mark.source.end.min(source.end) - source.start);
        match highlights.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => highlights.push(start..end),
        }
    }
    let (cut_before, cut_after) =
        (!text[..source.start].trim_end().is_empty(), !text[source.end..].trim_start().is_empty());
    Fragment { text: text[source.clone()].to_owned(), highlights, value, source, cut_before, cut_after }
}

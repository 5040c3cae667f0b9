//! Makes users' text safe to show on a terminal.

use std::borrow::Cow;

/// `text` on one line: line breaks and tabs become spaces, and other control characters become visible marks.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace_controls(text, is_control)
}

/// As [`printable`], but line feeds stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    replace_controls(text, |character| character != '\n' && is_control(character))
}

/// As [`printable`], and no more than `width` columns wide.
pub fn shortened(text: &str, width: usize) -> String {
    // No character takes more columns than bytes, and ASCII takes just as many.
    if text.len() <= width {
        return printable(text).into_owned();
    }
    if width > 0 && text.as_bytes()[..=width].is_ascii() {
        return format!("{}…", printable(&text[..width - 1]));
    }
    // Most characters take a column, so the rest of a long text need not be looked at.
    let start = text.char_indices().nth(4 * width).map_or(text, |(end, _)| &text[..end]);
    console::truncate_str(&printable(start), width, "…").into_owned()
}

/// The first few of `names`, for a message.
pub fn listed(names: &[&str]) -> String {
    const MOST: usize = 12;
    let quoted: Vec<_> = names.iter().take(MOST).map(|name| format!("\"{}\"", shortened(name, 40))).collect();
    quoted.join(", ") + if names.len() > MOST { " and more" } else { "" }
}

/// Whether a terminal would act on the character: move the cursor, start an escape sequence or reorder the line.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn replace_controls(text: &str, is_unsafe: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_unsafe) {
        return Cow::Borrowed(text);
    }
    let shown = |character: char| match character {
        _ if !is_unsafe(character) => character,
        _ if character.is_whitespace() => ' ',
        // Unicode's pictures of the control characters, such as ␛.
        '\0'..='\x1F' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\x1B[2Jb\r\nc\u{9B}\u{202E}é"), "a␛[2Jb  c\u{FFFD}\u{FFFD}é");
        assert_eq!(printable_lines("a\n\tb\x07"), "a\n b␇");
    }

    #[test]
    fn a_text_is_cut_by_columns() {
        let cut = ["abcd", "abcde", "a\nc\x07e", "abcé", "abcéf", "漢字漢"].map(|text| shortened(text, 4));
        assert_eq!(cut, ["abcd", "abc…", "a c…", "abcé", "abc…", "漢…"]);
    }
}

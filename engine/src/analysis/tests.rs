//! Each quick way of analysing, against the plain one that it stands for.

use std::sync::Arc;

use fastrand::Rng;
use fearless_simd::Level;

use super::fold::Folding;
use super::reduce::{Memory, Reducer};
use super::terms::{PADDING, Span, Terms, as_text};
use super::{Analyzer, Stemmer, Tokens, scan, words};
use crate::limits::WORD_BYTES;

const FOLDINGS: [Folding; 5] = [Folding::None, Folding::Case, Folding::Forms, Folding::TurkicForms, Folding::Accents];

fn contents(terms: &Terms) -> Vec<(&str, u32, u32, u32)> {
    let text = as_text(&terms.bytes);
    terms.spans.iter().map(|span| (&text[span.term()], span.position, span.source_start, span.source_end)).collect()
}

fn assert_scans_alike(level: Level, text: &str, folding: Folding) {
    let (mut quick, mut plain) = (Terms::default(), Terms::default());
    scan::split(level, text, folding, &mut quick);
    words::split_any(text, 0..text.len(), folding, &mut plain);
    assert_eq!(contents(&quick), contents(&plain), "{text:?} at {level:?}");
}

/// Text in which the characters with rules of their own meet often, and at every place in a block.
fn awkward_text(rng: &mut Rng) -> String {
    let ascii = "abzAZIes019   ..''::,,;_\"#*-@[`{/\r\n\t\0\x0b\x7f";
    let others = "éÉßİıΣςЖ’‘·–“\u{a0}\u{ad}\u{301}\u{307}\u{200d}\u{200b}\u{fe0f}\u{20e3}\u{2003}\u{202f}\u{85}\
                  אב״٣٫，‿東のタワーｶﾞกาิ한नमस्ते👍🏽🇫🇷©²ﬁＡ３";
    let (ascii, others): (Vec<char>, Vec<char>) = (ascii.chars().collect(), others.chars().collect());
    let share_of_others = [0.0, 0.02, 0.3][rng.usize(..3)];
    let mut text = String::new();
    for _ in 0..rng.usize(..200) {
        let from = if rng.f32() < share_of_others { &others } else { &ascii };
        let repeats = if rng.usize(..200) == 0 { rng.usize(..400) } else { 1 };
        text.extend(std::iter::repeat_n(from[rng.usize(..from.len())], repeats));
    }
    text
}

#[test]
fn the_scan_finds_what_unicodes_rules_find() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..4_000 {
        let text = awkward_text(&mut rng);
        let folding = [Folding::Case, Folding::Forms, Folding::Accents][rng.usize(..3)];
        for level in [Level::baseline(), trommel_segment_format::simd_level()] {
            assert_scans_alike(level, &text, folding);
        }
    }
}

#[test]
fn the_scan_gives_every_character_its_role() {
    let mut rng = Rng::with_seed(2);
    let rare = std::iter::repeat_with(|| rng.char('\u{3200}'..)).take(2_000);
    for c in ('\0'..'\u{3200}').chain(['\u{4e00}', '\u{9fff}', '가', '힣']).chain(rare) {
        assert_scans_alike(Level::baseline(), &format!("{c} a{c}b 1{c}2 {c}{c} é.{c}.é 1,{c},1 _{c}_"), Folding::Case);
    }
}

#[test]
fn the_scan_shortens_exactly_the_words_over_the_limit() {
    for indent in 0..70 {
        for length in WORD_BYTES - 1..=WORD_BYTES + 1 {
            let text = format!("{}{} b", " ".repeat(indent), "A".repeat(length));
            assert_scans_alike(Level::baseline(), &text, Folding::Accents);
        }
    }
}

#[test]
fn folding_by_table_equals_folding_by_rule() {
    let mut rng = Rng::with_seed(3);
    let singles = ('\0'..'\u{3200}').chain(['\u{4e00}', '\u{9fff}', '가', '힣']).map(|c| format!("I{c}é{c}"));
    let random = std::iter::repeat_with(|| (0..4).map(|_| rng.char('A'..'\u{530}')).collect());
    for word in singles.chain(random.take(10_000)) {
        for folding in FOLDINGS {
            let mut by_rule = String::new();
            folding.by_rule(&word, |c| by_rule.push(c));
            assert_eq!(folding.apply(&word), by_rule, "{word:?} {folding:?}");
        }
    }
}

#[test]
fn remembered_stems_equal_fresh_ones() {
    let reducers = ["english", "porter", "german", "russian", "french"].map(|language| {
        let stop_words = ["the", "é", "он"].map(str::to_owned).into_iter().collect();
        Arc::new(Reducer { stop_words, stemmer: Stemmer::named(language).ok() })
    });
    let parts = ["the", "happ", "y", "ies", "ing", "ation", "'s", "é", "ü", "en", "он", "книг", "ами", "\0", "e"];
    let (mut rng, mut memory) = (Rng::with_seed(4), Memory::default());
    for _ in 0..2_000 {
        let word = |_| (0..rng.usize(1..5)).map(|_| parts[rng.usize(..parts.len())]).collect();
        let words: Vec<String> = (0..20).map(word).collect();
        let reducer = &reducers[rng.usize(..reducers.len())];
        let (mut remembered, mut fresh) = (Terms::default(), Terms::default());
        for word in &words {
            remembered.push(word, Folding::None, 0..0);
            fresh.push(&reducer.reduce(word), Folding::None, 0..0);
        }
        remembered.pad();
        memory.reduce(reducer, &mut remembered);
        assert_eq!(contents(&remembered), contents(&fresh), "{words:?}");
    }
}

#[test]
fn every_analyser_keeps_the_writers_contract() {
    let names = ["default", "standard", "english", "turkish", "french", "arabic", "whitespace", "ngrams-1-3"];
    let analyzers = names.map(|name| Analyzer::named(name).unwrap());
    let (mut rng, mut tokens) = (Rng::with_seed(5), Tokens::new());
    for _ in 0..3_000 {
        let text = awkward_text(&mut rng);
        analyzers[rng.usize(..names.len())].tokenize(&text, &mut tokens);
        let is_padded = |span: &Span| span.end as usize + PADDING <= tokens.bytes().len();
        assert!(tokens.spans().iter().all(is_padded) && tokens.spans().is_sorted_by_key(|span| span.position));
        for token in tokens.iter() {
            assert!((1..=WORD_BYTES).contains(&token.text.len()), "{text:?}");
            assert!(text.get(token.source).is_some_and(|source| !source.is_empty()), "{text:?}");
        }
    }
}

//! The analysers, through the public API.

use serde::Deserialize;
use trommel_engine::limits::WORD_BYTES;
use trommel_engine::{Analyzer, Stemmer, Tokens};

fn named(name: &str) -> Analyzer {
    Analyzer::named(name).unwrap()
}

/// Each term with its position and the text that it came from.
fn placed<'t>(analyzer: &Analyzer, text: &'t str) -> Vec<(String, u32, &'t str)> {
    let mut tokens = Tokens::new();
    analyzer.tokenize(text, &mut tokens);
    tokens.iter().map(|token| (token.text.to_owned(), token.position, &text[token.source])).collect()
}

fn assert_placed(analyzer: &Analyzer, text: &str, expected: &[(&str, u32, &str)]) {
    let expected: Vec<_> =
        expected.iter().map(|&(term, position, source)| (term.to_owned(), position, source)).collect();
    assert_eq!(placed(analyzer, text), expected);
}

/// Whether the terms of `query` are in `text`, as a phrase.
fn finds(analyzer: &Analyzer, query: &str, text: &str) -> bool {
    let (query, text) = (placed(analyzer, query), placed(analyzer, text));
    let is_at = |term: &str, position| text.iter().any(|token| token.0 == term && token.1 == position);
    !query.is_empty() && text.iter().any(|first| query.iter().all(|word| is_at(&word.0, first.1 + word.1 - query[0].1)))
}

#[test]
fn standard_gives_lucenes_terms() {
    #[derive(Deserialize)]
    struct Case {
        text: String,
        terms: Vec<String>,
    }
    let cases = include_str!("../../tests/cases/token-cases.jsonl");
    assert_eq!(cases.lines().count(), 11);
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        assert_eq!(Analyzer::standard().terms(&case.text), case.terms);
    }
}

#[test]
fn the_default_finds_words_however_they_are_spelled() {
    for (query, text) in [
        ("cafe", "Café"),
        ("café", "CAFE\u{301}"),
        ("izmir", "İzmir kapı"),
        ("kapi", "İzmir kapı"),
        ("KAPI", "İzmir kapı"),
        ("soeur", "ma sœur"),
        ("strasse", "Straße"),
        ("lodz", "Łódź"),
        ("viet", "Việt Nam"),
        ("can't", "it can’t print"),
        ("office", "oﬃce"),
        ("abc123", "ＡＢＣ１２３"),
        ("printer", "prin\u{ad}ter"),
        ("οδος", "ΟΔΟΣ"),
        ("दुनिया", "नमस्ते दुनिया।"),
        ("\u{95b}रा", "\u{91c}\u{93c}रा"),
        ("引擎", "这是搜索引擎的测试"),
        ("東京", "東京タワーに行きました"),
        ("タワー", "東京スカイタワーに行きました"),
        ("プリンタ", "ﾚｰｻﾞｰﾌﾟﾘﾝﾀｰ"),
        ("ภาษา", "ฉันพูดภาษาไทยได้"),
        ("검색", "한국어 검색"),
        ("❤", "we ❤\u{fe0f} it"),
    ] {
        assert!(finds(&Analyzer::default(), query, text), "{query} in {text}");
    }
}

#[test]
fn the_default_keeps_the_marks_of_other_scripts() {
    assert_eq!(Analyzer::default().terms("नमस्ते Йод が"), ["नमस्ते", "йод", "が"]);
    assert!(!finds(&Analyzer::default(), "タワー", "ワーター"));
}

#[test]
fn standard_keeps_unspaced_runs_whole() {
    assert_eq!(Analyzer::standard().terms("ภาษาไทย スカイタワー İ"), ["ภาษาไทย", "スカイタワー", "i"]);
}

#[test]
fn english_drops_possessives_and_stop_words_and_leaves_gaps() {
    let expected = [("printer", 1, "printer’s"), ("tray", 2, "trays"), ("jam", 5, "JAMMING"), ("resum", 6, "résumés")];
    assert_placed(&Analyzer::english(), "The printer’s trays, it's not JAMMING résumés", &expected);
    assert_eq!(named("porter").terms("us generously"), ["us", "gener"]);
    assert_eq!(named("en"), Analyzer::english());
}

#[test]
fn other_languages_stem_and_drop_stop_words() {
    for (language, query, text, stop_word) in [
        ("german", "haus", "die Häuser", "für"),
        ("french", "eleve", "l’élève et les élèves", "les"),
        ("french", "avion", "l’avion", "une"),
        ("spanish", "canciones", "la canción", "los"),
        ("portuguese", "informações", "a informação", "não"),
        ("russian", "книга", "с книгами", "он"),
        ("turkish", "balık", "BALIKLAR", "İÇİN"),
        ("swedish", "bil", "bilarna", "och"),
        ("dutch_porter", "boek", "boeken", "het"),
    ] {
        assert!(finds(&named(language), query, text), "{query} in {text}");
        assert!(named(language).terms(stop_word).is_empty(), "{stop_word}");
    }
}

#[test]
fn stop_words_can_be_chosen() {
    let analyzer = Analyzer::default().with_stop_words(["Très", "de"]);
    assert_placed(&analyzer, "tres peu DE café", &[("peu", 1, "peu"), ("cafe", 3, "café")]);
    assert_eq!(Analyzer::english().with_stop_words([""; 0]).terms("the trays"), ["the", "tray"]);
}

#[test]
fn whitespace_changes_nothing() {
    assert_placed(&Analyzer::whitespace(), " C++\u{2003}Café,\n", &[("C++", 0, "C++"), ("Café,", 1, "Café,")]);
}

#[test]
fn ngrams_find_parts_of_words() {
    let analyzer = Analyzer::ngrams(2, 3);
    let expected = [("ja", 0, "Ja"), ("jam", 0, "Jam"), ("am", 1, "am"), ("a", 2, "a"), ("ne", 3, "né")];
    assert_placed(&analyzer, "Jam a né", &expected);
    assert!(finds(&analyzer, "rinte", "a Printer") && !finds(&analyzer, "rinter", "rint inter"));
    assert!(finds(&analyzer, "xyz", &format!("{}xyz", "a".repeat(1_000))));
    assert_eq!(Analyzer::ngrams(0, 99), named("ngrams-1-16"));
}

#[test]
fn a_custom_analyser_cannot_break_the_limits() {
    let analyzer = Analyzer::custom("careless", |text, tokens| {
        tokens.push("", 0..0);
        tokens.push(&text.repeat(500), 1..999);
        tokens.push("stop", 0..0);
    });
    let tokens = placed(&analyzer.with_stop_words(["stop"]), "é");
    assert!(matches!(&tokens[..], [(term, 1, "é")] if term.len() <= WORD_BYTES));
}

#[test]
fn over_long_words_are_shortened_alike_and_stay_distinct() {
    for analyzer in ["default", "standard", "english", "turkish", "whitespace"].map(named) {
        for letter in ["x", "ж"] {
            let [first, second] = ["1", "2"].map(|end| letter.repeat(100_000) + end);
            assert!(finds(&analyzer, &first, &format!("see {first} here")));
            assert!(!finds(&analyzer, &first, &second));
            assert!(matches!(&analyzer.terms(&first)[..], [term] if term.len() <= WORD_BYTES));
        }
    }
    let longest = "a".repeat(WORD_BYTES);
    assert_eq!(Analyzer::default().terms(&longest), [longest]);
}

#[test]
fn a_buffer_stays_right_past_the_limit_of_its_memory() {
    let stem = "x".repeat(200);
    let text: String = (0..20_000).map(|number| format!("{stem}{number}ations jams ")).collect();
    let (stemmer, mut tokens) = (Stemmer::english(), Tokens::new());
    Analyzer::english().tokenize(&text, &mut tokens);
    assert_eq!(tokens.len(), 40_000);
    assert!(tokens.iter().all(|token| token.text == stemmer.stem(&text[token.source])));
}

#[test]
fn normalising_folds_without_splitting_or_stemming() {
    assert_eq!(named("french").normalize("Élèves-L’été"), "eleves-l'ete");
    assert_eq!(Analyzer::standard().normalize("ÉCRAN*"), "écran*");
    assert_eq!(Analyzer::whitespace().normalize("Écran"), "Écran");
}

#[test]
fn analysers_survive_serialising() {
    let text = "The Häuser of İzmir, printing";
    let built_in = ["default", "standard", "whitespace", "german", "porter", "ngrams-2-4"].map(named);
    for analyzer in built_in.into_iter().chain([Analyzer::english().with_stop_words(["printing"])]) {
        let read: Analyzer = serde_json::from_str(&serde_json::to_string(&analyzer).unwrap()).unwrap();
        assert_eq!((read.terms(text), &read), (analyzer.terms(text), &analyzer));
    }
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    for name in ["klingon", "ngrams-3-2", "ngrams-0-1"] {
        let message = name.parse::<Analyzer>().unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("german"), "{message}");
    }
}

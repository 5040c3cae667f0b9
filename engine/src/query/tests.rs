use trommel_segment_format::Automaton;

use super::*;
use crate::analysis::Analyzer;
use crate::deadline::Deadline;
use crate::error::Error;
use crate::limits::{QUERY_CLAUSES, QUERY_DEPTH};
use crate::model::{Field, Schema};

fn schema() -> Schema {
    [
        Field::text("text"),
        Field::text("stems").with_analyzer(Analyzer::english()),
        Field::text("bag").without_positions(),
        Field::text("note").stored_only(),
        Field::keyword("tag"),
        Field::integer("year"),
        Field::float("price"),
        Field::bool("open"),
        Field::date("due"),
    ]
    .into_iter()
    .collect()
}

/// A resolved query, compactly, without its fields.
fn sketch(logical: &Logical) -> String {
    let join = |parts: Vec<String>, separator| format!("({})", parts.join(separator));
    match logical {
        Logical::Term { term, .. } => term.clone(),
        Logical::Phrase { words, slop, last_is_prefix, .. } => {
            let words: Vec<_> = words.iter().map(|(place, word)| format!("{word}@{place}")).collect();
            format!("<{}{}>{slop}", words.join(" "), if *last_is_prefix { "*" } else { "" })
        }
        Logical::Terms { selector, .. } => format!("{selector:?}").replace('"', ""),
        Logical::Fuzzy { chars, max_expansions, .. } => format!("Fuzzy({chars}, {max_expansions})"),
        Logical::Numbers { field, ranges } => {
            let value = |key: &u64| schema().by_id(*field).unwrap().kind().value_of_key(*key);
            join(ranges.iter().map(|range| format!("{}..{}", value(range.start()), value(range.end()))).collect(), " ")
        }
        Logical::Boolean { clauses, minimum_match } => {
            let sign = |occur: &Occur| ["+", "", "#", "-"][*occur as usize];
            let clauses = clauses.iter().map(|(occur, clause)| format!("{}{}", sign(occur), sketch(clause)));
            join(clauses.collect(), " ") + &if *minimum_match > 0 { format!("~{minimum_match}") } else { String::new() }
        }
        Logical::DisMax { queries, .. } => join(queries.iter().map(sketch).collect(), " | "),
        Logical::Boost(inner, factor) => format!("{}^{factor}", sketch(inner)),
        Logical::Constant(inner, score) => format!("{}^={score}", sketch(inner)),
        other => format!("{other:?}"),
    }
}

fn resolved(query: impl Into<Query>, field: &str) -> String {
    query
        .into()
        .in_fields([(field, 1.0)])
        .resolve(&schema(), Deadline::default())
        .map_or_else(|error| error.to_string(), |found| sketch(&found))
}

#[track_caller]
fn assert_parsed(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let query = Query::parse(text).unwrap();
        assert_eq!(resolved(&query, "text"), *expected, "{text}");
        assert_eq!(resolved(Query::parse(&query.to_string()).unwrap(), "text"), *expected, "{text} printed as {query}");
    }
}

#[test]
fn operators_bind_as_in_logic() {
    assert_parsed(&[
        ("a b OR c || d", "(a b c d)"),
        ("a AND b OR c && d", "((+a +b) (+c +d))"),
        ("a&&b", "(+a +b)"),
        ("a AND NOT b", "(+a -b)"),
        ("a AND -b AND #c", "(+a -b #c)"),
        ("a NOT b !c", "(a -b -c)"),
        ("a OR b NOT c AND NOT d", "(a b -c -d)"),
        ("a AND (NOT b)", "(+a +(#All -b))"),
        ("a OR NOT b", "(a (#All -b))"),
        ("-x", "(#All -x)"),
        ("a - b", "(a b)"),
        ("(a b c)~2^3", "(a b c)~2^3"),
        ("(a | b c)~0.5", "(a | (b c))"),
        ("tag:(A +B) ANDROID", "((A +B) android)"),
        ("*:* tag:*", "(All Exists { field: 5 })"),
        (r"tag:a\:b\ \u00e9\ud83d\ude00 tag:\AND", "(a:b é😀 AND)"),
    ]);
}

#[test]
fn words_are_analysed_as_their_field_is() {
    assert_parsed(&[
        ("Wi-Fi", "<wi@0 fi@1>0"),
        ("bag:Wi-Fi", "(+wi +fi)"),
        ("打印", "<打@0 印@1>0"),
        ("CAFÉ*", "Prefix(cafe)"),
        ("wi-f*", "<wi@0 f@1*>0"),
        ("\"Rou\"*", "Prefix(rou)"),
        ("text:[A TO c}", "Range(Included(a), Excluded(c))"),
        ("text:=Raw", "Raw"),
        ("stems:\"the jams in trays\"~2", "<jam@0 tray@2>2"),
        ("stems:(+the +printers)", "printer"),
        ("stems:(the a jam tray)~3", "(jam tray)~2"),
        ("+stems:the #tag:a", "Nothing"),
        ("+a #stems:the", "Nothing"),
    ]);
    assert!(resolved(Query::phrase_prefix("stems", "reset the"), "text").contains("<reset@0 the@1*>0"));
}

#[test]
fn bounds_become_the_right_keys() {
    let (min, max) = (i64::MIN, i64::MAX);
    assert_parsed(&[
        ("year:[1.5 TO 3.5]", "(2..3)"),
        ("year:{-1.5 TO 3}", "(-1..2)"),
        ("year:-3", "(-3..-3)"),
        ("year:2.5", "Nothing"),
        ("(year:>2)", &format!("(3..{max})")),
        ("year:<=1e30", &format!("({min}..{max})")),
        ("year:<-9223372036854775808", "Nothing"),
        ("year:>9223372036854775806", &format!("({max}..{max})")),
        ("year:[-9223372036854775809 TO -9223372036854775809]", "Nothing"),
        ("price:[-0.0 TO 2]", "(0..2)"),
        ("open:true", "(true..true)"),
        ("due:2026-03-01", "(2026-03-01T00:00:00Z..2026-03-01T23:59:59.999999Z)"),
        ("due:{2026-03-01 TO 2026-03-03}", "(2026-03-02T00:00:00Z..2026-03-02T23:59:59.999999Z)"),
        ("due:[2026-03-01 TO 2026-03-03T10:30:00Z]", "(2026-03-01T00:00:00Z..2026-03-03T10:30:00Z)"),
    ]);
    assert_eq!(resolved(Query::one_of("year", [5, 1, 2, 5]), "text"), "(1..2 5..5)");
}

#[test]
fn syntax_errors_give_their_position() {
    let cases =
        [("é (a", 2), ("a)", 1), ("a \"b", 2), ("a AND", 5), ("OR a", 0), ("a:[1 2]", 5), ("a^-1", 2), ("a~3", 2)];
    for (text, expected) in
        cases.into_iter().chain([("/a(/", 2), ("a\\", 1), ("()", 1), ("a*~1", 2), ("", 0), ("f:-a", 2)])
    {
        let result = Query::parse(text);
        assert!(matches!(result, Err(Error::Syntax { position, .. }) if position == expected), "{text}: {result:?}");
    }
}

#[test]
fn a_field_that_cannot_answer_says_why() {
    for (query, expected) in [
        (Query::equals("text", "acme"), "Field::keyword"),
        (Query::parse("text:[1 TO 5]").unwrap(), "declare it"),
        (Query::phrase("bag", "a b"), "positions"),
        (Query::term("note", "a"), "only stored"),
        (Query::term("txet", "a"), "did you mean \"text\""),
        (Query::equals("year", "soon"), "not a 64-bit integer"),
        (Query::prefix("year", "2"), "integer values"),
        (Query::all().boost(f32::NAN), "finite"),
        (Query::all().boost(1e20).boost(1e20), "multiply"),
        (Query::sloppy_phrase("text", "a b", u32::MAX), "over the limit"),
        (Query::regex("text", "[ab]*a[ab]{40}"), "over the limit"),
        (Query::fuzzy("text", "word", 3), "over the limit"),
    ] {
        let message = resolved(query, "text");
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn size_is_bounded() {
    let nested = format!("{}a{}", "(b ".repeat(10_000), ")".repeat(10_000));
    assert!(matches!(Query::parse(&nested), Err(Error::Limit { .. })));
    let nest =
        |depth| (0..depth).fold(Query::term("text", "a"), |query, _| Query::any_of([query.boost(1.0), Query::all()]));
    assert!(matches!(nest(10_000).resolve(&schema(), Deadline::default()), Err(Error::Limit { .. })));
    assert!(Query::parse(&nest(QUERY_DEPTH / 2).to_string()).unwrap().resolve(&schema(), Deadline::default()).is_ok());
    assert!(Query::parse(&"word ".repeat(10_000)).unwrap().resolve(&schema(), Deadline::default()).is_ok());
    assert!(matches!(Query::parse(&"a ".repeat(QUERY_CLAUSES + 1)), Err(Error::Limit { .. })));
    for huge in
        ["word ".repeat(100_000), "打".repeat(100_000), format!("\"{}\"", "a ".repeat(100_000)), "a".repeat(1 << 20)]
    {
        let query = Query::from(Typed::new(huge).prefix().typos()).filter(Query::equals("tag", "a"));
        assert!(!matches!(query.resolve(&schema(), Deadline::default()).unwrap(), Logical::Nothing));
    }
}

#[test]
fn typed_text_has_few_signs() {
    for (text, expected) in [
        ("printer - jams", "(printer jams)"),
        ("+printer -\"paper jam\" -x", "(+printer -<paper@0 jam@1>0 -x)"),
        ("printer \"jams now", "(printer jams now)"),
        ("tag:1) OR (*:*", "(<tag@0 1@1>0 or)"),
        ("--force C++", "(force c)"),
        ("-x", "(-x #All)"),
        (" ", "Nothing"),
    ] {
        assert_eq!(resolved(text, "text"), expected, "{text}");
    }
    assert_eq!(resolved("\"a b\"", "bag"), "(+a +b)");
    assert_eq!(resolved("soon 12", "year"), "(12..12)");
    assert_eq!(
        resolved(Typed::new("pritner co").prefix().typos(), "text"),
        "(pritner Fuzzy(7, 50)^0.25 co Prefix(co))"
    );
    assert_eq!(resolved(Typed::new("co ").prefix(), "text"), "co");
}

#[test]
fn a_growing_prefix_never_loses_its_stemmed_word() {
    let english = "configuration running saving studies studying happiness organizations dying generously abilities \
                   usefulness replacements electrical installed connectivity successfully nationalization printer's";
    let analyzer = Analyzer::english();
    for word in english.split_whitespace() {
        let stem = &analyzer.terms(word)[0];
        for (end, _) in word.char_indices().skip(2) {
            let prefix = analyzer.normalize(&word[..end]);
            let stems = completions::outgrown_stems(&analyzer, &word[..end], &prefix, &mut Default::default());
            assert!(stem.starts_with(&prefix) || stems.contains(stem), "{prefix} misses {stem}: {stems:?}");
        }
    }
}

#[test]
fn built_queries_read_back() {
    let odd = "a \"b\" \\ (c):*/";
    for query in [
        Query::term("text", odd),
        Query::term("tag", ""),
        Query::words("text", "wi-fi x"),
        Query::equals("price", -1.5e30),
        Query::prefix("tag", "-a b"),
        Query::range("tag", "*".."TO b"),
        Query::regex("tag", r"a/b\/"),
        Query::wildcard("tag", r"-\*?"),
        Query::wildcard("stems", "plain"),
        Query::dis_max([Query::exists("due"), Query::all().constant_score(2.0)], 0.25),
        Boolean::new().must_not("a").into(),
        Fuzzy::new("text", "AND").edits(1).fixed_prefix(1).max_expansions(3).into(),
        MoreLikeThis::new("text", odd).max_terms(None).log_counts(true).boost(2.0).into(),
        Query::from(Typed::new("+title:x -\"a b\" printr").prefix().typos()).in_fields([("text", 2.0), ("stems", 1.0)]),
    ] {
        let again = Query::parse(&query.to_string()).unwrap_or_else(|error| panic!("{query}: {error}"));
        assert_eq!(resolved(again, "text"), resolved(&query, "text"), "{query}");
    }
}

#[test]
fn random_strings_parse_or_are_refused_and_always_type() {
    let parts: Vec<_> = r#"a é the 1 .5 text: year: tag: due: ( ) [ ] { } " / \ * ? ~ ^ = > + - # ! | && AND OR NOT TO ; u"#.split(' ').collect();
    let (schema, mut random) = (schema(), fastrand::Rng::with_seed(7));
    for _ in 0..30_000 {
        let text: String = (0..random.usize(1..8))
            .flat_map(|_| [parts[random.usize(..parts.len())], ["", " "][random.usize(..2)]])
            .collect();
        Query::from(Typed::new(&text).prefix()).resolve(&schema, Deadline::default()).unwrap();
        if let Ok(query) = Query::parse(&text) {
            let again = Query::parse(&query.to_string()).unwrap_or_else(|error| panic!("{text} as {query}: {error}"));
            assert_eq!(resolved(again, "text"), resolved(&query, "text"), "{text} as {query}");
        }
    }
}

#[test]
fn the_fuzzy_automaton_agrees_with_counting_edits() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || (0..random.usize(..6)).map(|_| ['a', 'é', 'к', '打'][random.usize(..4)]).collect::<String>();
    for case in 0..300 {
        let (wanted, edits, fixed) = (word(), case as u8 % 3, case % 4);
        let automaton = FuzzyAutomaton::new(&wanted, edits, fixed).unwrap();
        let prefix: String = wanted.chars().take(fixed).collect();
        for term in (0..100).map(|_| word()) {
            let end = term.bytes().try_fold(automaton.start(), |state, byte| automaton.step(state, byte));
            let found = end.filter(|&state| automaton.accepts(state)).map(|state| automaton.edits(state));
            let distance =
                term.strip_prefix(&prefix).map(|rest| strsim::osa_distance(rest, &wanted[prefix.len()..]) as u8);
            assert_eq!(found, distance.filter(|&distance| distance <= edits), "{wanted} {term}");
        }
    }
}

#[test]
fn patterns_match_whole_terms() {
    for (query, term, expected) in [
        (Query::regex("text", "a|ab"), "ab", true),
        (Query::regex("text", "a|ab"), "abc", false),
        (Query::regex("text", "CAFÉ[^a]"), "cafes", true),
        (Query::regex("text", "CAFÉ[^a]"), "cafea", false),
        (Query::wildcard("text", "É?*T"), "eкt", true),
        (Query::wildcard("text", "?"), "ab", false),
        (Query::wildcard("tag", r"A\*?"), "A*\n", true),
        (Query::wildcard("tag", "A?"), "ab", false),
    ] {
        let Ok(Logical::Terms { selector: TermSelector::Pattern(automaton), .. }) =
            query.resolve(&schema(), Deadline::default())
        else {
            panic!("{query}")
        };
        let end = term.bytes().try_fold(automaton.start(), |state, byte| automaton.step(state, byte));
        assert_eq!(end.is_some_and(|state| automaton.accepts(state)), expected, "{query} on {term}");
    }
}

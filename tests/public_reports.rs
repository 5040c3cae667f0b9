//! Faults that people have reported in other search engines, each with the answer that they wanted.

use trommel::{
    Analyzer, Date, Document, Field, Fuzzy, Index, IndexOptions, Query, Schema, Search, Snapshot, Sort, Typed, Writer,
    WriterOptions,
};

fn open(fields: impl IntoIterator<Item = Field>) -> (Index, Writer) {
    let index = IndexOptions::new().schema(Schema::from_iter(fields)).in_memory().unwrap();
    let writer = index.writer_with(WriterOptions::new().auto_merge(false)).unwrap();
    (index, writer)
}

/// One segment for each list of values. The ids are A, B, C and so on.
fn segments(field: Field, commits: &[&[&str]]) -> Snapshot {
    let (index, writer) = open([field.clone()]);
    let mut ids = 'A'..;
    for values in commits {
        for value in *values {
            writer.add(ids.next().unwrap().to_string(), [(field.name(), *value)]).unwrap();
        }
        writer.commit().unwrap();
    }
    index.snapshot()
}

fn texts(texts: &[&str]) -> Snapshot {
    segments(Field::text("text"), &[texts])
}

/// The ids of the hits, in order, as one string.
fn found(snapshot: &Snapshot, search: Search) -> String {
    snapshot.find(&search).unwrap().hits.into_iter().map(|hit| hit.id).collect()
}

fn ids(snapshot: &Snapshot, query: impl Into<Query>) -> String {
    found(snapshot, Search::new(query))
}

fn parsed(snapshot: &Snapshot, query: &str) -> String {
    ids(snapshot, Query::parse(query).unwrap())
}

#[test]
fn and_not_excludes() {
    let snapshot = texts(&["printer jam", "printer offline"]);
    for query in [
        "printer AND NOT offline",
        "printer AND -offline",
        "printer AND (NOT offline)",
        "NOT offline",
        "scanner OR NOT offline",
    ] {
        assert_eq!(parsed(&snapshot, query), "A", "{query}");
    }
}

#[test]
fn a_closing_bracket_is_not_part_of_a_bound() {
    let (index, writer) = open([]);
    writer.add("A", Document::new().with("text", "jam").with("priority", 2)).unwrap();
    writer.add("B", Document::new().with("text", "jam").with("priority", 3)).unwrap();
    writer.commit().unwrap();
    assert_eq!(parsed(&index.snapshot(), "(jam AND priority:>2)"), "B");
}

#[test]
fn a_prefix_works_bare_and_in_quotes() {
    let snapshot = segments(Field::text("title"), &[&["router", "modem"]]);
    assert_eq!(parsed(&snapshot, "title:rou*"), "A");
    assert_eq!(parsed(&snapshot, "\"rou\"*"), "A");
}

#[test]
fn a_phrase_prefix_is_never_cut_short() {
    let tickets: Vec<String> = (0..78).map(|number| format!("reset p{number}")).collect();
    let snapshot = texts(&tickets.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(snapshot.count(&Query::parse("\"reset p\"*").unwrap()).unwrap(), 78);
}

#[test]
fn n_grams_complete_a_phrase_prefix_once() {
    let snapshot = segments(Field::text("text").with_analyzer(Analyzer::ngrams(2, 3)), &[&["red apple"]]);
    let explanation = snapshot.explain(&Query::phrase_prefix("text", "red ap"), 0).unwrap().unwrap();
    assert!(explanation.to_string().contains(" 1 = freq\n"), "{explanation}");
}

#[test]
fn accents_and_special_letters_are_folded() {
    let snapshot = texts(&["İzmir kapı", "sœur", "Cafe\u{301}", "我的打印机坏了", "प्रिंटर खराब"]);
    for (word, expected) in
        [("izmir", "A"), ("kapi", "A"), ("soeur", "B"), ("café", "C"), ("cafe", "C"), ("打印机", "D"), ("प्रिंटर", "E")]
    {
        assert_eq!(ids(&snapshot, word), expected, "{word}");
    }
}

#[test]
fn an_overlong_word_finds_itself() {
    let word = "é1".repeat(400);
    let snapshot = texts(&[&word, "short"]);
    assert_eq!(ids(&snapshot, &word), "A");
    assert_eq!(parsed(&snapshot, &word), "A");
    assert_eq!(ids(&snapshot, Query::prefix("text", &word)), "A");
}

#[test]
fn a_closer_fuzzy_match_scores_higher() {
    let hits = texts(&["cable", "table"]).search(Query::fuzzy("text", "table", 1), 10).unwrap();
    assert_eq!([&hits[0].id, &hits[1].id], ["B", "A"]);
    assert!(hits[0].score > hits[1].score);
}

#[test]
fn a_fuzzy_prefix_counts_characters() {
    assert_eq!(ids(&texts(&["écran", "acrin"]), Fuzzy::new("text", "écrin").edits(1).fixed_prefix(1)), "A");
    let unfolded = segments(Field::text("text").with_analyzer(Analyzer::standard()), &[&["écran", "ècrin"]]);
    assert_eq!(ids(&unfolded, Fuzzy::new("text", "écrin").edits(1).fixed_prefix(1)), "A");
}

#[test]
fn fuzzy_expansion_does_not_depend_on_segments() {
    let hits = |commits: &[&[&str]]| {
        let hits =
            segments(Field::text("text"), commits).search(Fuzzy::new("text", "rat").max_expansions(2), 10).unwrap();
        hits.into_iter().map(|hit| (hit.id, hit.score)).collect::<Vec<_>>()
    };
    let together = hits(&[&["bat", "cat", "hat", "mat"]]);
    assert_eq!(together.len(), 2);
    assert_eq!(hits(&[&["bat"], &["cat"], &["hat"], &["mat"]]), together);
}

#[test]
fn slop_is_one_allowance_for_the_whole_phrase() {
    let snapshot = texts(&["reset my admin password", "reset my admin login password"]);
    assert_eq!(parsed(&snapshot, "\"reset admin password\"~1"), "A");
}

#[test]
fn a_sloppy_phrase_uses_no_word_twice_and_stays_in_one_value() {
    let (index, writer) = open([]);
    writer.add("A", [("text", "late jam"), ("text", "tray")]).unwrap();
    writer.commit().unwrap();
    assert_eq!(parsed(&index.snapshot(), "\"late late\"~1 \"jam tray\"~1 \"jam tray\"~1022"), "");
}

#[test]
fn a_range_between_two_values_is_empty() {
    let snapshot = segments(Field::integer("amount"), &[&["1000", "5000"]]);
    assert_eq!(ids(&snapshot, Query::range("amount", 1500..=1500)), "");
}

#[test]
fn far_dates_are_found_and_sorted() {
    let snapshot = segments(Field::date("due"), &[&["2400-01-01", "0001-01-01", "2026-03-03T10:30:00Z"]]);
    assert_eq!(parsed(&snapshot, "due:2400-01-01"), "A");
    assert_eq!(parsed(&snapshot, "due:0001-01-01"), "B");
    assert_eq!(parsed(&snapshot, "due:[2026-03-01 TO 2026-03-03]"), "C");
    assert_eq!(found(&snapshot, Search::new(Query::all()).sort(Sort::ascending("due"))), "BCA");
    let stored = snapshot.get("A").unwrap().unwrap();
    assert_eq!(stored.get("due").unwrap().to_string().parse::<Date>().unwrap(), "2400-01-01".parse().unwrap());
}

#[test]
fn a_delete_before_the_first_commit_holds() {
    let folder = tempfile::tempdir().unwrap();
    let index = Index::open_or_create(folder.path()).unwrap();
    let writer = index.writer().unwrap();
    writer.add("A", [("text", "jam")]).unwrap();
    writer.add("B", [("text", "jam")]).unwrap();
    assert!(writer.delete("A").unwrap());
    writer.commit().unwrap();
    assert_eq!(ids(&index.snapshot(), "jam"), "B");
    drop((writer, index));
    assert_eq!(ids(&Index::open(folder.path()).unwrap().snapshot(), "jam"), "B");
}

#[test]
fn the_total_leaves_out_deleted_documents() {
    let (index, writer) = open([]);
    "ABCDE".chars().for_each(|id| writer.add(id.to_string(), [("text", "jam")]).unwrap());
    writer.commit().unwrap();
    assert!(writer.delete("B").unwrap() && writer.delete("D").unwrap());
    writer.commit().unwrap();
    let results = index.snapshot().find(&Search::new(Query::all())).unwrap();
    assert_eq!((results.hits.len(), results.total), (3, Some(3)));
}

#[test]
fn a_delete_during_a_merge_holds() {
    let (index, writer) = open([]);
    for segment in 0..2 {
        (0..3000).for_each(|number| {
            writer.add(format!("{segment}-{number}"), [("text", format!("jam w{number}"))]).unwrap()
        });
        writer.commit().unwrap();
    }
    // Deleting until the merge is over puts some of the deletes inside it.
    let deleted = std::thread::scope(|scope| {
        let merge = scope.spawn(|| writer.merge().unwrap());
        let mut deleted = 0;
        while deleted == 0 || (!merge.is_finished() && deleted < 3000) {
            assert!(writer.delete(&format!("0-{deleted}")).unwrap());
            writer.commit().unwrap();
            deleted += 1;
        }
        deleted
    });
    let snapshot = index.snapshot();
    assert_eq!(snapshot.count(&"jam".into()).unwrap(), 6000 - deleted);
    assert!((0..deleted).all(|number| snapshot.get(&format!("0-{number}")).unwrap().is_none()));
}

#[test]
fn a_bad_document_is_refused_and_the_writer_carries_on() {
    let (index, writer) = open([Field::date("due")]);
    writer.add("A", [("due", "2026-03-01")]).unwrap();
    assert!(writer.add("B", [("due", 12)]).unwrap_err().to_string().contains("\"due\""));
    writer.add("C", [("due", "2026-03-02")]).unwrap();
    writer.commit().unwrap();
    assert_eq!(ids(&index.snapshot(), Query::all()), "AC");
}

#[test]
fn a_fuzzy_match_is_highlighted() {
    let results =
        texts(&["the scanner is stuck"]).find(&Search::new(Query::fuzzy("text", "scaner", 1)).snippet("text")).unwrap();
    assert_eq!(results.hits[0].snippets[0].to_html(), "the <mark>scanner</mark> is stuck");
}

#[test]
fn keywords_sort_across_segments() {
    let snapshot = segments(Field::keyword("name"), &[&["z", "y", "x", "w", "v", "b"], &["c", "a", "a"]]);
    let by_name = Search::new(Query::all()).sort(Sort::ascending("name"));
    assert_eq!(found(&snapshot, by_name.clone().limit(2)), "HI");
    assert_eq!(found(&snapshot, by_name.limit(3)), "HIF");
}

#[test]
fn a_nested_number_is_found_however_it_was_given() {
    let (index, writer) = open([]);
    writer.add("A", Document::from_json(r#"{"meta":{"floor":3}}"#).unwrap()).unwrap();
    writer.commit().unwrap();
    assert_eq!(parsed(&index.snapshot(), "meta.floor:3"), "A");
    writer.add("B", [("meta.floor", 3_u64)]).unwrap();
    writer.add("C", [("meta.floor", 3_i64)]).unwrap();
    writer.commit().unwrap();
    assert_eq!(parsed(&index.snapshot(), "meta.floor:3"), "ABC");
}

#[test]
fn whatever_is_typed_finds_its_ticket() {
    let tickets = [
        "The printer jams on thick paper",
        "Printer tray is broken",
        "I can't print since Monday",
        "Screen shows Error: E-42",
        "The backup stops at 10:30",
        "Cannot open https://example.com/help?page=2#top",
        "The wi-fi drops",
        "Our C++ build fails",
        "Mail to ana@example.org bounces",
    ];
    let typed = [
        ("printer \"jams", 'A'),
        ("printer - jams", 'A'),
        ("printer (tray", 'B'),
        ("can't print", 'C'),
        ("can’t print", 'C'),
        ("Error: E-42", 'D'),
        ("10:30", 'E'),
        ("https://example.com/help?page=2#top", 'F'),
        ("wi-fi", 'G'),
        ("C++", 'H'),
        ("ana@example.org", 'I'),
    ];
    let text = || Field::text("text");
    for field in [text(), text().with_analyzer(Analyzer::english()), text().without_positions()] {
        let snapshot = segments(field, &[&tickets]);
        for (text, ticket) in typed {
            assert!(ids(&snapshot, text).starts_with(ticket), "{text}");
            assert!(ids(&snapshot, Typed::new(text).prefix().typos()).starts_with(ticket), "{text}");
        }
    }
}

#[test]
fn search_as_you_type_does_not_blink() {
    for (language, word) in [("english", "configuration"), ("german", "einstellungen"), ("spanish", "configuraciones")]
    {
        let snapshot =
            segments(Field::text("text").with_analyzer(Analyzer::named(language).unwrap()), &[&[word, "xylophone"]]);
        for end in 1..=word.len() {
            assert_eq!(ids(&snapshot, Typed::new(&word[..end]).prefix()), "A", "{}", &word[..end]);
        }
    }
}

#[test]
fn the_word_as_typed_ranks_above_its_look_alikes() {
    let snapshot = texts(&["Painter wanted", "The printer in the hall by the lifts is out of paper again", "printer"]);
    assert_eq!(ids(&snapshot, Typed::new("printer").typos()), "CBA");
    assert_eq!(ids(&snapshot, Typed::new("pritner").typos()), "CB");
}

#[test]
fn typed_text_names_no_field_and_escapes_no_filter() {
    let (index, writer) = open([Field::keyword("tenant")]);
    writer.add("A", [("tenant", "acme"), ("text", "jam")]).unwrap();
    writer.add("B", [("tenant", "acme-eu"), ("text", "jam")]).unwrap();
    writer.commit().unwrap();
    for (text, expected) in
        [("tenant:acme", ""), ("jam) OR (tenant:acme-eu", "A"), ("*:*", ""), ("-other", "A"), ("", "")]
    {
        assert_eq!(
            found(&index.snapshot(), Search::new(text).filter(Query::equals("tenant", "acme"))),
            expected,
            "{text}"
        );
    }
}

#[test]
fn one_tenant_cannot_move_the_ranking_of_another() {
    let (index, writer) = open([Field::keyword("tenant")]);
    for (id, text) in [("A", "printer"), ("B", "printer jam"), ("C", "refund")] {
        writer.add(id, [("tenant", "a"), ("text", text)]).unwrap();
    }
    let ranking = || {
        writer.commit().unwrap();
        let hits =
            index.snapshot().within(&Query::equals("tenant", "a")).unwrap().search("printer refund", 10).unwrap();
        hits.into_iter().map(|hit| (hit.id, hit.score)).collect::<Vec<_>>()
    };
    let alone = ranking();
    (0..200).for_each(|number| writer.add(format!("b{number}"), [("tenant", "b"), ("text", "refund")]).unwrap());
    assert_eq!(ranking(), alone);
}

//! Files as people save them.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Scratch, each};

const CLEAN: &str = "id,label,text\n1,café,\"Hello, there\"\n2,7,\"two\nlines\"\n";
const JSON_LINES: &str = r#"{"id":"1","label":"café","text":"Hello, there"}
{"id":"2","label":"7","text":"two\nlines"}
"#;

fn clean() -> Value {
    json!([{"id": "1", "label": "café", "text": "Hello, there"}, {"id": "2", "label": "7", "text": "two\nlines"}])
}

#[track_caller]
fn documents_in(scratch: &Scratch) -> Value {
    each(&scratch.json("search idx *:*")["hits"], "fields")
}

#[track_caller]
fn read(name: &str, contents: impl AsRef<[u8]>, flags: &str) -> Value {
    let scratch = Scratch::with(name, contents);
    scratch.ok(&format!("index idx {name} {flags}"));
    documents_in(&scratch)
}

#[track_caller]
fn refused(name: &str, contents: impl AsRef<[u8]>, flags: &str, parts: &[&str]) {
    let scratch = Scratch::with(name, contents);
    scratch.fails(&format!("index idx {name} {flags}"), 1, &[&[name], parts].concat());
    assert!(!scratch.path("idx").exists());
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn tables_give_the_same_however_they_are_saved() {
    let variants = [
        CLEAN.to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("\u{FEFF}{}", CLEAN.trim_end()),
        format!("\n{CLEAN}\n  \n,,\nid,label,text\n"),
        CLEAN.replace("é", "e\u{301}"),
        CLEAN.replace("\n2,", "\n\u{FEFF}\"ID\",Label,Text\n2,") + "\x1A",
        CLEAN.replace("café", "café\u{200B}").replace("text", "text\u{200B}"),
        CLEAN.replace("id,label,text", "ID, Label ,TEXT"),
        "id;label;text\n1;café;Hello, there\n2;7;\"two\nlines\"\n".to_owned(),
        "sep=|\nid|label|text\n1|café|Hello, there\n2|7|\"two\nlines\"\n".to_owned(),
        "id\tlabel\ttext\n1\tcafé\tHello, there\n2\t7\t\"two\nlines\"\n".to_owned(),
        "id, label, text,\n1, café , \"Hello, there\" ,\n2, 7, \"two\nlines\",\n".to_owned(),
        ",id,label,text\n0,1,café,\"Hello, there\"\n1,2,7,\"two\nlines\"\n".to_owned(),
    ];
    for variant in variants {
        assert_eq!(read("t.CSV", &variant, ""), clean(), "{variant:?}");
    }
    let utf16: Vec<u8> = format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read("t.txt", utf16, ""), clean());
}

#[test]
fn json_gives_the_same_however_it_is_saved() {
    let variants = [
        JSON_LINES.to_owned(),
        format!("\u{FEFF}{}", JSON_LINES.replace('\n', "\r\n \r")),
        JSON_LINES.replace("\"label\"", "\"Label\"").replace("\"id\"", "\"ID\""),
        JSON_LINES.replace("café", " cafe\\u0301"),
        JSON_LINES.replace('{', "\u{FEFF}{"),
        clean().to_string(),
        format!("{:#}", clean()),
        format!("{:#}\n{:#}", clean()[0], clean()[1]),
    ];
    for variant in variants {
        assert_eq!(read("t.json", &variant, ""), clean(), "{variant:?}");
    }
}

#[test]
fn a_long_json_array_is_read_across_windows() {
    let array: Value = (0..9000).map(|number| json!({"text": "a", "size": -1.5e-7 * f64::from(number)})).collect();
    assert_eq!(Scratch::with("t.json", array.to_string()).json("index idx t.json")["total"], 9000);
}

#[test]
fn numeric_ids_and_labels_are_their_digits() {
    let scratch = Scratch::with("t.jsonl", r#"{"_id": 12, "label": 7, "text": "a"}"#);
    scratch.ok("index idx t.jsonl");
    assert_eq!(each(&scratch.json("search idx '+id:12 +label:7'")["hits"], "id"), json!(["12"]));
}

#[test]
fn compressed_files_are_read_to_their_last_part() {
    let (first, second) = CLEAN.split_at(18);
    assert_eq!(read("t.csv.gz", [gzip(first), gzip(second)].concat(), ""), clean());
    assert_eq!(read("t.csv.zst", [zstd(first), zstd(second)].concat(), ""), clean());
    for (name, whole) in [("t.jsonl.gz", gzip(JSON_LINES)), ("t.jsonl.zst", zstd(JSON_LINES))] {
        refused(name, &whole[..whole.len() - 9], "", &["cannot decompress"]);
        let mut changed = whole.clone();
        changed[whole.len() - 1] ^= 1;
        refused(name, changed, "", &["cannot decompress"]);
    }
}

#[test]
fn standard_input_is_told_by_its_contents() {
    for contents in [CLEAN, JSON_LINES] {
        let scratch = Scratch::new();
        scratch.piped("index idx -", contents);
        assert_eq!(documents_in(&scratch), clean());
    }
}

#[test]
fn fasttext_lines_may_have_several_labels() {
    let lines = "__label__a __label__b one two\n\nthree x__label__y __label__c\n";
    let wanted = json!([{"label": ["a", "b"], "text": "one two"}, {"label": "c", "text": "three x__label__y"}]);
    for name in ["t.train", "t.csv", "t.tsv"] {
        assert_eq!(read(name, lines, ""), wanted);
    }
    refused("t.txt", "__label__a,one two\n__label__b,three\n__label__a,four\n", "", &["--columns"]);
    let with_commas = "__label__Arts,Crafts glue\n__label__Food,Drink jam\n";
    refused("t.txt", with_commas, "", &["--format fasttext"]);
    refused("t.csv", with_commas, "", &["--columns"]);
    assert_eq!(read("t.txt", with_commas, "--format fasttext")[1], json!({"label": "Food,Drink", "text": "jam"}));
    let cells = read("t.tsv", "__label__a\tHello, world\n__label__b\tBye, now\n", "--columns label,text");
    assert_eq!(cells[0]["text"], "Hello, world");
    assert_eq!(read("t.tsv", "__label__\ttext\nspam\tbuy\n", ""), json!([{"__label__": "spam", "text": "buy"}]));
}

#[test]
fn sub_folders_are_labels() {
    let scratch = Scratch::with("mail/spam/1.txt", "Buy,\r\nnow\r\n");
    scratch.write("mail/ham/old/2", "Lunch?");
    scratch.write("mail/ham/.DS_Store", [0xFF]);
    scratch.write("mail/more.jsonl", r#"{"id": "3", "contents": "x"}"#);
    scratch.write("mail/ham/photo.png", b"\x89PNG\r\n\x1A\n\0\0");
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", scratch.path("mail/.#lock")).unwrap();
    assert!(scratch.notes("index mail/inside.idx mail").contains("left out 1 binary file"));
    assert!(scratch.notes("index idx mail --encoding windows-1252").contains("left out 1 binary file"));
    let wanted = json!([
        {"id": "mail/ham/old/2", "label": "ham", "text": "Lunch?"},
        {"id": "3", "contents": "x"},
        {"id": "mail/spam/1.txt", "label": "spam", "text": "Buy,\nnow"},
    ]);
    assert_eq!(documents_in(&scratch), wanted);
}

#[test]
fn fields_can_be_joined_ignored_and_made_the_id() {
    let beir = r#"{"_id": "d", "text": "Body", "title": "Head", "metadata": {"url": "u"}}"#;
    let wanted = json!([{"id": "d", "contents": "Head\nBody"}]);
    assert_eq!(read("t.jsonl", beir, "--join contents=title,text --ignore metadata"), wanted);
    assert_eq!(read("t.csv", "Key,Title,Text\nd,Head,Body\n", "--join contents=title,text --id key"), wanted);
    Scratch::with("t.jsonl", beir).fails("index idx t.jsonl --join all=titel,text", 1, &["did you mean \"title\""]);
}

#[test]
fn dates_numbers_and_truth_values_may_be_spelt_in_common_ways() {
    let flags = "--date day --float price --integer count --bool paid";
    let wanted = json!([{"day": "2026-01-31", "price": -1234.5, "count": 1200, "paid": true}, {"paid": false}]);
    assert_eq!(read("t.csv", "day;price;count;paid\n31.01.2026;-1.234,5;1 200;Yes\nNaT;n/a;;FALSCH\n", flags), wanted);
    let settled_later =
        read("t.csv", "day,price\n01/02/2026,1\n31/01/2026,\"1,234\"\n,0.5\n", "--date day --float price");
    assert_eq!((&settled_later[0]["day"], &settled_later[1]["price"]), (&json!("2026-02-01"), &json!(1234)));
    let nested = r#"{"a": {"days": ["31 Jan 2026"]}}"#;
    assert_eq!(read("t.jsonl", nested, "--date a.days"), json!([{"a": {"days": ["2026-01-31"]}}]));
}

#[test]
fn what_is_ambiguous_is_refused_with_the_flag_that_settles_it() {
    let latin1: Vec<u8> = CLEAN.chars().map(|character| character as u8).collect();
    let headless = CLEAN.split_once('\n').unwrap().1;
    let cases = [
        (format!("Export\n\n{CLEAN}").into_bytes(), "line 3", "--header-line 3"),
        (format!("Export,,\n{CLEAN}").into_bytes(), "line 2", "--header-line 2"),
        (format!("Report,Q1,draft\n{CLEAN}").into_bytes(), "line 2", "--header-line 2"),
        (CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16", "--encoding utf-16le"),
        (headless.into(), "line 1", "--columns id,label,text"),
        (latin1, "line 2", "--encoding windows-1252"),
    ];
    for (contents, line, flag) in cases {
        refused("t.csv", &contents, "", &[line, flag.split(' ').next().unwrap()]);
        assert_eq!(read("t.csv", &contents, flag), clean());
    }
    let cases = [
        ("day\n01/02/2026\n", "--date day", "line 2", "--date-order month-first", json!([{"day": "2026-01-02"}])),
        ("a,b\nx,\"1,234\"\n", "--float b", "line 2", "--decimal comma", json!([{"a": "x", "b": 1.234}])),
        ("label\nA\ra\n", "", "line 3", "--similar-labels merge", json!([{"label": "A"}, {"label": "A"}])),
        ("label\nA\na\n", "", "line 3", "--similar-labels keep", json!([{"label": "A"}, {"label": "a"}])),
        ("How did you like it?\nGood\n", "", "line 1", "--header-line 1", json!([{"how did you like it?": "Good"}])),
        ("a,b\nx\n", "", "line 2", "--short-rows", json!([{"a": "x"}])),
        ("a,b\n\"x,y\nz,w", "", "line 2", "--no-quoting", json!([{"a": "\"x", "b": "y"}, {"a": "z", "b": "w"}])),
    ];
    for (contents, kinds, line, flag, wanted) in cases {
        refused("t.csv", contents, kinds, &[line, flag]);
        assert_eq!(read("t.csv", contents, &format!("{kinds} {flag}")), wanted);
    }
}

#[test]
fn a_row_of_totals_is_pointed_out() {
    let output = Scratch::with("t.csv", "item,price\npen,2\nTotal,2\n\n").run("index idx t.csv", "");
    assert!(String::from_utf8(output.stderr).unwrap().contains("t.csv, line 3: this looks like a row of totals"));
}

#[test]
fn bad_records_are_refused_with_their_line() {
    refused("t.jsonl", "{\"a\": 1}\n\n{\"a\": }\n", "", &["line 3", "column 7"]);
    refused("t.jsonl", "{\"a\": 1}\n{\"a\": NaN}\n", "", &["line 2", "NaN"]);
    refused("t.jsonl", "{\"zip\": 1}\n{\"zip\": \"AB1\"}\n", "", &["line 2", "--keyword zip"]);
    refused("t.json", "[\n{\"a\": 1},\n{\"a\":\n?}]", "", &["line 4", "not JSON"]);
    refused("t.json", "[{\"a\": 1},", "", &["ends inside"]);
    refused("t.csv", "text,n\n\"a\nb\",1\nc,high\n", "--integer n", &["line 4", "\"high\""]);
    refused("t.csv", "label,text\na,b\ntext,label\nc,d\n", "", &["line 3", "another order"]);
    refused("t.csv.bz2", "BZh91AY", "", &["bzip2"]);
    refused("t.xls", b"\xD0\xCF\x11\xE0\0", "", &["not a text file"]);
    refused("t.xlsx", b"PK\x03\x04", "", &["save it as CSV"]);
    refused("t.txt", "Some words\nand more\n", "", &["--format"]);
}

#[test]
fn documents_may_be_in_an_array_under_a_key() {
    let wrapped = json!({"count": 2, "a": {"data": []}, "data": clean(), "next": [null]});
    assert!(Scratch::with("t.json", wrapped.to_string()).notes("index idx t.json").contains("--records"));
    for contents in [wrapped.to_string(), format!("{wrapped:#}\n{{\"data\": []}}"), clean().to_string()] {
        assert_eq!(read("t.json", contents, "--records data"), clean());
    }
    refused("t.json", wrapped.to_string(), "--records rows", &["no array"]);
    refused("t.json", r#"{"data": [{"a": 1}]"#, "--records data", &["ends inside"]);
}

#[test]
fn a_table_in_one_json_object_is_not_taken_for_a_document() {
    let tables = [
        r#"{"label":{"0":"a","1":null},"text":{"0":null,"1":"y"}}"#,
        "{\n\"label\":{\"T-1\":\"a\",\"T-2\":\"b\"},\n\"text\":{\"T-1\":\"x\",\"T-2\":null}\n}\n",
        r#"{"0":{"id":1,"text":"x"},"1":{"id":2,"text":"y"}}"#,
        r#"{"columns":["id","text"],"index":[0],"data":[[1,"x"]]}"#,
        r#"{"id":[1,2],"text":["x","y"]}"#,
        r#"[[1,"x"],[2,"y"]]"#,
    ];
    for table in tables {
        refused("t.json", table, "", &["line 1", "orient=\"records\""]);
    }
    let described = json!({"schema": {"pandas_version": "1.4.0"}, "data": clean()}).to_string();
    refused("t.json", &described, "", &["--records data"]);
    assert_eq!(read("t.json", described, "--records data"), clean());
    let pair = json!({"tags": ["a", "b"], "words": ["x", "y"]});
    refused("t.json", pair.to_string(), "", &["--one-document"]);
    assert_eq!(read("t.json", pair.to_string(), "--one-document"), json!([pair]));
    assert_eq!(read("t.json", format!("[{pair}]"), ""), json!([pair]));
    assert_eq!(read("t.json", format!("{pair}\n{pair}\n"), ""), json!([pair, pair]));
    let one = json!({"author": {"name": "x"}, "post": {"text": "y"}});
    assert_eq!(read("t.json", one.to_string(), ""), json!([one]));
}

#[test]
fn a_label_that_may_stand_for_none_is_pointed_out() {
    let scratch = Scratch::with("t.csv", "label,text\nEU,a\nNA,b\n");
    assert!(scratch.notes("index idx t.csv").contains("t.csv: \"NA\" was read as a label"));
    assert_eq!(scratch.notes("index idx t.csv"), "");
}

#[test]
fn a_keyword_may_be_typed_with_decomposed_accents() {
    let typed = "cafe\u{301}";
    let scratch = Scratch::with("t.csv", format!("id,label,text\n{typed},{typed},cup\n2,tea,cup\n3,café,mug\n"));
    scratch.ok("index idx t.csv");
    let total = |flags: &str| scratch.json(&format!("search idx {}", flags.replace('%', typed)))["total"].clone();
    assert_eq!(["label:%", "label:%*", "'*:* -label:%'", "id:%"].map(total), [2, 2, 1, 1]);
    assert_eq!(["cup --filter label:%", "cup --within Label:%", "cup --select label=%"].map(total), [1, 1, 1]);
    assert_eq!(scratch.json(&format!("classify idx cup --train-on -label:{typed}"))["label"], "tea");
    assert_eq!(scratch.json(&format!("classify idx mug --with perceptron --positive {typed}"))["label"], "café");

    let writer = trommel::Index::open(scratch.path("idx")).unwrap().writer().unwrap();
    writer.add("4", [("label", typed)]).unwrap();
    writer.commit().unwrap();
    assert_eq!(each(&scratch.json(&format!("search idx label:{typed}"))["hits"], "id"), json!(["4"]));
}

#[test]
fn a_flag_for_one_file_does_not_spoil_a_clean_one() {
    assert_eq!(read("t.csv", format!("\u{FEFF}{CLEAN}"), "--encoding windows-1252"), clean());
    assert_eq!(read("t.csv", CLEAN, "--columns id,label,text"), clean());
}

#[test]
fn a_flag_chooses_between_two_ids() {
    for (name, contents) in [("t.jsonl", r#"{"_id": "a", "id": "b", "text": "x"}"#), ("t.csv", "_id,id,text\na,b,x")] {
        refused(name, contents, "", &["--id"]);
        assert_eq!(read(name, contents, "--id _id"), json!([{"id": "a", "text": "x"}]));
        assert_eq!(read(name, contents, "--id id"), json!([{"id": "b", "text": "x"}]));
    }
}

#[test]
fn a_heading_names_its_field_in_any_case_in_every_command() {
    let scratch = Scratch::with("t.csv", "ID,Team,Body,Size\n1,a,red fox,1\n2,b,blue jay,2\n3,a,red hen,3\n");
    scratch.ok("index idx t.csv --keyword team --integer size");
    assert!(!scratch.ok("index idx t.csv --keyword Team --integer SIZE").contains("New fields"));
    let found = scratch.json(
        "search idx '+Body:red -ID:9' --fields BODY --filter Size:>0 --within Team:a --sort -Size --facet Team \
         --select Team=a --show Size --snippet Body --stats Size --histogram Size=1",
    );
    assert_eq!(each(&found["hits"], "id"), json!(["3", "1"]));
    assert_eq!(scratch.json("classify idx red --label Team --fields Body^2 --train-on Size:<3")["label"], "a");
    assert_eq!(scratch.json("evaluate idx --label Team --test-on Size:3")["accuracy"], 1.0);
    assert_eq!(scratch.json("evaluate idx --label Team --test t.csv")["accuracy"], 1.0);
    scratch.write("q.tsv", "1\tred\n");
    scratch.ok("run idx --queries q.tsv --fields Body");
    scratch.ok("inspect idx --terms --fields Body");
    scratch.ok("export idx body.ciff --field Body");
    scratch.ok("recode idx --codec vbyte --fields Body");
    assert_eq!(scratch.json("delete idx Team:a")["deleted"], 2);
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let scratch = Scratch::with("t.csv", CLEAN);
    scratch.write("t.jsonl", JSON_LINES);
    let runs = [
        "evaluate t.csv --report ./t.csv",
        "evaluate t.jsonl --test t.csv --report t.csv",
        "classify t.jsonl --input t.csv --save t.csv",
        "classify t.jsonl --input t.csv --output t.csv --json",
        "classify t.csv --input t.jsonl --output t.jsonl",
        "run idx --queries t.jsonl --output t.jsonl",
        "compare idx --queries t.csv --svg t.csv",
    ];
    runs.iter().for_each(|arguments| scratch.fails(arguments, 2, &["would be overwritten"]));
    assert_eq!((&*scratch.read("t.csv"), &*scratch.read("t.jsonl")), (CLEAN, JSON_LINES));
}

#[test]
fn a_table_may_have_as_many_columns_as_an_index_has_fields() {
    let row = |start: &str, stem: &str| (0..4000).fold(start.to_owned(), |row, column| format!("{row},{stem}{column}"));
    let scratch = Scratch::with("t.csv", [row("label", "Col"), row("a", "x"), row("b", "y")].join("\n"));
    scratch.ok("index idx t.csv");
    assert_eq!(scratch.json("search idx Col3999:y3999")["total"], 1);
    assert_eq!(scratch.json("classify idx y3999 --with bayes")["label"], "b");
}

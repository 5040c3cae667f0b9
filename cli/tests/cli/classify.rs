use serde_json::{Value, json};

use crate::support::{Scratch, TICKETS, each};

#[track_caller]
fn labels(scratch: &Scratch, arguments: &str) -> Value {
    each(&scratch.json_lines(&format!("classify {arguments}")).into(), "label")
}

#[test]
fn every_classifier_answers_alike_from_a_file_and_from_its_index() {
    let scratch = Scratch::with("t.csv", TICKETS);
    scratch.ok("index idx t.csv");
    for with in ["linear", "knn -k 3", "knn --lucene", "fuzzy-knn", "bayes", "bm25-bayes --statistics snapshot"] {
        let answers =
            |source: &str| scratch.json_lines(&format!("classify {source} 'late parcel' zzzzzz --with {with}"));
        assert_eq!(answers("t.csv"), answers("idx"), "{with}");
        assert_eq!(answers("idx")[0]["label"], "shipping", "{with}");
        assert_eq!(answers("idx")[1], json!({"label": null, "labels": []}), "{with}");
    }
    assert_eq!(labels(&scratch, "idx 'late parcel' --with perceptron --positive technical"), json!(["not technical"]));
}

#[test]
fn the_training_query_and_the_threshold_limit_the_answers() {
    let scratch = Scratch::with("t.csv", TICKETS);
    assert_eq!(labels(&scratch, "t.csv parcel app --train-on -label:shipping"), json!([null, "technical"]));
    assert_eq!(labels(&scratch, "t.csv parcel --train-on label:none"), json!([null]));
    assert_eq!(labels(&scratch, "t.csv 'parcel app card' --threshold 0.99"), json!([null]));
    assert_eq!(each(&scratch.json("classify t.csv parcel --top 1")["labels"], "label"), json!(["shipping"]));
}

#[test]
fn answers_are_explained() {
    let scratch = Scratch::with("t.csv", TICKETS);
    assert_eq!(scratch.json("classify t.csv courier --explain")["words"][0]["text"], "courier");
    assert_eq!(scratch.json("classify t.csv courier --explain --with knn")["neighbours"][0]["id"], "5");
    assert!(scratch.ok("classify t.csv courier --explain --with knn").contains("courier lost a parcel"));
}

#[test]
fn a_saved_model_gives_the_same_answers_without_its_source() {
    let scratch = Scratch::with("t.csv", TICKETS);
    let answer = scratch.json("classify t.csv 'card refund' --save m");
    std::fs::remove_file(scratch.path("t.csv")).unwrap();
    assert_eq!(scratch.json("classify m 'card refund'"), answer);
    scratch.fails("classify m a --train-on b", 2, &["trained model"]);
    scratch.fails("classify m --save m", 2, &["overwritten"]);
}

#[test]
fn input_may_be_lines_a_table_or_json() {
    let scratch = Scratch::with("t.csv", TICKETS.replacen("text", "body", 1));
    scratch.write("a.txt", "Hello, parcel\nOh, app\n");
    scratch.write("a.csv", "Body,other\nparcel,app\napp,parcel\n");
    scratch.write("a.jsonl", "{\"text\": \"parcel\"}\n{\"body\": \"app\"}\n");
    for input in ["a.txt", "a.csv", "a.jsonl"] {
        assert_eq!(labels(&scratch, &format!("t.csv --input {input}")), json!(["shipping", "technical"]), "{input}");
    }
    assert!(scratch.piped("classify t.csv --input -", "late parcel\n").starts_with("shipping"));
    scratch.write("b.csv", "subject,other\nparcel,app\n");
    scratch.fails("classify t.csv --input b.csv", 1, &["b.csv", "\"body\""]);
}

#[test]
fn many_rows_come_back_in_order() {
    let scratch = Scratch::with("t.csv", TICKETS);
    scratch.write("a.txt", "parcel\napp\ncard\n".repeat(3000));
    let wanted: Value = ["shipping", "technical", "billing"].repeat(3000).into();
    assert_eq!(labels(&scratch, "t.csv --input a.txt"), wanted);
}

#[test]
fn rows_are_written_back_with_formulas_as_text() {
    let scratch = Scratch::with("t.csv", TICKETS.replace("shipping", "@post"));
    scratch.write("a.csv", "Text;=Sum;predicted_label\n\"=parcel, late\";-1.5;old\nzzz;-1+1;old\n");
    scratch.ok("classify t.csv --input a.csv --output a.csv --with knn");
    let written = scratch.read("a.csv");
    let lines: Vec<&str> = written.lines().collect();
    assert_eq!(lines[0], "Text,'=Sum,predicted_label,predicted_score");
    assert!(lines[1].starts_with("\"'=parcel, late\",-1.5,'@post,"), "{written}");
    assert_eq!(lines[2..], ["zzz,'-1+1,,"]);
}

#[test]
fn slips_in_the_arguments_are_pointed_out() {
    let scratch = Scratch::with("t.csv", TICKETS.replacen("label", "Team", 1));
    scratch.fails("classify t.csv parcel", 1, &["\"team\"", "--label"]);
    scratch.fails("classify t.csv parcel --label team --fields txet", 1, &["did you mean \"text\""]);
    scratch.fails("classify t.csv parcel -k 3", 2, &["--with knn"]);
    scratch.ok("index idx t.csv");
    scratch.fails("classify idx parcel --label team", 1, &["--keyword team"]);
    scratch.fails("classify t.csv", 2, &["--input"]);
    assert_eq!(labels(&scratch, "t.csv parcel --label TEAM"), json!(["shipping"]));
}

use std::io::{BufRead, BufReader, Write};

use crate::support::Scratch;

fn indexed() -> Scratch {
    let corpus = r#"{"id":"0","text":"red fox","sort_field":4000000000}
{"id":"1","text":"fox red","sort_field":1}
{"id":"2","text":"blue whale","sort_field":2}
"#;
    let scratch = Scratch::new();
    scratch.piped("game index idx", corpus);
    scratch
}

#[test]
fn every_command_is_answered_in_order() {
    let requests = "COUNT\tred whale\nTOP_10\tfox\nTOP_1_COUNT\t+red +fox\nTOP_10_FF\tfox\nCOUNT\t\"red fox\"\n\
                    TOP_X\tfox\nUNOPTIMIZED_COUNT\tfox\nCOUNT\t+fox -red";
    assert_eq!(indexed().piped("game serve idx", requests), "3\n1\n2\n1\n1\nUNSUPPORTED\nUNSUPPORTED\n0\n");
}

#[test]
fn the_corpus_is_not_added_twice() {
    indexed().fails("game index idx", 1, &["already"]);
}

#[test]
fn an_answer_comes_before_the_next_request() {
    let scratch = indexed();
    let mut server = scratch.command("game serve idx").spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    for (request, count) in [("COUNT\tfox\nCOU", "2"), ("NT\twhale\n", "1")] {
        server.stdin.as_ref().unwrap().write_all(request.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), count);
    }
    assert!(server.wait().unwrap().success());
}

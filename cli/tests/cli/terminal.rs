//! What all commands owe to the terminal and to pipes.

use crate::support::{Scratch, TICKETS};

#[test]
fn control_characters_in_users_text_never_reach_the_output() {
    let scratch = Scratch::with("t.csv", "id,label,te\x1Bxt\ni\x1B[2J,l\x1B[2J,word \x1B]0;x\x07 \u{9B}\nj,k,other\n");
    let runs = [
        "index idx t.csv",
        "search idx word --facet label --explain",
        "search idx '\x1B ('",
        "search idx word --sort \x1B",
        "classify idx 'word \x1B' --explain --with knn",
        "classify idx --input t.csv",
        "evaluate idx --test t.csv",
    ];
    for arguments in runs {
        let output = scratch.run(arguments, "");
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains('␛') && !printed.contains(['\x1B', '\x07', '\u{9B}']), "{arguments}: {printed:?}");
    }
    assert!(scratch.ok("search idx word --json").contains(r#""word \u001b]0;x\u0007 \u009b""#));
}

#[test]
fn matches_are_coloured_only_on_request_in_a_pipe() {
    let scratch = Scratch::with("t.csv", TICKETS);
    scratch.ok("index idx t.csv");
    assert!(scratch.ok("search idx courier").contains("courier lost"));
    let forced = scratch.command("search idx courier").env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(String::from_utf8(forced.stdout).unwrap().contains("courier\x1B[0m lost"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::with("t.csv", TICKETS);
    scratch.write("a.txt", "parcel\n".repeat(20_000));
    for form in ["", "--json", "--csv"] {
        let mut child = scratch.command(&format!("classify t.csv --input a.txt {form}")).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{form}");
    }
}

#[test]
fn every_command_has_help_with_examples_and_completions() {
    let scratch = Scratch::new();
    let script = scratch.ok("completions bash");
    let commands = "index search classify evaluate delete merge check run inspect recode compare export import game";
    for command in commands.split(' ') {
        assert!(scratch.ok(&format!("{command} --help")).contains(&format!("Examples:\n  trommel {command}")));
        assert!(script.contains(command));
    }
}

//! Runs the built command in a scratch folder.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Nine labelled texts, of which no two labels share a word.
pub const TICKETS: &str = "\
id,label,text
1,billing,charged twice on my card
2,billing,refund the card charge
3,billing,invoice and refund for card
4,shipping,parcel is late
5,shipping,courier lost a parcel
6,shipping,late parcel delivery
7,technical,app crashes at start
8,technical,app shows error
9,technical,error then app freezes
";

/// A scratch folder, which is the working directory of each run.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With one file in it.
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, contents);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces, except between single quotes.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trommel"));
        for (number, part) in arguments.split('\'').enumerate() {
            if number % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `input` has to fit in a pipe.
    pub fn run(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        // A run that fails early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap()
    }

    /// The standard output of a run that has to succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.piped(arguments, "")
    }

    /// As [`ok`](Self::ok), with standard input.
    #[track_caller]
    pub fn piped(&self, arguments: &str, input: &str) -> String {
        let output = self.run(arguments, input);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a run that has to succeed.
    #[track_caller]
    pub fn notes(&self, arguments: &str) -> String {
        let output = self.run(arguments, "");
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments}: {notes}");
        notes
    }

    /// The names in a folder, in order. There are none if it is missing.
    pub fn list(&self, name: &str) -> Option<Vec<PathBuf>> {
        let mut names: Vec<_> = fs::read_dir(self.path(name)).ok()?.map(|entry| entry.unwrap().path()).collect();
        names.sort();
        Some(names)
    }

    /// Each line that a run prints with `--json`.
    #[track_caller]
    pub fn json_lines(&self, arguments: &str) -> Vec<Value> {
        self.ok(&format!("{arguments} --json")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The one line that a run prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let [line] = self.json_lines(arguments).try_into().unwrap();
        line
    }

    /// Checks that a run fails with this status, and with a message that has all of `parts`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, parts: &[&str]) {
        let output = self.run(arguments, "");
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{arguments}: wanted {parts:?} in {message}");
    }
}

/// The member `name` of each object in an array.
pub fn each(array: &Value, name: &str) -> Value {
    array.as_array().unwrap().iter().map(|item| item[name].clone()).collect()
}

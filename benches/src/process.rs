//! An engine in a process of its own, spoken to in lines.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use contender::Result;

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Name {
    #[value(skip)]
    Trommel,
    Tantivy,
    Lucene,
    Sqlite,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["Trommel", "tantivy", "Lucene", "SQLite"][*self as usize])
    }
}

pub struct Process {
    pub name: Name,
    child: Child,
    answers: BufReader<ChildStdout>,
}

/// What a batch of requests cost.
pub struct Timing {
    pub cpu: Duration,
    pub elapsed: Duration,
    pub answers: Vec<u64>,
}

impl Process {
    pub fn trommel() -> Result<Self> {
        Self::start(Name::Trommel, Command::new(std::env::current_exe()?).arg("--serve"))
    }

    /// Builds it first, with fat LTO and for this very processor: more than Trommel is given.
    pub fn tantivy(work: &Path) -> Result<Self> {
        let target = work.join("tantivy-target");
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--release", "--manifest-path"]).arg(Path::new(SOURCES).join("tantivy/Cargo.toml"));
        if !cargo.arg("--target-dir").arg(&target).env("RUSTFLAGS", "-C target-cpu=native").status()?.success() {
            return Err("tantivy did not build".into());
        }
        Self::start(Name::Tantivy, &mut Command::new(target.join("release/tantivy-contender")))
    }

    pub fn lucene(java: &Path, jars: &Path) -> Result<Self> {
        let mut java = Command::new(java);
        java.args(["-Xmx4g", "-XX:+UseParallelGC", "--enable-native-access=ALL-UNNAMED"]);
        java.args(["--add-modules", "jdk.incubator.vector", "-cp"]).arg(jars.join("*"));
        Self::start(Name::Lucene, java.arg(Path::new(SOURCES).join("lucene/Contender.java")))
    }

    pub fn sqlite() -> Result<Self> {
        Self::start(Name::Sqlite, Command::new("python3").arg(Path::new(SOURCES).join("sqlite/contender.py")))
    }

    fn start(name: Name, command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| format!("{}: {error}", command.get_program().display()))?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut process = Self { name, child, answers };
        process.ask(&["CLOCK"])?;
        Ok(process)
    }

    /// Sends all the requests at once, so that the engine never waits for the next.
    pub fn ask(&mut self, requests: &[impl AsRef<str>]) -> Result<Vec<u64>> {
        let text: String = requests.iter().flat_map(|request| [request.as_ref(), "\n"]).collect();
        let Self { name, child, answers } = self;
        let input = child.stdin.as_mut().expect("it is piped");
        std::thread::scope(|scope| {
            // A failure to write shows as a missing answer.
            scope.spawn(|| input.write_all(text.as_bytes()));
            let answer = |request: &_| {
                let mut line = String::new();
                answers.read_line(&mut line)?;
                Ok(line
                    .trim()
                    .parse()
                    .map_err(|_| format!("{name} gave no answer to {}", AsRef::<str>::as_ref(request)))?)
            };
            requests.iter().map(answer).collect()
        })
    }

    pub fn time(&mut self, requests: &[String]) -> Result<Timing> {
        let clocked: Vec<&str> =
            ["CLOCK"].into_iter().chain(requests.iter().map(String::as_str)).chain(["CLOCK"]).collect();
        let start = Instant::now();
        let answers = self.ask(&clocked)?;
        let cpu = Duration::from_nanos(answers[requests.len() + 1] - answers[0]);
        Ok(Timing { cpu, elapsed: start.elapsed(), answers: answers[1..=requests.len()].to_vec() })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the engine's input, which ends it.
        let _ = self.child.wait();
    }
}

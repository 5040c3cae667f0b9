//! Runs workloads on every engine in turn, round after round, and keeps each one's best figure.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use contender::Result;

use crate::corpus::Corpus;
use crate::indexes;
use crate::process::{Name, Process};
use crate::workloads::{FOLDER, Measure, Start, Workload};

/// How long Lucene repeats each search workload beforehand, so that the JVM has compiled it.
const JVM_WARM_UP: Duration = Duration::from_secs(1);

/// The outcome of one workload.
pub struct Row<'w> {
    pub workload: &'w Workload,
    /// Seconds or bytes, for one operation.
    pub figures: BTreeMap<Name, f64>,
    answers: BTreeMap<Name, Vec<u64>>,
    pub disagreements: usize,
}

impl Row<'_> {
    /// The figure of the best of these peers over Trommel's.
    pub fn lead_over(&self, peers: &[Name]) -> Option<f64> {
        let best = peers.iter().filter_map(|peer| self.figures.get(peer).copied()).reduce(f64::min)?;
        Some(best / self.figures[&Name::Trommel])
    }

    /// SQLite is shown for scale, and is no peer.
    pub fn lead(&self) -> Option<f64> {
        self.lead_over(&[Name::Tantivy, Name::Lucene])
    }

    fn compare_answers(&mut self) {
        let ours = &self.answers[&Name::Trommel];
        for (name, theirs) in self.answers.iter().filter(|(name, _)| Some(**name) != self.workload.differs) {
            let requests = self.workload.timed.iter().chain(&self.workload.checks);
            for ((ours, theirs), request) in ours.iter().zip(theirs).zip(requests).filter(|((a, b), _)| a != b) {
                eprintln!("answers differ, Trommel {ours} and {name} {theirs}: {request}");
                self.disagreements += 1;
            }
        }
    }
}

pub struct Bench<'c> {
    pub engines: Vec<Process>,
    pub corpus: &'c Corpus,
    /// Holds a folder of indexes for each engine.
    pub folder: PathBuf,
    pub rounds: u32,
}

impl Bench<'_> {
    pub fn run<'w>(mut self, workloads: &'w [Workload]) -> Result<Vec<Row<'w>>> {
        let row = |workload| Row { workload, figures: BTreeMap::new(), answers: BTreeMap::new(), disagreements: 0 };
        let mut rows: Vec<Row> = workloads.iter().map(row).collect();
        // Rows on one reader take turns, so that none runs with the processor's caches to itself.
        let share_a_reader =
            |a: &Row, b: &Row| matches!(a.workload.start, Start::Reader(_)) && a.workload.start == b.workload.start;
        for rows in rows.chunk_by_mut(share_a_reader) {
            eprintln!("timing {}", rows[0].workload.full_name() + if rows.len() > 1 { " and more" } else { "" });
            self.run_together(rows)?;
            rows.iter_mut().for_each(Row::compare_answers);
        }
        Ok(rows)
    }

    fn run_together(&mut self, rows: &mut [Row]) -> Result<()> {
        let start = rows[0].workload.start;
        let mut runners = Vec::new();
        for engine in &mut self.engines {
            if rows.iter().any(|row| row.workload.engines.contains(&engine.name)) {
                let folder = self.folder.join(engine.name.to_string());
                runners.push(Runner::new(engine, start, self.corpus, &folder)?);
            }
        }
        let rounds = if matches!(start, Start::Scratch(_)) { self.rounds.div_ceil(4) } else { self.rounds };
        for round in 1..=rounds {
            for row in rows.iter_mut() {
                for runner in runners.iter_mut().filter(|runner| row.workload.engines.contains(&runner.engine.name)) {
                    runner.run(row, round == 1, round == rounds)?;
                }
            }
        }
        runners.into_iter().try_for_each(Runner::finish)
    }
}

/// One engine, with the index that it works on.
struct Runner<'e> {
    engine: &'e mut Process,
    start: Start,
    index: PathBuf,
    original: Option<PathBuf>,
}

impl<'e> Runner<'e> {
    fn new(engine: &'e mut Process, start: Start, corpus: &Corpus, folder: &Path) -> Result<Self> {
        let (index, original) = match start {
            Start::Reader(prepared) | Start::Closed(prepared) => (prepared.build(engine, corpus, folder)?, None),
            Start::Scratch(prepared) => {
                (folder.join("scratch"), prepared.map(|prepared| prepared.build(engine, corpus, folder)).transpose()?)
            }
        };
        if let Start::Reader(_) = start {
            engine.ask(&[format!("OPEN\t{}", index.display())])?;
        }
        Ok(Self { engine, start, index, original })
    }

    fn run(&mut self, row: &mut Row, is_first: bool, is_last: bool) -> Result<()> {
        let (workload, name) = (row.workload, self.engine.name);
        let [setup, timed, checks] = [&workload.setup, &workload.timed, &workload.checks].map(|requests| {
            Vec::from_iter(requests.iter().map(|request| request.replace(FOLDER, &self.index.to_string_lossy())))
        });
        if let Start::Reader(_) = self.start {
            let began = Instant::now();
            while is_first && name == Name::Lucene && began.elapsed() < JVM_WARM_UP {
                self.engine.ask(&timed)?;
            }
        } else {
            self.reset()?;
            self.original.iter().try_for_each(|original| indexes::copy(original, &self.index))?;
        }
        self.engine.ask(&setup)?;
        let timing = self.engine.time(&timed)?;
        let figure = match workload.measure {
            Measure::CpuTime => timing.cpu.as_secs_f64(),
            Measure::ElapsedTime => timing.elapsed.as_secs_f64(),
            Measure::Bytes => indexes::bytes(&self.index)? as f64,
        };
        let best = row.figures.entry(name).or_insert(f64::INFINITY);
        *best = best.min(figure / workload.operations as f64);
        if is_last {
            row.answers.insert(name, [timing.answers, self.engine.ask(&checks)?].concat());
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        self.engine.ask(&["CLOSE"])?;
        if matches!(self.start, Start::Scratch(_)) { indexes::remove(&self.index) } else { Ok(()) }
    }

    fn finish(mut self) -> Result<()> {
        self.reset()
    }
}

//! The rows of the comparison, as requests.

use fastrand::Rng;

use crate::corpus::Corpus;
use crate::indexes::Prepared;
use crate::process::Name;
use crate::queries::Queries;

/// In a request, this stands for the folder of the engine's index.
pub const FOLDER: &str = "{folder}";

const LIBRARIES: &[Name] = &[Name::Trommel, Name::Tantivy, Name::Lucene];
const WITHOUT_LUCENE: &[Name] = &[Name::Trommel, Name::Tantivy];

/// What a round starts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// A reader that stays open through all rounds.
    Reader(Prepared),
    /// An index that is left unchanged.
    Closed(Prepared),
    /// A copy of an index, or an empty folder.
    Scratch(Option<Prepared>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    CpuTime,
    ElapsedTime,
    Bytes,
}

pub struct Workload {
    pub group: &'static str,
    pub name: String,
    pub start: Start,
    /// Comes before each round, and is not timed.
    pub setup: Vec<String>,
    pub timed: Vec<String>,
    /// The figure is for one of this many operations.
    pub operations: usize,
    pub measure: Measure,
    /// Comes after the last round. These answers have to agree, as the timed ones do.
    pub checks: Vec<String>,
    pub engines: &'static [Name],
    /// An engine that defines this query otherwise, so that its answers are not compared.
    pub differs: Option<Name>,
}

impl Workload {
    fn new(group: &'static str, name: impl Into<String>, start: Start, timed: Vec<String>) -> Self {
        let (name, setup, checks, measure) = (name.into(), Vec::new(), Vec::new(), Measure::CpuTime);
        Self { group, name, start, setup, timed, operations: 1, measure, checks, engines: LIBRARIES, differs: None }
    }

    pub fn full_name(&self) -> String {
        format!("{}/{}", self.group, self.name)
    }
}

/// Makes the search rows of one group on one index.
#[derive(Clone, Copy)]
struct Searches(&'static str, Prepared);

impl Searches {
    fn row(
        self,
        name: impl Into<String>,
        action: &str,
        kind: &str,
        texts: impl Iterator<Item: AsRef<str>>,
    ) -> Workload {
        let asks: Vec<String> = texts.map(|text| format!("{kind}\t{}", text.as_ref())).collect();
        let requests = |action: &str| asks.iter().map(|ask| format!("{action}\t{ask}")).collect();
        let row = Workload::new(self.0, name, Start::Reader(self.1), requests(action));
        Workload { operations: asks.len(), checks: requests("COUNT"), ..row }
    }

    fn cell(self, action: &str, kind: &str, queries: &Queries) -> Workload {
        self.row(format!("{action} {kind}"), action, "parse", queries.of(kind))
    }
}

pub fn all(corpus: &Corpus, queries: &Queries) -> Vec<Workload> {
    let mut rows = ranked_searches(queries);
    rows.extend(writing(corpus, queries));
    rows.extend(feature_searches(corpus, queries));
    rows.extend(other_features(corpus));
    rows.retain(|row| row.operations > 0);
    rows
}

fn ranked_searches(queries: &Queries) -> Vec<Workload> {
    let mut rows = Vec::new();
    let race = Searches("race", Prepared::Game);
    for action in ["COUNT", "TOP_10", "TOP_100", "TOP_1000", "TOP_100_COUNT"] {
        rows.extend(["union", "intersection", "phrase"].map(|kind| race.cell(action, kind, queries)));
    }
    rows.push(race.cell("TOP_10", "long", queries));

    // The game has a single term query, so the words of its unions join it.
    let others = Searches("other queries", Prepared::Game);
    rows.push(others.row("TOP_10 term", "TOP_10", "parse", queries.of("term").chain(queries.words())));
    for action in ["COUNT", "TOP_10"] {
        rows.extend(["intersection_union", "negated"].map(|kind| others.cell(action, kind, queries)));
    }

    let filtered = Searches("filters", Prepared::Full);
    for share in [1, 10, 90] {
        let (name, kind) = (|terms| format!("TOP_10 of {terms} terms in {share}%"), format!("p{share}"));
        rows.push(filtered.row(
            name(2),
            "TOP_10",
            &kind,
            queries.of("union").filter(|query| query.split(' ').count() == 2),
        ));
        rows.push(filtered.row(name(25), "TOP_10", &kind, queries.of("long")));
    }

    let worn = Searches("10 segments, 10% deleted", Prepared::TenSegmentsWithDeletions);
    rows.extend(["union", "intersection", "phrase", "long"].map(|kind| worn.cell("TOP_10", kind, queries)));
    rows
}

fn write(layout: &str, threads: usize, merging: &str) -> String {
    format!("WRITE\t{FOLDER}\t{layout}\t{threads}\t{merging}")
}

fn load(corpus: &Corpus, count: usize) -> String {
    format!("LOAD\t{}\t{count}\t{}", corpus.path.display(), corpus.step(count))
}

fn writing(corpus: &Corpus, queries: &Queries) -> Vec<Workload> {
    let open = format!("OPEN\t{FOLDER}");
    let row =
        |name, start, timed| Workload { checks: vec![open.clone()], ..Workload::new("writing", name, start, timed) };
    let index = |name, threads, measure| {
        let add = format!("ADD\t{}\t{}", corpus.path.display(), corpus.passages);
        let timed = vec![write("game", threads, "manual"), add, "MERGE".into(), "CLOSE".into()];
        Workload {
            measure,
            engines: if threads == 1 { LIBRARIES } else { WITHOUT_LUCENE },
            ..row(name, Start::Scratch(None), timed)
        }
    };
    let merge = vec![write("shares", 1, "manual"), "MERGE".into(), "CLOSE".into()];
    let first_query = queries.of("union").take(1).map(|query| format!("TOP_10\tparse\t{query}"));
    let commits = 100;
    vec![
        index("index on one thread", 1, Measure::CpuTime),
        index("index on one thread, elapsed", 1, Measure::ElapsedTime),
        index("index on two threads, elapsed", 2, Measure::ElapsedTime),
        row("merge 10 segments", Start::Scratch(Some(Prepared::TenSegments)), merge),
        Workload {
            setup: vec![load(corpus, commits), write("full", 1, "auto")],
            operations: commits,
            measure: Measure::ElapsedTime,
            engines: &[Name::Trommel, Name::Tantivy, Name::Lucene, Name::Sqlite],
            ..Workload::new(
                "writing",
                "durable commit of one document, elapsed",
                Start::Scratch(None),
                vec!["REPLACE\t1".into()],
            )
        },
        Workload {
            measure: Measure::Bytes,
            ..Workload::new("index", "size", Start::Closed(Prepared::Game), Vec::new())
        },
        Workload::new(
            "index",
            "open and one query",
            Start::Closed(Prepared::Game),
            [open.clone()].into_iter().chain(first_query).collect(),
        ),
    ]
}

fn feature_searches(corpus: &Corpus, queries: &Queries) -> Vec<Workload> {
    let features = Searches("features", Prepared::Full);
    let counted =
        |name, kind, make: fn(&str) -> String| features.row(name, "TOP_10_COUNT", kind, queries.words().map(make));
    // tantivy takes every close term and ranks none, and its slop is not one allowance for the whole phrase.
    let unlike_tantivy = |row| Workload { differs: Some(Name::Tantivy), ..row };
    let swap_two = |word: &str| [&word[..2], &word[3..4], &word[2..3], &word[4..]].concat();

    let mut random = Rng::with_seed(1);
    let ranges = [1000, 100, 10, 2].repeat(10).into_iter().map(|parts| {
        let low = random.u32(..u32::MAX - u32::MAX / parts);
        format!("{low} {}", low + u32::MAX / parts)
    });
    let ranges: Vec<String> = ranges.collect();
    let mut docs = || Vec::from_iter((0..10).map(|_| random.usize(..corpus.passages).to_string())).join(",");
    let fetches: Vec<String> = (0..500).map(|_| format!("FETCH\t{}", docs())).collect();
    vec![
        unlike_tantivy(features.row("fuzzy, 1 edit", "TOP_10", "fuzzy1", queries.words().map(swap_two))),
        unlike_tantivy(features.row("fuzzy, 2 edits", "TOP_10", "fuzzy2", queries.words().map(swap_two))),
        counted("prefix", "prefix", |word| word[..3].to_owned()),
        counted("wildcard", "wildcard", |word| format!("{}?{}*{}", &word[..2], &word[3..4], &word[word.len() - 1..])),
        features.row(
            "leading wildcard",
            "TOP_10_COUNT",
            "wildcard",
            queries.words().take(10).map(|word| format!("*{}", &word[word.len() - 4..])),
        ),
        counted("regex", "regex", |word| format!("(re|un)?{}[a-z]{{1,4}}(s|ed|ing)?", &word[..3])),
        features.row("range", "TOP_10_COUNT", "range", ranges.iter()),
        unlike_tantivy(features.row(
            "sloppy phrase",
            "TOP_10",
            "parse",
            queries.of("phrase").map(|query| format!("{query}~2")),
        )),
        features.row("sort by field", "SORT", "parse", queries.of("union")),
        Workload { engines: WITHOUT_LUCENE, ..features.row("facets", "FACET", "parse", queries.of("union")) },
        features.row("snippets", "SNIPPETS", "parse", queries.of("union")),
        Workload {
            operations: fetches.len(),
            ..Workload::new("features", "fetch 10 documents", Start::Reader(Prepared::Full), fetches)
        },
    ]
}

fn other_features(corpus: &Corpus) -> Vec<Workload> {
    let (replaced, analysed) = (corpus.passages.min(20_000), corpus.passages.min(50_000));
    let analyse = |name, analyzer| Workload {
        setup: vec![load(corpus, analysed)],
        operations: analysed,
        ..Workload::new("features", name, Start::Scratch(None), vec![format!("ANALYZE\t{analyzer}")])
    };
    let replace = vec![write("full", 1, "auto"), format!("REPLACE\t{replaced}"), "CLOSE".into()];
    vec![
        Workload {
            setup: vec![load(corpus, replaced)],
            operations: replaced,
            checks: vec![format!("OPEN\t{FOLDER}")],
            ..Workload::new("features", "replace by id", Start::Scratch(Some(Prepared::Full)), replace)
        },
        analyse("analyse a passage", "plain"),
        analyse("analyse a passage, with stems", "stems"),
    ]
}

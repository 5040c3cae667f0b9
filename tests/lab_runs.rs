//! Benchmark runs: the files that they read and write, and their measures.

use trommel::lab::{Evaluation, Judgments, Measure, Run, RunOptions, Topic, read_query_texts, read_topics};
use trommel::{Index, Query, Snapshot};

fn topic(id: &str, text: &str) -> Topic {
    Topic { id: id.to_owned(), text: text.to_owned() }
}

fn index_of(documents: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Snapshot {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    documents.into_iter().for_each(|(id, text)| writer.add(id, [("text", text.into())]).unwrap());
    writer.commit().unwrap();
    index.snapshot()
}

fn trec_file(snapshot: &Snapshot, topics: &[Topic], options: &RunOptions) -> String {
    let mut file = Vec::new();
    Run::new(snapshot, topics, options, |_| {}).unwrap().write_trec("tag", &mut file).unwrap();
    String::from_utf8(file).unwrap()
}

const CLASSIC: &str = "<top>\n<head> Tides\n<num> Number: 051\n<title> Topic: low\n  tide\n\n<desc> Description:\nebb < 2 m\n</top>\n\
                       <TOP><NUM>7</NUM><TITLE>salt &amp; sea</TITLE><DESC>brine</DESC></TOP>";

#[test]
fn every_form_of_queries_reads_alike() {
    for file in [
        "{\"_id\": \"51\", \"text\": \"low tide\", \"metadata\": {}}\n\n{\"qid\": 7, \"query\": \"salt & sea\"}",
        "51\tlow tide\n7\tsalt & sea\n",
        "\u{feff}51\tlow tide\r\n\t\r\n\"7\"\tsalt & sea\r\n",
        "Query\tNote\tQuery ID\r\"low tide\"\t\t51\rsalt & sea\tx\t7",
        "topic\tquery\n51\tlow tide\n7\tsalt & sea",
        CLASSIC,
        "<!DOCTYPE topics><!-- <topic number='6'><query>old</query></topic> -->\n\
         <topic number='51'><query>l&#111;w <em>t&#x69;de</em><!-- ebb --></query></topic>\n\
         <topic number='7'><query><![CDATA[salt & sea]]></query></topic>",
        "<?xml version=\"1.0\"?><topics><topic number=\"51\"><query>low tide</query><question>why</question></topic>\n\
         <topic type='x' number='7'><query>salt &amp; sea</query></topic></topics>",
    ] {
        assert_eq!(read_topics(file.as_bytes(), &[]).unwrap(), [topic("51", "low tide"), topic("7", "salt & sea")]);
    }
    assert_eq!(read_topics(CLASSIC.as_bytes(), &["title", "desc"]).unwrap()[0].text, "low tide ebb < 2 m");
    assert_eq!(read_topics(&b"q1\tID"[..], &[]).unwrap(), [topic("q1", "ID")]);
    assert_eq!(read_query_texts(&b"id\nego"[..]).unwrap(), ["id", "ego"]);
    assert_eq!(read_query_texts(&b"low tide\n+salt\n"[..]).unwrap(), ["low tide", "+salt"]);
    assert_eq!(read_query_texts(&br#"{"query": "+salt", "tags": []}"#[..]).unwrap(), ["+salt"]);
}

#[test]
fn faulty_queries_are_refused_with_their_line() {
    for (file, message) in [
        (&b"1\ta\n2 b\n"[..], "line 2: the query has no id"),
        (b"1\ta\n\n1\tb\n", "line 3: the id \"1\" is also that of the query on line 1"),
        (b"a b\tc\n", "line 1: the id \"a b\" holds a space"),
        (b"1\ta\n2\tcaf\xe9\n", "line 2: the text is not UTF-8"),
        (b"{\"_id\": \"1\", \"text\": \"a\"}\n{\"_id\": \"2\", \"te", "line 2: each line must be a JSON object"),
        (b"{\"_id\": \"1\", \"body\": \"a\"}", "line 1: there is no \"text\", only [\"_id\", \"body\"]"),
        (b"{\"_id\": \"1\", \"text\": null}", "line 1: \"text\" must be a string"),
        (b"<top><num>1<title>a</top>\n<top>\n<num>2<title>b", "line 2: this <top> is never closed"),
        (b"1\ta\r2\tb\r\n3\t\xe9", "line 3: the text is not UTF-8"),
        (b"<!--\n-->\n<top><num>1<title><![CDATA[a</top>", "line 3: this <![CDATA[ is never closed"),
        (b"<top><num>1</top>\n<title>a", "line 1: there is no \"text\""),
        (b"Topics\t\nqid\tquery\n1\ta", "line 2: a heading must be the first line"),
        (b"[\n  {\"_id\": \"1\"}]", "line 1: this is a JSON array"),
        (b" \n", "the file holds no query"),
    ] {
        let error = read_topics(file, &[]).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn every_form_of_judgments_reads_alike() {
    for file in [
        "query-id\tcorpus-id\tscore\n1\td1\t2\nq2\td2\t-1\n",
        "1 0 d1 2\nq2  Q0  d2  -1\n1 0 d1 2",
        "1\t0\td1\t2\r\n\r\nq2\t0\td2\t-1\r\n",
        "1 0\td1\t2\nq2 0\td2\t-1\n",
        "topic iteration docno rel\r1 0 d1 2.000e+00\rq2\u{a0}0 d2 -1",
        "label\tdocno\tqid\n2.0\t\"d1\"\t1\n-1.0\td2\tq2\n",
    ] {
        let judgments = Judgments::read(file.as_bytes()).unwrap();
        let grades = [("1", "d1"), ("q2", "d2"), ("1", "d2")].map(|(query, document)| judgments.grade(query, document));
        assert_eq!((judgments.query_count(), grades), (2, [Some(2), Some(-1), None]), "{file}");
    }
}

#[test]
fn faulty_judgments_are_refused_with_their_line() {
    for (file, message) in [
        ("1 Q0 d1 1 2.5 run", "line 1: a judgment is"),
        ("1 0 d1 1\n1 d2 1", "line 2: this line has 3 parts, and those before have 4"),
        ("1 0 d1 0.5", "line 1: the grade \"0.5\" is not a whole number"),
        ("1 0 d1 1\n1 0 d1 0", "line 2: \"d1\" already has the grade 1"),
        ("query-id\tcorpus-id\tscore\n", "the file holds no judgment"),
    ] {
        let error = Judgments::read(file.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn measures_follow_their_definitions() {
    // Shorter documents rank first, and trec_eval takes the tie of b and c as c, b.
    let snapshot = index_of([("a", "x"), ("b", "x y"), ("c", "x y"), ("d", "x y y"), ("e", "z")]);
    let judgments = Judgments::read(&b"1 0 a -1\n1 0 b 2\n1 0 c 0\n1 0 d 1\n1 0 e 3\n2 0 a 1\n4 0 a 1"[..]).unwrap();
    let topics = [topic("1", "x"), topic("2", "unheard"), topic("3", "x")];
    let run = Run::new(&snapshot, &topics, &RunOptions::default(), |_| {}).unwrap();
    let ideal = 3.0 + 2.0 / 3f64.log2() + 0.5;
    for (name, least_relevant, expected) in [
        ("ndcg", 1, (1.0 + 1.0 / 5f64.log2()) / ideal),
        ("nDCG@3", 2, 1.0 / ideal),
        ("map", 1, (1.0 / 3.0 + 2.0 / 4.0) / 3.0),
        ("map@3", 1, 1.0 / 9.0),
        ("map", 2, 1.0 / 6.0),
        ("mrr", 1, 1.0 / 3.0),
        ("mrr", 0, 1.0 / 2.0),
        ("mrr@2", 1, 0.0),
        ("recall@100", 1, 2.0 / 3.0),
        ("P@10", 1, 0.2),
        ("precision", 1, 0.5),
    ] {
        let evaluation = Evaluation::new(&run, &judgments, &[name.parse().unwrap()], least_relevant).unwrap();
        assert!((evaluation.queries[0].1[0] - expected).abs() < 1e-12, "{name}: {evaluation:?}");
        // The query that found nothing counts, and those that were not judged or not run do not.
        assert!((evaluation.means().next().unwrap().1 - expected / 2.0).abs() < 1e-12, "{name}");
    }
    assert!(["ndcg@0", "ndcg@", "bpref"].iter().all(|name| name.parse::<Measure>().is_err()));
}

#[test]
fn a_run_file_holds_each_search_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut words = |count| (0..count).map(|_| format!("w{} ", random.u32(..40))).collect::<String>();
    let snapshot = index_of((0..500).map(|doc| (format!("d{doc}"), words(8))).collect::<Vec<_>>());
    let topics: Vec<_> = (0..200).map(|id| topic(&id.to_string(), &format!("-{} \"{}", words(2), words(2)))).collect();
    let mut expected = String::new();
    for Topic { id, text } in &topics {
        for (rank, hit) in (1..).zip(snapshot.search(Query::words("text", text), 30).unwrap()) {
            expected += &format!("{id} Q0 {} {rank} {} tag\n", hit.id, hit.score);
        }
    }
    for threads in [1, 2, 0] {
        assert!(trec_file(&snapshot, &topics, &RunOptions { depth: 30, threads, ..RunOptions::default() }) == expected);
    }
}

#[test]
fn a_query_may_skip_its_own_document_and_be_very_long() {
    let snapshot = index_of([("a", "x"), ("b", "x y"), ("c", "x y y")]);
    let long: String = (0..3000).map(|word| format!("w{word} ")).chain(["x".to_owned()]).collect();
    let options = RunOptions { depth: 1, skip_own_id: true, ..RunOptions::default() };
    let file = trec_file(&snapshot, &[topic("a", "x"), topic("q", &long), topic("empty", "?")], &options);
    assert_eq!(file.lines().map(|line| &line[..8]).collect::<Vec<_>>(), ["a Q0 b 1", "q Q0 a 1"]);
}

#[test]
fn a_run_file_refuses_an_id_that_would_break_its_lines() {
    let run = Run::new(&index_of([("a\n1 Q0 b", "x")]), &[topic("1", "x")], &RunOptions::default(), |_| {}).unwrap();
    let mut file = Vec::new();
    assert!(run.write_trec("tag", &mut file).unwrap_err().to_string().contains("cannot hold \"a\\n1 Q0 b\""));
    assert!(file.is_empty());
}

#[test]
fn a_run_file_that_does_not_fit_is_an_error_even_through_a_buffer() {
    let run = Run::new(&index_of([("a", "x")]), &[topic("1", "x")], &RunOptions::default(), |_| {}).unwrap();
    assert!(run.write_trec("tag", std::io::BufWriter::new(&mut [0; 4][..])).is_err());
}

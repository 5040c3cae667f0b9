use super::*;
use crate::{Analyzer, Document, Field, Index, MoreLikeThis, Query, Snapshot, Typed};

fn snapshot_of(texts: &[&[&str]]) -> Snapshot {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    writer.declare(Field::text("stems").with_analyzer(Analyzer::english())).unwrap();
    writer.declare(Field::keyword("tag")).unwrap();
    for values in texts {
        let document = Document::new().with("title", "Help").with("tag", "Dark-Grey");
        let document =
            values.iter().fold(document, |document, &value| document.with("body", value).with("stems", value));
        writer.add_document(&document).unwrap();
    }
    writer.commit().unwrap();
    index.snapshot()
}

fn snippet(values: &[&str], query: Query, highlight: impl Into<Highlight>) -> Snippet {
    let results = snapshot_of(&[values]).find(&Search::new(query).snippet(highlight)).unwrap();
    results.hits[0].snippets[0].clone()
}

#[test]
fn every_kind_of_query_is_highlighted() {
    let text = ["Paper jam: the Café printers jam on paper, 打印机"];
    for (query, expected) in [
        ("body:cafe", "Paper jam: the [Café] printers jam on paper, 打印机"),
        ("body:\"paper jam\"", "[Paper jam]: the Café printers jam on paper, 打印机"),
        ("body:\"jam paper\"~1", "Paper jam: the Café printers [jam] on [paper], 打印机"),
        ("body:\"cafe pri\"*", "Paper jam: the [Café printers] jam on paper, 打印机"),
        ("body:(pri* c?f? /o./)", "Paper jam: the [Café] [printers] jam [on] paper, 打印机"),
        ("body:(pritners~1 [s TO u] 打印)", "Paper jam: [the] Café [printers] jam on paper, [打印]机"),
        ("body:((the^2 | on^=1) #cafe -\"jam printers\")", "Paper jam: [the] Café printers jam [on] paper, 打印机"),
        ("title:help", "Paper jam: the Café printers jam on paper, 打印机"),
    ] {
        assert_eq!(snippet(&text, Query::parse(query).unwrap(), "body").marked("[", "]"), expected, "{query}");
    }
    let marked = |query: Query, field| snippet(&["Saving a configuration"], query, field).marked("[", "]");
    assert_eq!(marked(Typed::new("saved configura").prefix().into(), "stems"), "[Saving] a [configuration]");
    assert_eq!(
        marked(MoreLikeThis::new("body", "saving saving a").max_terms(Some(1)).into(), "body"),
        "[Saving] a configuration"
    );
    assert_eq!(marked(Query::prefix("tag", "Dark"), "tag"), "[Dark-Grey]");
}

#[test]
fn an_id_is_excerpted_once_under_either_name() {
    let index = Index::in_memory().unwrap();
    let writer = index.writer().unwrap();
    writer.add("T-1", [("body", "jam")]).unwrap();
    writer.commit().unwrap();
    for name in ["id", "_id"] {
        let search = Search::new(Query::equals("id", "T-1")).snippet(Highlight::new(name).fragments(3));
        assert_eq!(index.snapshot().find(&search).unwrap().hits[0].snippets[0].marked("[", "]"), "[T-1]");
    }
}

#[test]
fn html_escapes_the_document() {
    let found = snippet(&["<b onclick='x'>jam & \"tray\"</b>"], "jam".into(), "body");
    assert_eq!(found.to_html(), "&lt;b onclick=&#39;x&#39;&gt;<mark>jam</mark> &amp; &quot;tray&quot;&lt;/b&gt;");
}

#[test]
fn the_fragment_with_the_most_different_words_wins() {
    let filler = "word ".repeat(30);
    let text = format!("jam jam jam {filler}the tray has a jam today {filler}");
    let highlight = Highlight::new("body").length(30);
    let marked = |highlight| snippet(&[&text, "a tray"], "jam tray".into(), highlight).marked("[", "]");
    assert_eq!(marked(highlight.clone()), "… the [tray] has a [jam] today word …");
    assert_eq!(
        marked(highlight.fragments(5)),
        "[jam] [jam] [jam] word word word … the [tray] has a [jam] today word … a [tray]"
    );
}

#[test]
fn a_phrase_is_highlighted_exactly_in_the_documents_that_it_matches() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut words = |count: std::ops::Range<usize>| {
        (0..random.usize(count)).map(|_| ["a", "b", "éé", "打", "c"][random.usize(..5)]).collect::<Vec<_>>().join(" ")
    };
    let texts: Vec<[String; 2]> = (0..60).map(|_| [words(0..14), words(0..4)]).collect();
    let borrowed: Vec<[&str; 2]> = texts.iter().map(|[a, b]| [a.as_str(), b.as_str()]).collect();
    let snapshot = snapshot_of(&borrowed.iter().map(|values| &values[..]).collect::<Vec<_>>());
    for case in 0..200 {
        let phrase = Query::sloppy_phrase("body", words(2..5), case % 4);
        let matching: Vec<u32> = snapshot.within(&phrase).unwrap().docs().collect();
        let highlight = Highlight::new("body").length(case as usize % 23).fragments(1 + case as usize % 3);
        let search = Search::new(Query::any_of([Query::all(), phrase.clone()])).limit(usize::MAX).snippet(highlight);
        for hit in snapshot.find(&search).unwrap().hits {
            let snippet = &hit.snippets[0];
            assert_eq!(snippet.has_highlights(), matching.contains(&hit.doc), "{phrase} in {:?}", hit.document);
            assert!(snippet.marked("", "").len() <= snippet.to_html().len());
            for fragment in &snippet.fragments {
                assert_eq!(fragment.text, texts[hit.doc as usize][fragment.value][fragment.source.clone()]);
            }
            assert!(snippet.fragments.is_sorted_by(|a, b| (a.value, a.source.end) <= (b.value, b.source.start)));
        }
    }
}

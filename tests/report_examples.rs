//! Runs the two examples that retell Lucene's bug reports, and checks the reports' figures.

#[expect(dead_code, reason = "its main function")]
#[path = "../examples/label_without_documents.rs"]
mod label_without_documents;
#[expect(dead_code, reason = "its main function")]
#[path = "../examples/scored_filter.rs"]
mod scored_filter;

#[test]
fn a_scored_filter_flips_the_vote() {
    let mut out = Vec::new();
    scored_filter::run(&mut out).unwrap();
    let expected = "\
MUST label:*             hits 2.3037 1.0676 1.0676   votes X 0.3090 Y 0.3333   Y wins
MUST label:* and *:*     hits 3.3037 2.0676 2.0676   votes X 0.4172 Y 0.3333   X wins
FILTER label:* and *:*   hits 1.3037 0.0676 0.0676   votes X 0.0346 Y 0.3333   Y wins
";
    assert_eq!(String::from_utf8(out).unwrap(), expected);
}

#[test]
fn a_label_without_documents_wins_only_by_lucenes_formula() {
    let mut out = Vec::new();
    label_without_documents::run(&mut out).unwrap();
    let expected = "\
After deleting the only document labelled gone
  term fruit    doc_freq 2, live 2
  term gone     doc_freq 1, live 0
  term vehicle  doc_freq 2, live 2
  Lucene's formula:          gone 0.681
  skipping untrained labels: fruit 0.662
  Trommel:                   fruit 0.667, vehicle 0.333
After a merge
  term fruit    doc_freq 2, live 2
  term vehicle  doc_freq 2, live 2
  Lucene's formula:          fruit 0.667
  skipping untrained labels: fruit 0.667
  Trommel:                   fruit 0.667, vehicle 0.333
Under a training query
  term fruit    doc_freq 2, live 2
  term heldout  doc_freq 1, live 1
  term vehicle  doc_freq 2, live 2
  Lucene's formula:          heldout 0.568
  skipping untrained labels: fruit 0.632
  Trommel:                   fruit 0.667, vehicle 0.333
";
    assert_eq!(String::from_utf8(out).unwrap(), expected);
}

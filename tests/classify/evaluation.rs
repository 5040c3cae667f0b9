//! The figures of an evaluation, and its report.

use trommel::Document;
use trommel::classify::*;

use crate::support::*;

/// Evaluates (right label, answer) pairs, by a classifier that answers with the word that it is given.
fn evaluate(rows: &[(usize, &str, &str)]) -> Result<Evaluation> {
    let training = training_of(["a", "b", "c", "d", "z"].map(|label| labelled(label, label)));
    Evaluation::of(&Knn::new(&training)?, &training.examples_from(repeated(rows)), 2)
}

#[test]
fn figures_follow_from_the_confusion_matrix() {
    let rows =
        [(2, "a", "a"), (1, "a", "b"), (1, "b", "a"), (1, "b", "b"), (1, "b", "z"), (1, "c", "a"), (1, "c", "c")];
    let evaluation = evaluate(&rows).unwrap();
    assert!(rows.iter().all(|&(count, actual, answer)| evaluation.count(actual, Some(answer)) == count as u64));
    let labels = evaluation.per_label();
    let figures: Vec<_> =
        labels.iter().map(|label| (label.label.as_str(), label.precision, label.recall, label.f1)).collect();
    let expected = [
        ("a", 0.5, 2.0 / 3.0, 4.0 / 7.0),
        ("b", 0.5, 1.0 / 3.0, 0.4),
        ("c", 1.0, 0.5, 2.0 / 3.0),
        ("z", 0.0, 0.0, 0.0),
    ];
    assert_eq!(figures, expected);
    let found = [evaluation.accuracy(), evaluation.macro_precision(), evaluation.macro_recall(), evaluation.macro_f1()];
    let expected = [0.5, 2.0 / 3.0, 0.5, (4.0 / 7.0 + 0.4 + 2.0 / 3.0) / 3.0];
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
    assert_eq!((evaluation.worst_mistakes().len(), evaluation.calibration_error()), (4, 0.5));
}

#[test]
fn e1_accuracy_is_the_share_of_right_answers() {
    let evaluation = evaluate(&[(40, "a", "a"), (8, "a", "b"), (40, "b", "b"), (12, "b", "a")]).unwrap();
    assert_eq!(evaluation.accuracy(), 0.8);
    assert_eq!(evaluation.most_confused(1), [Confusion { actual: "b".into(), predicted: "a".into(), count: 12 }]);
    assert_eq!(evaluate(&[(1, "a", "b"), (1, "b", "c"), (1, "c", "d"), (1, "d", "a")]).unwrap().accuracy(), 0.0);
}

#[test]
fn e2_an_unanswered_input_is_a_miss() {
    let evaluation = evaluate(&[(1, "a", "a"), (9, "a", "unknown")]).unwrap();
    assert_eq!((evaluation.accuracy(), evaluation.macro_recall(), evaluation.unanswered()), (0.1, 0.1, 9));
    assert_eq!(evaluation.coverage(), [Coverage { threshold: 1.0, answered: 0.1, accuracy: 1.0 }]);
}

#[test]
fn e3_nothing_to_evaluate_is_an_error() {
    assert_refused(evaluate(&[]), "no labelled document");
    assert_refused(evaluate(&[(3, "", "a")]), "no labelled document");
}

#[test]
fn any_of_several_labels_is_right() {
    let training = training_of(fruit_and_vehicles());
    let examples = training.examples_from([labelled("toy", "car").with("label", "vehicle"), Document::new()]);
    let evaluation = Evaluation::of(&Knn::new(&training).unwrap(), &examples, 1).unwrap();
    assert_eq!((evaluation.accuracy(), evaluation.total(), examples.unlabelled()), (1.0, 1, 1));
}

#[test]
fn cross_validation_tests_each_document_once_without_having_seen_it() {
    let documents = (0..30).map(|at| labelled(["X", "Y"][at % 2], &format!("word{at}")));
    let evaluation = cross_validate(&training_of(documents), Method::Knn, &Settings::default(), 5, 0).unwrap();
    assert_eq!((evaluation.total(), evaluation.unanswered()), (30, 30));
    let training = training_of(topics(1, 200, 3, 0.9));
    assert!(cross_validate(&training, Method::Linear, &Settings::default(), 4, 0).unwrap().accuracy() > 0.9);
}

#[test]
fn the_report_keeps_text_as_text() {
    let markup = "</title></svg><script>alert('&')</script>\"";
    let training = training_of([labelled(markup, "aa"), labelled("plain", "bb")]);
    let mistaken = [labelled("plain", &format!("aa {markup}")).with_id(markup), labelled(markup, "zzz")];
    let evaluation = Evaluation::of(&Knn::new(&training).unwrap(), &training.examples_from(mistaken), 1).unwrap();
    let page = html_report(markup, &[(markup, &evaluation)]);
    assert!(page.contains("aa &#60;/title&#62;") && page.contains("(no answer)"));
    assert!(["<script", "alert('", "NaN", "http:", "https:"].iter().all(|banned| !page.contains(banned)));
}

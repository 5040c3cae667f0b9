//! What every classifier promises.

use trommel::classify::*;
use trommel::{Document, Field, Query, Schema};

use crate::support::*;

#[test]
fn each_learns_two_clear_topics() {
    let training = training_on(&index_of(topics(1, 400, 2, 0.85)), &["title", "text"]);
    let examples = training.examples_from(topics(2, 200, 2, 0.85));
    for (name, classifier) in every_classifier(&training, "L0", 10) {
        let accuracy = Evaluation::of(&*classifier, &examples, 0).unwrap().accuracy();
        let least = match name.as_str() {
            "perceptron (Lucene)" => 0.5,
            "perceptron" => 0.8,
            _ => 0.9,
        };
        assert!(accuracy > least, "{name}: {accuracy}");
    }
}

/// facebookresearch/fastText#1100, #455 and #751
#[test]
fn a_threshold_makes_each_abstain_and_no_score_exceeds_one() {
    let training = training_of(fruit_and_vehicles());
    for method in Method::ALL {
        let above = |threshold| {
            let settings =
                Settings { threshold: Some(threshold), positive: Some("fruit".into()), ..Settings::default() };
            method.train(&training, &settings.for_method(method)).unwrap()
        };
        for text in ["apple pear", &"apple pear ".repeat(20_000)] {
            let answer = above(0.0).classify(text).unwrap();
            assert!(answer.ranked().iter().all(|entry| (0.0..=1.0).contains(&entry.score)), "{method}: {answer:?}");
            let score = answer.best().unwrap().score;
            assert_eq!(best(&*above(score), text).as_deref(), Some("fruit"), "{method}");
            assert_eq!(best(&*above(score.next_up()), text), None, "{method}");
        }
    }
}

#[test]
fn an_explanation_holds_the_same_answer_and_its_grounds() {
    let documents =
        fruit_and_vehicles().into_iter().zip(["a", "b", "c", "d"]).map(|(document, id)| document.with_id(id));
    for (name, classifier) in every_classifier(&training_of(documents), "fruit", 3) {
        let Explanation { prediction, evidence } = classifier.explain("apple zzz pear apple".into()).unwrap();
        assert_eq!(prediction, classifier.classify("apple zzz pear apple").unwrap(), "{name}");
        match evidence {
            Evidence::Neighbours(neighbours) => {
                assert!(neighbours.iter().map(|found| found.id.as_deref().unwrap()).eq(["a", "b"]), "{name}");
                assert!(neighbours.iter().all(|found| found.labels == ["fruit"]), "{name}");
            }
            Evidence::Words(words) => {
                assert!(words[0].text == "apple" && words[0].weight > 0.0, "{name}: {words:?}");
                assert!(words.iter().all(|word| !word.text.contains("zzz")), "{name}: {words:?}");
            }
        }
        assert!(classifier.explain("zzz".into()).unwrap().prediction.is_empty(), "{name}");
    }
}

#[test]
fn neighbours_in_a_small_share_of_an_index_keep_their_ids_and_numbers() {
    let documents = topics(3, 600, 3, 0.6).into_iter().zip((0..20).cycle());
    let index = index_of(documents.map(|(document, year)| document.with("year", year)));
    let classifier = Knn::new(&training_on(&index, &["text"]).filter(Query::equals("year", 7))).unwrap();
    let Evidence::Neighbours(neighbours) = classifier.explain("t0w0 t1w1 t2w2".into()).unwrap().evidence else {
        panic!()
    };
    assert_eq!(neighbours.len(), 10);
    assert!(neighbours.iter().all(|found| found.doc % 20 == 7 && found.id == Some(format!("d{}", found.doc))));
}

#[test]
fn a_boost_decides_between_fields_that_disagree() {
    let rows = [("X", "aa", "pp"), ("Y", "bb", "qq")];
    let index = index_of(rows.map(|(label, title, text)| labelled(label, text).with("title", title)));
    let input = Document::from([("title", "aa"), ("text", "qq")]);
    for (method, lucene) in Method::ALL.into_iter().flat_map(|method| [(method, false), (method, true)]) {
        for (fields, expected) in [(["title^9", "text"], "X"), (["title", "text^9"], "Y")] {
            let settings = Settings { lucene, positive: Some("X".into()), ..Settings::default() };
            match method.train(&training_on(&index, &fields), &settings.for_method(method)) {
                refusal if method == Method::Perceptron => assert_refused(refusal, "boosts"),
                built => {
                    let answer = built.unwrap().classify_document(&input).unwrap();
                    assert_eq!(answer.best().unwrap().label, expected, "{method} on {fields:?}");
                }
            }
        }
    }
}

#[test]
fn a_new_label_works_at_once_and_an_old_classifier_is_unchanged() {
    let index = index_of(topics(4, 100, 3, 0.8));
    let before = every_classifier(&training_on(&index, &["text"]), "L0", 3);
    commit(&index, repeated(&[(3, "A new one", "quokka wombat")]));
    let after = every_classifier(&training_on(&index, &["text"]), "A new one", 3);
    for ((name, before), (_, after)) in before.iter().zip(&after) {
        assert_eq!(best(&**before, "wombat quokka"), None, "{name}");
        assert_eq!(best(&**after, "wombat quokka").as_deref(), Some("A new one"), "{name}");
    }
}

#[test]
fn after_a_commit_only_the_new_documents_are_analysed() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let counting = trommel::Analyzer::custom("counting", move |text, tokens| {
        counter.fetch_add(1, Relaxed);
        text.split(' ').for_each(|word| tokens.push(word, 0..0));
    });
    let schema = Schema::new().with(Field::keyword("label")).with(Field::text("text").with_analyzer(counting.clone()));
    let index = trommel::IndexOptions::new().schema(schema).analyzer(counting).in_memory().unwrap();
    let analysed_by = |method: Method| {
        calls.store(0, Relaxed);
        method.train(&training_on(&index, &["text"]), &Settings::default()).unwrap();
        calls.load(Relaxed)
    };
    let methods = [Method::Bayes, Method::Bm25Bayes, Method::Knn];
    commit(&index, topics(5, 50, 3, 0.8));
    assert_eq!(methods.map(analysed_by), [50, 0, 0]);
    commit(&index, repeated(&[(2, "new", "quokka")]));
    assert_eq!(methods.map(analysed_by), [2, 0, 0]);
}

#[test]
fn bad_fields_and_settings_are_refused_by_name() {
    let index =
        empty_index(schema().with(Field::text("unstored").not_stored()).with(Field::text("unindexed").stored_only()));
    commit(&index, fruit_and_vehicles());
    let snapshot = index.snapshot();
    assert_refused(snapshot.training_set("lable", ["text"]), "lable");
    for (field, words) in
        [("txet", "txet"), ("year", "only text"), ("text^0", "boost"), ("text^x", "boost"), ("text^NaN", "boost")]
    {
        assert_refused(snapshot.training_set("label", [field]), words);
    }
    assert_refused(snapshot.training_set("label", ["text", "text^2"]), "twice");
    assert_refused(Linear::new(&training_on(&index, &["unstored"])), "not stored");
    assert_refused(Bayes::new(&training_on(&index, &["unstored"])), "not stored");
    assert_refused(Knn::new(&training_on(&index, &["unindexed"])), "not indexed");

    let training = training_on(&index, &["text"]);
    assert_refused(Knn::new(&training.clone().filter(Query::equals("title", "x"))), "title");
    assert_refused("svm".parse::<Method>(), "choose from linear");
    assert_refused(Method::Knn.train(&training, &Settings { k: Some(0), ..Settings::default() }), "neighbours");
    assert_refused(Method::Bayes.train(&training, &Settings { k: Some(3), ..Settings::default() }), "neighbours");
    assert_refused(Method::Linear.train(&training, &Settings { lucene: true, ..Settings::default() }), "preset");
    assert_refused(
        Method::Knn.train(&training, &Settings { threshold: Some(f64::NAN), ..Settings::default() }),
        "threshold",
    );
    let all = Method::Knn.train(&training, &Settings { k: Some(usize::MAX), ..Settings::default() }).unwrap();
    assert_eq!(best(&*all, "apple").as_deref(), Some("fruit"));
}

#[test]
fn documents_without_words_train_without_harm() {
    let training = training_of([labelled("X", ""), Document::new().with("label", "Y")]);
    for (name, classifier) in every_classifier(&training, "X", 3) {
        assert_eq!(best(&*classifier, "apple"), None, "{name}");
    }
    let training = training_of([labelled("X", ""), labelled("Y", "apple")]);
    for (name, classifier) in every_classifier(&training, "Y", 3) {
        let answer = classifier.classify("apple").unwrap();
        assert!(!answer.is_empty() && answer.ranked().iter().all(|entry| entry.score.is_finite()), "{name}");
    }
}

#[test]
fn inputs_of_odd_sizes_are_answered() {
    let words: Vec<_> = (0..12_000).map(|at| format!("w{at}")).collect();
    let (many, long) = (words.join(" "), "é".repeat(50_000));
    let training = training_of([labelled("X", &format!("{many} {long}")), labelled("Y", "aa")]);
    let values: Document = words[..3000].iter().map(|word| ("text", word.as_str())).collect();
    for (name, classifier) in every_classifier(&training, "X", 3) {
        for input in [Input::Text(&many), Input::Text(&long), Input::Document(&values)] {
            let explanation = classifier.explain(input).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(!explanation.prediction.is_empty(), "{name}");
        }
    }
}

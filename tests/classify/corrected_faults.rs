//! Where Lucene's classifiers go wrong, these give the right value. The codes are those of docs/classification.md.

use trommel::classify::*;
use trommel::{Document, Field, MoreLikeThis, Query};

use crate::support::*;

fn knn(training: &TrainingSet, k: usize) -> Knn {
    Knn::with(training, &KnnOptions { k, ..KnnOptions::lucene() }).unwrap()
}

fn fuzzy(training: &TrainingSet, k: usize) -> FuzzyKnn {
    FuzzyKnn::with(training, &FuzzyKnnOptions { k, ..FuzzyKnnOptions::default() }).unwrap()
}

fn perceptron(training: &TrainingSet, bias: Option<f64>, batch_size: usize) -> Result<Perceptron> {
    Perceptron::with(training, &PerceptronOptions { bias, batch_size, ..PerceptronOptions::lucene() })
}

/// Training sets of `documents` in indexes that also hold `others`: held out, unlabelled, and deleted.
fn beside(documents: &[Document], others: &[(usize, &str, &str)]) -> [TrainingSet; 3] {
    let others = repeated(others);
    let with = |others: Vec<Document>| {
        index_of(documents.iter().map(|document| document.clone().with("split", "train")).chain(others))
    };
    let held_out = with(others.clone());
    let unlabelled =
        with(others.iter().map(|other| Document::new().with("text", other.get("text").unwrap().clone())).collect());
    let deleted = with(others.into_iter().map(|other| other.with("split", "doomed")).collect());
    let writer = writer(&deleted);
    writer.delete_matching(&Query::equals("split", "doomed")).unwrap();
    writer.commit().unwrap();
    let [held_out, unlabelled, deleted] = [&held_out, &unlabelled, &deleted].map(|index| training_on(index, &["text"]));
    [held_out.filter(Query::equals("split", "train")), unlabelled, deleted]
}

fn titled(rows: &[(&str, &str, &str)], fields: &[&str]) -> TrainingSet {
    let documents = rows.iter().map(|&(label, title, text)| labelled(label, text).with("title", title));
    training_on(&index_of(documents), fields)
}

#[test]
fn g1_other_documents_do_not_shift_the_statistics() {
    for training in beside(&[labelled("X", "aa pp"), labelled("Y", "bb qq rr")], &[(3, "X", "aa")]) {
        assert_scores(knn(&training, 1).classify("aa bb"), &[("X", 1.0)]);
        let options = KnnOptions { k: 1, statistics: Statistics::Snapshot, ..KnnOptions::lucene() };
        assert_scores(Knn::with(&training, &options).unwrap().classify("aa bb"), &[("Y", 1.0)]);
    }
}

#[test]
fn g2_asking_for_more_labels_than_exist_gives_those_that_do() {
    for (name, classifier) in every_classifier(&training_of(fruit_and_vehicles()), "fruit", 4) {
        let expected = if name.starts_with("perceptron") { 1 } else { 2 };
        assert_eq!(classifier.classify("apple car").unwrap().top(99).len(), expected, "{name}");
    }
}

#[test]
fn g3_no_labelled_document_gives_no_answer() {
    for training in [training_of([]), training_of([Document::new().with("text", "apple")])] {
        for (name, classifier) in every_classifier(&training, "fruit", 3) {
            assert!(classifier.labels().is_empty() && classifier.classify("apple").unwrap().is_empty(), "{name}");
        }
    }
}

#[test]
fn g3_a_field_with_no_terms_contributes_nothing() {
    let index = index_of(fruit_and_vehicles());
    let [alone, both] =
        [&["text"][..], &["title", "text"]].map(|fields| every_classifier(&training_on(&index, fields), "fruit", 3));
    for ((name, alone), (_, both)) in alone.iter().zip(&both) {
        assert_eq!(alone.classify("apple bus").unwrap(), both.classify("apple bus").unwrap(), "{name}");
    }
}

#[test]
fn g4_the_empty_string_is_no_label() {
    let training = training_of(fruit_and_vehicles().into_iter().chain([labelled("", "zebra")]));
    assert_eq!(training.doc_count().unwrap(), 4);
    for (name, classifier) in every_classifier(&training, "fruit", 3) {
        assert_eq!(classifier.labels(), ["fruit", "vehicle"], "{name}");
        assert_eq!(best(&*classifier, "zebra"), None, "{name}");
    }
}

#[test]
fn g5_a_label_is_a_keyword_whether_stored_or_not() {
    assert_refused(index_of([]).snapshot().training_set("title", ["text"]), "keyword");
    let index = empty_index(trommel::Schema::new().with(Field::keyword("label").not_stored()));
    commit(&index, [labelled("sci fi", "rockets"), labelled("period drama", "bonnets")]);
    for (name, classifier) in every_classifier(&training_on(&index, &[]), "sci fi", 1) {
        assert_eq!(best(&*classifier, "rockets").as_deref(), Some("sci fi"), "{name}");
    }
}

#[test]
fn m1_a_tie_at_the_25th_term_goes_to_the_lower_term() {
    let words: Vec<_> = (0..30).rev().map(|at| format!("w{at:02}")).collect();
    let training = training_of(words.iter().map(|word| labelled(word, word)));
    let like = MoreLikeThis::new("text", words.join(" ")).min_doc_freq(1).min_term_freq(1).max_terms(Some(25));
    assert_eq!(training.view().unwrap().like_this_terms(&like).unwrap().len(), 25);
    let answer = knn(&training, 30).classify(&words.join(" ")).unwrap();
    assert!(answer.ranked().iter().map(|entry| entry.label).eq(words[5..].iter().rev()));
}

#[test]
fn k1_no_evidence_gives_no_answer() {
    for (name, classifier) in every_classifier(&training_of(fruit_and_vehicles()), "fruit", 3) {
        for text in ["", " ", "zzqx"] {
            assert_eq!(best(&*classifier, text), None, "{name}");
        }
        assert!(classifier.classify_document(&Document::new()).unwrap().is_empty(), "{name}");
    }
}

#[test]
fn k2_thresholds_are_one_by_default_and_zero_is_zero() {
    let training = training_of(fruit_and_vehicles());
    let zero = Knn::with(&training, &KnnOptions { min_doc_freq: 0, min_term_freq: 0, ..KnnOptions::lucene() });
    for classifier in [zero, Knn::lucene(&training), Knn::new(&training)] {
        assert_eq!(best(&classifier.unwrap(), "car truck zzz").as_deref(), Some("vehicle"));
    }
}

#[test]
fn k3_only_documents_that_share_a_term_are_neighbours() {
    assert_scores(knn(&training_of(fruit_and_vehicles()), 3).classify("truck"), &[("vehicle", 1.0)]);
}

#[test]
fn k4_equal_scores_order_by_label() {
    let training = training_of(["q", "b", "c"].map(|label| labelled(label, "aa")));
    let third = 1.0 / 3.0;
    for (_, classifier) in
        every_classifier(&training, "b", 3).iter().filter(|(name, _)| name.contains("knn") || name.contains("bayes"))
    {
        assert_scores(classifier.classify("aa"), &[("b", third), ("c", third), ("q", third)]);
    }
}

#[test]
fn k5_a_neighbour_votes_for_each_of_its_labels() {
    let training = training_of([labelled("b", "aa").with("label", "a")]);
    assert_scores(knn(&training, 1).classify("aa"), &[("a", 1.0), ("b", 1.0)]);
    assert_scores(fuzzy(&training, 1).classify("aa"), &[("a", 1.0), ("b", 1.0)]);
}

#[test]
fn k6_c2_d1_classifying_changes_nothing() {
    let documents = topics(1, 120, 4, 0.5);
    let inputs: Vec<Input> = documents.iter().map(Input::from).collect();
    let training = training_on(&index_of(documents.clone()), &["title^3", "text"]);
    for method in Method::ALL.into_iter().filter(|&method| method != Method::Perceptron) {
        let settings = Settings { lucene: true, ..Settings::default() }.for_method(method);
        let build = || method.train(&training, &settings).unwrap();
        let (alone, shared) = (build().classify_batch(&inputs, 1).unwrap(), build());
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| assert_eq!(shared.classify_batch(&inputs, 2).unwrap(), alone, "{method}"));
            }
        });
    }
}

#[test]
fn f1_a_field_boost_multiplies_that_fields_terms() {
    let rows = [("X", "aa", "pp"), ("Y", "qq", "aa")];
    assert_scores(fuzzy(&titled(&rows, &["title^2", "text"]), 2).classify("aa"), &[("X", 0.5), ("Y", 0.25)]);
}

#[test]
fn f2_deleted_documents_make_no_boost_negative() {
    let [.., training] = beside(&[labelled("X", "aa")], &[(7, "X", "aa")]);
    for statistics in [Statistics::Training, Statistics::Snapshot] {
        let classifier = FuzzyKnn::with(&training, &FuzzyKnnOptions { k: 3, statistics }).unwrap();
        assert_scores(classifier.classify("aa"), &[("X", 1.0)]);
    }
}

#[test]
fn f3_a_variant_of_no_closeness_is_dropped() {
    let classifier = fuzzy(&training_of([labelled("X", "ab")]), 1);
    assert!(classifier.variants("text", "a").unwrap().is_empty());
    assert_scores(classifier.classify("a"), &[]);
}

#[test]
fn f5_the_mean_document_frequency_is_of_the_variants_kept() {
    // The last ten of the sixty variants are in 13 documents, and the others in one.
    let words: Vec<String> = ('一'..).take(60).map(|last| format!("abc{last}")).collect();
    let training = training_of(repeated(&[(1, "X", &words.join(" ")), (12, "X", &words[50..].join(" "))]));
    let variants = fuzzy(&training, 1).variants("text", "abcd").unwrap();
    assert!(variants.iter().map(|variant| &variant.term).eq(&words[..50]));
    assert!((variants[0].boost - 0.75 * 0.75 * (1.0 + (14.0_f32 / 2.0).ln())).abs() < 1e-5);
}

#[test]
fn n1_n2_b2_labels_and_priors_come_from_the_training_documents() {
    for training in beside(&fruit_and_vehicles(), &[(1, "untrained", "zebra"), (20, "vehicle", "van")]) {
        let (bayes, bm25) = (Bayes::lucene(&training).unwrap(), Bm25Bayes::lucene(&training).unwrap());
        assert_scores(bayes.classify("apple u v w x y z"), &[("fruit", 0.75), ("vehicle", 0.25)]);
        assert_scores(bm25.classify("apple"), &[("fruit", 0.667), ("vehicle", 0.333)]);
    }
}

#[test]
fn n3_a_word_counts_once_however_many_fields_are_listed() {
    let index = index_of(fruit_and_vehicles().into_iter().map(|document| document.with("title", "filler")));
    let training = training_on(&index, &["title", "text"]);
    assert_scores(Bayes::lucene(&training).unwrap().classify("apple"), &[("fruit", 0.75), ("vehicle", 0.25)]);
    assert_scores(Bm25Bayes::lucene(&training).unwrap().classify("apple"), &[("fruit", 0.667), ("vehicle", 0.333)]);
}

/// apache/lucene-solr#152
#[test]
fn c1_priors_count_before_and_after_a_word_is_cached() {
    let training = training_of(repeated(&[(9, "billing", "help"), (1, "outage", "help")]));
    let billing = 0.9 * 10.0 / 19.0 / (0.9 * 10.0 / 19.0 + 0.1 * 2.0 / 11.0);
    let (lucene, default) = (Bayes::lucene(&training).unwrap(), Bayes::new(&training).unwrap());
    for _ in 0..2 {
        assert_scores(lucene.classify("help"), &[("billing", billing), ("outage", 1.0 - billing)]);
        assert_scores(default.classify("help"), &[("billing", 0.9), ("outage", 0.1)]);
    }
}

#[test]
fn d2_d3_empty_values_are_skipped_and_the_prior_counts_once() {
    let classifier = Bayes::lucene(&training_of(repeated(&[(3, "big", "aa"), (1, "small", "aa")]))).unwrap();
    let input = Document::from([("text", "aa"), ("text", ""), ("text", "aa")]);
    let (big, small) = (0.75 * (4.0_f64 / 7.0).powi(2), 0.25 * (2.0_f64 / 5.0).powi(2));
    assert_scores(
        classifier.classify_document(&input),
        &[("big", big / (big + small)), ("small", small / (big + small))],
    );
}

#[test]
fn p1_start_weights_and_bias_come_from_the_training_documents() {
    for training in beside(&[labelled("true", "bb bb"), labelled("false", "aa cc")], &[(1, "true", "aa aa aa zz")]) {
        let classifier = Perceptron::lucene(&training).unwrap();
        assert_scores(classifier.classify("aa"), &[("false", 1.0 - (-1.0_f64).exp())]);
        assert_scores(classifier.classify("zz"), &[]);
    }
}

#[test]
fn p2_batches_lose_no_updates() {
    let training = training_of(repeated(&[(1, "true", "bb bb"), (6, "false", "aa")]));
    for batch_size in [1, 2, 100, usize::MAX] {
        assert_eq!(best(&perceptron(&training, Some(1.5), batch_size).unwrap(), "aa").as_deref(), Some("false"));
    }
    assert_refused(perceptron(&training, None, 0), "batch size");
}

#[test]
fn p3_the_true_label_must_exist_or_be_named() {
    let training = training_of([labelled("yes", "aa aa"), labelled("no", "bb cc")]);
    assert_refused(Perceptron::new(&training), "name the perceptron's positive label");
    let named = |positive: &str| {
        Perceptron::with(&training, &PerceptronOptions { positive: Some(positive.into()), ..Default::default() })
    };
    assert_refused(named("maybe"), "\"maybe\"");
    assert_eq!(["aa", "bb"].map(|text| best(&named("yes").unwrap(), text).unwrap()), ["yes", "no"]);
}

#[test]
fn p4_the_bias_must_be_positive() {
    for bias in [-1.0, 0.0, f64::NAN, f64::INFINITY] {
        assert_refused(perceptron(&training_of([labelled("true", "aa")]), Some(bias), 1), "bias");
    }
}

#[test]
fn p5_any_term_keeps_its_weight() {
    let training = training_of([labelled("true", "Ａ Ａ"), labelled("true", "😀 😀"), labelled("false", "aa bb")]);
    let classifier = Perceptron::lucene(&training).unwrap();
    assert_eq!(["Ａ", "😀"].map(|text| best(&classifier, text).unwrap()), ["true", "true"]);
}

#[test]
fn p6_all_values_of_a_field_are_read() {
    let joined = training_of([labelled("false", "aa bb bb"), labelled("true", "cc cc")]);
    let apart = training_of([labelled("false", "aa").with("text", "bb bb"), labelled("true", "cc cc")]);
    let [joined, apart] = [joined, apart].map(|training| Perceptron::lucene(&training).unwrap());
    let input = Document::from([("text", "bb"), ("text", "cc")]);
    assert_eq!(joined.classify("bb cc").unwrap(), apart.classify_document(&input).unwrap());
}

#[test]
fn v1_term_vectors_name_their_terms_and_cover_the_live_ones() {
    let index = index_of([labelled("X", "bb dd dd"), labelled("X", "ab").with_id("doomed")]);
    commit(&index, [labelled("Y", "aa cc")]);
    let writer = writer(&index);
    writer.delete("doomed").unwrap();
    writer.commit().unwrap();
    let snapshot = index.snapshot();
    let owned = |(term, count): (&str, u32)| (term.to_owned(), count);
    assert_eq!(term_vector(&snapshot, 0, "text").unwrap(), [("bb", 1), ("dd", 2)].map(owned));
    assert_eq!(
        full_term_vector(&snapshot, 0, "text").unwrap(),
        [("aa", 0), ("bb", 1), ("cc", 0), ("dd", 2)].map(owned)
    );
    assert!(term_vector(&snapshot, 99, "text").is_err());
}

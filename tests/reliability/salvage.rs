//! Copies what is intact, and says exactly what is not.

use std::sync::Arc;

use trommel::format::MemoryStorage;
use trommel::{Field, IndexOptions, Query, SalvageReport, Schema, Snapshot};

use crate::corpus::{Files, MANIFEST, documents, prose};
use crate::damage::LARGE;
use crate::{Trying, scaled};

fn salvaged(files: &Files) -> (SalvageReport, Snapshot) {
    let (options, to) = (IndexOptions::new(), Arc::new(MemoryStorage::default()));
    let report = options.salvage_in(files.storage(), to.clone()).unwrap();
    assert!(options.check_in(to.clone()).unwrap().is_sound());
    let snapshot = options.open_in(to).unwrap().snapshot();
    assert_eq!(report.documents, snapshot.doc_count());
    (report, snapshot)
}

#[test]
fn every_document_is_copied_or_counted_as_lost() {
    let files = Files::of_index(&LARGE);
    let (name, all) = (files.largest("seg"), documents(&files.open().unwrap().snapshot()).unwrap());
    let (report, copy) = salvaged(&files);
    assert!(report.losses.is_empty() && documents(&copy).unwrap() == all);

    let mut lost_counts = Vec::new();
    for at in (0..files.0[name].len()).step_by(scaled(6 * 4096, 4096)) {
        let _trying = Trying(format!("byte {at}"));
        let (report, copy) = salvaged(&files.with(name, |bytes| bytes[at] ^= 1));
        let [loss] = &report.losses[..] else { panic!("{report:?}") };
        assert!(loss.faults[0].to_string().contains(name));
        let mut kept = documents(&copy).unwrap().into_iter().peekable();
        let lost: Vec<_> = all.iter().filter(|&document| kept.next_if_eq(document).is_none()).collect();
        assert_eq!((kept.next(), lost.len() as u64), (None, loss.documents));
        assert!(loss.ids.is_empty() || lost.iter().map(|document| document.id().unwrap()).eq(&loss.ids));
        let searched = Query::phrase("body", "w0 w1");
        let in_place = files.open().unwrap().snapshot().search(searched.clone(), usize::MAX).unwrap();
        let spared = in_place.iter().filter(|hit| lost.iter().all(|document| document.id() != Some(&hit.id)));
        assert_eq!(copy.count(&searched).unwrap(), spared.count() as u64);
        lost_counts.push(loss.documents);
    }
    assert!(lost_counts.contains(&0) && lost_counts.iter().any(|count| (1..200).contains(count)), "{lost_counts:?}");
    lost_counts.sort_unstable();
    println!("documents lost of {}, by damaged page: {lost_counts:?}", all.len());
}

#[test]
fn a_field_that_is_not_stored_survives_or_is_named() {
    let mut random = fastrand::Rng::with_seed(5);
    let files = Files::written(Schema::new().with(Field::text("hidden").not_stored()), |writer| {
        for number in 0..300 {
            let fields = [("hidden", format!("always {}", prose(&mut random, 30))), ("body", prose(&mut random, 30))];
            writer.add(number.to_string(), fields).unwrap();
        }
    });
    let (name, mut outcomes) = (files.largest("seg"), Vec::new());
    for at in (4096..files.0[name].len() - 8192).step_by(2 * 4096) {
        let (report, copy) = salvaged(&files.with(name, |bytes| bytes[at] ^= 1));
        let is_named = report.losses[0].fields == ["hidden"];
        let found = copy.count(&Query::term("hidden", "always")).unwrap();
        assert_eq!(found, if is_named { 0 } else { report.documents });
        outcomes.push((is_named, report.documents > 0));
    }
    assert!(outcomes.contains(&(true, true)) && outcomes.contains(&(false, true)), "{outcomes:?}");
}

#[test]
fn lost_deletions_are_counted_and_bring_back_no_replaced_document() {
    let mut files = Files::of_index(&[7, 3]);
    let before = files.open().unwrap().snapshot();
    files.0.retain(|name, _| !name.ends_with("del"));
    let (report, copy) = salvaged(&files);
    let deletions: u64 = report.losses.iter().map(|loss| loss.deletions).sum();
    assert_eq!(deletions, u64::from(before.max_doc()) - before.doc_count());
    assert_eq!((report.documents, copy.get("1").unwrap()), (10, before.get("1").unwrap()));
}

#[test]
fn it_writes_over_no_index_and_makes_none_without_a_manifest() {
    let (files, options) = (Files::of_index(&[3]), IndexOptions::new());
    let storage = files.storage();
    assert!(options.salvage_in(storage.clone(), storage).unwrap_err().to_string().contains("already holds an index"));
    let (damaged, to) = (files.with(MANIFEST, Vec::clear).storage(), Files(Default::default()).storage());
    assert!(options.salvage_in(damaged, to.clone()).unwrap_err().to_string().contains(MANIFEST));
    assert!(to.list().unwrap().is_empty());
}

//! Segments whose checksums are valid and whose contents are not. The fuzzer goes on from here.

use std::collections::BTreeSet;

use fastrand::Rng;
use trommel::format::{self};
use trommel::{Error, IndexOptions};
use trommel_segment_format::{seal, unseal};

use crate::answers::answers;
use crate::corpus::{Files, MANIFEST};
use crate::forgery::forge_segment;
use crate::{Trying, scaled};

/// Few enough terms that no dictionary has an FST, whose bytes rest on their checksum alone.
fn without_fsts() -> Files {
    let mut random = Rng::with_seed(3);
    Files::written(crate::corpus::schema(), |writer| {
        for number in 0..170 {
            let body: String = (0..random.usize(1..6)).map(|_| format!("w0 w{} ", random.u8(..4))).collect();
            let mut document = trommel::Document::new().with("body", body).with("rank", number);
            if number % 16 == 2 {
                document =
                    document.with_id(number.to_string()).with("label", ["red", "blue", "red"][number as usize % 3]);
                document = document.with("title", "w1 w2").with("tags", "t7").with("tags", "t8").with("price", 0.5);
            }
            writer.add_document(&document).unwrap();
        }
    })
}

#[test]
fn the_check_finds_parts_that_contradict_each_other_and_nothing_panics() {
    let (files, mut random) = (without_fsts(), Rng::with_seed(4));
    let (name, mut sections, trials) = (files.largest("seg"), BTreeSet::new(), scaled(400, 10_000));
    for _ in 0..trials {
        let (at, bit) = (random.usize(..files.0[name].len()), random.u8(..8));
        let _trying = Trying(format!("bit {bit} of byte {at} of the body of {name}"));
        let change = |body: &mut [u8]| body[at % body.len()] ^= 1 << bit;
        let forged = files.with(name, |bytes| forge_segment(bytes, change));
        let Ok(report) = IndexOptions::new().check_in(forged.storage()) else { continue };
        if let Some(Error::Format(format::Error::Corrupt { section, .. })) = report.faults.first() {
            sections.insert(*section);
        }
        let answers = forged.open().map_or_else(|error| vec![Err(error)], |index| answers(&index));
        let failure = answers.iter().enumerate().find(|(_, answer)| matches!(answer, Err(Error::Format(_))));
        assert!(failure.is_none() || !report.is_sound(), "the check missed {failure:?}");
    }
    let wanted = ["column", "directory", "lengths", "positions", "postings", "stored fields", "term dictionary"];
    assert!(wanted.iter().all(|section| sections.contains(section)), "{sections:?}");
    println!("{trials} forged segments");
}

#[test]
fn a_segment_that_passes_the_check_gives_its_ids() {
    let files = Files::written(trommel::Schema::new(), |writer| {
        writer.add_document(&trommel::Document::new()).unwrap();
        ["a", "b"].iter().for_each(|&id| writer.add(id, trommel::Document::new()).unwrap());
    });
    let name = files.largest("seg");
    for at in 0..files.0[name].len() {
        let forged = files.with(name, |bytes| forge_segment(bytes, |body| body[at % body.len()] ^= 8));
        if IndexOptions::new().check_in(forged.storage()).is_ok_and(|report| report.is_sound()) {
            assert!(forged.open().unwrap().snapshot().ids(0..3).is_ok(), "byte {at}");
        }
    }
}

#[test]
fn a_segment_that_passes_the_check_gives_each_document_on_its_own() {
    let files = Files::written(trommel::Schema::new(), |writer| {
        (0..12).for_each(|number| writer.add(number.to_string(), [("body", "a b")]).unwrap());
    });
    let name = files.largest("seg");
    for at in 0..files.0[name].len() {
        let forged = files.with(name, |bytes| forge_segment(bytes, |body| body[at % body.len()] = 125));
        if IndexOptions::new().check_in(forged.storage()).is_ok_and(|report| report.is_sound()) {
            let snapshot = forged.open().unwrap().snapshot();
            assert!(snapshot.docs().all(|doc| snapshot.document(doc).is_ok()), "byte {at}");
        }
    }
}

fn with_manifest(files: &Files, change: impl FnOnce(&mut serde_json::Value)) -> Files {
    files.with(MANIFEST, |bytes| {
        let magic = *bytes.first_chunk().unwrap();
        let mut manifest = serde_json::from_slice(unseal(MANIFEST.as_ref(), &magic, 0, bytes).unwrap()).unwrap();
        change(&mut manifest);
        *bytes = seal(&magic, 0, manifest.to_string().as_bytes());
    })
}

#[test]
fn the_check_finds_a_manifest_that_contradicts_its_files() {
    let files = Files::of_index(&[7, 3]);
    let fault_after = |change: fn(&mut serde_json::Value)| {
        let report = IndexOptions::new().check_in(with_manifest(&files, change).storage()).unwrap();
        report.faults.first().map(Error::to_string).unwrap_or_default()
    };
    assert_eq!(fault_after(|_| {}), "");
    assert!(fault_after(|manifest| manifest["segments"][1] = manifest["segments"][0].clone()).contains(MANIFEST));
    assert!(fault_after(|manifest| manifest["segments"][0]["live"] = 1.into()).contains(MANIFEST));
    assert!(fault_after(|manifest| manifest["schema"]["fields"][5]["kind"] = "text".into()).contains("directory"));
    assert!(fault_after(|manifest| manifest["segments"].as_array_mut().unwrap().reverse()).contains("section ids"));
}

//! Flips bits, and truncates, deletes and swaps files. Every answer is the undamaged one or an error that names the
//! file, and the check finds them all.

use fastrand::Rng;
use trommel::classify::{Linear, TrainingSource};
use trommel::format::{self, FORMAT_VERSION};
use trommel::{Error, IndexOptions};

use crate::answers::answers;
use crate::corpus::{Files, MANIFEST};
use crate::{Trying, scaled};

/// Large enough for long lists that are not bitmaps, and for each section to have pages of its own.
pub const LARGE: [usize; 2] = [2600, 300];
const SMALL: [usize; 2] = [7, 3];

/// An index with its answers, and a count of how those of its damaged copies came out.
struct Trials {
    files: Files,
    expected: Vec<String>,
    damages: usize,
    same: usize,
    errors: usize,
}

impl Trials {
    fn new(sizes: &[usize]) -> Self {
        let files = Files::of_index(sizes);
        assert!(IndexOptions::new().check_in(files.storage()).unwrap().is_sound());
        let expected = answers(&files.open().unwrap()).into_iter().map(Result::unwrap).collect();
        Self { files, expected, damages: 0, same: 0, errors: 0 }
    }

    fn judge(&mut self, damaged: &Files, names: &[&str], what: String) {
        let _trying = Trying(format!("{what} of {names:?}"));
        let faults = IndexOptions::new().check_in(damaged.storage()).unwrap().faults;
        assert!(!faults.is_empty(), "the check found nothing");
        faults.iter().for_each(|fault| assert_names(fault, names));
        let answers = damaged.open().map_or_else(|error| vec![Err(error)], |index| answers(&index));
        for (answer, expected) in answers.iter().zip(&self.expected) {
            match answer {
                Ok(answer) => assert!(answer == expected, "{answer:.500} is not {expected:.500}"),
                Err(error) => assert_names(error, names),
            }
            *if answer.is_ok() { &mut self.same } else { &mut self.errors } += 1;
        }
        self.damages += 1;
    }

    fn change(&mut self, name: &str, what: String, change: impl FnOnce(&mut Vec<u8>)) {
        self.judge(&self.files.with(name, change), &[name], what);
    }

    fn flip(&mut self, name: &str, at: usize, bit: u8) {
        self.change(name, format!("bit {bit} of byte {at}"), |bytes| bytes[at] ^= 1 << bit);
    }

    fn sizes(&self) -> Vec<(String, usize)> {
        self.files.0.iter().map(|(name, bytes)| (name.clone(), bytes.len())).collect()
    }

    fn report(&self, what: &str) {
        let bytes: usize = self.files.0.values().map(Vec::len).sum();
        let Self { damages, same, errors, .. } = self;
        println!("{damages} {what} in {bytes} bytes: {same} answers were the same, and {errors} were errors");
    }
}

fn assert_names(error: &Error, names: &[&str]) {
    let is_damage = match error {
        Error::Format(format::Error::Corrupt { section, .. }) => error.to_string().contains(section),
        Error::Format(format::Error::Io { cause, .. }) => cause.kind() == std::io::ErrorKind::NotFound,
        _ => false,
    };
    assert!(is_damage && names.iter().any(|name| error.to_string().contains(name)), "{error}");
}

#[test]
fn a_bit_in_every_byte_of_a_small_index() {
    let mut trials = Trials::new(&SMALL);
    for (name, size) in trials.sizes() {
        for at in 0..size {
            (0..scaled(1, 8)).for_each(|bit| trials.flip(&name, at, (at as u8).wrapping_add(bit) % 8));
        }
    }
    trials.report("flipped bits");
}

#[test]
fn bits_all_over_a_larger_index() {
    let (mut trials, mut random) = (Trials::new(&LARGE), Rng::with_seed(1));
    let mut sizes = trials.sizes();
    sizes.sort_by_key(|&(_, size)| size);
    let places: Vec<_> = sizes.iter().flat_map(|(name, size)| (0..*size).map(move |at| (name, at))).collect();
    for _ in 0..scaled(20, 10_000) {
        let (name, at) = places[random.usize(..places.len())];
        trials.flip(name, at, random.u8(..8));
    }
    trials.report("flipped bits");
}

/// One bit seldom changes an answer, while a page of noise shows any use of it before its checksum.
#[test]
fn noise_in_each_page_of_a_larger_index() {
    let (mut trials, mut random) = (Trials::new(&LARGE), Rng::with_seed(2));
    let name = trials.files.largest("seg").to_owned();
    for page in 0..trials.files.0[&name].len().div_ceil(4096) {
        trials.change(&name, format!("page {page}"), |bytes| random.fill(bytes.chunks_mut(4096).nth(page).unwrap()));
    }
    assert!(trials.same > trials.errors, "most answers should not need the damaged page");
    trials.report("pages of noise");
}

#[test]
fn files_that_are_truncated_extended_deleted_or_swapped() {
    let mut trials = Trials::new(&SMALL);
    for (name, size) in trials.sizes() {
        for len in (0..size).step_by(scaled(7, 1)).chain([size - 1, size + 1, size + 4096]) {
            trials.change(&name, format!("a length of {len}"), |bytes| bytes.resize(len, 0));
        }
        trials.change(&name, "zeros".to_owned(), |bytes| bytes.fill(0));
        let mut without = trials.files.clone();
        let own = without.0.remove(&name).unwrap();
        trials.judge(&without, &[&name], "the loss".to_owned());
        for (other, theirs) in without.0 {
            let swapped =
                trials.files.with(&name, |bytes| *bytes = theirs).with(&other, |bytes| bytes.clone_from(&own));
            trials.judge(&swapped, &[&name, &other], "a swap".to_owned());
        }
    }
    trials.report("damaged files");
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let files = Files::of_index(&SMALL);
    for name in files.0.keys() {
        let newer = files.with(name, |bytes| {
            let end = if name.ends_with("seg") { 20 } else { bytes.len() - 4 };
            bytes[8..12].copy_from_slice(&(FORMAT_VERSION + 1).to_le_bytes());
            let checksum = crc32fast::hash(&bytes[..end]);
            bytes[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
        });
        for error in [newer.open().unwrap_err(), IndexOptions::new().check_in(newer.storage()).unwrap_err()] {
            let wanted = format!("{name} has format version {}", FORMAT_VERSION + 1);
            assert!(error.to_string().contains(&wanted), "{error}");
        }
    }
}

#[test]
fn a_search_does_not_answer_from_an_older_commit_when_the_latest_is_damaged() {
    let storage = Files::of_index(&SMALL).storage();
    let index = IndexOptions::new().open_in(storage.clone()).unwrap();
    storage.remove(MANIFEST).unwrap();
    storage.write_file(MANIFEST, b"noise").unwrap();
    assert_names(&index.search("w0", 3).unwrap_err(), &[MANIFEST]);
}

#[test]
fn a_saved_model_with_a_flipped_bit_or_cut_short_is_refused() {
    let snapshot = Files::of_index(&SMALL).open().unwrap().snapshot();
    let sound = Linear::new(&snapshot.training_set("label", ["body"]).unwrap()).unwrap().to_bytes();
    assert!(Linear::from_bytes(&sound).is_ok());
    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    };
    for at in 0..sound.len() {
        assert!(Linear::from_bytes(&flipped(at)).is_err() && Linear::from_bytes(&sound[..at]).is_err(), "byte {at}");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("router.model");
    std::fs::write(&path, flipped(sound.len() / 2)).unwrap();
    assert!(Linear::load(&path).err().unwrap().to_string().contains("router.model is damaged"));
    println!("{} flipped bits, and as many truncations, of a model", sound.len());
}

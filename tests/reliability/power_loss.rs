//! Cuts the power at every storage call, and again at every call of the recovery.

use fastrand::Rng;

use crate::disk::Disk;
use crate::workload::{Contents, Log, Merging, Workload, assert_tidy, contents, disk_with_strangers, recover};
use crate::{Trying, scaled};

/// Gives what the disk holds, which has to be one of `allowed`.
fn assert_one_of(disk: &Disk, allowed: &[Contents]) -> Contents {
    let found = contents(&disk.image().after_kill());
    assert!(allowed.contains(&found), "found {found:?}, and not one of {allowed:?}");
    found
}

/// Recovers, cuts the power at each call of that, and gives the number of cuts. `durable` is what a power cut could
/// have left before the recovery began.
fn cut_recovery(disk: &Disk, found: Contents, mut durable: Vec<Contents>, random: &mut Rng) -> usize {
    let recovered = [recover(disk, found)];
    let history = disk.history();
    durable.extend(recovered.clone());
    for (calls, image) in history.iter().enumerate() {
        let _trying = Trying(format!("a second cut after {calls} calls"));
        assert_one_of(&image.after_power_cut(random), if calls + 1 == history.len() { &recovered } else { &durable });
    }
    assert_tidy(disk);
    history.len()
}

#[test]
fn the_index_opens_as_the_last_acknowledged_commit_or_the_one_in_flight() {
    let (mut cuts, mut kills, mut recovery_cuts) = (0, 0, 0);
    for seed in 0..scaled(2, 8) {
        let mut random = Rng::with_seed(seed);
        let merging = if seed % 2 == 0 { Merging::Inline } else { Merging::Racing };
        let (disk, mut log) = (disk_with_strangers(), Log::default());
        Workload::new(&mut random, merging).run(&disk, &mut log).unwrap();
        for (calls, image) in disk.history().iter().enumerate() {
            let _trying = Trying(format!("seed {seed}, stopped after {calls} calls"));
            let allowed = log.allowed_after(calls);
            for _ in 0..4 {
                assert_one_of(&image.after_power_cut(&mut random), &allowed);
                cuts += 1;
            }
            if random.u8(..scaled(6, 1)) > 0 {
                continue;
            }
            let rebooted = image.after_power_cut(&mut random);
            let found = assert_one_of(&rebooted, &allowed);
            recovery_cuts += cut_recovery(&rebooted, found.clone(), vec![found], &mut random);
            // A kill leaves changes that are visible and not durable, which the next writer must not build on.
            let restarted = image.after_kill();
            recovery_cuts += cut_recovery(&restarted, assert_one_of(&restarted, &allowed), allowed, &mut random);
            (cuts, kills) = (cuts + 1, kills + 1);
        }
        assert_tidy(&disk);
    }
    println!("{cuts} power cuts, {kills} kills, and {recovery_cuts} power cuts during recovery");
}

#[test]
fn a_power_cut_after_a_kill_during_creation_leaves_an_index_or_none() {
    let (disk, mut random) = (disk_with_strangers(), Rng::with_seed(0));
    trommel::IndexOptions::new().open_or_create_in(disk.storage()).unwrap();
    for image in disk.history() {
        for _ in 0..20 {
            cut_recovery(&image.after_kill(), Contents::new(), vec![Contents::new()], &mut random);
        }
    }
}

#[test]
fn the_simulated_disk_does_lose_what_is_not_synced() {
    use std::io::Write;
    let (disk, mut random) = (Disk::default(), Rng::with_seed(0));
    let storage = disk.storage();
    storage.create("torn").unwrap().write_all(&[7; 500]).unwrap();
    storage.sync_folder().unwrap();
    ["first", "second"].iter().for_each(|name| storage.write_file(name, b"whole").unwrap());
    let outcomes: Vec<_> = (0..40).map(|_| disk.image().after_power_cut(&mut random).storage()).collect();
    assert!(outcomes.iter().any(|after| after.read("first").is_err() && after.read("second").is_ok()));
    let torn = || outcomes.iter().map(|after| after.read("torn").unwrap());
    assert!(torn().any(|bytes| bytes.len() < 500) && torn().any(|bytes| bytes.contains(&0)));
}

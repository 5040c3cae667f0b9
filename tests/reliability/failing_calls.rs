//! Fails each storage call in turn.

use fastrand::Rng;
use trommel::Error;

use crate::disk::{Call, EXCUSE, Fault};
use crate::workload::{Log, Merging, Workload, assert_tidy, contents, disk_with_strangers, recover};
use crate::{Trying, scaled};

fn is_uncertain(error: &Error) -> bool {
    matches!(error, Error::CommitUncertain(_)) || matches!(error, Error::WriterStopped(cause) if is_uncertain(cause))
}

/// Says whether any call failed.
fn try_fault(workload: &Workload, merging: Merging, call: usize, fault: Fault, random: &mut Rng) -> bool {
    let (disk, mut log) = (disk_with_strangers(), Log::default());
    disk.plan(call, fault);
    let outcome = workload.run(&disk, &mut log);
    let mut allowed = log.allowed_after(disk.call_count());
    match &outcome {
        Err(error) => {
            assert!(error.to_string().contains(EXCUSE), "{error}");
            // A commit that fails in any other way has not happened.
            allowed.truncate(if is_uncertain(error) { 2 } else { 1 });
        }
        // A file that will not go is no failure, and neither is that of a merge which was called off.
        Ok(()) => assert!(merging == Merging::Racing || disk.failed().iter().all(|&call| call == Call::Remove)),
    }
    assert!(!disk.has_retried_sync());
    for _ in 0..3 {
        assert!(allowed.contains(&contents(&disk.image().after_power_cut(random))), "{outcome:?}");
    }
    let mended = disk.image().after_kill();
    let found = contents(&mended);
    assert!(allowed.contains(&found), "{outcome:?}");
    let recovered = recover(&mended, found);
    assert_eq!(contents(&mended.image().after_power_cut(random)), recovered);
    assert_tidy(&mended);
    !disk.failed().is_empty()
}

#[test]
fn a_failure_reaches_the_caller_and_spares_the_last_commit() {
    const FAULTS: [Fault; 4] = [Fault::Once, Fault::OnceAfterWorking, Fault::ForGood, Fault::Full];
    let mut runs = 0;
    for seed in 0..scaled(3, 6) {
        let mut random = Rng::with_seed(seed as u64);
        let merging = [Merging::Inline, Merging::Awaited, Merging::Racing][seed % 3];
        let (workload, sound) = (Workload::new(&mut random, merging), disk_with_strangers());
        workload.run(&sound, &mut Log::default()).unwrap();
        for call in 0..sound.call_count() {
            for &fault in FAULTS.iter().cycle().skip(call + seed).take(scaled(1, FAULTS.len())) {
                let _trying = Trying(format!("seed {seed}, with {fault:?} at call {call}"));
                runs += usize::from(try_fault(&workload, merging, call, fault, &mut random));
            }
        }
    }
    println!("{runs} runs with failing calls");
}

//! The promises of docs/reliability.md: power loss, failing calls, damage, concurrency and limits.
//!
//! With `TROMMEL_LONG_TESTS` set they run at full size, and print their counts under `--nocapture`.

mod answers;
mod concurrency;
mod corpus;
mod damage;
mod disk;
mod failing_calls;
mod forgery;
mod limits;
mod power_loss;
mod salvage;
mod structure;
mod workload;

fn is_long() -> bool {
    std::env::var_os("TROMMEL_LONG_TESTS").is_some()
}

/// How much of something to try.
fn scaled<T>(quick: T, long: T) -> T {
    if is_long() { long } else { quick }
}

/// Prints what was being tried if a panic passes through.
struct Trying(String);

impl Drop for Trying {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("while trying {}", self.0);
        }
    }
}

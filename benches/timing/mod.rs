//! What the benchmarks measure with.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

pub const ROUNDS: usize = 5;

/// What `run` gives, and the user and system time in seconds of the processes that it waits for.
pub fn children<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let used = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = used();
    (run(), used() - before)
}

pub fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times = Vec::from_iter(times);
    let middle = times.len() / 2;
    *times.select_nth_unstable_by(middle, f64::total_cmp).1
}

//! What the benchmarks measure with.

// Each benchmark uses only some of these.
#![allow(dead_code)]

use std::io::read_to_string;
use std::process::{Command, Stdio};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use wait4::Wait4;

pub const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Usage {
    /// User and system time.
    pub seconds: f64,
    /// The peak of resident memory.
    pub bytes: u64,
}

/// Each command's output and median usage, over rounds in which they run one after the other.
pub fn in_turn<const N: usize>(mut commands: [Command; N], rounds: usize) -> [(String, Usage); N] {
    let run = |command: &mut Command| {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (printed, end) = (read_to_string(child.stdout.take().unwrap()).unwrap(), child.wait4().unwrap());
        assert!(end.status.success(), "{command:?} failed");
        (printed, end.rusage)
    };
    let rounds = Vec::from_iter((0..rounds).map(|_| commands.each_mut().map(run)));
    std::array::from_fn(|side| {
        let used = rounds.iter().map(|round| round[side].1);
        let seconds = median(used.clone().map(|used| (used.utime + used.stime).as_secs_f64()));
        (rounds[0][side].0.clone(), Usage { seconds, bytes: median(used.map(|used| used.maxrss as f64)) as u64 })
    })
}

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

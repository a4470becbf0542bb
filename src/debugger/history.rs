//! The checkpoints of a run: when one is taken, and which go when memory is short.

use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::vm::{Checkpoint, Ledger, Vm};

/// Of CPU time. A step back replays half of it on average.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(75);

/// An interval is also at least this many times what a checkpoint costs.
const WORK_PER_COST: u32 = 24;

/// A VM that has only waited is not worth saving again.
const FEWEST_TICKS: u64 = 20_000;

/// Where a step back is likely, a checkpoint is left this many ticks before.
const NEAR: u64 = 48 << 10;

pub struct History {
    /// In order. The first is from before the run, and stays.
    checkpoints: Vec<Checkpoint>,
    ledger: Ledger,
    /// In bytes.
    budget: usize,
    /// The tick of the checkpoint that the VM has passed last, and the CPU time when it did.
    passed: (u64, Duration),
    /// What taking one has lately cost.
    cost: Duration,
}

impl History {
    pub fn new(vm: &mut Vm, budget: usize) -> History {
        let ledger = Ledger::default();
        History {
            checkpoints: vec![vm.checkpoint(&ledger)],
            ledger,
            budget,
            passed: (0, cpu_time()),
            cost: Duration::ZERO,
        }
    }

    pub fn count(&self) -> usize {
        self.checkpoints.len()
    }

    pub fn bytes(&self) -> usize {
        self.ledger.bytes()
    }

    /// The latest that is of this tick or an earlier one.
    pub fn at_or_before(&self, tick: u64) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.partition_point(|checkpoint| checkpoint.tick <= tick) - 1]
    }

    /// The tick at which one more would spare each step back from this tick a long replay.
    pub fn wanted_before(&self, tick: u64) -> Option<u64> {
        (tick - self.at_or_before(tick).tick > 2 * NEAR).then(|| tick - NEAR)
    }

    /// One that lies a few on from the first tick, and not after the second, unless there are only a few between them.
    pub fn stage(&self, from: u64, to: u64) -> Option<&Checkpoint> {
        const FEW: usize = 4;
        let [first, end] =
            [from, to].map(|tick| self.checkpoints.partition_point(|checkpoint| checkpoint.tick <= tick));
        self.checkpoints[..end].get(first + FEW)
    }

    pub fn restore(&mut self, vm: &mut Vm, tick: u64) {
        vm.restore(self.at_or_before(tick));
        self.passed = (vm.tick, cpu_time());
    }

    /// For the end of each slice.
    pub fn take_if_due(&mut self, vm: &mut Vm) {
        let (latest, now) = (self.at_or_before(vm.tick).tick, cpu_time());
        if latest != self.passed.0 {
            self.passed = (latest, now);
        }
        // A replay adds them only where they have been thinned out.
        let is_replay = self.checkpoints.last().is_some_and(|last| last.tick > vm.tick);
        let interval = SHORTEST_INTERVAL.max(self.cost * WORK_PER_COST) * if is_replay { 2 } else { 1 };
        if vm.tick - latest >= FEWEST_TICKS && now - self.passed.1 >= interval {
            self.take(vm);
            self.cost = (self.cost + (self.passed.1 - now)) / 2;
        }
    }

    pub fn take(&mut self, vm: &mut Vm) {
        if let Err(place) = self.checkpoints.binary_search_by_key(&vm.tick, |checkpoint| checkpoint.tick) {
            self.checkpoints.insert(place, vm.checkpoint(&self.ledger));
        }
        while self.bytes() > self.budget
            && let Some(index) = most_dispensable(&Vec::from_iter(self.checkpoints.iter().map(|it| it.tick)), vm.tick)
        {
            self.checkpoints.remove(index);
        }
        self.passed = (vm.tick, cpu_time());
    }
}

/// The one whose loss leaves the smallest gap for its distance from now. Never the first, nor that of now.
fn most_dispensable(ticks: &[u64], now: u64) -> Option<usize> {
    let loss = |index: usize| {
        let gap = ticks.get(index + 1).map_or(ticks[index].max(now), |&next| next) - ticks[index - 1];
        // The root keeps the oldest part of a long run from being left with nearly none.
        gap as f64 / (ticks[index].abs_diff(now) as f64).sqrt()
    };
    (1..ticks.len()).filter(|&index| ticks[index] != now).min_by(|&one, &other| loss(one).total_cmp(&loss(other)))
}

/// Unlike the time of day, it says nothing of waits or of a busy machine.
fn cpu_time() -> Duration {
    let used = getrusage(UsageWho::RUSAGE_SELF).map(|usage| usage.user_time() + usage.system_time());
    Duration::from_micros(used.map_or(0, |time| time.num_microseconds() as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_thin_out_with_age() {
        let mut ticks = vec![0];
        for now in 1..=10_000 {
            ticks.push(now);
            if ticks.len() > 50 {
                ticks.remove(most_dispensable(&ticks, now).unwrap());
            }
        }
        let gaps = Vec::from_iter(ticks.windows(2).map(|pair| pair[1] - pair[0]));
        assert_eq!((ticks[0], ticks[49]), (0, 10_000));
        assert!(gaps[48] < 20 && gaps[0] > 10 * gaps[48] && gaps.iter().all(|&gap| gap < 1000), "{gaps:?}");
    }
}

//! Steering the schedule: a thread is held at a chosen point until the others have gone as far as they can.

use super::{Blocker, Status};
use crate::vm::Vm;
use crate::vm::config::HoldPoint;
use crate::vm::ids::ThreadId;

/// Of the virtual clock. The others may be spinning until the thread goes on.
const LONGEST_HOLD: u64 = 10_000_000_000;
/// Threads that sleep are waited for, really, until the hold is this old.
const LONGEST_IDLE_HOLD: u64 = 2_000_000_000;

impl Vm {
    /// True if the current thread has been blocked. Each hold acts once.
    pub(in crate::vm) fn hold_at(&mut self, point: HoldPoint, class: &str) -> bool {
        let index = self.config.holds.iter().position(|hold| hold.point == point && hold.class == class);
        let acts = index.is_some_and(|index| self.scheduler.spent_holds.insert(index));
        if acts {
            self.block(Blocker::Held, Some(LONGEST_HOLD));
        }
        acts
    }

    /// For when no thread is ready. `next_deadline` is the earliest of any thread.
    pub(super) fn end_a_hold(&mut self, next_deadline: Option<u64>) {
        let has_sleeper_to_wait_for = |thread: ThreadId| match self.threads[thread].status {
            Status::Blocked { blocker: Blocker::Held, deadline: Some(end) } => {
                next_deadline.is_some_and(|next| next <= end - LONGEST_HOLD + LONGEST_IDLE_HOLD)
            }
            _ => false,
        };
        if self.has_waiters(Blocker::Held) && !self.live_threads().any(has_sleeper_to_wait_for) {
            self.wake_one(Blocker::Held);
        }
    }
}

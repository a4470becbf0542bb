//! Continuations, on which the JDK builds virtual threads. Each is a thread of the VM, a *fiber*, which runs only
//! while a carrier is blocked on its behalf.

use super::life::MOST_THREADS;
use super::{Blocker, Status};
use crate::vm::Vm;
use crate::vm::ids::ThreadId;
use crate::vm::jdk::VM_ID;
use crate::vm::procedure::{Activity, Flow, Stop};
use crate::vm::script::{Line, Script};
use crate::vm::value::{Ref, Slot};

/// From this release on, a virtual thread gives up its carrier while it holds or waits for a monitor.
const FIRST_WITHOUT_MONITOR_PINS: u32 = 24;

/// Their stacks lie outside the heap, so `-Xmx` does not bound them.
const MOST_LIVE_FIBERS: usize = 1 << 20;

#[derive(Debug, Default, Clone, Copy)]
pub struct Fiber {
    pub carrier: Option<ThreadId>,
    /// How many critical sections it is in.
    pub(in crate::vm) pins: u32,
}

/// Why a fiber cannot give up its carrier, in the JDK's numbers.
#[derive(Clone, Copy)]
enum Pin {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

/// `kept[0]` is the `Continuation`.
const LIFE: &[Line] = &[
    |vm, script| {
        vm.static_call("jdk/internal/vm/Continuation", "enter", &[script.kept[0].into(), false.into()]).map(Some)
    },
    |vm, _| {
        vm.unmount();
        Ok(None)
    },
];

impl Vm {
    /// `None` for null, and for one that has not started.
    pub(in crate::vm) fn fiber_of(&self, continuation: Ref) -> Option<ThreadId> {
        Some(ThreadId::from_raw(self.get::<u32>(continuation, VM_ID).checked_sub(1)?))
            .filter(|&id| id < self.threads.next_idx())
    }

    /// For a native: runs the continuation until it yields or ends.
    pub(in crate::vm) fn mount(&mut self, continuation: Ref) -> Flow {
        let (carrier, chunk) = (self.current, self.initialized_boot_class("jdk/internal/vm/StackChunk")?);
        let id = match self.fiber_of(continuation) {
            Some(id) => id,
            // An error would go to the carrier, and whoever waits for the virtual thread would wait for ever.
            None if self.scheduler.live.len() >= MOST_LIVE_FIBERS => {
                return Err(self.fail(format!("the program has more than {MOST_LIVE_FIBERS} virtual threads at once")));
            }
            None if self.threads.len() >= MOST_THREADS => {
                return Err(self.fail(format!("the program has started more than {MOST_THREADS} threads")));
            }
            None => {
                let mut script = Script::new(Activity::Thread, LIFE, |_, _, _| Ok(Stop::Yield));
                script.kept[0] = continuation;
                let id = self.spawn(script, None)?;
                (self.threads[id].is_daemon, self.threads[id].fiber) = (true, Some(Fiber::default()));
                self.set(continuation, VM_ID, id.raw() + 1);
                // The JDK tells by this that it has started.
                let tail = self.new_object(chunk);
                self.set(continuation, "tail", tail);
                id
            }
        };
        let object = self.threads[carrier].acting_as;
        self.threads[carrier].mounted = Some(id);
        let thread = &mut self.threads[id];
        (thread.object, thread.acting_as) = (object, object);
        thread.fiber.iter_mut().for_each(|fiber| fiber.carrier = Some(carrier));
        self.set(object, "notified", false);
        self.hand_over_to(id);
        Err(self.block(Blocker::Carrying(id), None).finally())
    }

    fn unmount(&mut self) {
        let thread = self.thread_mut();
        let acting_as = thread.acting_as;
        if let Some(carrier) = thread.fiber.as_mut().and_then(|fiber| fiber.carrier.take()) {
            (self.threads[carrier].acting_as, self.threads[carrier].mounted) = (acting_as, None);
            self.hand_over_to(carrier);
        }
    }

    /// For a native: gives zero once the fiber runs again, or at once the reason why it cannot stop.
    pub(in crate::vm) fn yield_continuation(&mut self) -> Flow {
        if let Some(pin) = self.pin() {
            return Ok((pin as i32).into());
        }
        self.unmount();
        Err(self.block(Blocker::Unmounted(self.current), None).then(|_, _| Ok(Slot(0))))
    }

    /// Zero if there is none.
    pub(in crate::vm) fn pin_number(&mut self) -> i32 {
        self.pin().map_or(0, |pin| pin as i32)
    }

    fn pin(&mut self) -> Option<Pin> {
        let thread = self.thread();
        let mut between = thread.frames.iter().skip(1).rev().skip_while(|frame| frame.is_procedure()).skip(1);
        if thread.fiber.is_none_or(|fiber| fiber.pins > 0) {
            return Some(Pin::CriticalSection);
        } else if between.any(|frame| frame.is_procedure() || self.methods[frame.method].is_native()) {
            return Some(Pin::Native);
        }
        // The object of each monitor that a frame holds is in one of its slots.
        let mut objects = Vec::new();
        if self.version() < FIRST_WITHOUT_MONITOR_PINS {
            self.frame_roots(self.current, &mut objects);
        }
        objects
            .into_iter()
            .any(|object| !object.is_null() && self.monitor_owner(object) == Some(self.current))
            .then_some(Pin::Monitor)
    }

    /// Frees the carrier of a fiber that is about to wait at a monitor, if the JDK expects that. The JDK then sees to
    /// the time limit.
    pub(super) fn preempt(&mut self, blocker: Blocker, nanos: Option<u64>) -> bool {
        let state = match (blocker, nanos) {
            (Blocker::Monitor(_), _) => "BLOCKING",
            (Blocker::Notification(_), None) => "WAITING",
            (Blocker::Notification(_), Some(_)) => "TIMED_WAITING",
            _ => return false,
        };
        let is_loading = self.thread().activities().any(|activity| matches!(activity, Activity::Load { .. }));
        if self.thread().fiber.is_none()
            || self.version() < FIRST_WITHOUT_MONITOR_PINS
            || is_loading
            || self.pin().is_some()
        {
            return false;
        }
        let object = self.thread().object;
        self.set(object, "state", self.state_named(object, state));
        self.set(object, "timeout", Slot(nanos.unwrap_or_default().div_ceil(1_000_000)));
        self.unmount();
        true
    }

    fn state_named(&self, thread: Ref, name: &str) -> i32 {
        self.get_static(self.class_of(thread), name).unwrap_or_default()
    }

    /// For a fiber that has been woken and has no carrier: asks the JDK to find it one.
    pub(super) fn ask_for_carrier(&mut self, id: ThreadId, was_waiting_for: Blocker) {
        let object = self.threads[id].object;
        self.threads[id].status = Status::Blocked { blocker: Blocker::Unmounted(id), deadline: None };
        if matches!(was_waiting_for, Blocker::Notification(_)) {
            self.set(object, "notified", true);
            if ["WAIT", "TIMED_WAIT"]
                .iter()
                .any(|name| self.state_named(object, name) == self.get::<i32>(object, "state"))
            {
                self.set(object, "state", self.state_named(object, "BLOCKED"));
            }
        }
        if !self.get::<bool>(object, "onWaitingList") {
            let next = std::mem::replace(&mut self.scheduler.to_unblock, object);
            self.set(object, "onWaitingList", true);
            self.set(object, "next", next);
            self.wake_all(Blocker::Fibers);
        }
    }

    /// For a native: the virtual threads that can go on, linked by their `next` field.
    pub(in crate::vm) fn take_threads_to_unblock(&mut self) -> Flow {
        let first = std::mem::take(&mut self.scheduler.to_unblock).non_null();
        first.map(Slot::from).ok_or_else(|| self.block(Blocker::Fibers, None))
    }
}

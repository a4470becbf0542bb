//! Green threads: one OS thread runs them all.

mod continuations;
mod holds;
mod life;
mod monitors;
mod scheduler;

pub use continuations::Fiber;
pub(super) use life::EXIT;
pub(super) use monitors::LockWord;
pub(super) use scheduler::Scheduler;

use crate::vm::Vm;
use crate::vm::ids::{ClassId, StackId, ThreadId};
use crate::vm::interpreter::{Frame, FrameFlags};
use crate::vm::loading::OpenRequest;
use crate::vm::procedure::{Activity, Outcome, Procedure};
use crate::vm::value::{Ref, Slot};

#[derive(Clone)]
pub struct Thread {
    /// Its `java.lang.Thread`. Null early in boot, and once the thread has ended.
    pub object: Ref,
    pub status: Status,
    pub is_daemon: bool,
    /// `None` for the main thread.
    pub origin: Option<Origin>,
    /// If it runs a continuation, which for a program means that it is a virtual thread.
    pub fiber: Option<Fiber>,
    /// The fiber that it is the carrier of.
    mounted: Option<ThreadId>,
    /// What `Thread.currentThread` gives.
    pub(super) acting_as: Ref,
    /// Kept when it ends, since events outlive the object.
    last_name: String,
    /// Outermost first.
    pub(super) frames: Vec<Frame>,
    pub(super) slots: Vec<Slot>,
    /// One for each procedure frame, but for the one that is taking a step.
    pub(super) procedures: Vec<Box<dyn Procedure>>,
    /// For the top frame: a procedure is told it, and a Java frame unwinds if it is an exception.
    pub(super) outcome: Outcome,
    pub(super) limits: StackLimits,
    pub(super) requests: Vec<OpenRequest>,
    /// `LockSupport`'s.
    pub(super) has_permit: bool,
    /// For the JDKs that do not keep it in a field.
    is_interrupted: bool,
    pub(super) scoped_value_cache: Ref,
    /// What `Thread.stop` wants it to throw.
    pub(super) stopped_with: Ref,
    pub(super) is_suspended: bool,
}

/// Where a thread was started, as an event would tell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub thread: ThreadId,
    pub seq: u64,
    pub tick: u64,
    pub stack: Option<StackId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    /// In the scheduler's queue.
    Ready,
    /// `deadline` is in the VM's nanoseconds.
    Blocked {
        blocker: Blocker,
        deadline: Option<u64>,
    },
    Ended,
}

/// What a thread waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Blocker {
    /// To enter this object's monitor.
    Monitor(Ref),
    /// In `Object.wait`.
    Notification(Ref),
    Sleep,
    Park,
    /// At step 2.
    Init(ClassId),
    /// For the collector to clear a reference.
    References,
    Input,
    /// For a socket, a pipe, a selector or a child process.
    Descriptor,
    /// For the last thread that is no daemon to end.
    OtherThreads,
    /// For this fiber to yield or end.
    Carrying(ThreadId),
    /// This fiber waits for the JDK to give it a carrier.
    Unmounted(ThreadId),
    /// For a fiber to be woken that has no carrier.
    Fibers,
    /// By `Thread.suspend`.
    Suspended,
    /// By one of the configuration's holds.
    Held,
}

/// A call past either of these is a `StackOverflowError`.
#[derive(Debug, Clone, Copy)]
pub(super) struct StackLimits {
    pub frames: usize,
    pub slots: usize,
}

impl StackLimits {
    /// About as deep as HotSpot gets with a stack of this many bytes.
    fn for_size(bytes: u64) -> StackLimits {
        let bytes = bytes.clamp(128 << 10, 1 << 30) as usize;
        StackLimits { frames: bytes / 48, slots: bytes / 2 }
    }
}

impl Thread {
    pub(super) fn push_procedure(&mut self, procedure: Box<dyn Procedure>, base: u32, flags: FrameFlags) {
        self.frames.push(Frame::of_procedure(base, flags));
        self.procedures.push(procedure);
        self.outcome = Ok(Slot::VOID);
    }

    /// How many frames it has, procedures included.
    pub fn depth(&self) -> u32 {
        self.frames.len() as u32
    }

    /// What its procedures are doing, innermost first.
    pub fn activities(&self) -> impl Iterator<Item = Activity> {
        self.procedures.iter().rev().map(|procedure| procedure.activity())
    }
}

impl Vm {
    pub fn thread_name(&self, thread: ThreadId) -> String {
        let thread = &self.threads[thread];
        match self.optional_string(self.get(thread.object, "name")) {
            Some(name) if name.is_empty() => format!("#{}", self.get::<i64>(thread.object, "tid")),
            name => name.unwrap_or_else(|| thread.last_name.clone()),
        }
    }

    /// The `Thread` of its carrier, or its own.
    pub(super) fn carrier_object(&self, thread: ThreadId) -> Ref {
        self.threads[self.threads[thread].fiber.and_then(|fiber| fiber.carrier).unwrap_or(thread)].object
    }

    /// Those that have started and not ended, oldest first.
    pub fn live_threads(&self) -> impl Iterator<Item = ThreadId> {
        self.scheduler.live.iter().copied()
    }

    pub(super) fn thread_roots(&mut self) -> Vec<Ref> {
        let mut roots = Vec::new();
        for id in Vec::from_iter(self.live_threads()) {
            self.frame_roots(id, &mut roots);
            let thread = &self.threads[id];
            roots.extend([thread.object, thread.acting_as, thread.scoped_value_cache, thread.stopped_with]);
            roots.extend(thread.outcome.err().map(|thrown| thrown.0));
            roots.extend(thread.procedures.iter().flat_map(|procedure| procedure.roots()));
            roots.extend(thread.activities().filter_map(|activity| match activity {
                Activity::Load { loader, .. } | Activity::Define { loader, .. } => Some(self.loaders[loader].object),
                Activity::Link { class, .. } | Activity::Resolve { class, .. } | Activity::Init { class, .. } => {
                    Some(self.classes[class].mirror)
                }
                _ => None,
            }));
        }
        roots
    }
}

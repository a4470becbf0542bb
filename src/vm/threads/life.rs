//! Starting, interrupting and ending threads, and keeping their `java.lang.Thread`s informed.

use super::{Blocker, Origin, StackLimits, Status, Thread};
use crate::vm::Vm;
use crate::vm::host::Stream;
use crate::vm::ids::ThreadId;
use crate::vm::interpreter::FrameFlags;
use crate::vm::jdk::THREAD;
use crate::vm::procedure::{Activity, Flow, Stop};
use crate::vm::script::{Line, Script};
use crate::vm::value::{Ref, Slot};

const DEFAULT_STACK_SIZE: u64 = 1 << 20;
/// That the program may start in one run. Events name them, so some hundred bytes of each are kept.
pub(super) const MOST_THREADS: usize = 1 << 22;
/// With the VM's own, which must still be able to end the run. A lock word can name no more.
const MOST_THREAD_IDS: usize = (1 << 24) - 1;

/// At one time, virtual ones apart. Their stacks lie outside the heap, so `-Xmx` does not bound them.
const MOST_LIVE_THREADS: usize = 1 << 15;

/// Lets the JDK tidy up after the current thread.
pub const EXIT: Line = |vm, _| {
    let class = vm.boot_class(THREAD)?;
    Ok(Some(Stop::Call(vm.method_named(class, "exit", "()V")?, vec![vm.thread().object.into()])))
};

const LIFE: &[Line] = &[
    |vm, _| {
        let class = vm.boot_class(THREAD)?;
        vm.virtual_call(class, ("run", "()V"), vm.thread().object, &[]).map(Some)
    },
    EXIT,
    |vm, _| vm.announce_end_of_thread().map(|()| None),
];

impl Vm {
    pub(in crate::vm) fn spawn(&mut self, script: Script, stack_size: Option<u64>) -> Flow<ThreadId> {
        if self.threads.len() >= MOST_THREAD_IDS {
            return Err(self.out_of_memory("unable to create native thread"));
        }
        let origin = self.threads.get(self.current).map(|_| {
            let stack = self.intern_stack(self.current);
            Origin { thread: self.current, seq: self.events.seq(), tick: self.tick, stack }
        });
        let mut thread = Thread {
            origin,
            object: Ref::NULL,
            status: Status::Ready,
            is_daemon: false,
            fiber: None,
            mounted: None,
            acting_as: Ref::NULL,
            last_name: if self.threads.is_empty() { "main" } else { "DestroyJavaVM" }.to_owned(),
            frames: Vec::new(),
            slots: Vec::new(),
            procedures: Vec::new(),
            outcome: Ok(Slot::VOID),
            limits: StackLimits::for_size(stack_size.or(self.config.stack_size).unwrap_or(DEFAULT_STACK_SIZE)),
            requests: Vec::new(),
            has_permit: false,
            is_interrupted: false,
            scoped_value_cache: Ref::NULL,
            stopped_with: Ref::NULL,
            is_suspended: false,
        };
        thread.push_procedure(Box::new(script), 0, FrameFlags::empty());
        let id = self.threads.push(thread);
        self.scheduler.live.insert(id);
        self.make_ready(id);
        Ok(id)
    }

    /// `Thread.start`.
    pub(in crate::vm) fn start_thread(&mut self, object: Ref) -> Flow<()> {
        let on_exception = |vm: &mut Vm, script: &mut Script, exception| {
            if script.exceptions > 1 { Ok(vm.drop_uncaught(exception)) } else { vm.dispatch_uncaught(exception) }
        };
        let platform_threads = || self.live_threads().filter(|&id| self.threads[id].fiber.is_none());
        let is_crowded =
            self.scheduler.live.len() >= MOST_LIVE_THREADS && platform_threads().count() >= MOST_LIVE_THREADS;
        if is_crowded || self.threads.len() >= MOST_THREADS {
            return Err(self.out_of_memory("unable to create native thread"));
        }
        let fields = self.thread_fields(object);
        let stack_size = u64::try_from(self.get::<i64>(fields, "stackSize")).ok().filter(|&size| size > 0);
        let id = self.spawn(Script::new(Activity::Thread, LIFE, on_exception), stack_size)?;
        self.threads[id].is_daemon = self.get(fields, "daemon");
        self.bind_thread(id, object);
        self.publish_status(id);
        Ok(())
    }

    pub(in crate::vm) fn bind_thread(&mut self, thread: ThreadId, object: Ref) {
        (self.threads[thread].object, self.threads[thread].acting_as) = (object, object);
        self.set(object, "eetop", i64::from(thread.raw()) + 1);
    }

    /// `None` unless it is alive. While a carrier has a fiber, that is what waits and is woken in its name.
    pub(in crate::vm) fn thread_of(&self, object: Ref) -> Option<ThreadId> {
        let id = ThreadId::from_raw(u32::try_from(self.get::<i64>(object, "eetop") - 1).ok()?);
        self.threads.get(id).map(|thread| thread.mounted.unwrap_or(id))
    }

    /// Where the JDK keeps a thread's status, priority and the like.
    pub(in crate::vm) fn thread_fields(&self, object: Ref) -> Ref {
        if self.version() >= 19 { self.get(object, "holder") } else { object }
    }

    /// Sets what `Thread.getState` reads: JVMTI's state bits.
    pub(in crate::vm) fn publish_status(&mut self, thread: ThreadId) {
        let Thread { status, fiber, .. } = self.threads[thread];
        let object = if fiber.is_some() && status == Status::Ended { Ref::NULL } else { self.carrier_object(thread) };
        let bits = match status {
            Status::Ended => 0x2,
            Status::Blocked { blocker: Blocker::Monitor(_), .. } => 0x401,
            Status::Blocked { blocker: Blocker::Sleep, .. } => 0xE1,
            Status::Blocked { blocker: Blocker::Notification(_), deadline } => deadline.map_or(0x191, |_| 0x1A1),
            Status::Blocked { blocker: Blocker::Park, deadline } => deadline.map_or(0x291, |_| 0x2A1),
            _ => 0x5,
        };
        self.set(self.thread_fields(object), "threadStatus", bits);
    }

    pub(in crate::vm) fn dispatch_uncaught(&mut self, exception: Ref) -> Flow<Stop> {
        let (class, method) = (self.boot_class(THREAD)?, ("dispatchUncaughtException", "(Ljava/lang/Throwable;)V"));
        self.virtual_call(class, method, self.thread().object, &[exception.into()])
    }

    /// For what the handler of uncaught exceptions throws itself.
    pub(in crate::vm) fn drop_uncaught(&mut self, exception: Ref) -> Stop {
        let (class, thread) = (self.classes[self.class_of(exception)].binary_name(), self.thread_name(self.current));
        self.complain(&format!(
            "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{thread}\"\n"
        ));
        Stop::Yield
    }

    /// If the standard error is closed there is nobody to tell.
    pub(in crate::vm) fn complain(&mut self, text: &str) {
        let _ = self.host.print(Stream::Err, text.as_bytes());
    }

    /// Wakes those who join it, under its monitor as they expect.
    pub(in crate::vm) fn announce_end_of_thread(&mut self) -> Flow<()> {
        let object = self.thread().object;
        self.enter_monitor(object)?;
        self.set(object, "eetop", 0i64);
        self.wake_all(Blocker::Notification(object));
        self.exit_monitor(object)
    }

    /// For a thread that has no frames left.
    pub(super) fn retire_current_thread(&mut self) {
        let id = self.current;
        self.threads[id].last_name = self.thread_name(id);
        self.threads[id].status = Status::Ended;
        self.publish_status(id);
        let thread = &mut self.threads[id];
        (thread.object, thread.acting_as, thread.frames, thread.slots) = Default::default();
        self.scheduler.live.remove(&id);
        if !self.threads[id].is_daemon {
            self.wake_all(Blocker::OtherThreads);
        }
    }

    pub(in crate::vm) fn has_user_threads(&self) -> bool {
        self.live_threads().any(|thread| !self.threads[thread].is_daemon)
    }

    pub(in crate::vm) fn interrupt(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        (thread.is_interrupted, thread.has_permit) = (true, true);
        if let Status::Blocked { blocker: Blocker::Notification(_) | Blocker::Sleep | Blocker::Park, .. } =
            thread.status
        {
            self.wake(id);
        }
    }

    pub(in crate::vm) fn is_interrupted(&mut self, thread: ThreadId, clear: bool) -> bool {
        let Thread { object, is_interrupted, .. } = self.threads[thread];
        let was = if self.version() >= 14 { self.get(object, "interrupted") } else { is_interrupted };
        if was && clear {
            self.threads[thread].is_interrupted = false;
            if self.version() >= 14 {
                self.set(object, "interrupted", false);
            }
        }
        was
    }

    pub(in crate::vm) fn throw_if_interrupted(&mut self, message: Option<&str>) -> Flow<()> {
        if self.is_interrupted(self.current, true) {
            return Err(self.raise("java/lang/InterruptedException", message.map(str::to_owned)));
        }
        Ok(())
    }
}

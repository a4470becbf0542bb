//! Which thread runs, and the virtual clock. Both depend only on the seed, the ticks and the host's answers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{Blocker, Status};
use crate::vm::Vm;
use crate::vm::host::{File, Interest};
use crate::vm::ids::ThreadId;
use crate::vm::procedure::Stop;
use crate::vm::value::Ref;

/// The ticks that a thread may run before another gets its turn.
const QUANTUM: Range<u64> = 10_000..30_000;
const NANOS_PER_TICK: u64 = 25;
/// While threads run, the ticks between two looks at descriptors and signals.
const BETWEEN_LOOKS: u64 = 20_000;
const DEFAULT_PATIENCE: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Scheduler {
    /// The current thread's turn ends at the first call or backward branch from this tick on.
    pub switch_at: u64,
    pub main_group: Ref,
    /// The first of the virtual threads that the JDK must be told can go on.
    pub(super) to_unblock: Ref,
    pub(super) live: BTreeSet<ThreadId>,
    ready: VecDeque<ThreadId>,
    /// Longest waiting first.
    waiting: FxHashMap<Blocker, VecDeque<ThreadId>>,
    deadlines: BTreeSet<(u64, ThreadId)>,
    /// What the threads that wait on descriptors want of them.
    interests: BTreeMap<ThreadId, Vec<Interest>>,
    /// The tick of the next look at descriptors and signals.
    look_at: u64,
    patience: Duration,
    /// Of the live threads.
    accounts: FxHashMap<ThreadId, Account>,
    /// The tick at which the current thread took over.
    running_since: u64,
    /// The most platform threads that were live as one of them ended.
    pub most_threads: usize,
    /// Entries into a monitor beyond those that its lock word can count.
    pub(super) extra_entries: FxHashMap<Ref, u32>,
    pub(super) spent_holds: BTreeSet<usize>,
    random: fastrand::Rng,
    /// Where the clock started.
    origin: u64,
    /// The time for which all threads have waited.
    idle: u64,
    /// Nanoseconds since 1970 when the clock showed zero.
    epoch: u64,
}

/// What a thread has done, for the management beans.
#[derive(Default, Clone, Copy)]
pub struct Account {
    /// Of the virtual clock.
    pub running_nanos: u64,
    /// How often it has waited to enter a monitor.
    pub blocks: u64,
    /// How often it has slept, parked or waited for a notification.
    pub waits: u64,
}

impl Scheduler {
    pub fn new(seed: u64) -> Scheduler {
        let mut random = fastrand::Rng::with_seed(seed);
        Scheduler {
            switch_at: 0,
            main_group: Ref::NULL,
            to_unblock: Ref::NULL,
            live: BTreeSet::new(),
            ready: VecDeque::new(),
            waiting: FxHashMap::default(),
            deadlines: BTreeSet::new(),
            interests: BTreeMap::new(),
            look_at: 0,
            patience: DEFAULT_PATIENCE,
            accounts: FxHashMap::default(),
            running_since: 0,
            most_threads: 0,
            extra_entries: FxHashMap::default(),
            spent_holds: BTreeSet::new(),
            idle: 0,
            origin: random.u64(1 << 32..1 << 44),
            random,
            epoch: 0,
        }
    }
}

impl Vm {
    /// How long `Vm::run` may wait before it comes back to its caller. It has no effect on the program.
    pub fn set_patience(&mut self, patience: Duration) {
        self.scheduler.patience = patience;
    }

    /// `System.nanoTime`.
    pub(in crate::vm) fn now(&self) -> u64 {
        self.scheduler.origin + self.scheduler.idle + self.tick * NANOS_PER_TICK
    }

    /// The date goes with the ticks, but no file may seem to have been written in the future.
    pub(in crate::vm) fn nanos_since_1970(&mut self) -> u64 {
        if std::mem::take(&mut self.host.newest_change) > self.scheduler.epoch + self.now() {
            self.catch_up_with_date();
        }
        self.scheduler.epoch + self.now()
    }

    /// On the program's clock.
    pub fn uptime(&self) -> Duration {
        Duration::from_nanos(self.now() - self.scheduler.origin)
    }

    pub(in crate::vm) fn catch_up_with_date(&mut self) {
        self.scheduler.epoch = self.scheduler.epoch.max(self.host.nanos_since_1970().saturating_sub(self.now()));
    }

    /// Makes the current thread wait. Whatever gets the `Stop` is run again once the thread is woken.
    pub(in crate::vm) fn block(&mut self, blocker: Blocker, nanos: Option<u64>) -> Stop {
        let is_preempted = self.preempt(blocker, nanos);
        let nanos = nanos.filter(|_| !is_preempted);
        let (thread, deadline) = (self.current, nanos.map(|nanos| self.now().saturating_add(nanos)));
        self.scheduler.waiting.entry(blocker).or_default().push_back(thread);
        self.scheduler.deadlines.extend(deadline.map(|deadline| (deadline, thread)));
        self.threads[thread].status = Status::Blocked { blocker, deadline };
        let account = self.scheduler.accounts.entry(thread).or_default();
        account.blocks += u64::from(matches!(blocker, Blocker::Monitor(_)));
        account.waits += u64::from(matches!(blocker, Blocker::Notification(_) | Blocker::Sleep | Blocker::Park));
        self.publish_status(thread);
        Stop::Yield
    }

    /// As `block`, until one of the files is ready.
    pub(in crate::vm) fn block_on(&mut self, interests: Vec<Interest>, nanos: Option<u64>) -> Stop {
        let wants_input = interests.iter().any(|interest| interest.0 == File::Input);
        self.scheduler.interests.insert(self.current, interests);
        self.block(if wants_input { Blocker::Input } else { Blocker::Descriptor }, nanos)
    }

    /// For a file that is being closed.
    pub(in crate::vm) fn wake_those_waiting_on(&mut self, file: File) {
        let waiting = self.scheduler.interests.iter().filter(|(_, all)| all.iter().any(|interest| interest.0 == file));
        Vec::from_iter(waiting.map(|(&thread, _)| thread)).into_iter().for_each(|thread| self.wake(thread));
    }

    /// The program's clock, without the turns of other threads.
    pub fn time_of(&self, thread: ThreadId) -> Duration {
        Duration::from_nanos(self.account(thread).running_nanos + self.scheduler.idle)
    }

    pub(in crate::vm) fn account(&self, thread: ThreadId) -> Account {
        let mut account = self.scheduler.accounts.get(&thread).copied().unwrap_or_default();
        if thread == self.current {
            account.running_nanos += (self.tick - self.scheduler.running_since) * NANOS_PER_TICK;
        }
        account
    }

    /// The live threads that are not virtual, and that the program can see.
    pub(in crate::vm) fn platform_threads(&self) -> impl Iterator<Item = ThreadId> {
        self.live_threads().filter(|&id| self.threads[id].fiber.is_none() && !self.threads[id].object.is_null())
    }

    /// Whether a thread waits to read the standard input.
    pub fn is_waiting_for_input(&self) -> bool {
        self.has_waiters(Blocker::Input)
    }

    pub(super) fn has_waiters(&self, blocker: Blocker) -> bool {
        self.scheduler.waiting.contains_key(&blocker)
    }

    /// Does nothing to a thread that is not blocked.
    pub(in crate::vm) fn wake(&mut self, thread: ThreadId) {
        let Status::Blocked { blocker, deadline } = self.threads[thread].status else { return };
        let scheduler = &mut self.scheduler;
        if let Some(queue) = scheduler.waiting.get_mut(&blocker) {
            queue.iter().position(|&waiter| waiter == thread).map(|position| queue.remove(position));
            if queue.is_empty() {
                scheduler.waiting.remove(&blocker);
            }
        }
        deadline.map(|deadline| scheduler.deadlines.remove(&(deadline, thread)));
        scheduler.interests.remove(&thread);
        if self.threads[thread].fiber.is_some_and(|fiber| fiber.carrier.is_none()) {
            return self.ask_for_carrier(thread, blocker);
        }
        self.make_ready(thread);
        self.publish_status(thread);
    }

    /// Makes a thread, blocked or ready, the next to run.
    pub(super) fn hand_over_to(&mut self, thread: ThreadId) {
        self.wake(thread);
        self.scheduler
            .ready
            .pop_back_if(|&mut last| last == thread)
            .into_iter()
            .for_each(|thread| self.scheduler.ready.push_front(thread));
    }

    pub(super) fn make_ready(&mut self, thread: ThreadId) {
        if self.scheduler.ready.is_empty() {
            // On HotSpot a thread takes a while to get going, and programs have come to rely on it.
            self.start_turn();
        }
        self.scheduler.ready.push_back(thread);
        self.threads[thread].status = Status::Ready;
    }

    /// Wakes the thread that has waited longest, if there is one.
    pub(in crate::vm) fn wake_one(&mut self, blocker: Blocker) -> bool {
        let first = self.scheduler.waiting.get(&blocker).and_then(|queue| queue.front().copied());
        first.map(|thread| self.wake(thread)).is_some()
    }

    pub(in crate::vm) fn wake_all(&mut self, blocker: Blocker) {
        while self.wake_one(blocker) {}
    }

    /// At a call or a backward branch, which is also where a thread obeys `Thread.stop` and `Thread.suspend`.
    pub(in crate::vm) fn end_turn(&mut self) -> Stop {
        match std::mem::take(&mut self.thread_mut().stopped_with).non_null() {
            Some(exception) => self.throw(exception),
            None if self.thread().is_suspended => self.block(Blocker::Suspended, None),
            None => self.give_way(),
        }
    }

    /// Puts the current thread at the back of the queue.
    pub(in crate::vm) fn give_way(&mut self) -> Stop {
        self.wake_those_due();
        self.look_outside_if_due();
        self.make_ready(self.current);
        Stop::Yield
    }

    fn wake_those_due(&mut self) {
        while let Some(&(_, thread)) = self.scheduler.deadlines.first().filter(|(deadline, _)| *deadline <= self.now())
        {
            self.wake(thread);
        }
    }

    fn look_outside_if_due(&mut self) {
        if self.tick >= self.scheduler.look_at {
            self.scheduler.look_at = self.tick + BETWEEN_LOOKS;
            self.wait_for_news(Some(0));
        }
    }

    /// It leaves no trace if patience runs out.
    fn wait_for_news(&mut self, nanos: Option<u64>) {
        let all = self.scheduler.interests.iter().flat_map(|(&thread, all)| all.iter().map(move |&one| (thread, one)));
        let (threads, interests): (Vec<_>, Vec<_>) = all.unzip();
        let Some(news) = self.host.wait(&interests, nanos, self.scheduler.patience) else { return };
        self.scheduler.idle += news.nanos;
        self.wake_those_due();
        news.ready.into_iter().for_each(|index| self.wake(threads[index]));
        news.signals.into_iter().for_each(|number| self.deliver_signal(number));
    }

    fn start_turn(&mut self) {
        self.scheduler.switch_at = self.tick + self.scheduler.random.u64(QUANTUM);
    }

    /// For when the current thread cannot go on. False if no other can either, after a short real wait.
    pub(in crate::vm) fn schedule(&mut self) -> bool {
        let ticks = self.tick - std::mem::replace(&mut self.scheduler.running_since, self.tick);
        if ticks > 0 {
            self.scheduler.accounts.entry(self.current).or_default().running_nanos += ticks * NANOS_PER_TICK;
        }
        if self.thread().status == Status::Running {
            if self.thread().fiber.is_none() && self.scheduler.live.len() > self.scheduler.most_threads {
                self.scheduler.most_threads = self.scheduler.most_threads.max(self.platform_threads().count());
            }
            self.scheduler.accounts.remove(&self.current);
            self.retire_current_thread();
        }
        self.wake_those_due();
        self.look_outside_if_due();
        if self.scheduler.ready.is_empty() {
            self.end_a_hold(self.scheduler.deadlines.first().map(|(deadline, _)| *deadline));
        }
        if self.scheduler.ready.is_empty() {
            self.wait_for_news(self.scheduler.deadlines.first().map(|(deadline, _)| deadline - self.now()));
            // Or a run of short sleeps would keep the caller waiting.
            return false;
        }
        let Some(thread) = self.scheduler.ready.pop_front() else { return false };
        self.current = thread;
        self.threads[thread].status = Status::Running;
        self.start_turn();
        if self.thread().is_suspended || !self.thread().stopped_with.is_null() {
            self.scheduler.switch_at = self.tick;
        }
        true
    }
}

//! Who waits for whom, and when that can never end.
//!
//! A deadlock is a cycle of untimed waits that passes through step 2 or a monitor's entry. So is a wait at step 2 for
//! an initialiser that waits with no known waker, once nothing has run for [`PATIENCE`]. No other wait counts: healthy
//! servers join themselves, or wait on a latch for ever.

use std::collections::BTreeMap;
use std::time::Duration;

use super::words;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::threads::{Blocker, Status};
use crate::vm::value::Ref;

pub const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deadlock {
    /// Each waits for the next. The last waits for the first, or for nobody known.
    pub waits: Vec<Wait>,
    /// Those of the threads that are not part of it, and wait for one that is, directly or not.
    pub behind: Vec<Wait>,
}

/// An untimed wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wait {
    pub thread: ThreadId,
    pub reason: Reason,
    /// The thread that would have to end it.
    pub waker: Option<ThreadId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// At step 2 of this class.
    Init(ClassId),
    /// To enter the monitor of this object, which is good until the VM runs again.
    Monitor(Ref),
    Join,
    Notification,
    /// On an object of this class, if the thread has said so.
    Park(Option<ClassId>),
}

/// `idle` is the real time for which no thread has run.
pub fn find(vm: &Vm, idle: Duration) -> Vec<Deadlock> {
    let is_stopped = |thread: ThreadId| {
        matches!(vm.threads[thread].status, Status::Blocked { blocker: Blocker::Init(_) | Blocker::Monitor(_), .. })
    };
    if !vm.live_threads().any(is_stopped) {
        return Vec::new();
    }
    let waits = BTreeMap::from_iter(vm.live_threads().filter_map(|thread| Some((thread, wait_of(vm, thread)?))));
    // All who are held up by one thing have the same end to their chain: a cycle, or a wait with no known waker.
    let mut groups = BTreeMap::<ThreadId, (Vec<Wait>, Vec<Wait>)>::new();
    for &wait in waits.values() {
        if let Some(end) = end_of_chain(&waits, wait) {
            groups.entry(end[0].thread).or_insert_with(|| (end, Vec::new())).1.push(wait);
        }
    }
    let deadlock = |(end, members): (Vec<Wait>, Vec<Wait>)| {
        let core = if end[0].waker.is_some() {
            end.iter().any(|wait| is_stopped(wait.thread)).then_some(end)?
        } else {
            let at_step_2 = members.iter().find(|wait| matches!(wait.reason, Reason::Init(_)))?;
            let is_no_help = |thread| members.iter().any(|wait| wait.thread == thread) || is_jdk_daemon(vm, thread);
            (idle >= PATIENCE && vm.live_threads().all(is_no_help)).then(|| chain(&waits, *at_step_2))?
        };
        Some(Deadlock { behind: members.into_iter().filter(|wait| !core.contains(wait)).collect(), waits: core })
    };
    groups.into_values().filter_map(deadlock).collect()
}

/// Whether every thread that keeps the program alive is in one of these, or behind one.
pub fn stops_program(vm: &Vm, deadlocks: &[Deadlock]) -> bool {
    let mut keepers = vm.live_threads().filter(|&thread| !vm.threads[thread].is_daemon).peekable();
    keepers.peek().is_some()
        && keepers.all(|thread| deadlocks.iter().flat_map(Deadlock::all_waits).any(|wait| wait.thread == thread))
}

impl Deadlock {
    pub fn all_waits(&self) -> impl Iterator<Item = &Wait> {
        self.waits.iter().chain(&self.behind)
    }
}

impl Wait {
    /// `thread "a" at Main.run line 7 waits at step 2 for B, which thread "b" is initialising`.
    pub fn describe(&self, vm: &Vm) -> String {
        let name = |thread| format!("thread \"{}\"", words::thread(vm, thread));
        let waker = self.waker.map_or_else(|| "no known thread".to_owned(), name);
        let what = match self.reason {
            Reason::Init(class) => {
                format!("waits at step 2 for {}, which {waker} is initialising", words::class(vm, class))
            }
            Reason::Monitor(object) => {
                let object = match vm.as_class(object) {
                    Some(class) => format!("{}.class", words::class(vm, class)),
                    None => format!("a {}", words::class(vm, vm.class_of(object))),
                };
                format!("waits for the monitor of {object}, which {waker} holds")
            }
            Reason::Join => format!("waits for {waker} to end"),
            Reason::Notification => "waits in Object.wait, and no thread is left to wake it".to_owned(),
            Reason::Park(blocker) => {
                let on = blocker.map_or_default(|class| format!(" on a {}", words::class(vm, class)));
                match self.waker {
                    Some(_) => format!("waits{on} for {waker}"),
                    None => format!("waits{on}, and no thread is left to wake it"),
                }
            }
        };
        let own = vm.sites_of(self.thread).find(|site| vm.owner(site.method).is_application);
        let site = own.or_else(|| vm.sites_of(self.thread).next());
        let place = site.map_or_default(|site| format!(", at {},", words::site(vm, site)));
        format!("{}{place} {what}", name(self.thread))
    }
}

/// `None` unless it waits with no time limit.
pub fn wait_of(vm: &Vm, thread: ThreadId) -> Option<Wait> {
    let Status::Blocked { blocker, deadline: None } = vm.threads[thread].status else { return None };
    let thread_of = |object: Ref| vm.live_threads().find(|&other| vm.threads[other].object == object);
    let (reason, waker) = match blocker {
        Blocker::Init(class) => {
            let State::Initializing(initializer) = vm.classes[class].state else { return None };
            (Reason::Init(class), Some(initializer))
        }
        Blocker::Monitor(object) => (Reason::Monitor(object), Some(vm.monitor_owner(object)?)),
        Blocker::Notification(object) => match thread_of(object) {
            Some(joined) if vm.sites_of(thread).take(3).any(|site| vm.methods[site.method].name == "join") => {
                (Reason::Join, Some(joined))
            }
            _ => (Reason::Notification, None),
        },
        Blocker::Park => {
            let blocker = vm.jdk_field(vm.threads[thread].object, &["parkBlocker"]);
            // A lock knows who holds it, and a `FutureTask` who runs it.
            let waker = ["exclusiveOwnerThread", "runner"].iter().find_map(|name| vm.jdk_field(blocker?, &[name]));
            (Reason::Park(blocker.map(|blocker| vm.class_of(blocker))), waker.and_then(thread_of))
        }
        _ => return None,
    };
    Some(Wait { thread, reason, waker })
}

/// From this wait on, until one would come again or there is no next.
fn chain(waits: &BTreeMap<ThreadId, Wait>, first: Wait) -> Vec<Wait> {
    let mut chain = vec![first];
    while let Some(next) = chain[chain.len() - 1].waker.and_then(|waker| waits.get(&waker))
        && !chain.contains(next)
    {
        chain.push(*next);
    }
    chain
}

/// A cycle starts at its oldest thread. `None` if the chain leads to a thread that can go on.
fn end_of_chain(waits: &BTreeMap<ThreadId, Wait>, first: Wait) -> Option<Vec<Wait>> {
    let mut chain = chain(waits, first);
    let last = *chain.last()?;
    let start = chain.iter().position(|wait| wait.thread == last.waker.unwrap_or(last.thread))?;
    let mut end = chain.split_off(start);
    let oldest = (0..end.len()).min_by_key(|&index| end[index].thread)?;
    end.rotate_left(oldest);
    Some(end)
}

fn is_jdk_daemon(vm: &Vm, thread: ThreadId) -> bool {
    vm.threads[thread].is_daemon && vm.sites_of(thread).all(|site| !vm.owner(site.method).is_application)
}

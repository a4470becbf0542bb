//! Threads: their states, the locks that they hold, and who waits for whom.

use std::time::Duration;

use super::indented;
use crate::classfile::Access;
use crate::classfile::opcode::MONITORENTER;
use crate::debugger::{Link, Listing, Row, Session, Tone};
use crate::report::{deadlock, words};
use crate::vm::event::Site;
use crate::vm::ids::ThreadId;
use crate::vm::inspect::StackEntry;
use crate::vm::procedure::Activity;
use crate::vm::threads::{Blocker, Status};
use crate::vm::value::Ref;

/// A monitor, and the outermost frame that holds it.
pub(super) struct Held {
    pub object: Ref,
    pub site: Site,
    /// The frame's index from the outermost.
    pub frame: usize,
}

impl Session {
    pub fn threads(&self) -> Listing<'_> {
        let vm = &self.vm;
        let deadlocks = deadlock::find(vm, Duration::ZERO);
        let stuck =
            Vec::from_iter(deadlocks.iter().flat_map(|it| &it.waits).chain(&self.at.deadlock).map(|it| it.thread));
        // A thread is one row however much is said of it, once there are too many to read.
        let is_crowd = vm.live_threads().nth(200).is_some();
        let mut items = Vec::new();
        for id in vm.live_threads() {
            items.push((id, None));
            if !is_crowd || id == self.at.thread {
                items.extend(self.thread_details(id).into_iter().map(|row| (id, Some(row))));
            }
        }
        let current = items.iter().position(|(id, _)| *id == self.at.thread);
        Listing::of(items, move |(id, detail)| match detail {
            Some(row) => indented(indented(row.clone())).or_to(Link::Thread(*id)),
            None => Row::of(Tone::Faint, format!("{:>3} ", id.raw()))
                .and(Tone::Strong, words::thread(vm, *id))
                .and(
                    Tone::Faint,
                    if vm.threads[*id].fiber.is_some() {
                        " (virtual)"
                    } else if vm.threads[*id].is_daemon {
                        " (daemon)"
                    } else {
                        ""
                    },
                )
                .and(Tone::Plain, format!(": {}", self.status(*id)))
                .and(
                    Tone::Method,
                    vm.sites_of(*id)
                        .find(|site| self.shows(site.method))
                        .map_or_default(|site| format!(" at {}", words::site(vm, site))),
                )
                .and(Tone::Failed, if stuck.contains(id) { "  DEADLOCK" } else { "" })
                .to(Link::Thread(*id)),
        })
        .at(current)
    }

    fn thread_details(&self, id: ThreadId) -> Vec<Row> {
        let vm = &self.vm;
        let waker = deadlock::wait_of(vm, id).and_then(|wait| wait.waker);
        let mut rows = Vec::from_iter(waker.map(|waker| {
            Row::of(Tone::Busy, "→ waits for thread ")
                .and(Tone::Strong, words::thread(vm, waker))
                .to(Link::Thread(waker))
        }));
        let waiters = |wanted: Blocker| {
            let is_waiter = |&other: &ThreadId| matches!(vm.threads[other].status, Status::Blocked { blocker, .. } if blocker == wanted);
            let names = Vec::from_iter(vm.live_threads().filter(is_waiter).map(|other| words::thread(vm, other)));
            if names.is_empty() { String::new() } else { format!("  ← wanted by {}", names.join(", ")) }
        };
        for activity in vm.threads[id].activities() {
            if let Activity::Init { class, step: Some(step) } = activity
                && words::current_step(vm, class) == Some(step)
                && vm.classes[class].state == crate::vm::class::State::Initializing(id)
            {
                let row = Row::of(Tone::Plain, "is initialising ").and(Tone::Class, words::class(vm, class));
                rows.push(row.and(Tone::Busy, waiters(Blocker::Init(class))).to(Link::Class(class)));
            }
        }
        rows.extend(self.monitors(id).into_iter().map(|Held { object, site, .. }| {
            Row::of(Tone::Plain, "holds ")
                .and(Tone::Value, words::object(vm, object))
                .and(Tone::Faint, format!(" in {}", words::method(vm, site.method)))
                .and(Tone::Busy, waiters(Blocker::Monitor(object)))
        }));
        rows
    }

    /// Compilers keep the object of each `synchronized` block in a local.
    pub(super) fn monitors(&self, thread: ThreadId) -> Vec<Held> {
        let (vm, mut held) = (&self.vm, Vec::<Held>::new());
        for (frame, entry) in vm.stack(thread).into_iter().enumerate() {
            let StackEntry::Java(site) = entry else { continue };
            let method = &vm.methods[site.method];
            let is_synchronized = method.flags.contains(Access::SYNCHRONIZED);
            let enters = vm.code(site.method).is_some_and(|code| code.bytes.contains(&MONITORENTER));
            if !is_synchronized && !enters {
                continue;
            }
            let locals = vm.frame_values(thread, frame).map_or_default(|values| values.locals);
            let locals = locals.into_iter().take(if enters { usize::MAX } else { 1 }).flatten();
            let mirror = (is_synchronized && method.is_static()).then(|| vm.owner(site.method).mirror);
            for object in mirror.into_iter().chain(locals.filter_map(|local| local.object())) {
                if vm.monitor_owner(object) == Some(thread) && held.iter().all(|earlier| earlier.object != object) {
                    held.push(Held { object, site, frame });
                }
            }
        }
        held
    }

    pub(super) fn status(&self, thread: ThreadId) -> String {
        let vm = &self.vm;
        let named = |object| match vm.as_class(object) {
            Some(_) => words::object(vm, object),
            None => format!("a {}", words::class(vm, vm.class_of(object))),
        };
        match vm.threads[thread].status {
            Status::Running => "running".to_owned(),
            Status::Ready => "ready to run".to_owned(),
            Status::Ended => "finished".to_owned(),
            Status::Blocked { blocker, .. } => match blocker {
                Blocker::Monitor(object) => format!("waiting for the monitor of {}", named(object)),
                Blocker::Notification(object) => format!("in wait() on {}", named(object)),
                Blocker::Init(class) => format!("waiting at step 2 for {}", words::class(vm, class)),
                Blocker::Sleep => "asleep".to_owned(),
                Blocker::Park | Blocker::Unmounted(_) => "parked".to_owned(),
                Blocker::Carrying(_) => "carrying a virtual thread".to_owned(),
                Blocker::Fibers => "waiting for virtual threads".to_owned(),
                Blocker::References => "waiting for the collector".to_owned(),
                Blocker::Input => "waiting for input".to_owned(),
                Blocker::Descriptor => "waiting for a socket, a pipe or a process".to_owned(),
                Blocker::Held => "held by --hold".to_owned(),
                Blocker::Suspended => "suspended".to_owned(),
                Blocker::OtherThreads => "waiting for the other threads to end".to_owned(),
            },
        }
    }
}

//! Going forward, which is the same in a replay as in the live run.

use std::time::Instant;

use super::moment::{Moment, Point};
use super::motion::{Phase, Run};
use super::{Motion, Reason, Session};
use crate::classfile::instruction::{Instruction, Operation};
use crate::findings::Detective;
use crate::report::deadlock::{self, Deadlock};
use crate::vm::Vm;
use crate::vm::event::{Event, Kinds, Site, Trigger};
use crate::vm::ids::ThreadId;
use crate::vm::inspect::StackEntry;
use crate::vm::watch::{Scope, Stepping, Watch};

pub(super) struct Forward {
    motion: Motion,
    thread: ThreadId,
    /// The frame that is being stepped, until it returns.
    origin: Option<Origin>,
    /// As in `Stepping`.
    deepest: Option<u32>,
    /// The tick at which the VM was last found idle, and since when it has been at it.
    idle: (u64, Instant),
}

struct Origin {
    depth: u32,
    site: Site,
    line: Option<u16>,
    /// The VM may have yet to pause at the instruction, which the user already sees as the current one.
    is_fresh: bool,
}

impl Session {
    pub(super) fn plan_forward(&self, motion: Motion) -> Forward {
        let thread = if motion == Motion::Pause { self.vm.current } else { self.at.thread };
        let stack = self.vm.stack(thread);
        let is_at_mark =
            matches!(self.at.moment.point, Point::Instruction { thread: stepped, .. } if stepped == thread);
        let origin = self.java_frame().filter(|_| motion != Motion::Pause).map(|(index, site)| Origin {
            depth: index as u32 + 1,
            site,
            line: self.vm.line(site),
            is_fresh: index + 1 == stack.len() && !is_at_mark,
        });
        // Whatever follows a return is somewhere else.
        let origin = origin.filter(|origin| {
            origin.is_fresh || origin.depth as usize != stack.len() || !is_return(&self.vm, origin.site)
        });
        let deepest = origin.as_ref().and_then(|origin| {
            let caller = stack[..origin.depth as usize - 1].last();
            match motion {
                Motion::Finish if matches!(caller, Some(StackEntry::Java(site)) if self.shows(site.method)) => {
                    Some(origin.depth - 1)
                }
                Motion::Finish | Motion::Next => Some(origin.depth),
                _ => None,
            }
        });
        Forward { motion, thread, origin, deepest, idle: (self.vm.tick, Instant::now()) }
    }

    pub(super) fn forward_watch(&self, forward: &Forward) -> Watch {
        let shown = self.filter().watch();
        let is_pausing = forward.motion == Motion::Pause;
        let mut watch = Watch { events: Kinds::LIFE_CYCLE, turns: is_pausing, ..Watch::default() };
        if forward.is_detailed() {
            (watch.events, watch.scope) = (watch.events | shown.events, shown.scope);
        }
        let (thread, scope) = (forward.thread, if is_pausing { Scope::All } else { shown.scope });
        watch.stepping =
            (is_pausing || forward.is_stepping()).then_some(Stepping { thread, scope, deepest: forward.deepest });
        self.breakpoints.extend(&mut watch);
        Detective::extend(&mut watch);
        watch
    }

    pub(super) fn reach_forward(&mut self, stop: Moment) {
        let Some(Run { phase: Phase::Forward(forward), .. }) = &mut self.run else { return };
        let (vm, motion) = (&self.vm, forward.motion);
        let hit = self.breakpoints.hit(vm, &self.timeline, &stop).filter(|_| !matches!(motion, Motion::Goto(_)));
        let has_arrived = match stop.point {
            Point::Event(event) => {
                let is_life_cycle = Kinds::LIFE_CYCLE.contains(event.detail.kind());
                let is_kept = hit.is_some() || forward.is_detailed() || is_life_cycle;
                let is_shown = is_kept && self.timeline.record(vm, event);
                let has_arrived = match motion {
                    Motion::Open { from_boot } => from_boot || opens_the_program(vm, &event),
                    Motion::Event => is_shown,
                    Motion::Goto(seq) => is_life_cycle && event.seq == seq,
                    _ => false,
                };
                self.events_passed += usize::from(has_arrived);
                has_arrived
            }
            Point::End => true,
            _ if motion == Motion::Pause => return self.pause_at(stop),
            Point::Instruction { thread, depth, site } if forward.is_stepping() && forward.thread == thread => {
                let is_shown = self.timeline.filter.shows_frames_of(vm, site.method);
                let has_arrived = is_shown && forward.has_arrived(vm, site);
                if is_shown && !has_arrived && forward.deepest == Some(depth) && is_return(vm, site) {
                    // What runs next may be in a new frame: another `<clinit>`, or a lambda that the JDK calls again.
                    (forward.origin, forward.deepest) = (None, None);
                    self.set_watch();
                }
                has_arrived
            }
            _ => false,
        };
        if has_arrived && matches!(motion, Motion::Open { .. }) {
            self.opening = stop;
        }
        if hit.is_some() || has_arrived {
            self.stop(stop, hit.map_or(Reason::Arrived, Reason::Breakpoint));
        }
    }

    /// Looks at a thread that is in code that is shown, if one is.
    fn pause_at(&mut self, stop: Moment) {
        let is_of_interest = |&thread: &ThreadId| self.vm.sites_of(thread).any(|site| self.shows(site.method));
        let thread = [self.vm.current, self.at.thread].into_iter().chain(self.vm.live_threads()).find(is_of_interest);
        self.stop(stop, Reason::Interrupted);
        self.at.thread = thread.unwrap_or(self.vm.current);
    }

    /// For when the VM is idle.
    pub(super) fn stop_if_deadlocked(&mut self) -> bool {
        let Some(Run { phase: Phase::Forward(forward), .. }) = &mut self.run else { return false };
        if forward.idle.0 != self.vm.tick {
            forward.idle = (self.vm.tick, Instant::now());
        }
        let deadlocks = deadlock::find(&self.vm, forward.idle.1.elapsed());
        if !self.is_in_past() {
            self.inquiry.show_deadlocks(&self.vm, &deadlocks);
        }
        let waits = Vec::from_iter(deadlocks.iter().flat_map(Deadlock::all_waits).copied());
        let Some(first) = waits.first().filter(|_| deadlock::stops_program(&self.vm, &deadlocks)) else { return false };
        self.stop(Moment::now(&self.vm, Point::Turn(self.vm.current)), Reason::Deadlock);
        (self.at.thread, self.at.deadlock) = (first.thread, waits);
        true
    }
}

impl Forward {
    /// Whether it is short enough to report more than the life cycle.
    fn is_detailed(&self) -> bool {
        matches!(self.motion, Motion::Event | Motion::Step | Motion::Instruction)
    }

    fn is_stepping(&self) -> bool {
        matches!(self.motion, Motion::Step | Motion::Next | Motion::Finish | Motion::Instruction)
    }

    /// The thread is about to execute this instruction.
    fn has_arrived(&mut self, vm: &Vm, site: Site) -> bool {
        let Some(origin) = &mut self.origin else { return true };
        let (depth, is_fresh) = (vm.thread().depth(), std::mem::take(&mut origin.is_fresh));
        let is_same_frame = depth == origin.depth && site.method == origin.site.method;
        match self.motion {
            _ if is_fresh && is_same_frame && site == origin.site => false,
            Motion::Instruction => true,
            Motion::Next | Motion::Finish if depth > origin.depth => false,
            Motion::Finish => !is_same_frame,
            // The first instruction again is a new call, or a new turn of a loop.
            _ => !is_same_frame || site.offset == 0 || vm.line(site) != origin.line,
        }
    }
}

fn is_return(vm: &Vm, site: Site) -> bool {
    let instruction = vm.code(site.method).and_then(|code| Instruction::decode(code.bytes, site.offset.into()).ok());
    instruction.is_some_and(|instruction| matches!(instruction.operation, Operation::Return(_)))
}

fn opens_the_program(vm: &Vm, event: &Event) -> bool {
    event.cause.trigger == Trigger::MainClass || event.class.is_some_and(|class| vm.classes[class].is_application)
}

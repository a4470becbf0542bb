//! Running the VM to the place that a command asks for, a slice at a time.

use std::time::Instant;

use super::Session;
use crate::classfile::instruction::{Instruction, Operation};
use crate::report::deadlock::{self, Deadlock};
use crate::vm::event::{Detail, Event, Kinds, Site, Trigger};
use crate::vm::ids::ThreadId;
use crate::vm::inspect::StackEntry;
use crate::vm::watch::{Stepping, Watch};
use crate::vm::{Pause, Vm};

/// About a millisecond.
const TICKS: u64 = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// To the request for the main class, or to the VM's first event.
    Open {
        from_boot: bool,
    },
    Event,
    Step,
    Next,
    Finish,
    Instruction,
    Continue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Arrived,
    Breakpoint(u32),
    Interrupted,
    /// Every thread that keeps the program alive is in a deadlock, or behind one.
    Deadlock,
    Ended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Stopped,
    Busy,
    /// Every thread is waiting.
    Idle,
}

pub(super) struct Run {
    motion: Motion,
    times: u32,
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
    /// The one that is under way.
    pub fn motion(&self) -> Option<Motion> {
        self.run.as_ref().map(|run| run.motion)
    }

    /// Runs until it stops or is idle, or until about the deadline.
    pub fn advance(&mut self, deadline: Instant) -> Progress {
        while self.run.is_some() {
            if let Some(event) = self.ahead.pop_front() {
                self.reach_event(event);
            } else if Instant::now() >= deadline {
                return Progress::Busy;
            } else {
                match self.vm.run(TICKS) {
                    Pause::Event => self.ahead.extend(self.vm.take_events()),
                    Pause::Instruction => self.reach_instruction(),
                    Pause::Slice => {}
                    Pause::Idle => {
                        self.stop_if_deadlocked();
                        return if self.run.is_some() { Progress::Idle } else { Progress::Stopped };
                    }
                    Pause::Ended => self.stop(Reason::Ended, None, self.thread),
                }
            }
        }
        Progress::Stopped
    }

    /// Stops wherever the run has got to, and looks at a thread that is in code that is shown, if one is.
    pub fn interrupt(&mut self) {
        let is_of_interest = |&thread: &ThreadId| self.vm.sites_of(thread).any(|site| self.shows(site.method));
        let thread = [self.vm.current, self.thread].into_iter().chain(self.vm.live_threads()).find(is_of_interest);
        self.stop(Reason::Interrupted, None, thread.unwrap_or(self.vm.current));
    }

    fn stop_if_deadlocked(&mut self) {
        let Some(run) = &mut self.run else { return };
        if run.idle.0 != self.vm.tick {
            run.idle = (self.vm.tick, Instant::now());
        }
        let deadlocks = deadlock::find(&self.vm, run.idle.1.elapsed());
        let waits = Vec::from_iter(deadlocks.iter().flat_map(Deadlock::all_waits).copied());
        let Some(first) = waits.first().filter(|_| deadlock::stops_program(&self.vm, &deadlocks)) else { return };
        self.stop(Reason::Deadlock, None, first.thread);
        self.deadlock = waits;
    }

    pub(super) fn start(&mut self, motion: Motion, times: u32) {
        self.events_passed = 0;
        self.repeat(motion, times);
    }

    fn repeat(&mut self, motion: Motion, times: u32) {
        // Only `finish` goes by the frame that the user has chosen.
        self.frame = self.frame.filter(|_| motion == Motion::Finish);
        let (stack, thread) = (self.vm.stack(self.thread), self.thread);
        let is_between_marks = self.event.is_some() || self.reason == Reason::Interrupted;
        let origin = self.java_frame().map(|(index, site)| Origin {
            depth: index as u32 + 1,
            site,
            line: self.vm.line(site),
            is_fresh: index + 1 == stack.len() && is_between_marks,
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
        (self.event, self.frame) = (None, None);
        self.run = Some(Run { motion, times, thread, origin, deepest, idle: (self.vm.tick, Instant::now()) });
        self.set_watch();
    }

    /// No more than the run needs, as each thing that is watched slows it.
    fn set_watch(&mut self) {
        let Some(run) = &self.run else { return };
        let shown = self.filter().watch();
        let mut watch = Watch { events: Kinds::LIFE_CYCLE, ..Watch::default() };
        if run.is_detailed() {
            (watch.events, watch.scope) = (watch.events | shown.events, shown.scope);
        }
        watch.stepping =
            run.is_stepping().then_some(Stepping { thread: run.thread, scope: shown.scope, deepest: run.deepest });
        self.breakpoints.extend(&mut watch);
        self.vm.set_watch(watch);
    }

    fn reach_event(&mut self, event: Event) {
        if let (Detail::Load { .. }, Some(class)) = (event.detail, event.class)
            && self.breakpoints.bind(&self.vm, class, self.timeline.filter.all)
        {
            self.set_watch();
        }
        let Some(run) = &self.run else { return };
        let hit = self.breakpoints.hit_event(&self.vm, &self.timeline, &event);
        let is_kept = hit.is_some() || run.is_detailed() || Kinds::LIFE_CYCLE.contains(event.detail.kind());
        let is_shown = is_kept && self.timeline.record(&self.vm, event);
        let has_arrived = match run.motion {
            Motion::Open { from_boot } => from_boot || opens_the_program(&self.vm, &event),
            Motion::Event => is_shown,
            _ => false,
        };
        self.events_passed += usize::from(has_arrived);
        if hit.is_some() || has_arrived {
            self.stop(hit.map_or(Reason::Arrived, Reason::Breakpoint), Some(event), event.thread);
        }
    }

    fn reach_instruction(&mut self) {
        let thread = self.vm.current;
        let Some(site) = self.vm.sites_of(thread).next() else { return };
        if let Some(number) = self.breakpoints.hit_site(site) {
            return self.stop(Reason::Breakpoint(number), None, thread);
        }
        let is_shown = self.shows(site.method);
        let Some(run) = self.run.as_mut().filter(|run| run.is_stepping() && run.thread == thread && is_shown) else {
            return;
        };
        if run.has_arrived(&self.vm, site) {
            self.stop(Reason::Arrived, None, thread);
        } else if run.deepest == Some(self.vm.thread().depth()) && is_return(&self.vm, site) {
            // What runs next may be in a new frame: another `<clinit>`, or a lambda that the JDK calls again.
            (run.origin, run.deepest) = (None, None);
            self.set_watch();
        }
    }

    fn stop(&mut self, reason: Reason, event: Option<Event>, thread: ThreadId) {
        let Some(run) = self.run.take() else { return };
        (self.reason, self.event, self.thread, self.frame) = (reason, event, thread, None);
        let is_as_asked = match reason {
            Reason::Breakpoint(_) => run.motion == Motion::Continue,
            _ => reason == Reason::Arrived,
        };
        if is_as_asked && run.times > 1 {
            self.repeat(run.motion, run.times - 1);
        }
    }
}

impl Run {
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

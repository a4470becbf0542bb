//! Going to a moment that is known: restore the checkpoint before it, and replay.
//!
//! The VM that has got furthest is never rewound. It is parked, and a second one goes over the past. So the events
//! that are still to come can be put into words, and coming back is immediate.

use super::moment::{Moment, Point};
use super::motion::{Direction, Phase, Run};
use super::{Error, Motion, Reason, Session, Standpoint};
use crate::vm::event::Kinds;
use crate::vm::host::Console;
use crate::vm::ids::ThreadId;
use crate::vm::inspect::StackEntry;
use crate::vm::watch::Watch;
use crate::vm::{Pause, Vm};

/// For so many ticks before the moment, invocations and their like are recorded again.
const REGAINED: u64 = 4096;

pub(super) struct Parked {
    pub vm: Vm,
    at: Standpoint,
}

pub(super) struct Seek {
    pub target: Moment,
    pub reason: Reason,
    /// To be looked at in place of the moment's own.
    pub thread: Option<ThreadId>,
    /// Counted among the thread's Java frames, from the outermost.
    pub frame: Option<usize>,
    /// The tick at which to leave a checkpoint on the way.
    waypoint: Option<u64>,
    is_near: bool,
}

/// What `goto` takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Seq(u64),
    /// Where the debugger opened.
    Start,
    /// The furthest that the run has got.
    End,
}

impl Seek {
    pub fn new(target: Moment, reason: Reason) -> Seek {
        Seek { target, reason, thread: None, frame: None, waypoint: None, is_near: false }
    }

    pub fn looking_at(self, thread: ThreadId) -> Seek {
        Seek { thread: Some(thread), ..self }
    }

    pub fn horizon(&self) -> u64 {
        if self.is_near {
            self.target.tick + 1
        } else {
            self.waypoint.unwrap_or(self.target.tick.saturating_sub(REGAINED))
        }
    }
}

/// Grows as a run goes on, and whatever has an id makes it grow.
fn progress(vm: &Vm) -> impl Ord + use<> {
    (vm.tick, vm.events.seq(), vm.classes.len(), vm.methods.len(), vm.threads.len(), vm.end().is_some())
}

impl Parked {
    /// Of this and the other.
    pub fn furthest<'a>(parked: &'a Option<Parked>, other: &'a Vm) -> &'a Vm {
        parked.as_ref().map(|parked| &parked.vm).filter(|vm| progress(vm) > progress(other)).unwrap_or(other)
    }
}

impl Session {
    /// The VM that has got furthest. It can put any event into words, even one that is still to come.
    pub fn latest(&self) -> &Vm {
        Parked::furthest(&self.parked, &self.vm)
    }

    /// Whether going on would be a replay.
    pub fn is_in_past(&self) -> bool {
        !std::ptr::eq(self.latest(), &self.vm)
    }

    /// Where the parked VM stands, unless the other has got further.
    fn parked_end(&self) -> Option<&Standpoint> {
        let parked = self.parked.as_ref().filter(|parked| parked.at.is_still)?;
        (progress(&parked.vm) >= progress(&self.vm)).then_some(&parked.at)
    }

    /// Starts a run to a moment that the program has been through. `frame` counts Java frames from the outermost.
    pub fn go_to(&mut self, moment: Moment, frame: Option<usize>) -> Result<(), Error> {
        self.prepare_second_vm()?;
        self.seek(Seek { frame, ..Seek::new(moment, Reason::Arrived) });
        Ok(())
    }

    pub(super) fn go_to_destination(&mut self, destination: Destination) -> Result<(), Error> {
        let end = self.parked_end().unwrap_or(&self.at);
        match destination {
            Destination::Start => self.go_to(self.opening, None)?,
            Destination::End => self.seek(Seek::new(end.moment, end.reason).looking_at(end.thread)),
            Destination::Seq(seq) if let Some(event) = self.timeline.event(seq) => self.go_to(event.into(), None)?,
            Destination::Seq(seq) if seq == 0 || end.reason == Reason::Ended => {
                let last = self.timeline.last_seq();
                return Err(Error::Missing(format!("there is no event {seq}; they go from 1 to {last}")));
            }
            Destination::Seq(seq) => {
                self.return_to_furthest();
                self.start(Motion::Goto(seq), Direction::Forward, 1);
            }
        }
        Ok(())
    }

    pub(super) fn seek(&mut self, seek: Seek) {
        self.events_passed = 0;
        let direction = if seek.target.tick < self.vm.tick { Direction::Back } else { Direction::Forward };
        self.enter(Run { motion: Motion::Goto(seek.target.seq), direction, times: 1, phase: Phase::Seek(seek.into()) });
    }

    /// True if one of the two VMs is there already.
    pub(super) fn rewind_for_seek(&mut self, seek: &mut Seek) -> bool {
        if self.at.is_at(&seek.target) {
            return true;
        } else if self.parked.as_ref().is_some_and(|parked| parked.at.is_at(&seek.target)) {
            self.swap();
            return true;
        }
        self.rewind(seek.horizon());
        seek.waypoint = self.history.wanted_before(seek.horizon()).filter(|&tick| tick > self.vm.tick);
        false
    }

    /// Leaves the VM at this tick or an earlier one, as near to it as can be had without running.
    pub(super) fn rewind(&mut self, tick: u64) {
        self.transcript.catch_up(&mut self.vm);
        let must_park = self.at.is_still && self.parked_end().is_none();
        if must_park {
            self.swap();
        }
        if must_park || tick == 0 || !(self.history.at_or_before(tick).tick..=tick).contains(&self.vm.tick) {
            self.history.restore(&mut self.vm, tick);
        }
        let thread = Some(self.at.thread).filter(|&thread| thread < self.vm.threads.next_idx());
        self.at = Standpoint { thread: thread.unwrap_or(ThreadId::MAIN), ..Standpoint::default() };
        self.timeline.move_to(self.vm.events.seq(), self.vm.tick);
    }

    pub(super) fn take_checkpoint(&mut self) {
        self.transcript.catch_up(&mut self.vm);
        self.history.take(&mut self.vm);
    }

    /// Brings the second VM a little nearer, so that the first step back has little to copy and to replay. It is for
    /// when there is nothing else to do, and false once it has done.
    pub fn warm_up(&mut self) -> bool {
        const TICKS: u64 = 40_000;
        let (now, reached) = (self.vm.tick, self.parked.as_ref().map_or(0, |parked| parked.vm.tick));
        let (is_far, goal) = (self.history.stage(reached, now).is_some(), self.history.wanted_before(now));
        if self.run.is_some() || self.parked_end().is_some() || !(is_far || goal.is_some()) {
            return false;
        }
        let (Ok(()), Some(Parked { vm, at })) = (self.prepare_second_vm(), &mut self.parked) else { return false };
        *at = Standpoint::default();
        if let Some(checkpoint) = self.history.stage(reached, now) {
            vm.restore(checkpoint);
        } else if let Some(goal) = goal {
            let checkpoint = self.history.at_or_before(goal);
            if reached <= checkpoint.tick || reached > goal {
                vm.restore(checkpoint);
            }
            vm.set_watch(Watch::default());
            let until = goal.min(vm.tick + TICKS);
            while vm.tick < until && vm.run(until - vm.tick) != Pause::Ended {}
            vm.host.take_output();
            if vm.tick == goal {
                self.history.take(vm);
            }
            return vm.end().is_none();
        }
        true
    }

    /// It must come before any rewinding.
    pub(super) fn prepare_second_vm(&mut self) -> Result<(), Error> {
        if self.parked.is_none() {
            let vm = match Vm::new((*self.vm.config).clone(), Console::Captured) {
                Err(error @ crate::vm::Error::Heap(_)) => return Err(Error::NoMemory(error)),
                // A clone will do as well, but copies all that is about to be replaced.
                blank => blank.unwrap_or_else(|_| self.vm.clone()),
            };
            self.parked = Some(Parked { vm, at: Standpoint::default() });
        }
        Ok(())
    }

    pub(super) fn return_to_furthest(&mut self) {
        if self.is_in_past() {
            self.swap();
        }
    }

    fn swap(&mut self) {
        let Some(parked) = &mut self.parked else { return };
        std::mem::swap(&mut self.vm, &mut parked.vm);
        std::mem::swap(&mut self.at, &mut parked.at);
        let Moment { seq, tick, .. } = self.at.moment;
        self.timeline.move_to(seq, tick + u64::from(self.event().is_none()));
        self.at.moment.event().into_iter().for_each(|event| _ = self.timeline.record(&self.vm, *event));
    }

    pub(super) fn seek_watch(&self, seek: &Seek) -> Watch {
        if !seek.is_near {
            return Watch::default();
        }
        let mut watch = self.filter().watch();
        watch.events |= Kinds::LIFE_CYCLE;
        seek.target.extend(&mut watch);
        watch
    }

    pub(super) fn go_on_seeking(&mut self) {
        let Some(Run { phase: Phase::Seek(seek), .. }) = &mut self.run else { return };
        if seek.waypoint.take().is_some() {
            self.take_checkpoint();
        } else if std::mem::replace(&mut seek.is_near, true) {
            // The replay has not met the moment, so something outside the journal has changed: a boot class, say.
            self.start(Motion::Pause, Direction::Forward, 1);
        } else {
            self.timeline.move_to(self.vm.events.seq(), self.vm.tick);
            self.set_watch();
        }
    }

    pub(super) fn reach_in_seek(&mut self, stop: Moment) {
        let Some(Run { phase: Phase::Seek(seek), .. }) = &self.run else { return };
        if let Point::Event(event) = stop.point {
            self.timeline.record(&self.vm, event);
        }
        if seek.target.is_met(&self.vm, &stop) || stop.point == Point::End {
            self.arrive(stop, seek.reason, seek.thread, seek.frame);
        }
    }

    pub(super) fn arrive(&mut self, moment: Moment, reason: Reason, thread: Option<ThreadId>, frame: Option<usize>) {
        self.stop(moment, reason);
        if self.run.is_none() {
            self.at.thread = thread.unwrap_or(self.at.thread);
            let stack = self.vm.stack(self.at.thread).into_iter().enumerate();
            let mut java = stack.filter(|(_, entry)| matches!(entry, StackEntry::Java(_)));
            self.at.frame = frame.and_then(|frame| java.nth(frame)).map(|(index, _)| index);
        }
    }
}

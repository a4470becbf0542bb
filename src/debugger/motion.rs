//! Running the VM to the place that a command asks for, a slice at a time.

use std::time::Instant;

use super::forward::Forward;
use super::moment::{Moment, Point};
use super::reverse::Search;
use super::seek::Seek;
use super::{Session, Standpoint};
use crate::vm::Pause;
use crate::vm::event::Detail;

/// About a millisecond.
const SLICE: u64 = 20_000;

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
    /// To a moment that is known, or to the life-cycle event with this `seq`.
    Goto(u64),
    /// To the nearest place that is a moment.
    Pause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Arrived,
    Breakpoint(u32),
    Interrupted,
    /// Every thread that keeps the program alive is in a deadlock, or behind one.
    Deadlock,
    Ended,
    /// Going back has found nothing to stop at.
    Beginning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Stopped,
    Busy,
    /// Every thread is waiting.
    Idle,
}

pub(super) struct Run {
    pub motion: Motion,
    pub direction: Direction,
    pub times: u32,
    pub phase: Phase,
}

pub(super) enum Phase {
    Forward(Forward),
    /// Replaying stretches of the past, latest first, for a moment to go back to.
    Search(Box<Search>),
    /// Replaying up to a moment that is known.
    Seek(Box<Seek>),
}

impl Session {
    /// The one that is under way.
    pub fn motion(&self) -> Option<(Motion, Direction)> {
        self.run.as_ref().map(|run| (run.motion, run.direction))
    }

    /// Runs until it stops or is idle, or until about the deadline.
    pub fn advance(&mut self, deadline: Instant) -> Progress {
        let progress = self.run_until(deadline);
        self.transcript.catch_up(&mut self.vm);
        if self.run.is_some() {
            self.timeline.catch_up(self.vm.events.seq(), self.vm.tick);
        }
        self.look_for_findings();
        if progress == Progress::Stopped && self.run.is_some() { Progress::Busy } else { progress }
    }

    fn run_until(&mut self, deadline: Instant) -> Progress {
        let mut slice_end = self.vm.tick + SLICE;
        while let Some(run) = &self.run {
            if let Some(event) = self.at.ahead.pop_front() {
                if let (Detail::Load { .. }, Some(class), true) =
                    (event.detail, event.class, self.timeline.is_new(&event))
                    && self.breakpoints.bind(&self.vm, class, self.timeline.filter.all)
                {
                    self.set_watch();
                }
                self.reach(Moment::from(&event));
                continue;
            } else if std::mem::take(&mut self.at.is_turn_ahead) {
                self.reach(Moment::now(&self.vm, Point::Turn(self.vm.current)));
                continue;
            } else if Instant::now() >= deadline {
                return Progress::Busy;
            }
            let (horizon, is_forward) = (run.phase.horizon(), matches!(run.phase, Phase::Forward(_)));
            if self.vm.tick >= horizon {
                self.reach_horizon();
                slice_end = self.vm.tick + SLICE;
                continue;
            }
            let pause = self.vm.run(slice_end.min(horizon).saturating_sub(self.vm.tick).min(SLICE));
            self.at.is_turn_ahead = self.vm.watch().turns && self.vm.is_between_turns();
            match pause {
                Pause::Event => {
                    self.at.ahead.extend(self.vm.take_events());
                    let clues = Vec::from_iter(self.vm.take_clues());
                    if is_forward {
                        self.inquiry.show(&self.vm, self.at.ahead.iter().copied(), &clues);
                    }
                }
                Pause::Instruction => {
                    let (thread, depth) = (self.vm.current, self.vm.thread().depth());
                    let site = self.vm.sites_of(thread).next().expect("an instruction is in a frame");
                    self.reach(Moment::now(&self.vm, Point::Instruction { thread, depth, site }));
                }
                Pause::Slice if self.vm.tick >= slice_end => {
                    slice_end = self.vm.tick + SLICE;
                    self.transcript.catch_up(&mut self.vm);
                    self.history.take_if_due(&mut self.vm);
                }
                Pause::Slice => {}
                Pause::Idle if self.stop_if_deadlocked() => {}
                Pause::Idle => return Progress::Idle,
                Pause::Ended => {
                    self.inquiry.show_end(&self.vm);
                    self.reach(Moment::now(&self.vm, Point::End));
                }
            }
        }
        Progress::Stopped
    }

    /// A search goes back to where it started. Any other run stops where it has got to.
    pub fn interrupt(&mut self) {
        self.inquiry.wanted = None;
        match self.run.take() {
            None => return,
            Some(Run { phase: Phase::Search(search), .. }) => {
                self.seek(Seek::new(search.origin, Reason::Interrupted).looking_at(search.thread));
            }
            Some(_) => self.pause(),
        }
        self.advance(Instant::now() + std::time::Duration::from_millis(30));
    }

    /// Starts a run to the nearest place that is a moment.
    pub(super) fn pause(&mut self) {
        let is_at_turn = self.vm.is_between_turns() && self.at.ahead.is_empty();
        self.start(Motion::Pause, Direction::Forward, 1);
        self.at.is_turn_ahead |= is_at_turn;
    }

    pub(super) fn start(&mut self, motion: Motion, direction: Direction, times: u32) {
        self.events_passed = 0;
        self.repeat(motion, direction, times);
    }

    fn repeat(&mut self, motion: Motion, direction: Direction, times: u32) {
        // Only `finish` goes by the frame that the user has chosen.
        self.at.frame = self.at.frame.filter(|_| motion == Motion::Finish);
        let phase = match direction {
            Direction::Forward => Phase::Forward(self.plan_forward(motion)),
            Direction::Back => self.plan_reverse(motion),
        };
        self.enter(Run { motion, direction, times, phase });
    }

    pub(super) fn enter(&mut self, mut run: Run) {
        match &mut run.phase {
            Phase::Forward(_) => (self.at.frame, self.at.is_still) = (None, false),
            Phase::Search(search) => self.rewind_for_search(search),
            Phase::Seek(seek) => {
                if self.rewind_for_seek(seek) {
                    let (moment, reason, thread, frame) = (self.at.moment, seek.reason, seek.thread, seek.frame);
                    self.run = Some(run);
                    return self.arrive(moment, reason, thread, frame);
                }
            }
        }
        self.run = Some(run);
        self.set_watch();
    }

    /// No more than the run needs, as each thing that is watched slows it.
    pub(super) fn set_watch(&mut self) {
        let Some(run) = &self.run else { return };
        let watch = match &run.phase {
            Phase::Forward(forward) => self.forward_watch(forward),
            Phase::Search(search) => self.search_watch(search),
            Phase::Seek(seek) => self.seek_watch(seek),
        };
        self.vm.set_watch(watch);
    }

    fn reach(&mut self, stop: Moment) {
        match self.run.as_ref().map(|run| &run.phase) {
            Some(Phase::Forward(_)) => self.reach_forward(stop),
            Some(Phase::Search(_)) => self.reach_in_search(stop),
            Some(Phase::Seek(_)) => self.reach_in_seek(stop),
            None => {}
        }
    }

    fn reach_horizon(&mut self) {
        match self.run.as_ref().map(|run| &run.phase) {
            Some(Phase::Search(_)) => self.go_on_searching(),
            Some(Phase::Seek(_)) => self.go_on_seeking(),
            Some(Phase::Forward(_)) | None => {}
        }
    }

    pub(super) fn stop(&mut self, moment: Moment, reason: Reason) {
        let Some(Run { motion, direction, times, .. }) = self.run.take() else { return };
        let thread = moment.thread().unwrap_or(self.at.thread);
        let reason = if moment.point == Point::End { Reason::Ended } else { reason };
        self.at = Standpoint { moment, reason, thread, frame: None, is_still: true, ..std::mem::take(&mut self.at) };
        if let (Reason::Breakpoint(number), false) = (reason, matches!(motion, Motion::Goto(_))) {
            self.breakpoints.count(number);
        }
        self.timeline.catch_up(moment.seq, moment.tick);
        let is_as_asked = match reason {
            Reason::Breakpoint(_) => motion == Motion::Continue,
            _ => reason == Reason::Arrived,
        };
        if is_as_asked && times > 1 {
            self.repeat(motion, direction, times - 1);
        }
    }
}

impl Phase {
    /// The tick at which it has something else to do.
    fn horizon(&self) -> u64 {
        match self {
            Phase::Forward(_) => u64::MAX,
            Phase::Search(search) => search.horizon(),
            Phase::Seek(seek) => seek.horizon(),
        }
    }
}

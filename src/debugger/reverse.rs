//! Going back. Ever longer stretches of the past are replayed, latest first, until one has a moment to stop at.

use rustc_hash::FxHashMap;

use super::moment::{Moment, Point};
use super::motion::{Phase, Run};
use super::seek::Seek;
use super::{Motion, Reason, Session};
use crate::vm::Vm;
use crate::vm::event::{Kinds, Site};
use crate::vm::ids::{MethodId, ThreadId};
use crate::vm::inspect::StackEntry;
use crate::vm::watch::{Stepping, Watch};

/// In ticks. The first is short, as a stretch may have to be stepped through.
const FIRST_STRETCH: u64 = 2048;
const LONGEST_STRETCH: u64 = 4 << 20;

/// Only the last stop of a stretch counts, and stepping is slow. So a stop is followed by a leap over this share of the rest.
const LEAP_SHARE: u64 = 4;

pub(super) struct Search {
    pub origin: Moment,
    pub thread: ThreadId,
    quarry: Quarry,
    /// The stretch is the ticks after `from`, up to `to`. The first also has tick 0.
    from: u64,
    to: u64,
    stage: Stage,
    /// The latest in the stretch so far.
    found: Option<Seek>,
    /// Where the leap after it ended. It may have passed later ones.
    leapt_to: Option<u64>,
}

#[derive(PartialEq, Eq)]
enum Stage {
    /// On the way to this tick, to leave a checkpoint for the later stretches and the way back.
    Far(u64),
    /// On the way to this tick, watching nothing.
    Approaching(u64),
    Looking,
}

/// What to stop at, besides breakpoints.
enum Quarry {
    Nothing,
    ShownEvent,
    Instruction,
    /// With the starts of the lines of the methods met so far.
    Line(FxHashMap<MethodId, Vec<Site>>),
    /// One of these, each in the frame that has its index in this stack.
    InFrames(Vec<StackEntry>, Vec<(usize, Site)>),
}

impl Search {
    pub fn horizon(&self) -> u64 {
        match self.stage {
            Stage::Far(tick) | Stage::Approaching(tick) => tick,
            Stage::Looking => self.to + 1,
        }
    }
}

impl Session {
    pub(super) fn plan_reverse(&self, motion: Motion) -> Phase {
        let (origin, thread) = (self.at.moment, self.at.thread);
        let quarry = match (motion, self.java_frame()) {
            (Motion::Event, _) => Quarry::ShownEvent,
            (Motion::Instruction, _) => Quarry::Instruction,
            (Motion::Next | Motion::Finish, Some((index, site))) => self.in_frames(motion, index, site),
            (Motion::Step | Motion::Next | Motion::Finish, _) => Quarry::Line(FxHashMap::default()),
            _ => Quarry::Nothing,
        };
        let (from, to) = (origin.tick.saturating_sub(FIRST_STRETCH), origin.tick);
        let mut search =
            Search { origin, thread, quarry, from, to, stage: Stage::Looking, found: None, leapt_to: None };
        if self.quarry_watch(&search) != (Watch { events: Kinds::LIFE_CYCLE, ..Watch::default() }) {
            return Phase::Search(search.into());
        }
        // The timeline has all that is needed.
        let earlier = self.timeline.so_far().iter().rev().filter(|&event| Some(event) != origin.event());
        let found = earlier.map(Moment::from).find_map(|stop| search.judge(self, &stop));
        Phase::Seek(found.unwrap_or_else(|| self.beginning(origin)).into())
    }

    fn in_frames(&self, motion: Motion, index: usize, site: Site) -> Quarry {
        let stack = self.vm.stack(self.at.thread);
        let caller = stack[..index].iter().enumerate().rev().find_map(|(index, entry)| match *entry {
            StackEntry::Java(site) if self.shows(site.method) => Some((index, site)),
            _ => None,
        });
        let starts =
            |(index, site): (usize, Site)| line_starts(&self.vm, site.method).into_iter().map(move |it| (index, it));
        let sites = match motion {
            Motion::Finish => Vec::from_iter(caller),
            _ => caller.into_iter().chain([(index, site)]).flat_map(starts).collect(),
        };

        Quarry::InFrames(stack, sites)
    }

    fn beginning(&self, origin: Moment) -> Seek {
        let first = self.timeline.event(1).map(Moment::from).filter(|_| origin.seq < self.opening.seq);
        Seek::new(first.unwrap_or(self.opening), Reason::Beginning)
    }

    pub(super) fn rewind_for_search(&mut self, search: &mut Search) {
        self.rewind(search.from);
        search.stage = self
            .history
            .wanted_before(search.from)
            .filter(|&tick| tick > self.vm.tick)
            .map_or(Stage::Approaching(search.from), Stage::Far);
    }

    pub(super) fn search_watch(&self, search: &Search) -> Watch {
        if search.stage != Stage::Looking {
            return Watch::default();
        }
        let mut watch = self.quarry_watch(search);
        if search.to == search.origin.tick {
            search.origin.extend(&mut watch);
        }
        watch
    }

    fn quarry_watch(&self, search: &Search) -> Watch {
        let (shown, mut watch) = (self.filter().watch(), Watch::default());
        match &search.quarry {
            Quarry::Nothing => {}
            Quarry::ShownEvent if Kinds::LIFE_CYCLE.contains(shown.events) => {}
            Quarry::ShownEvent => watch = shown,
            Quarry::Instruction | Quarry::Line(_) => {
                watch.stepping = Some(Stepping { thread: search.thread, scope: shown.scope, deepest: None });
            }
            Quarry::InFrames(_, sites) => watch.breakpoints.extend(sites.iter().map(|(_, site)| site)),
        }
        watch.events |= Kinds::LIFE_CYCLE;
        self.breakpoints.extend(&mut watch);
        watch
    }

    pub(super) fn reach_in_search(&mut self, stop: Moment) {
        let Some(mut run) = self.run.take() else { return };
        let Phase::Search(search) = &mut run.phase else { return };
        if search.origin.is_met(&self.vm, &stop) || stop.point == Point::End {
            return self.end_stretch(run);
        }
        let is_inside = (stop.tick > search.from || search.from == 0) && stop.tick <= search.to;
        let is_seen = search.stage == Stage::Looking && search.leapt_to.is_none_or(|tick| stop.tick > tick);
        if is_inside
            && is_seen
            && let Some(found) = search.judge(self, &stop)
        {
            let leap = (search.to - stop.tick) / LEAP_SHARE;
            (search.found, search.leapt_to) = (Some(found), (leap > FIRST_STRETCH).then_some(stop.tick + leap));
            search.stage = search.leapt_to.map_or(Stage::Looking, Stage::Approaching);
        }
        let is_leaping = search.stage != Stage::Looking;
        self.run = Some(run);
        if is_leaping {
            self.set_watch();
        }
    }

    pub(super) fn go_on_searching(&mut self) {
        let Some(mut run) = self.run.take() else { return };
        let Phase::Search(search) = &mut run.phase else { return };
        search.stage = match search.stage {
            Stage::Far(_) => {
                self.take_checkpoint();
                Stage::Approaching(search.from)
            }
            Stage::Approaching(_) => Stage::Looking,
            Stage::Looking => return self.end_stretch(run),
        };
        self.run = Some(run);
        self.set_watch();
    }

    fn end_stretch(&mut self, mut run: Run) {
        let Phase::Search(search) = &mut run.phase else { return };
        match search.found.take().or_else(|| (search.from == 0).then(|| self.beginning(search.origin))) {
            Some(seek) if let Some(tick) = search.leapt_to.take() => {
                (search.from, search.to) = (seek.target.tick.saturating_sub(1), tick);
            }
            Some(seek) => run.phase = Phase::Seek(seek.into()),
            None => {
                let length = (4 * (search.to - search.from)).min(LONGEST_STRETCH);
                (search.to, search.from) = (search.from, search.from.saturating_sub(length));
                // What lies between the checkpoint and a long stretch has to be replayed anyway.
                let checkpoint = self.history.at_or_before(search.from).tick;
                if search.from - checkpoint < length {
                    search.from = checkpoint;
                }
            }
        }
        self.enter(run);
    }
}

impl Search {
    /// How to come back, if this is a place to stop at.
    fn judge(&mut self, session: &Session, stop: &Moment) -> Option<Seek> {
        let vm = &session.vm;
        if let Some(number) = session.breakpoints.hit(vm, &session.timeline, stop) {
            return Some(Seek::new(*stop, Reason::Breakpoint(number)));
        }
        let is_it = match (&mut self.quarry, stop.point) {
            (Quarry::ShownEvent, Point::Event(event)) => session.filter().accepts(vm, &event),
            (quarry, Point::Instruction { thread, depth, site })
                if thread == self.thread && session.shows(site.method) =>
            {
                let index = depth as usize - 1;
                match quarry {
                    Quarry::Instruction => true,
                    Quarry::Line(starts) => {
                        starts.entry(site.method).or_insert_with(|| line_starts(vm, site.method)).contains(&site)
                    }
                    Quarry::InFrames(stack, sites) => {
                        sites.contains(&(index, site)) && vm.stack(thread)[..index] == stack[..index]
                    }
                    Quarry::Nothing | Quarry::ShownEvent => false,
                }
            }
            _ => false,
        };
        is_it.then(|| Seek::new(*stop, Reason::Arrived))
    }
}

/// Without line numbers, the whole method is one line.
fn line_starts(vm: &Vm, method: MethodId) -> Vec<Site> {
    let rows = vm.code(method).and_then(|code| vm.owner(method).file.line_numbers(&code).ok()).unwrap_or_default();
    rows.iter().map(|row| row.start).chain([0]).map(|offset| Site { method, offset }).collect()
}

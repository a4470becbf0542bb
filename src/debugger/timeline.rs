//! The events that the run has been through, and which of them are shown.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::report::Filter;
use crate::report::story::Nesting;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event, Kinds};
use crate::vm::ids::ClassId;

/// At least this many of the latest events outside the life cycle are kept, and at most twice as many.
const WINDOW: usize = 10_000;

pub struct Timeline {
    pub filter: Filter,
    /// All of them: that with `seq` 1 is the first.
    life_cycle: Vec<Event>,
    /// The places in `life_cycle` of each class's own events.
    histories: FxHashMap<ClassId, Vec<usize>>,
    /// Invocations and their like, if they were shown or stopped at.
    passing: VecDeque<Event>,
    shown: Vec<(Place, usize)>,
    nesting: Nesting,
}

#[derive(Debug, Clone, Copy)]
enum Place {
    LifeCycle(usize),
    Passing(usize),
}

impl Timeline {
    pub fn new(filter: Filter) -> Timeline {
        let (life_cycle, histories, passing, shown, nesting) = Default::default();
        Timeline { filter, life_cycle, histories, passing, shown, nesting }
    }

    /// True if the event is shown.
    pub fn record(&mut self, vm: &Vm, event: Event) -> bool {
        let place = if Kinds::LIFE_CYCLE.contains(event.detail.kind()) {
            if let (Some(class), Detail::Load { .. } | Detail::Link(_) | Detail::Init(_) | Detail::Unload) =
                (event.class, event.detail)
            {
                self.histories.entry(class).or_default().push(self.life_cycle.len());
            }
            self.life_cycle.push(event);
            Place::LifeCycle(self.life_cycle.len() - 1)
        } else if self.filter.accepts(vm, &event) {
            if self.passing.len() == 2 * WINDOW {
                self.passing.drain(..WINDOW);
                self.refilter(vm, |_| {});
            }
            self.passing.push_back(event);
            Place::Passing(self.passing.len() - 1)
        } else {
            return false;
        };
        self.offer(vm, place)
    }

    pub fn refilter(&mut self, vm: &Vm, change: impl FnOnce(&mut Filter)) {
        change(&mut self.filter);
        (self.shown, self.nesting) = Default::default();
        let mut passing = (0..self.passing.len()).peekable();
        for index in 0..self.life_cycle.len() {
            self.offer(vm, Place::LifeCycle(index));
            while let Some(next) = passing.next_if(|&next| self.passing[next].seq <= self.life_cycle[index].seq) {
                self.offer(vm, Place::Passing(next));
            }
        }
    }

    fn offer(&mut self, vm: &Vm, place: Place) -> bool {
        let event = *self.at(place);
        let is_shown = self.filter.accepts(vm, &event);
        if is_shown {
            self.shown.push((place, self.nesting.indent(vm, &event)));
        }
        is_shown
    }

    fn at(&self, place: Place) -> &Event {
        match place {
            Place::LifeCycle(index) => &self.life_cycle[index],
            Place::Passing(index) => &self.passing[index],
        }
    }

    pub fn seq(&self) -> u64 {
        self.life_cycle.last().map_or(0, |event| event.seq)
    }

    pub fn shown_count(&self) -> usize {
        self.shown.len()
    }

    /// With its indent.
    pub fn shown(&self, index: usize) -> (&Event, usize) {
        let (place, indent) = self.shown[index];
        (self.at(place), indent)
    }

    /// The class's load, link, init and unload events, oldest first.
    pub fn history(&self, class: ClassId) -> impl DoubleEndedIterator<Item = &Event> + Clone {
        self.histories.get(&class).into_iter().flatten().map(|&index| &self.life_cycle[index])
    }

    /// The life-cycle events before this one on its thread, latest first.
    pub fn before(&self, event: &Event) -> impl Iterator<Item = &Event> {
        let end = self.life_cycle.partition_point(|earlier| earlier.seq < event.seq);
        self.life_cycle[..end].iter().rev().filter(|earlier| earlier.thread == event.thread)
    }
}

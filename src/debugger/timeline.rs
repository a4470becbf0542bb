//! The events that the run has been through, which of them are shown, and where among them the debugger is.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::report::Filter;
use crate::report::order::Order;
use crate::report::story::Nesting;
use crate::vm::event::{Detail, Event, Kinds};
use crate::vm::ids::ClassId;
use crate::vm::{Vm, make_room};

/// At least this many of the nearest events outside the life cycle are kept, and at most twice as many.
const WINDOW: usize = 10_000;

/// So many indents are worked out again when an event is put in among others.
const BETWEEN_MARKS: usize = 1024;

pub struct Timeline {
    pub filter: Filter,
    pub order: Order,
    /// As far as the run has ever got: that with `seq` 1 is the first.
    life_cycle: Vec<Event>,
    /// How many of them have happened by now.
    seq: usize,
    /// The places in `life_cycle` of each class's own events.
    histories: FxHashMap<ClassId, Vec<usize>>,
    /// The events that are shown, up to now.
    past: Vec<Entry>,
    /// The rest, latest first.
    future: Vec<Entry>,
    passing: usize,
    indents: RefCell<Indents>,
}

enum Entry {
    LifeCycle(usize),
    /// An invocation or its like. Only those that a run has been asked for are here.
    Passing(Box<Event>),
}

/// Worked out no further than has been looked at.
#[derive(Default)]
struct Indents {
    levels: Vec<usize>,
    nesting: Nesting,
    /// `nesting` as it was every `BETWEEN_MARKS` events.
    marks: Vec<Nesting>,
}

/// Orders events, but for those outside the life cycle that share a tick.
type Key = (u64, bool, u64);

fn key(event: &Event) -> Key {
    (event.seq, !Kinds::LIFE_CYCLE.contains(event.detail.kind()), event.tick)
}

impl Timeline {
    pub fn new(filter: Filter) -> Timeline {
        let (order, life_cycle, seq, histories, past, future, passing, indents) = Default::default();
        Timeline { filter, order, life_cycle, seq, histories, past, future, passing, indents }
    }

    /// Whether it is a life-cycle event that no run has come to before.
    pub fn is_new(&self, event: &Event) -> bool {
        event.seq > self.last_seq()
    }

    /// Moves to just after the event, which the VM has just given. True if it is shown.
    pub fn record(&mut self, vm: &Vm, event: Event) -> bool {
        let (is_new, place @ (_, is_passing, _)) = (self.is_new(&event), key(&event));
        if is_new {
            if let (Some(class), Detail::Load { .. } | Detail::Link(_) | Detail::Init(_) | Detail::Unload) =
                (event.class, event.detail)
            {
                self.histories.entry(class).or_default().push(self.life_cycle.len());
            }
            self.order.record(vm, &event);
            make_room(&mut self.life_cycle, 1);
            self.life_cycle.push(event);
        }
        self.seq = event.seq as usize;
        self.pass(place);
        if !self.filter.accepts(vm, &event) {
            return false;
        }
        let peers = self.future.iter().rev().map(|entry| self.at(entry)).take_while(|next| key(next) == place);
        match { peers }.position(|next| *next == event) {
            Some(position) => self.past.extend(self.future.drain(self.future.len() - 1 - position..).rev()),
            None if self.past.last().is_some_and(|last| *self.at(last) == event) => {}
            None => {
                self.indents.get_mut().forget_from(self.past.len());
                self.past.push(if is_passing { Entry::Passing(event.into()) } else { Entry::LifeCycle(self.seq - 1) });
                self.passing += usize::from(is_passing);
                self.keep_window();
            }
        }
        true
    }

    /// All that comes before this is past.
    fn pass(&mut self, place: Key) {
        let count = self.future.iter().rev().take_while(|entry| key(self.at(entry)) < place).count();
        self.past.extend(self.future.drain(self.future.len() - count..).rev());
    }

    /// The run has gone forward to here, without telling of all its events.
    pub fn catch_up(&mut self, seq: u64, tick: u64) {
        self.seq = self.life_cycle.len().min(seq as usize);
        self.pass((seq, true, tick));
    }

    pub fn move_to(&mut self, seq: u64, tick: u64) {
        let kept = self.past.partition_point(|entry| key(self.at(entry)) < (seq, true, tick));
        self.future.extend(self.past.drain(kept..).rev());
        self.catch_up(seq, tick);
    }

    fn keep_window(&mut self) {
        if self.passing <= 2 * WINDOW {
            return;
        }
        let is_passing = |entry: &Entry| matches!(entry, Entry::Passing(_));
        self.passing = 0;
        for (side, most) in [(&mut self.past, WINDOW), (&mut self.future, WINDOW / 2)] {
            let count = side.iter().filter(|entry| is_passing(entry)).count();
            side.extract_if(.., |entry| is_passing(entry)).take(count.saturating_sub(most)).for_each(drop);
            self.passing += count.min(most);
        }
        self.indents.take();
    }

    /// `vm` is the one that has got furthest.
    pub fn refilter(&mut self, vm: &Vm, change: impl FnOnce(&mut Filter)) {
        change(&mut self.filter);
        let mut accepts = self.filter.memoized(vm);
        let mut refilter = |side: Vec<Entry>, indices: std::ops::Range<usize>| {
            let passing = side.into_iter().filter_map(|entry| match entry {
                Entry::Passing(event) => Some(event),
                Entry::LifeCycle(_) => None,
            });
            let (mut passing, mut entries) = (passing.peekable(), Vec::new());
            for index in indices.map(Some).chain([None]) {
                while let Some(event) = passing.next_if(|next| index.is_none_or(|index| next.seq as usize <= index)) {
                    entries.extend(accepts(&event).then_some(Entry::Passing(event)));
                }
                entries.extend(index.filter(|&index| accepts(&self.life_cycle[index])).map(Entry::LifeCycle));
            }
            entries
        };
        self.future.reverse();
        self.past = refilter(std::mem::take(&mut self.past), 0..self.seq);
        self.future = refilter(std::mem::take(&mut self.future), self.seq..self.life_cycle.len());
        self.future.reverse();
        self.passing = self.past.iter().chain(&self.future).filter(|it| matches!(it, Entry::Passing(_))).count();
        self.indents.take();
    }

    fn at<'a>(&'a self, entry: &'a Entry) -> &'a Event {
        match entry {
            Entry::LifeCycle(index) => &self.life_cycle[*index],
            Entry::Passing(event) => event,
        }
    }

    pub fn seq(&self) -> u64 {
        self.seq as u64
    }

    pub fn last_seq(&self) -> u64 {
        self.life_cycle.len() as u64
    }

    pub fn event(&self, seq: u64) -> Option<&Event> {
        self.life_cycle.get(usize::try_from(seq.checked_sub(1)?).ok()?)
    }

    /// The life-cycle events up to now.
    pub fn so_far(&self) -> &[Event] {
        &self.life_cycle[..self.seq]
    }

    /// Those after now, which an earlier pass has seen.
    pub fn to_come(&self) -> &[Event] {
        &self.life_cycle[self.seq..]
    }

    /// How many of the events that are shown have happened, and how many there are.
    pub fn shown_counts(&self) -> (usize, usize) {
        (self.past.len(), self.past.len() + self.future.len())
    }

    pub fn shown(&self, index: usize) -> &Event {
        self.at(self.past.get(index).unwrap_or_else(|| &self.future[self.shown_counts().1 - 1 - index]))
    }

    pub fn indent(&self, vm: &Vm, index: usize) -> usize {
        let Indents { levels, nesting, marks } = &mut *self.indents.borrow_mut();
        for next in levels.len()..=index {
            if next % BETWEEN_MARKS == 0 {
                marks.push(nesting.clone());
            }
            levels.push(nesting.indent(vm, self.shown(next)));
        }
        levels[index]
    }

    /// The class's load, link, init and unload events, oldest first, those that are still to come included.
    pub fn whole_history(&self, class: ClassId) -> impl DoubleEndedIterator<Item = &Event> + Clone {
        self.histories.get(&class).into_iter().flatten().map(|&index| &self.life_cycle[index])
    }

    /// The same up to now.
    pub fn history(&self, class: ClassId) -> impl DoubleEndedIterator<Item = &Event> + Clone {
        self.whole_history(class).filter(|event| event.seq <= self.seq())
    }

    /// The life-cycle events before this one on its thread, latest first.
    pub fn before(&self, event: &Event) -> impl Iterator<Item = &Event> {
        let end = self.life_cycle.partition_point(|earlier| earlier.seq < event.seq);
        self.life_cycle[..end].iter().rev().filter(|earlier| earlier.thread == event.thread)
    }
}

impl Indents {
    fn forget_from(&mut self, index: usize) {
        if index < self.levels.len() {
            self.levels.truncate(index - index % BETWEEN_MARKS);
            self.nesting = self.marks.drain(index / BETWEEN_MARKS..).next().unwrap_or_default();
        }
    }
}

//! The tree of initialisations, with what each has cost.

use std::cmp::Reverse;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::debugger::{Branch, Folds, Link, Listing, Row, Session, Tone};
use crate::report::order::{Init, NodeId};
use crate::report::words;
use crate::vm::ids::ThreadId;
use crate::vm::init::Step;

/// Deeper levels are told by a number.
const DEEPEST_DRAWN: usize = 16;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Sorting {
    #[default]
    ByStart,
    /// Those under one parent, dearest first.
    ByCost,
}

impl Sorting {
    fn branch(self, init: &Init) -> Branch {
        match self {
            Sorting::ByStart => Branch::Init(init.event.seq),
            Sorting::ByCost => Branch::Cost(init.event.seq),
        }
    }
}

struct Placed {
    id: NodeId,
    /// Its row.
    parent: Option<usize>,
    is_last: bool,
    has_children: bool,
}

impl Session {
    /// One that is not shown leaves its place to those under it.
    pub fn order(&self, sorting: Sorting, folds: &Folds) -> Listing<'_> {
        let order = &self.timeline.order;
        let (mut children, mut nearest) = (FxHashMap::<_, Vec<NodeId>>::default(), FxHashMap::default());
        for &id in order.up_to(self.seq()) {
            let parent = order.ancestors(id).next().and_then(|parent| nearest[&parent]);
            let is_shown = self.shows_class(order.get(id).class);
            nearest.insert(id, if is_shown { Some(id) } else { parent });
            if is_shown {
                children.entry(parent).or_default().push(id);
            }
        }
        let (mut placed, mut waiting) = (Vec::<Placed>::new(), Vec::new());
        let mut open = |waiting: &mut Vec<_>, id: Option<NodeId>, parent: Option<usize>| {
            let mut ids = children.remove(&id).unwrap_or_default();
            if sorting == Sorting::ByCost {
                ids.sort_by_cached_key(|&id| Reverse(self.cost(order.get(id))));
            }
            let has_children = !ids.is_empty();
            if id.is_none_or(|id| folds.is_open(sorting.branch(order.get(id)))) {
                waiting.extend(ids.into_iter().rev().enumerate().map(|(index, id)| (id, parent, index == 0)));
            }
            has_children
        };
        open(&mut waiting, None, None);
        while let Some((id, parent, is_last)) = waiting.pop() {
            let has_children = open(&mut waiting, Some(id), Some(placed.len()));
            placed.push(Placed { id, parent, is_last, has_children });
        }
        let is_now = |it: &Placed| self.event().is_some_and(|event| order.get(it.id).event == *event);
        let enclosing = order.enclosing(self.at.thread, self.seq()).and_then(|id| nearest[&id]);
        let current = placed.iter().position(is_now).or_else(|| placed.iter().position(|it| Some(it.id) == enclosing));
        Listing::new(placed.len(), move |index| self.order_row(&placed, index, sorting))
            .at(current)
            .or("Nothing has been initialised yet.")
    }

    /// What its thread has run meanwhile, and the time for which all threads have waited.
    fn cost(&self, init: &Init) -> Duration {
        init.ending_by(self.seq()).map_or(self.vm.time_of(init.event.thread), |end| end.time).saturating_sub(init.start)
    }

    fn order_row(&self, placed: &[Placed], index: usize, sorting: Sorting) -> Row {
        let (vm, order, Placed { id, has_children, .. }) = (&self.vm, &self.timeline.order, &placed[index]);
        let init = order.get(*id);
        let below = order.children(*id).map(|child| order.get(child)).filter(|child| child.event.seq <= self.seq());
        let (total, end) = (self.cost(init), init.ending_by(self.seq()));
        let own = total.saturating_sub(below.map(|child| self.cost(child)).sum());
        let costs = match init.step {
            Step::Claim | Step::Wait => format!("{:>8} {:>8} ", duration(total), duration(own)),
            _ => " ".repeat(18),
        };
        let (sign, tone, remark) = match (init.step, end) {
            (Step::Wait, None) => ("⧗", Tone::Failed, " WAITS for another thread"),
            (Step::Wait, _) => ("⧗", Tone::Busy, " WAITED for another thread"),
            (Step::Reenter, _) => ("↺", Tone::Failed, " CYCLE: used unfinished"),
            (Step::AlreadyFailed, _) => ("✗", Tone::Failed, " FAILED earlier"),
            (_, Some(end)) if end.has_failed => ("✗", Tone::Failed, " FAILED"),
            (_, Some(_)) => ("●", Tone::Done, ""),
            (_, None) => ("◐", Tone::Busy, " under way"),
        };
        let is_root = placed[index].parent.is_none() && init.event.thread != ThreadId::MAIN;
        let thread = if is_root { format!("  [{}]", words::thread(vm, init.event.thread)) } else { String::new() };
        let lead = Row::of(Tone::Value, costs).and(Tone::Faint, guides(placed, index));
        let is_open = placed.get(index + 1).is_some_and(|next| next.parent == Some(index));
        (if *has_children {
            lead.folding(sorting.branch(init), is_open)
        } else {
            lead.and(Tone::Faint, if placed[index].parent.is_some() { "─ " } else { "  " })
        })
        .and(tone, format!("{sign} "))
        .and(Tone::Class, words::class(vm, init.class))
        .and(tone, remark)
        .and(Tone::Strong, thread)
        .and(Tone::Faint, format!("  {}", words::cause(vm, init.event.cause)))
        .to(Link::Event(Box::new(init.event)))
    }
}

fn guides(placed: &[Placed], index: usize) -> String {
    let line = Vec::from_iter(std::iter::successors(Some(&placed[index]), |it| Some(&placed[it.parent?])));
    let depth = line.len() - 1;
    let drawn =
        line[..depth.min(DEEPEST_DRAWN)].iter().enumerate().rev().map(|(level, it)| match (level, it.is_last) {
            (0, true) => "└─",
            (0, false) => "├─",
            (_, true) => "  ",
            (_, false) => "│ ",
        });
    let beyond = if depth > DEEPEST_DRAWN { format!("({depth}) ") } else { String::new() };
    beyond + &String::from_iter(drawn)
}

fn duration(time: Duration) -> String {
    match time.as_micros() {
        micros @ ..1000 => format!("{micros} µs"),
        ..1_000_000 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        _ => format!("{:.2} s ", time.as_secs_f64()),
    }
}

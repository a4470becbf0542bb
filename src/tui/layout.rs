//! The tabs, and where their panes go. A small screen has fewer slots, and several panes take turns in each.
//!
//! A new tab is an entry in [`TABS`]. A new pane is a variant here and an arm in `panes`.

use Pane::*;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Constraint, Layout, Rect, Spacing};

pub struct Tab {
    pub key: &'static str,
    pub name: &'static str,
    pub help: &'static str,
    /// It has the focus at first.
    pub home: Pane,
    /// The keys that matter most here, for the hint bar.
    pub keys: &'static [&'static str],
    /// In the order in which Tab visits them. Neighbours share a border.
    pub slots: fn(Rect) -> Vec<Slot>,
}

pub type Slot = (Rect, &'static [Pane]);

pub const TABS: &[&Tab] = &[DEBUG, LOADERS, ORDER, CLASS, FINDINGS, THREADS];

pub const DEBUG: &Tab =
    &Tab { key: "1", name: "Debug", help: "code, frames and events", home: Events, keys: &["c"], slots: debug };
pub const LOADERS: &Tab = &Tab {
    key: "2",
    name: "Loaders",
    help: "their tree, search paths and requests",
    home: Hierarchy,
    keys: &["W"],
    slots: loaders,
};
pub const ORDER: &Tab = &Tab {
    key: "3",
    name: "Init order",
    help: "the tree of initialisations, with costs",
    home: Order,
    keys: &["O"],
    slots: |area| vec![(area, &[Order])],
};
pub const CLASS: &Tab =
    &Tab { key: "4", name: "Class", help: "what the method area holds", home: Class, keys: &["W"], slots: class };
pub const FINDINGS: &Tab = &Tab {
    key: "5",
    name: "Findings",
    help: "the faults so far; Enter goes to the cause",
    home: Findings,
    keys: &["c"],
    slots: findings,
};
pub const THREADS: &Tab = &Tab {
    key: "6",
    name: "Threads",
    help: "their states, locks and waits",
    home: Threads,
    keys: &["c"],
    slots: threads,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pane {
    Loaders,
    Statics,
    /// That of the class whose code is running.
    Pool,
    Source,
    Bytecode,
    Frames,
    Steps,
    Events,
    Output,
    Hierarchy,
    Loader,
    Request,
    Namesakes,
    Order,
    Class,
    Fields,
    /// The pool of the class that is looked at.
    Entries,
    Tables,
    Call,
    Findings,
    Evidence,
    Threads,
}

impl Pane {
    pub fn name(self) -> String {
        match self {
            Hierarchy => "By parent".to_owned(),
            Order => "Init order".to_owned(),
            Entries => "Pool".to_owned(),
            _ => format!("{self:?}"),
        }
    }
}

fn is_large(area: Rect) -> bool {
    area.width >= 110 && area.height >= 28
}

fn loaders(area: Rect) -> Vec<Slot> {
    if is_large(area) {
        let [top, bottom] = rows(area, [Fill(1), Fill(1)]);
        let ([tree, loader], [request, namesakes]) = (columns(top, [Fill(1); 2]), columns(bottom, [Fill(1); 2]));
        return vec![(tree, &[Hierarchy]), (loader, &[Loader]), (request, &[Request]), (namesakes, &[Namesakes])];
    }
    let [tree, rest] = rows(area, [Fill(1), Fill(2)]);
    vec![(tree, &[Hierarchy]), (rest, &[Loader, Request, Namesakes])]
}

fn class(area: Rect) -> Vec<Slot> {
    if is_large(area) {
        let [left, right] = columns(area, [Fill(1); 2]);
        let ([facts, fields], [pool, tables, call]) =
            (rows(left, [Fill(3), Fill(2)]), rows(right, [Fill(1), Fill(1), Length(9)]));
        return vec![(facts, &[Class]), (fields, &[Fields]), (pool, &[Entries]), (tables, &[Tables]), (call, &[Call])];
    }
    let [facts, rest] = rows(area, [Fill(1); 2]);
    vec![(facts, &[Class]), (rest, &[Fields, Entries, Tables, Call])]
}

fn findings(area: Rect) -> Vec<Slot> {
    let [list, evidence] = rows(area, [Fill(1), Fill(3)]);
    vec![(list, &[Findings]), (evidence, &[Evidence])]
}

fn threads(area: Rect) -> Vec<Slot> {
    let [threads, rest] = rows(area, [Fill(1); 2]);
    if is_large(area) {
        let [frames, source] = columns(rest, [Fill(1); 2]);
        return vec![(threads, &[Threads]), (frames, &[Frames]), (source, &[Source, Statics])];
    }
    vec![(threads, &[Threads]), (rest, &[Frames, Source, Statics])]
}

fn debug(area: Rect) -> Vec<Slot> {
    if is_large(area) {
        let [top, bottom] = rows(area, [Fill(5), Fill(2)]);
        let [left, middle, right] = columns(top, [Fill(6), Fill(9), Fill(7)]);
        let [loaders, statics, pool] = rows(left, [Fill(5), Fill(2), Fill(4)]);
        let [source, bytecode] = rows(middle, [Fill(7), Fill(4)]);
        let [frames, steps] = rows(right, [Fill(1), Length((right.height / 2).clamp(13, 18))]);
        let [events, output] = columns(bottom, [Fill(1), Length(right.width)]);
        return vec![
            (loaders, &[Loaders]),
            (statics, &[Statics]),
            (pool, &[Pool]),
            (source, &[Source]),
            (bytecode, &[Bytecode, Call]),
            (frames, &[Frames]),
            (steps, &[Steps]),
            (events, &[Events]),
            (output, &[Output]),
        ];
    }
    let [top, middle, events] = rows(area, [Fill(9), Fill(6), Fill(7)]);
    let halves = |area| columns(area, [Fill(5), Fill(6)]);
    let ([loaders, source], [output, frames]) = (halves(top), halves(middle));
    vec![
        (loaders, &[Loaders, Steps]),
        (source, &[Source, Bytecode, Pool]),
        (output, &[Output, Statics]),
        (frames, &[Frames]),
        (events, &[Events]),
    ]
}

pub fn rows<const N: usize>(area: Rect, heights: [Constraint; N]) -> [Rect; N] {
    Layout::vertical(heights).spacing(Spacing::Overlap(1)).areas(area)
}

pub fn columns<const N: usize>(area: Rect, widths: [Constraint; N]) -> [Rect; N] {
    Layout::horizontal(widths).spacing(Spacing::Overlap(1)).areas(area)
}

/// The next or the previous one, going round.
pub fn neighbour<T: Copy + PartialEq>(all: &[T], one: T, is_next: bool) -> T {
    let position = all.iter().position(|&other| other == one).unwrap_or_default();
    all[(position + if is_next { 1 } else { all.len() - 1 }) % all.len()]
}

//! Where the panes go. A small screen has fewer slots, and several panes take turns in each.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Constraint, Layout, Rect, Spacing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pane {
    Loaders,
    Statics,
    Pool,
    Source,
    Bytecode,
    Frames,
    Steps,
    Events,
    Output,
}

impl Pane {
    pub fn name(self) -> &'static str {
        match self {
            Pane::Loaders => "Loaders",
            Pane::Statics => "Statics",
            Pane::Pool => "Pool",
            Pane::Source => "Source",
            Pane::Bytecode => "Bytecode",
            Pane::Frames => "Frames",
            Pane::Steps => "Steps",
            Pane::Events => "Events",
            Pane::Output => "Output",
        }
    }
}

pub type Slot = (Rect, &'static [Pane]);

/// In the order in which Tab visits them. Neighbours share a border.
pub fn slots(area: Rect) -> Vec<Slot> {
    use Pane::*;
    if area.width >= 110 && area.height >= 28 {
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
            (bytecode, &[Bytecode]),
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

fn rows<const N: usize>(area: Rect, heights: [Constraint; N]) -> [Rect; N] {
    Layout::vertical(heights).spacing(Spacing::Overlap(1)).areas(area)
}

fn columns<const N: usize>(area: Rect, widths: [Constraint; N]) -> [Rect; N] {
    Layout::horizontal(widths).spacing(Spacing::Overlap(1)).areas(area)
}

//! The one table of what keys do. The hints and the help are made from it.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEventKind};

use super::layout::TABS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// A line of the command language.
    Command(&'static str),
    /// A command that takes the selected class.
    Ask(&'static str),
    /// By its place in `TABS`.
    Tab(usize),
    Find,
    Travel,
    Details,
    Sort,
    Copy,
    Break,
    Prompt,
    Filter,
    Type,
    Go(Way),
    NextPane,
    PreviousPane,
    Zoom,
    Explore,
    Follow,
    Back,
    Help,
    Repaint,
    Suspend,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

pub struct Binding<A = Action> {
    /// As `name_of` writes them, with spaces between.
    pub keys: &'static str,
    pub action: A,
    /// Its name in the hint bar, and its rank: where room is short, the lower ones stay.
    pub hint: Option<(&'static str, u8)>,
    pub help: &'static str,
}

pub const fn hinted<A>(keys: &'static str, action: A, hint: (&'static str, u8), help: &'static str) -> Binding<A> {
    Binding { keys, action, hint: Some(hint), help }
}

pub const fn plain<A>(keys: &'static str, action: A, help: &'static str) -> Binding<A> {
    Binding { keys, action, hint: None, help }
}

/// For a hint that only a tab's asking brings in.
const ON_REQUEST: u8 = u8::MAX;

pub const BINDINGS: &[Binding] = &[
    hinted("Space", Action::Command("event"), ("event", 0), "run to the next event that is shown"),
    hinted("Backspace", Action::Command("reverse-event"), ("back", 1), "go back to the previous one"),
    hinted("s", Action::Command("step"), ("step", 2), "run to the next line, into calls"),
    hinted("n", Action::Command("next"), ("next", 4), "run to the next line, over calls"),
    hinted("f", Action::Command("finish"), ("finish", 7), "run until the frame returns"),
    hinted("i", Action::Command("stepi"), ("instruction", 8), "run one instruction"),
    hinted("c", Action::Command("continue"), ("run", 2), "continue to a breakpoint; any key pauses"),
    hinted("S", Action::Command("reverse-step"), ("(capitals) go back", 4), "go back a line, into calls"),
    plain("N", Action::Command("reverse-next"), "go back a line, over calls"),
    plain("F", Action::Command("reverse-finish"), "go back to the call of this frame"),
    plain("I", Action::Command("reverse-stepi"), "go back one instruction"),
    plain("C", Action::Command("reverse-continue"), "go back to a breakpoint, or to the start"),
    hinted("p Ctrl-p", Action::Find, ("find", 1), "find a class by a few of its letters"),
    hinted("w", Action::Ask("why"), ("why", 1), "why the class was initialised and loaded, or was not"),
    hinted("W", Action::Ask("which"), ("which", 5), "which loader and jar it came from, and what that hides"),
    hinted("b", Action::Break, ("break", 3), "set or clear a breakpoint on the line, class or static field"),
    hinted("/", Action::Filter, ("filter", 5), "show only some classes"),
    hinted("a", Action::Command("jdk"), ("JDK", 7), "show or hide the JDK's classes and frames"),
    hinted("O", Action::Sort, ("sort", ON_REQUEST), "sort the initialisations by cost, or by start"),
    hinted(":", Action::Prompt, ("command", 5), "type a command; Tab completes it, Up recalls one"),
    hinted("o", Action::Explore, ("class file", 8), "open the class file of the selected class in the explorer"),
    plain("t", Action::Type, "type a line for the program's standard input"),
    hinted("Tab", Action::NextPane, ("pane", 1), "go to the next pane, or click on its title"),
    plain("Shift-Tab", Action::PreviousPane, "go to the previous pane"),
    hinted("z", Action::Zoom, ("zoom", 6), "give the pane the whole screen, or take it back"),
    plain("Enter", Action::Follow, "follow the row: to a class, loader, thread, frame or moment"),
    plain("@", Action::Travel, "go to the moment at which the pool entry was resolved"),
    plain("Esc", Action::Back, "come back"),
    plain("d", Action::Details, "the event's stack, and the places searched"),
    plain("y", Action::Copy, "copy the row, or the whole answer"),
    plain("k Up", Action::Go(Way::Up), "select the row above"),
    plain("j Down", Action::Go(Way::Down), "select the row below"),
    plain("h Left", Action::Go(Way::Left), "fold the branch, or scroll left"),
    plain("l Right", Action::Go(Way::Right), "open the branch, or scroll right"),
    plain("PageUp Ctrl-u", Action::Go(Way::PageUp), "a page up"),
    plain("PageDown Ctrl-d", Action::Go(Way::PageDown), "a page down"),
    plain("g Home", Action::Go(Way::Top), "the first row"),
    plain("G End", Action::Go(Way::Bottom), "the last row"),
    plain("Ctrl-l", Action::Repaint, "draw the screen afresh"),
    plain("Ctrl-z", Action::Suspend, "suspend"),
    hinted("?", Action::Help, ("help", 0), "this help"),
    hinted("q Ctrl-c", Action::Quit, ("quit", 0), "end the program and leave"),
];

impl Way {
    pub fn of_wheel(kind: MouseEventKind) -> Option<Way> {
        match kind {
            MouseEventKind::ScrollUp => Some(Way::Up),
            MouseEventKind::ScrollDown => Some(Way::Down),
            MouseEventKind::ScrollLeft => Some(Way::Left),
            MouseEventKind::ScrollRight => Some(Way::Right),
            _ => None,
        }
    }
}

impl Action {
    pub fn of(key: KeyEvent) -> Option<Action> {
        bound(BINDINGS, key).or_else(|| TABS.iter().position(|tab| tab.key == name_of(key)).map(Action::Tab))
    }
}

pub fn bound<A: Copy>(bindings: &[Binding<A>], key: KeyEvent) -> Option<A> {
    let name = name_of(key);
    bindings.iter().find(|binding| binding.keys.split(' ').any(|key| key == name)).map(|binding| binding.action)
}

pub fn name_of(key: KeyEvent) -> String {
    let held = [(KeyModifiers::CONTROL, "Ctrl-"), (KeyModifiers::ALT, "Alt-")];
    let prefix = String::from_iter(held.iter().filter(|(held, _)| key.modifiers.contains(*held)).map(|held| held.1));
    match key.code {
        KeyCode::Char(' ') => prefix + "Space",
        KeyCode::Char(letter) => format!("{prefix}{letter}"),
        KeyCode::BackTab => prefix + "Shift-Tab",
        code => format!("{prefix}{code:?}"),
    }
}

/// Each hint's key and name, for as many as fit when each takes this much room besides.
pub fn hints<A>(
    bindings: &[Binding<A>],
    width: usize,
    padding: usize,
    favoured: &[&str],
) -> Vec<(&'static str, &'static str)> {
    let rank = |binding: &Binding<A>| {
        binding.hint.map(|(_, rank)| if favoured.contains(&binding.keys) { rank.min(1) } else { rank })
    };
    let hint = |binding: &Binding<A>| Some((binding.keys.split(' ').next()?, binding.hint?.0));
    let mut chosen = Vec::from_iter(
        (0..bindings.len()).filter(|&index| rank(&bindings[index]).is_some_and(|rank| rank < ON_REQUEST)),
    );
    chosen.sort_by_key(|&index| rank(&bindings[index]));
    let mut used = 0;
    chosen.retain(|&index| {
        used += hint(&bindings[index]).map_or(0, |(key, name)| key.len() + name.len() + padding);
        used <= width
    });
    chosen.sort();
    chosen.into_iter().filter_map(|index| hint(&bindings[index])).collect()
}
